import type { Knex } from 'knex';

// Columns are only added, so a node of the release before keeps working until it is replaced.

const TABLES = { sys_http_delivery: 'ref_id', sys_notification_delivery: 'notification_id' };

export async function up(knex: Knex): Promise<void> {
  for (const [table, reference] of Object.entries(TABLES)) {
    const statements = [
      `alter table ${table} add column due_at bigint`,
      `alter table ${table} add column cancelled smallint not null default 0`,
      `alter table ${table} add column claimed_ahead smallint not null default 0`,
      `update ${table} set due_at = coalesce(next_attempt_at, updated_at) where status in ('pending', 'in_flight')`,
      `update ${table} set cancelled = 1 where status = 'failed' and error = 'Cancelled.'`,
      `create index ${table}_reference on ${table} (organization_id, ${reference}, id)
        where ${reference} is not null`,
      // Without `status` as a column, SQLite's planner fails on some filters that hold an `or`.
      `create index ${table}_dead on ${table} (organization_id, status, id) where status = 'dead'`,
    ];
    for (const statement of statements) await knex.raw(statement);
  }
}

export async function down(knex: Knex): Promise<void> {
  for (const table of Object.keys(TABLES)) {
    for (const index of ['reference', 'dead']) await knex.raw(`drop index ${table}_${index}`);
    for (const column of ['due_at', 'cancelled', 'claimed_ahead']) {
      await knex.raw(`alter table ${table} drop column ${column}`);
    }
  }
}
