import { each, type DataLibrary } from './library.js';
import type { MapperMethod } from './mapper.js';

const filtered = { where: [0, 'where'], options: 0 } satisfies Partial<MapperMethod>;
const byId = { id: [0, 'id'], options: 0 } satisfies Partial<MapperMethod>;
/** The database adapter, `payload.db`, has no access control. */
const direct = { ...filtered, unscoped: true } satisfies Partial<MapperMethod>;

/** Payload's Local API. A condition on `undefined` is taken to be dropped, since that differs between databases. */
export const payload: DataLibrary = {
  name: 'payload',
  packages: ['payload'],
  mapper: {
    client: { names: ['payload', '*Payload'], table: 'collection' },
    methods: {
      ...each('find findVersions', {
        ...filtered,
        action: 'read',
        outcome: 'many',
        gives: { under: 'docs' },
      }),
      findDistinct: { ...filtered, action: 'read', outcome: 'many', gives: { under: 'values' } },
      ...each('count countVersions', {
        ...filtered,
        action: 'read',
        outcome: 'one',
        gives: { shape: 'count', under: 'totalDocs' },
      }),
      ...each('findByID findVersionByID', { ...byId, action: 'read', outcome: 'throws' }),
      create: { action: 'insert', outcome: 'throws', rows: [0, 'data'], options: 0 },
      update: {
        ...filtered,
        ...byId,
        action: 'update',
        outcome: 'many',
        changes: [0, 'data'],
        gives: { under: 'docs' },
      },
      delete: { ...filtered, ...byId, action: 'delete', outcome: 'many', gives: { under: 'docs' } },
      ...each('restoreVersion duplicate', { ...byId, action: 'update', outcome: 'throws' }),
      findOne: { ...direct, action: 'read', outcome: 'one' },
      ...each('updateOne updateMany upsert', {
        ...direct,
        ...byId,
        action: 'update',
        outcome: 'many',
        changes: [0, 'data'],
      }),
      ...each('deleteOne deleteMany', { ...direct, action: 'delete', outcome: 'many' }),
    },
    options: { disableErrors: 'answers' },
  },
  filters: {
    drops: ['undefined'],
    keys: {
      ...each('and AND', 'and'),
      ...each('or OR', 'or'),
      equals: 'equal',
      in: 'in',
      ...each('not_equals not_in all exists like not_like contains near within intersects', 'other'),
      ...each('greater_than greater_than_equal less_than less_than_equal', 'other'),
    },
  },
  results: { missing: 'null' },
  schema: 'payload',
};
