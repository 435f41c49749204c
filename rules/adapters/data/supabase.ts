import { each, names, type DataLibrary } from './library.js';

/** `eq` sends `undefined` as text, which matches no id, while `match` leaves it out. */
export const supabase: DataLibrary = {
  name: 'supabase',
  packages: ['@supabase/*', '@nuxtjs/supabase'],
  clients: ['*supabase*', 'sb'],
  builder: {
    starts: [],
    hints: ['from'],
    mutable: true,
    conditions: 'columns',
    steps: {
      from: { table: true },
      select: { outcome: 'many' },
      insert: { action: 'insert', rows: true },
      upsert: { action: 'insert', rows: true, overwrites: true },
      update: { action: 'update', writes: 'values' },
      delete: { action: 'delete' },
      ...each('eq is match', { filter: 'and' }),
      in: { filter: 'and', test: 'in' },
      ...each('or filter', { filter: 'and', test: 'postgrest' }),
      ...each(
        `neq gt gte lt lte not notIn isDistinct like likeAllOf likeAnyOf ilike ilikeAllOf ilikeAnyOf regexMatch
        regexIMatch contains containedBy rangeGt rangeGte rangeLt rangeLte rangeAdjacent overlaps textSearch`,
        { filter: 'and', test: 'other' },
      ),
      ...each('single maybeSingle', { outcome: 'one' }),
      then: { runs: true },
    },
    harmless: names(`order limit range abortSignal csv geojson explain rollback returns overrideTypes
      maxAffected throwOnError stripNulls setHeader retry`),
  },
  postgrest: {
    makers: {
      ...each('createClient SupabaseClient', { key: 1 }),
      createServerClient: { key: 1, hasSession: true },
      ...each(
        `createBrowserClient createRouteHandlerClient createServerComponentClient createServerActionClient
        createClientComponentClient createMiddlewareClient createPagesServerClient createPagesBrowserClient
        createServerSupabaseClient serverSupabaseClient useSupabaseClient`,
        { hasSession: true },
      ),
      serverSupabaseServiceRole: {},
    },
    serviceKeys: ['*service*', '*secret*', '*admin*', '*private*'],
    userKeys: ['*anon*', '*publishable*', '*public*'],
    sessionOptions: ['authorization', 'accesstoken'],
    otherServices: ['storage'],
    procedures: ['rpc'],
  },
  filters: { drops: ['undefined'] },
  results: { missing: 'null' },
  schema: 'supabase',
};
