/** Names that frameworks share, or that mean the same whichever framework is behind them. */

/** Options that hold a route's path. */
export const PATH_OPTIONS = ['path', 'url', 'route'];

/** Options that hold its HTTP method. */
export const METHOD_OPTIONS = ['method', 'methods'];

/** Options that name an entry which has no path. */
export const NAME_OPTIONS = ['id', 'name', 'command', 'topic', 'queue', 'taskQueue', 'cronTime', 'cron'];

/** File names that stand for their folder. */
export const FOLDER_FILE = /^(?:route|index|page|layout|\+[\w.]+)$/;

/** `(admin)`, `@modal` and `_layout` group routes and add nothing to their URL. */
export const ROUTE_GROUP = /^(?:\([^$]*\)$|@|_)/;

/** Options of a route that hold what runs before its handler. */
export const MIDDLEWARE_OPTION = /^(?:middlewares?|onRequest|pre[A-Z]\w*|before\w*)$/;

/** The package that lets a plugin of Fastify's act on the scope which registers it. */
export const SHARED_PLUGIN = 'fastify-plugin';

/** Elysia's way to give hooks to the routes that follow. They are read as middleware. */
export const HOOK_GROUP = 'guard';

/** The method that is called on a class which is given as a guard or as middleware. */
export const GUARD_METHODS = ['canActivate', 'use'];

/** How NestJS puts a guard before every route: by a provider's token, or by a call. */
export const GLOBAL_GUARDS = {
  like: 'UseGuards',
  token: 'APP_GUARD',
  values: ['useClass', 'useExisting', 'useValue'],
  call: 'useGlobalGuards',
};

/** How a decorator of NestJS leaves a note on a route, and how a guard reads it. */
export const METADATA = {
  setter: 'SetMetadata',
  reader: /reflector/i,
  methods: ['get', 'getAllAndOverride'],
};

/** Types of the request that a handler is given. */
export const REQUEST_TYPE = /(?:Request|IncomingMessage|RequestEvent|H3Event|FunctionArgs|ProxyEvent\w*)$/;

/** What a handler calls its request. */
export const REQUEST_NAME = /^_?(?:req|request)$/;
