import { words } from '../../support/collections.js';

/** What the names of well-known packages' functions mean for the values that pass through them. */

/** They give a new id. */
export const ID_MAKERS =
  /^(?:randomUUID|uuid(?:v\d)?|v[147]|nanoid|createId|cuid2?|ulid|ksuid|typeid|generateId|randomBytes)$/i;

/** They give their first argument in another form: `new ObjectId(id)`, `jwt.decode(token)`. */
export const CONVERTERS = words(
  'ObjectId make decode decodeJwt jwtDecode cloneDeep clone plainToInstance plainToClass instanceToPlain',
);

/** They give the items of their first argument, or some of them. */
export const LIST_HELPERS = words('uniq uniqBy unique compact sortBy orderBy flatten difference');

/** They take a list, and then a function for its items. */
export const EACH_HELPERS = words('pMap pEachSeries mapSeries map each forEach');

/** They throw unless their first argument is truthy. */
export const ASSERTIONS = words('assert ok invariant');
/** They throw unless their first two arguments are equal. */
export const EQUALITY_ASSERTIONS = words('equal strictEqual deepEqual deepStrictEqual');
/** They answer whether their two operands are equal, or whether a secret matches its hash. */
export const COMPARISONS = words('timingSafeEqual isEqual equals compare compareSync safeCompare');

/** A call of unread code by such a name may check what it is given. */
export const CHECK_NAME = new RegExp(
  [
    '^(?:assert|ensure|require|verify|check|can(?:not)?|may|has|is|enforce|throwUnless|allows|denies)(?![a-z])',
    '^(?:assert|ensure|require|verify|check|has|is)\\w*(?:member|owner|belong|role|admin|allowed|scope)',
    '^authori[sz]e(?!dUser)|permi|access|guard|policy|acl|abilit',
  ].join('|'),
  'i',
);

/** A provider's scheme of signatures may be anything, such as a JWT that holds a digest of the body. */
export const SIGNATURE_CHECK = /^(?:verify|validate|check|isValid|authenticate)\w*(?:Webhook|Signature|Hmac)/;

/** Like `CHECK_NAME`, for the project's own code, where a long function with such a verb is a check of some kind. */
export const CHECK_VERB = /^(?:assert|require|verify|check|can|authori[sz]e|enforce)[A-Z]/;

/** They give a function that calls the one that they are given. */
export const WRAPPER_NAME = /wrap|promisify|debounce|throttle|memo|once|handler|middleware|cache/i;

/** Middleware that lets through only those who know the secret that it is given. */
export const SECRET_GATES = words('bearerAuth basicAuth');

/** Nothing that these are given reaches a client. */
export const LOG_NAME = /^(?:log|debug|trace|info|warn|error|capture\w*|track|identify|record\w*)$/;

/** Names for a part of the request as it was sent, before any schema. */
export const RAW_PART = /raw|^client|^original/i;

/** An object by such a name may list what a caller has access to. */
export const GRANTS_NAME = /session|member|permission|access/i;

/** They answer whether an object has a key. Packages differ in which of the two comes first. */
export const KEY_TESTS = words('has hasIn');

/** Results that are values, as in neverthrow and fp-ts: what makes one, and which tests ask for a success. */
export const RESULTS = {
  makers: new Map([
    ['ok', { succeeds: true, field: 'value' }],
    ['err', { succeeds: false, field: 'error' }],
    ['right', { succeeds: true, field: 'right' }],
    ['left', { succeeds: false, field: 'left' }],
  ]),
  tests: new Map(Object.entries({ isOk: true, isErr: false, isRight: true, isLeft: false })),
};

/** The setting that tells development from production. */
export const MODE = { setting: 'NODE_ENV', deployed: 'production' };

/** What a cache is called, and its methods. */
export const CACHE = {
  name: /cache|redis|lru|memoi[sz]e|^(?:kv|memo)$/i,
  readers: words('get getItem hget has'),
  writers: words('set setex setEx setItem hset put'),
};

/** Their static methods make a response. */
export const RESPONSE_CLASS = /^(?:Next)?Response$/;

/** Express's way to run a function for one parameter of a router's paths. */
export const PARAMETER_HOOK = 'param';

/** It keeps a value for all the work that a request starts. */
export const STORE_CLASS = 'AsyncLocalStorage';
export const STORE_READER = 'getStore';

/** Types that Prisma, Kysely and Drizzle derive from a table, for its new rows. */
export const INSERT_TYPE =
  /Create\w*Input$|^Insert(?:able|Object)$|^InferInsertModel$|\.\$infer(?:Insert|Select)$/;

/** Schemas of Zod, Valibot, Yup, Joi, TypeBox and ArkType. */
export const SCHEMAS = {
  /** Methods that check their argument, and give it back. With two arguments the schema is the first. */
  parsers: words('parse parseAsync validate validateSync validateAsync cast'),
  /** The same, with the result under `data` or `output`. */
  safeParsers: words('safeParse safeParseAsync'),
  /** express-validator's call that gives the fields of a request which a validator names. */
  checkedFields: 'matchedData',
  /** Calls that check a request before its handler: `zValidator('json', schema)`. */
  middleware: /validator$/i,
  /** Links of a procedure's chain that check its input. */
  procedureLinks: words('input schema inputSchema validator inputValidator'),
  /** They make a schema that drops or refuses unknown keys. */
  objects: words('object strictObject Object shape'),
  openObjects: words('looseObject'),
  /** They keep unknown keys. */
  opening: words('passthrough loose catchall unknown'),
  /** Packages whose objects keep unknown keys, unless a `closing` method or the `stripping` option says otherwise. */
  lenientPackages: words('yup'),
  /** Packages whose objects refuse unknown keys, and whose `validate` gives its result under `value`. */
  strictPackages: words('joi @hapi/joi'),
  /** They refuse unknown keys, so the input itself has none once it has passed. */
  refusing: words('strict strictObject'),
  closing: words('noUnknown exact stripUnknown'),
  stripping: 'stripUnknown',
  /** Schemas for all the columns of a table. */
  tableSchemas: words('createInsertSchema createSelectSchema createUpdateSchema'),
  extending: words('extend merge and safeExtend keys concat'),
  arrays: words('array Array'),
  optionals: words('optional nullish Optional'),
  /** After these the value is no longer what the client sent. */
  transforms: words('transform pipe'),
  /** The option by which a validation pipe drops the keys that a class does not declare. */
  whitelist: 'whitelist',
};

/** Helpers, of any package, that hand back the rows of their first argument. */
export const CHUNKERS = /^(?:chunk|chunks|chunked|batch|compact|uniqBy)$/;

/** Functions of frameworks and of Node that throw, though no analysed code says so. */
export const NEVER_RETURN = words('notFound redirect permanentRedirect forbidden unauthorized throw exit');

/** What the links of a Zod or Valibot schema say of the type that is inferred from it. */
export const SCHEMA_TYPES = {
  scalars: words('string number bigint boolean int uuid cuid literal enum nativeEnum'),
  shapes: words('object strictObject'),
  optionals: words('optional nullish'),
  /** After these the type is no longer what is written before them. */
  rewriters: words('transform pipe or and catchall passthrough loose'),
};
