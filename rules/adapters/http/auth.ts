import type { Adapter } from '../adapter.js';

const BETTER_AUTH = ['better-auth', '@better-auth/*'];

/** The methods of an Auth.js database adapter. */
const STORAGE = [
  ...['create', 'update', 'delete'].flatMap((verb) => [`${verb}User`, `${verb}Session`]),
  'getUser',
  'getUserByEmail',
  'getUserByAccount',
  'getSessionAndUser',
  'linkAccount',
  'unlinkAccount',
  'createVerificationToken',
  'useVerificationToken',
];

/** What Better Auth and Auth.js call back while they serve a sign-in or a session. */
export const auth: Adapter = {
  name: 'auth',
  packages: [...BETTER_AUTH, 'next-auth', '@auth/*'],
  entries: [
    {
      kind: 'request',
      calls: ['betterAuth'],
      from: BETTER_AUTH,
      handlers: [
        'databaseHooks.*',
        'hooks.*',
        'emailAndPassword.*',
        'emailVerification.*',
        'user.*',
        'socialProviders.*',
      ],
      label: 'auth',
      parameters: ['other'],
    },
    {
      kind: 'request',
      calls: ['createAuthEndpoint', 'createAuthMiddleware', 'customSession'],
      from: BETTER_AUTH,
      label: 'auth',
      parameters: ['other'],
    },
    {
      kind: 'request',
      calls: [
        'organization',
        'magicLink',
        'emailOTP',
        'twoFactor',
        'phoneNumber',
        'anonymous',
        'genericOAuth',
        'apiKey',
        'sso',
        'stripe',
      ],
      from: BETTER_AUTH,
      handlers: ['*'],
      label: 'auth',
      parameters: ['other'],
    },
    {
      kind: 'request',
      members: ['signIn', 'jwt', 'session', 'redirect'],
      named: ['callbacks'],
      label: 'auth',
      parameters: ['other'],
    },
    {
      kind: 'request',
      members: ['signIn', 'signOut', 'createUser', 'updateUser', 'linkAccount', 'session'],
      named: ['events'],
      label: 'auth event',
      parameters: ['other'],
    },
    {
      kind: 'request',
      members: STORAGE,
      beside: ['linkAccount|getUserByAccount'],
      label: 'auth adapter',
      parameters: ['other'],
    },
    { kind: 'request', members: ['sendVerificationRequest'], label: 'auth', parameters: ['other'] },
    {
      kind: 'request',
      members: ['authorize'],
      beside: ['credentials'],
      label: 'auth',
      parameters: ['other'],
    },
    {
      kind: 'request',
      members: STORAGE,
      implements: ['Adapter'],
      from: ['next-auth', '@auth/*'],
      label: 'auth adapter',
      parameters: ['other'],
    },
  ],
};
