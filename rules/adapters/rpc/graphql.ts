import type { Adapter, ParameterRole } from '../adapter.js';

const SERVERS = ['@apollo/server', 'apollo-server*', '@graphql-tools/*', 'graphql-yoga', 'mercurius'];

/** A resolver is given its parent, the client's arguments, and the context. */
const RESOLVER: ParameterRole[] = ['other', 'input', 'request'];

export const graphql: Adapter = {
  name: 'graphql',
  packages: [...SERVERS, 'graphql', 'type-graphql', '@pothos/core', 'nexus'],
  entries: [
    { kind: 'request', members: ['*'], named: ['Query', 'Mutation'], parameters: RESOLVER },
    {
      kind: 'request',
      members: ['resolve', 'subscribe'],
      beside: ['type'],
      label: 'resolver',
      parameters: RESOLVER,
    },
    {
      kind: 'request',
      decorators: ['Query', 'Mutation', 'Subscription', 'FieldResolver'],
      // NestJS has decorators of the same names, and depends on `graphql` too.
      middleware: ['UseMiddleware', 'UseGuards', 'UseInterceptors'],
    },
    {
      kind: 'request',
      calls: [
        'ApolloServer',
        'makeExecutableSchema',
        'createSchema',
        'createYoga',
        'startStandaloneServer',
        'expressMiddleware',
      ],
      from: SERVERS,
      handlers: ['context', 'resolvers.*'],
      parameters: RESOLVER,
      label: 'resolver',
    },
  ],
};
