import pg from 'pg';
import { describe, expect, it, onTestFinished } from 'vitest';
import { evidenceOf } from '../../../rules/model/wording.js';
import { once } from '../../../rules/support/collections.js';
import { findPostgres, PostgresServer } from '../../runtime/support/postgres-server.js';
import { auditOf } from '../../support/audit.js';

const MINE = `tenant_id = current_setting('app.tenant')::uuid`;
const ALL = 'select insert update delete';

/** What it shows, the statements that follow `ENABLE ROW LEVEL SECURITY` for the table `@`, and what they confine. */
const CASES: [string, string, string][] = [
  ['a policy on the tenant', `create policy p on @ using (${MINE})`, ALL],
  ['no policy', '', ''],
  ['a policy that is always true', 'create policy p on @ using (true)', ''],
  [
    'a policy that only asks for a login',
    `create policy p on @ using (auth.uid() is not null); create policy q on @ using (auth.role() = 'authenticated')`,
    '',
  ],
  [
    'a tenant that is compared with no caller',
    'create policy p on @ using (tenant_id = tenant_id); create policy q on @ using (tenant_id is not null)',
    '',
  ],
  [
    'a second, open policy',
    `create policy p on @ using (${MINE}); create policy q on @ for select using (true)`,
    'insert update delete',
  ],
  [
    'an open policy for the service alone',
    `create policy p on @ using (${MINE}); create policy q on @ to service_role using (true)`,
    ALL,
  ],
  [
    'a restrictive policy over an open one',
    `create policy p on @ using (true); create policy q on @ as restrictive using (${MINE})`,
    ALL,
  ],
  [
    'an open check of new rows',
    `create policy p on @ using (${MINE}) with check (true)`,
    'select update delete',
  ],
  ['an OR with an open arm', `create policy p on @ using (${MINE} or title = 'public')`, ''],
  ["an OR with the platform's staff", `create policy p on @ using (${MINE} or is_platform_admin())`, ALL],
  [
    'an OR with any admin',
    `create policy p on @ using (${MINE} or exists (select 1 from members where user_id = auth.uid() and role = 'admin'))`,
    '',
  ],
  [
    'a function that asks who is calling',
    'create policy p on @ using (tenant_id in (select my_tenants()))',
    ALL,
  ],
  ['a function that does not', 'create policy p on @ using (tenant_id in (select all_tenants()))', ''],
  [
    'a membership of the tenant',
    'create policy p on @ using (exists (select 1 from members m where m.tenant_id = @.tenant_id and m.user_id = auth.uid()))',
    ALL,
  ],
  [
    "a bare name, which is the subquery's own",
    'create policy p on @ using (exists (select 1 from members m where m.tenant_id = tenant_id and m.user_id = auth.uid()))',
    '',
  ],
  [
    "the caller's own rows, which may be put into any tenant",
    'create policy p on @ using (user_id = auth.uid())',
    'select update delete',
  ],
  [
    'a dropped policy',
    `create policy p on @ using (${MINE}); create policy "Is open" on @ using (true); drop policy "Is open" on public.@`,
    ALL,
  ],
  [
    'an altered policy',
    `create policy p on @ using (${MINE}); alter policy p on @ rename to q; alter policy q on @ using (true)`,
    '',
  ],
  [
    'security that is switched off again',
    `create policy p on @ using (${MINE}); alter table @ disable row level security`,
    '',
  ],
  [
    'a policy made in a loop',
    `do $$ declare t text; begin foreach t in array array['@'] loop execute format('create policy %I on %I using (tenant_id in (select my_tenants()))', t || '_own', t); end loop; end $$`,
    ALL,
  ],
];

const SHARED = `create table members (tenant_id uuid, user_id uuid, role text);
  create function me() returns uuid as $$ select auth.uid() $$ language sql;
  create function my_tenants() returns setof uuid as $$ select tenant_id from members where user_id = me() $$ language sql;
  create function all_tenants() returns setof uuid as $$ select tenant_id from members $$ language sql;`;

const MIGRATION = CASES.map(([, policies], at) =>
  `create table @ (id uuid primary key, tenant_id uuid, user_id uuid, title text);
   alter table @ enable row level security; ${policies};`.replaceAll('@', `t${at}`),
).join('\n');

const tables = once(() => {
  return auditOf({
    'package.json': { dependencies: { pg: '*', 'drizzle-orm': '*' } },
    'db/1.sql': SHARED,
    'db/2.sql': MIGRATION,
    'db/3.sql': 'alter table t0 force row level security;',
    'src/schema.ts': `import { sql } from 'drizzle-orm';
      import { pgPolicy, pgTable, text } from 'drizzle-orm/pg-core';
      export const pushed = pgTable('pushed', { tenantId: text('tenant_id') }, (t) => [
        pgPolicy('mine', { using: sql\`\${t.tenantId} in (select my_tenants())\` }),
        pgPolicy('shown', { for: 'select', using: sql\`true\` }),
      ]);`,
  }).tables;
});

const tableOf = (wanted: string) => tables().find(({ name }) => name === wanted)!;

describe('row-level security', { timeout: 30_000 }, () => {
  CASES.forEach(([title, , confines], at) => {
    it(title, () => expect(tableOf(`t${at}`).rowSecurity!.confines.join(' ')).toBe(confines));
  });

  it("is read from Drizzle's policies", () => {
    expect(tableOf('pushed').rowSecurity).toEqual({
      enabled: true,
      forced: false,
      policies: 2,
      confines: ['insert', 'update', 'delete'],
    });
  });

  it('is shown beside the evidence', () => {
    expect(['t0', 't1', 't2', 'members'].map((name) => evidenceOf(tableOf(name)).split('; ')[1])).toEqual([
      'row-level security forced, confines select, insert, update, delete',
      'row-level security on, no policy',
      'row-level security on, no policy on its tenant',
      'row-level security off',
    ]);
  });
});

it.skipIf(!findPostgres())(
  "in PostgreSQL, no command that is called confined touches another tenant's row",
  async () => {
    const server = await PostgresServer.start({ fsync: 'off' });
    const client = new pg.Client(await server.createDatabase());
    onTestFinished(() => client.end().finally(() => server.stop()));
    const [mine, theirs] = ['a', 'b'].map((letter) => `'${letter.repeat(32)}'::uuid`);
    await client.connect();
    await client.query(`create role caller; create role service_role; create schema auth;
    create function auth.uid() returns uuid as $$ select ${mine} $$ language sql;
    create function auth.role() returns text as $$ select 'authenticated' $$ language sql;
    create function is_platform_admin() returns boolean as $$ select false $$ language sql;
    ${SHARED} ${MIGRATION}
    insert into members values (${mine}, ${mine}, 'admin'), (${theirs}, ${theirs}, 'admin');
    ${CASES.map((_, at) => `insert into t${at} values (${theirs}, ${theirs}, ${theirs}, 'public');`).join('')}
    grant usage on schema auth to caller; grant all on all tables in schema public to caller;
    set app.tenant = '${'a'.repeat(32)}'; set role caller;`);
    const ATTEMPTS = {
      select: 'select * from @',
      insert: `insert into @ values (${mine}, ${theirs}, ${mine}, 'public')`,
      update: `update @ set title = 'public'`,
      delete: 'delete from @',
    };
    for (const [at, [title, policies]] of CASES.entries()) {
      const held: string[] = [];
      for (const [command, text] of Object.entries(ATTEMPTS)) {
        await client.query('begin');
        const { rowCount } = await client.query(text.replace('@', `t${at}`)).catch(() => ({ rowCount: 0 }));
        await client.query('rollback');
        if (rowCount === 0) held.push(command);
      }
      // With no policy the database lets nobody in, which is safe but scopes nothing.
      if (policies) expect(tableOf(`t${at}`).rowSecurity!.confines, title).toEqual(held);
    }
  },
);
