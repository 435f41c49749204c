import * as postgrest from '@supabase/postgrest-js';
import { describe, expect, it } from 'vitest';
import { supabase as adapter } from '../../../rules/adapters/data/supabase.js';
import { auditOf } from '../../support/audit.js';
import { cases, type Stack } from './cases.js';
import { lowered } from './lowered.js';

const MINE = `tenant_id in (select tenant_id from members where user_id = auth.uid())`;

const supabase: Stack = {
  files: {
    'package.json': { dependencies: { '@supabase/supabase-js': '*', '@supabase/ssr': '*', express: '*' } },
    'supabase/migrations/1.sql': `
      create table members (tenant_id uuid, user_id uuid);
      create table docs (id uuid primary key, tenant_id uuid, slug text, title text, unique (tenant_id, slug));
      create table notes (id uuid primary key, doc_id uuid references docs);
      create table posters (id uuid primary key, tenant_id uuid);
      alter table docs enable row level security;
      create policy mine on docs using (${MINE});
      alter table posters enable row level security;
      create policy shown on posters for select using (true);
      create policy mine on posters using (${MINE});
      create function tidy() returns void language sql as $$ delete from docs $$;
      create function purge() returns void language sql security definer as $$ delete from docs $$;`,
    'src/db.ts': `
      import { createServerClient } from '@supabase/ssr';
      import { createClient } from '@supabase/supabase-js';
      let made;
      export const service = () => (made ??= createClient(process.env.URL, process.env.SUPABASE_SERVICE_ROLE_KEY));
      export const root = createClient(process.env.URL, process.env.SUPABASE_SECRET_KEY);
      export const user = async () => createServerClient(process.env.URL, process.env.SUPABASE_KEY, { cookies: {} });
      export const bearer = (token) => createClient('', process.env.KEY, { global: { headers: { Authorization: token } } });
      export const either = ({ admin = false } = {}) =>
        createServerClient('', admin ? process.env.SERVICE_KEY : process.env.ANON_KEY, { cookies: {} });
      export const unnamed = createClient('', process.env.SUPABASE_KEY);`,
  },
  imports: `import { bearer, either, root, service, unnamed, user } from './db';`,
};

const POLICY = 'row-level security()';

describe("Supabase's clients", () => {
  const remove = (client: string, table = 'docs') =>
    `await ${client}.from('${table}').delete().eq('id', id);`;
  const doubt = "unread(its client may be the user's, which row-level security holds, or the service's)";
  lowered(supabase, [
    [
      "the user's is held by a policy",
      remove('(await user())') + remove('bearer(input)'),
      `where all(id = id, ${POLICY})`,
      `where all(id = id, ${POLICY})`,
    ],
    ["the service's is not", remove('root') + remove('service()'), 'where id = id', 'where id = id'],
    [
      'an option may choose the key',
      remove('either()') + remove('either({ admin: true })'),
      `where all(id = id, ${POLICY})`,
      'where id = id',
    ],
    [
      'a helper may start the builder',
      `const db = await user(); const docs = () => db.from('docs').select(); await docs().eq('id', id);`,
      `where all(id = id, ${POLICY})`,
    ],
    ['a key whose name says nothing leaves it open', remove('unnamed'), `where all(id = id, ${doubt})`],
    ['a table with no policy holds nobody', remove('(await user())', 'notes'), 'where id = id'],
    [
      'a policy holds for its own commands',
      `const db = await user(); await db.from('posters').select(); ${remove('db', 'posters')}`,
      'where all()',
      `where all(id = id, ${POLICY})`,
    ],
    [
      'it holds a new row too',
      `await (await user()).from('docs').insert({ tenant_id: input.tenant });`,
      `row all(tenant_id = input.tenant, ${POLICY})`,
    ],
    [
      'with no migration, policies are not known',
      remove('(await user())', 'others') + remove('root', 'others'),
      'where all(id = id, unread(no migration shows whether row-level security holds its client))',
      'where id = id',
    ],
  ]);

  it('each caller is judged by the client that it passes', { timeout: 60_000 }, () => {
    const app = (client: string) => `${supabase.imports}
      import express from 'express';
      const app = express();
      const remove = async (db, id) => void (await db.from('docs').delete().eq('id', id));
      app.use(async (req, res, next) => { req.supabase = await user(); next(); });
      app.delete('/docs/:id', (req) => remove(req.supabase, req.params.id));
      app.delete('/tools/docs/:id', async (req) => remove(${client}, req.params.id));`;
    const errors = (client: string) =>
      auditOf({ ...supabase.files, 'src/app.ts': app(client) }).findings.filter(
        ({ severity }) => severity === 'error',
      );
    expect(errors('await user()')).toEqual([]);
    expect(errors('root').map(({ path }) => path[0]!.function)).toEqual(['DELETE /tools/docs/:id']);
  });

  it('a function of the database is a gap, unless policies hold it', { timeout: 60_000 }, () => {
    const call = (client: string, name: string) =>
      `${supabase.imports}\nexport const run = async () => ${client}.rpc('${name}');`;
    const { gaps } = auditOf({
      ...supabase.files,
      'src/held.ts': call('(await user())', 'tidy'),
      'src/definer.ts': call('(await user())', 'purge'),
      'src/service.ts': call('root', 'tidy'),
    });
    expect(gaps.map(({ file, kind }) => `${file} ${kind}`)).toEqual([
      'src/definer.ts database-function',
      'src/service.ts database-function',
    ]);
  });
});

describe("Supabase's queries", () => {
  lowered(supabase, [
    [
      "a policy checks the tenant that the user's client stores",
      `await (await user()).from('docs').update(input); await root.from('docs').update(input); await (await user()).from('notes').insert(input);`,
      'checked true',
      'checked false',
      'checked false',
    ],
    [
      'only single fails where there is no row',
      `await root.from('docs').select().single(); await root.from('docs').select().maybeSingle();`,
      'beside error',
      'beside nothing',
    ],
    [
      'each way to compare',
      `await root.from('docs').select().eq('id', id).in('slug', input).filter('title', 'eq', maybe).neq('tenant_id', tenantId);`,
      'where all(all(id = id, slug in input), title = maybe)',
    ],
    [
      'an or is one group',
      `await root.from('docs').select().eq('id', id).or(\`tenant_id.eq.\${tenantId},and(tenant_id.is.null,slug.neq.a)\`);`,
      'where all(id = id, any(tenant_id = tenantId, tenant_id is null))',
    ],
    [
      'a filter on embedded rows counts only for an inner join',
      `await root.from('notes').select('*, doc:docs!inner(*)').eq('doc.tenant_id', tenantId); await root.from('notes').select('*, docs(*)').eq('docs.tenant_id', tenantId);`,
      'where docs[tenant_id = tenantId]',
      'included doc: docs all()',
      'where all()',
      'included docs: docs all()',
    ],
    [
      'an upsert meets the primary key, or the columns that it names',
      `await root.from('docs').upsert(input); await root.from('docs').upsert(input, { onConflict: 'tenant_id, slug' }); await root.from('docs').upsert(input, { ignoreDuplicates: true });`,
      'conflict id',
      'conflict tenant_id,slug',
      'conflict ignored',
    ],
    [
      'an update gives rows only if it asks for them',
      `await root.from('docs').update(input); await root.from('docs').update(input).select('owner:tenant_id').maybeSingle();`,
      'written input',
      'gives summary under data',
      'written input',
      'gives one or null under data',
      'field owner: tenant_id',
    ],
    [
      'a count, and a row that must be there',
      `await root.from('docs').select('*', { count: 'exact', head: true }); await root.from('docs').select().single().throwOnError();`,
      'gives count under count',
      'gives throws under data',
    ],
  ]);

  cases(supabase, [
    [
      'match leaves out an undefined tenant, and eq does not',
      'none tenant',
      `await root.from('docs').delete().match({ tenant_id: maybe }); await root.from('docs').delete().eq('tenant_id', maybe);`,
    ],
    [
      'a builder is followed through its variable',
      'tenant none',
      `let one = root.from('docs').select(); one = one.eq('tenant_id', tenantId); await one; let other = root.from('docs').select(); if (flag) other = other.eq('tenant_id', tenantId); await other;`,
    ],
    [
      'a bucket is no table',
      'none',
      `await root.storage.from('docs').update(id, input); await root.from('docs').update(input);`,
    ],
  ]);

  it('tables come from the generated types too', { timeout: 60_000 }, () => {
    const { tables } = auditOf({
      'package.json': supabase.files['package.json']!,
      'src/types.ts': `export type Database = { public: { Tables: {
        docs: { Row: { id: string; tenant_id: string }; Insert: {} };
        plans: { Row: { id: string }; Insert: {} };
      } } };`,
    });
    expect(tables.map(({ name, tenant }) => `${name} ${tenant}`)).toEqual(['docs true', 'plans false']);
  });
});

describe('the installed library', () => {
  const docs = () => new postgrest.PostgrestClient('http://localhost').from('docs');
  const sent = (builder: object) => decodeURIComponent((builder as { url: URL }).url.search);

  it('has no method that the adapter does not know', () => {
    const { PostgrestBuilder, PostgrestFilterBuilder, PostgrestQueryBuilder, PostgrestTransformBuilder } =
      postgrest;
    const found = [
      PostgrestBuilder,
      PostgrestFilterBuilder,
      PostgrestQueryBuilder,
      PostgrestTransformBuilder,
    ].flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype));
    const internal = ['constructor', 'processResponse', 'cloneRequestState'];
    const known = [...Object.keys(adapter.builder!.steps), ...adapter.builder!.harmless!, ...internal];
    expect(found).toContain('maybeSingle');
    expect(found.filter((name) => !known.includes(name))).toEqual([]);
  });

  it('drops an undefined value from match alone, and changes a builder in place', () => {
    expect(sent(docs().delete().match({ id: 1, tenant_id: undefined }))).toBe('?id=eq.1');
    const builder = docs().delete();
    void builder.eq('tenant_id', undefined);
    expect(sent(builder)).toBe('?tenant_id=eq.undefined');
  });
});
