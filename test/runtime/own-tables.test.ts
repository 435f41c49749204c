import { randomUUID } from 'node:crypto';
import type { Knex } from 'knex';
import { expect, it } from 'vitest';
import {
  databaseNow,
  increment,
  perRow,
  type ObjectDeclaration,
  type RuntimeOptions,
  type Where,
} from '../../runtime/index.js';
import { describeOnBoth, hostKnex } from './support/databases.js';
import { ACME, code, GLOBEX, webhook } from './support/deliveries.js';

const DUE = Date.UTC(2031, 4, 6, 7, 8, 9, 123);

function invoices(table: Knex.CreateTableBuilder) {
  table.uuid('id').primary();
  table.string('team_id');
  table.string('title', 20).unique();
  table.enu('state', ['draft', 'sent']).notNullable().defaultTo('draft');
  table.integer('cents');
  table.double('rate');
  table.boolean('paid').notNullable().defaultTo(false);
  table.jsonb('lines');
  table.text('notes');
  table.text('token');
  table.binary('scan');
  table.timestamp('due_at');
  table.timestamp('local_at', { useTz: false });
  table.timestamps(true, true);
  table.text('created_by');
}

const INVOICES: ObjectDeclaration = {
  tenantColumn: 'team_id',
  fields: { notes: 'json' },
  confidential: ['token'],
};

describeOnBoth("an application's own table", (db) => {
  async function open(define = invoices, declaration = INVOICES, options: Partial<RuntimeOptions> = {}) {
    const database = hostKnex(await db.create());
    await database.schema.createTable('invoices', define);
    return db.open({ database, objects: { invoices: declaration }, ...options });
  }

  it('is stamped, and gives the same values back on both databases', async () => {
    const { engine } = await open();
    const values = {
      title: "it's ?",
      cents: 5,
      rate: 0.1,
      lines: ['a', { b: 1 }],
      notes: 'text',
      local_at: DUE,
    };
    const input = { ...values, due_at: new Date(DUE), token: 't', created_at: 1 };
    const row = await engine.insert('invoices', input, { context: { ...ACME, userId: 'ann' } });
    expect(row).toEqual({
      ...values,
      id: expect.stringMatching(/^[\da-f-]{36}$/),
      team_id: 'acme',
      state: 'draft',
      paid: false,
      due_at: DUE,
      created_at: row.updated_at,
      updated_at: expect.closeTo(Date.now(), -6),
      created_by: 'ann',
    });
    expect(await engine.find('invoices', ACME)).toEqual([row]);
    expect(
      await engine.find('invoices', { ...ACME, slices: [{ rate: 0.1, paid: false, due_at: DUE }] }),
    ).toEqual([row]);
    expect(await engine.findOne('invoices', { ...ACME, fields: ['token'] })).toEqual({ token: 't' });

    const id = row.id as string;
    const patch = { paid: true, cents: increment(2), lines: perRow(new Map([[id, 7]])), created_by: 'eve' };
    expect(await engine.update('invoices', patch, { where: { id }, ...ACME })).toMatchObject({
      paid: true,
      cents: 7,
      lines: 7,
      created_by: 'ann',
    });
  });

  it('is filtered and ordered by its types, also where the database wrote the value', async () => {
    const { engine, knex } = await open();
    const rows = [
      { title: 'a', cents: 10, paid: true, due_at: DUE },
      { title: 'b', cents: 9, state: 'sent' },
    ];
    const [first] = await engine.insert('invoices', rows, ACME);
    await knex('invoices').insert({ id: randomUUID(), team_id: 'acme', title: 'c' });
    const titles = async (where: Where) =>
      (await engine.find('invoices', { where, orderBy: { cents: 'asc' }, ...ACME }))
        .map((row) => row.title)
        .join('');

    const cases: [Where, string][] = [
      [{}, 'bac'],
      [{ paid: false }, 'bc'],
      [{ state: { $in: ['sent'] } }, 'b'],
      [{ cents: { $lt: 2 ** 40 } }, 'ba'],
      [{ due_at: { $in: [new Date(DUE)] } }, 'a'],
      [{ created_at: { $gt: databaseNow(-600_000), $lt: databaseNow(600_000) } }, 'bac'],
      [{ id: 'no uuid' }, ''],
      [{ id: { $ne: 'no uuid' } }, 'bac'],
      [{ id: { $in: ['no uuid', first.id as string] } }, 'a'],
    ];
    for (const [where, expected] of cases) expect(await titles(where), JSON.stringify(where)).toBe(expected);
    expect(await engine.find('invoices', { distinct: { field: 'due_at' }, ...ACME })).toEqual([
      { due_at: DUE },
    ]);
    expect(
      await engine.aggregate('invoices', {
        groupBy: ['paid'],
        where: { paid: false },
        ageOf: 'created_at',
        ...ACME,
      }),
    ).toEqual([{ group: { paid: false }, count: 2, ageMs: expect.closeTo(0, -6) }]);
  });

  it("keeps each tenant to its rows, with the errors of the runtime's own", async () => {
    const { engine, dump } = await open();
    const { id } = await engine.insert<{ id: string }>('invoices', { title: 'a' }, ACME);
    await engine.insert('invoices', { title: 'ownerless' }, { bypassTenantAudit: true });
    const before = await dump('invoices');
    const system = { ...ACME, context: { isSystem: true } };

    expect(await engine.find('invoices', { where: { $or: [{ team_id: 'acme' }, {}] }, ...GLOBEX })).toEqual(
      [],
    );
    expect(await engine.delete('invoices', { multi: true, ...GLOBEX })).toBe(0);
    const refusals: [() => Promise<unknown>, string][] = [
      [() => engine.update('invoices', { paid: true }, { where: { id }, ...GLOBEX }), 'RECORD_NOT_FOUND'],
      [() => engine.delete('invoices', { where: { id }, ...GLOBEX }), 'RECORD_NOT_FOUND'],
      [() => engine.delete('invoices', { where: { id: 'no uuid' }, ...ACME }), 'RECORD_NOT_FOUND'],
      [() => engine.delete('invoices', { where: { id, paid: true }, ...ACME }), 'INERT_PREDICATE'],
      [() => engine.insert('invoices', { team_id: 'acme' }, GLOBEX), 'TENANT_MISMATCH'],
      [
        () => engine.update('invoices', { team_id: 'globex' }, { where: { id }, ...system }),
        'TENANT_MISMATCH',
      ],
      [
        () => engine.insert('invoices', [{ title: 'new' }, { title: 'a', cents: 1 }], ACME),
        'DUPLICATE_RECORD',
      ],
      [() => engine.insert('invoices', { scan: 'x' }, ACME), 'UNKNOWN_FIELD'],
      [() => engine.insert('invoices', { paid: 'yes' }, ACME), 'INVALID_VALUE'],
      [() => engine.insert('invoices', { id: db.isPostgres ? 'no uuid' : '' }, ACME), 'INVALID_VALUE'],
      [() => engine.find('invoice', ACME), 'UNKNOWN_OBJECT'],
    ];
    for (const [call, expected] of refusals)
      await expect(call(), String(call)).rejects.toMatchObject(code(expected));
    expect(await dump('invoices')).toEqual(before);
    expect(await engine.update('invoices', { team_id: 'globex' }, { where: { id }, ...ACME })).toMatchObject({
      team_id: 'acme',
    });
  });

  it('shares its ownerless rows if it is declared to', async () => {
    const { engine } = await open(invoices, { ...INVOICES, sharesUnownedRows: true });
    await engine.insert('invoices', [{}, { team_id: 'acme' }], { bypassTenantAudit: true });
    expect([await engine.count('invoices', ACME), await engine.count('invoices', GLOBEX)]).toEqual([2, 1]);
  });

  it('may number its rows and its tenants, and have no stamps', async () => {
    const define = (table: Knex.CreateTableBuilder) => {
      table.increments('id');
      table.integer('team_id').notNullable();
      table.bigInteger('serial');
    };
    const { engine } = await open(define, { tenantColumn: 'team_id', fields: { serial: 'text' } });
    const seven = { tenantId: '7' };
    const serial = '9007199254740993';
    expect(await engine.insert('invoices', [{ serial }, { team_id: 7 }], seven)).toEqual([
      { id: 1, team_id: 7, serial },
      { id: 2, team_id: 7, serial: null },
    ]);
    expect(await engine.update('invoices', {}, { where: { id: '1' }, ...seven })).toMatchObject({ serial });
    expect(await engine.delete('invoices', { where: { id: 2 }, ...seven })).toBe(1);
    for (const tenantId of ['07', '7.0', 'seven', '8'])
      expect(await engine.count('invoices', { tenantId })).toBe(0);
    await expect(engine.insert('invoices', {}, { tenantId: '07' })).rejects.toMatchObject(
      code('INVALID_VALUE'),
    );
    expect(await engine.count('invoices', { where: { serial }, ...seven })).toBe(1);
  });

  it('is written in one transaction with an enqueue', async () => {
    const { engine, httpOutbox } = await open();
    const issue = (title: string) =>
      engine.transaction(async (transaction) => {
        await httpOutbox.enqueue(webhook(), { ...ACME, transaction });
        await engine.insert('invoices', { title }, { ...ACME, transaction });
      });
    await issue('once');
    await expect(issue('once')).rejects.toMatchObject(code('DUPLICATE_RECORD'));
    expect([await engine.count('invoices'), await engine.count('sys_http_delivery')]).toEqual([1, 1]);
  });

  it('is audited, also under the system context, and its reads if that is asked for', async () => {
    const rt = await open();
    await rt.engine.find('invoices');
    await rt.engine.insert('invoices', {}, { context: { isSystem: true } });
    expect(rt.auditLines()).toEqual([
      '[tenant-audit] insert on tenant-scoped object "invoices" without options.tenantId',
    ]);

    const { engine } = await open(invoices, INVOICES, { audit: 'throw', auditReads: true });
    for (const read of ['find', 'findOne', 'count', 'aggregate'] as const) {
      await expect(engine[read]('invoices')).rejects.toMatchObject(code('TENANT_REQUIRED'));
      await engine[read]('invoices', ACME);
      await engine[read]('invoices', { bypassTenantAudit: true });
    }
  });

  it('is checked against the database, before that is changed', async () => {
    const database = hostKnex(await db.create());
    await database.schema.createTable('invoices', invoices);
    await database.raw('create table links (id text, team_id text, primary key (team_id, id))');
    await database.raw(
      `create table scans (id text primary key, team_id text, image ${db.isPostgres ? 'bytea' : 'blob'} not null)`,
    );
    const team = { tenantColumn: 'team_id' };
    const cases: [object, string, RegExp][] = [
      [{ orders: team }, 'SCHEMA_MISMATCH', /"orders".*does not exist/],
      [
        { invoices: { tenantColumn: 'org_id' } },
        'SCHEMA_MISMATCH',
        /no column "org_id"\. It has: id, team_id,/,
      ],
      [{ invoices: { ...team, confidential: ['tokn'] } }, 'SCHEMA_MISMATCH', /no column "tokn"/],
      [
        { invoices: { ...team, fields: { title: 'integer' } } },
        'SCHEMA_MISMATCH',
        /text or json, not integer/,
      ],
      [{ invoices: { tenantColumn: 'paid' } }, 'SCHEMA_MISMATCH', /text, UUIDs or integers in "paid"/],
      [{ links: team }, 'SCHEMA_MISMATCH', /"id" alone as its primary key/],
      [{ scans: team }, 'SCHEMA_MISMATCH', /requires "image"/],
      [{ invoices: {} }, 'INVALID_OPTION', /tenantColumn must name a column/],
      [{ invoices: { tenant: 'team_id' } }, 'UNKNOWN_OPTION', /no option "tenant"/],
      [{ invoices: { ...team, fields: { title: 'string' } } }, 'INVALID_OPTION', /must be one of text/],
      [{ 'app.invoices': team }, 'INVALID_OPTION', /without a schema/],
      [{ sys_file: team }, 'INVALID_OPTION', /one of the runtime's tables/],
      [['invoices'], 'INVALID_OPTION', /must map table names/],
    ];
    for (const [objects, expected, message] of cases) {
      await expect(db.open({ database, objects } as never)).rejects.toMatchObject({
        code: expected,
        message: expect.stringMatching(message),
      });
    }
    expect(await database.schema.hasTable('sys_file')).toBe(false);
    await db.open({ database, objects: { invoices: team } });
  });
});
