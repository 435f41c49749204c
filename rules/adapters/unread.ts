/** A well-known library that reaches data or serves requests. */
export interface KnownLibrary {
  /** Its package, which is also its name in reports and under `unread` in the config. */
  name: string;
  makes: 'queries' | 'routes';
  /** It works by convention or through generated code, so a project may use it and never import it. */
  implicit?: true;
  /** It is often imported for something else. It reaches data only if one of these is called. */
  calls?: string[];
}

/** Libraries whose use must not look like a pass. An adapter of the user's that names one takes it off. */
export const KNOWN_LIBRARIES: readonly KnownLibrary[] = [
  { name: '@adonisjs/lucid', makes: 'queries' },
  { name: '@aws-sdk/client-dynamodb', makes: 'queries' },
  { name: '@aws-sdk/lib-dynamodb', makes: 'queries' },
  { name: '@azure/cosmos', makes: 'queries' },
  { name: '@clickhouse/client', makes: 'queries' },
  { name: '@elastic/elasticsearch', makes: 'queries' },
  { name: '@google-cloud/firestore', makes: 'queries' },
  { name: '@instantdb/admin', makes: 'queries' },
  { name: '@keystone-6/core', makes: 'queries' },
  { name: '@zenstackhq/orm', makes: 'queries' },
  { name: 'bookshelf', makes: 'queries' },
  { name: 'cassandra-driver', makes: 'queries' },
  { name: 'convex', makes: 'queries', implicit: true },
  { name: 'dynamoose', makes: 'queries' },
  { name: 'edgedb', makes: 'queries' },
  { name: 'electrodb', makes: 'queries' },
  { name: 'fauna', makes: 'queries' },
  {
    name: 'firebase-admin',
    makes: 'queries',
    calls: ['firestore', 'getFirestore', 'database', 'getDatabase'],
  },
  { name: 'gel', makes: 'queries' },
  { name: 'mongodb', makes: 'queries', calls: ['collection'] },
  { name: 'neo4j-driver', makes: 'queries' },
  { name: 'node-appwrite', makes: 'queries' },
  { name: 'objection', makes: 'queries' },
  { name: 'oracledb', makes: 'queries' },
  { name: 'orchid-orm', makes: 'queries' },
  { name: 'pocketbase', makes: 'queries' },
  { name: 'surrealdb', makes: 'queries' },
  { name: 'zapatos', makes: 'queries' },
  { name: '@feathersjs/feathers', makes: 'routes' },
  { name: '@loopback/rest', makes: 'routes' },
  { name: '@redwoodjs/graphql-server', makes: 'routes' },
  { name: '@solidjs/start', makes: 'routes' },
  { name: '@strapi/strapi', makes: 'routes', implicit: true },
  { name: 'encore.dev', makes: 'routes' },
  { name: 'moleculer', makes: 'routes' },
  { name: 'sails', makes: 'routes', implicit: true },
];
