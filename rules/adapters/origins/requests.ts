import type { Adapter } from '../adapter.js';

/** The names that HTTP and RPC frameworks share, whether or not the framework is known. */
export const requests: Adapter = {
  name: 'requests',
  origins: {
    input: {
      params: ['params', 'param', 'pathParameters'],
      query: ['query', 'queries', 'searchParams', 'queryStringParameters'],
      body: ['body', 'json', 'text', 'rawBody', 'formData', 'parseBody', 'payload', 'arrayBuffer'],
      headers: ['headers', 'header'],
      cookies: ['cookies', 'cookie'],
      url: ['url', 'nextUrl', 'originalUrl'],
      input: ['input', 'rawInput', 'getRawInput', 'parsedInput', 'clientInput'],
    },
    holders: [
      'req',
      'request',
      'res',
      'response',
      'reply',
      'raw',
      'ctx',
      'context',
      'state',
      'locals',
      'var',
      'event',
      'clone',
    ],
    slots: [
      '*user*',
      '*session*',
      'auth*',
      '*account*',
      '*member*',
      'principal',
      'viewer',
      'me',
      'identity',
      'claims',
      'actor',
      'jwt*',
    ],
    responses: ['json', 'jsonp', 'send', 'end', 'write', 'render', 'text', 'html', 'body', 'view'],
  },
};

export const nestOrigins: Adapter = {
  name: 'nest',
  packages: ['@nestjs/*', 'routing-controllers', 'tsoa', '@tsed/*', 'type-graphql'],
  origins: {
    readers: {
      params: ['Param', 'Params', 'Path', 'PathParams'],
      query: ['Query', 'Queries', 'QueryParam', 'QueryParams'],
      body: ['Body', 'BodyParam', 'BodyProp', 'BodyParams', 'MessageBody', 'Payload'],
      headers: ['Headers', 'Header', 'HeaderParam'],
      input: ['Args', 'Arg'],
    },
    input: { input: ['getArgs'], body: ['getData'] },
    holders: ['switchToHttp', 'switchToWs', 'switchToRpc', 'getRequest', 'getResponse', 'getContext'],
    requests: ['Req', 'Request', 'Res', 'Response', 'Context', 'Ctx', 'GqlExecutionContext.create'],
    sessions: ['Session', 'CurrentUser'],
  },
};

export const nextOrigins: Adapter = {
  name: 'next',
  packages: ['next', '@tanstack/*-start', '@remix-run/*', '@sveltejs/kit', 'astro'],
  origins: {
    readers: { headers: ['headers', 'getRequestHeaders', 'getRequestHeader'], cookies: ['cookies'] },
    requests: ['getRequest', 'getWebRequest', 'getRequestEvent'],
    exits: ['notFound', 'redirect', 'permanentRedirect', 'forbidden', 'unauthorized', 'error'],
  },
};

export const tanstackOrigins: Adapter = {
  name: 'tanstack-start',
  packages: ['@tanstack/*-start'],
  origins: { input: { input: ['data'] } },
};

export const h3Origins: Adapter = {
  name: 'nuxt',
  packages: ['nuxt', 'nitropack', 'nitro', 'h3', 'hono'],
  origins: {
    readers: {
      params: ['getRouterParam', 'getRouterParams', 'getValidatedRouterParams'],
      query: ['getQuery', 'getValidatedQuery'],
      body: ['readBody', 'readValidatedBody', 'readFormData', 'readRawBody'],
      headers: ['getHeader', 'getHeaders', 'getRequestHeader'],
      cookies: ['getCookie'],
    },
  },
};

/** Auth.js, better-auth, Clerk, Supabase, Auth0, Firebase, Lucia, iron-session, JWT libraries and webhook signers. */
export const authentication: Adapter = {
  name: 'authentication',
  origins: {
    sessions: [
      ...[
        'auth',
        'getAuth',
        'currentUser',
        'getCurrentUser',
        'getUser',
        'getClaims',
        'getToken',
        'authenticate*',
      ],
      ...[
        'get*Session',
        'require*Session',
        'validateSession*',
        'validateRequest',
        'unsealData',
        'getSignedCookie',
      ],
      ...['jwtVerify', 'jwtDecrypt', 'verify*Token', 'verifyJwt', 'verifyJWT', 'verifyApiKey', 'verifyKey'],
    ],
    signatures: [
      'verify',
      'verifyAsync',
      'constructEvent*',
      'validateEvent',
      'unmarshal',
      'verify*Signature',
      'verifyWebhook*',
      'isValidSignature',
    ],
  },
};
