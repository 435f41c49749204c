import type { Knex } from 'knex';
import { dialectOf } from '../dialect-of.js';

// A released migration never changes, so this one spells out its columns and shares nothing with objects.ts.

const TABLES = ['sys_http_delivery', 'sys_notification_delivery', 'sys_file', 'sys_upload_session'];

function createTables(text: string): string[] {
  const record = `
    id ${text} not null primary key, organization_id ${text},
    created_at bigint, updated_at bigint, created_by ${text}, updated_by ${text}`;
  const delivery = `${record},
    tenant_key ${text} not null generated always as (coalesce(organization_id, '')) stored,
    revision bigint not null default 0,
    partition_key bigint not null default 0,
    endpoint_key bigint not null default 0,
    dedup_key ${text},
    status ${text} not null default 'pending'
      check (status in ('pending', 'in_flight', 'success', 'failed', 'dead')),
    attempts bigint not null default 0,
    claim_token ${text}, lease_expires_at bigint, next_attempt_at bigint, finished_at bigint,
    response_code bigint, response_body ${text}, error ${text}`;
  const stored = `${record}, "key" ${text}, bucket ${text}, mime_type ${text}, metadata text`;

  return [
    `create table sys_http_delivery (${delivery},
      ref_id ${text}, source ${text}, url ${text}, headers text, secret text, payload text)`,
    `create table sys_notification_delivery (${delivery},
      notification_id ${text}, recipient_id ${text}, channel ${text}, digest_key ${text}, payload text)`,
    `create table sys_file (${stored},
      name ${text}, size bigint, etag ${text}, acl ${text}, owner_id ${text},
      status ${text} not null default 'pending')`,
    `create table sys_upload_session (${stored},
      file_id ${text}, filename ${text}, total_size bigint, chunk_size bigint, total_chunks bigint,
      uploaded_size bigint not null default 0, uploaded_chunks bigint not null default 0,
      parts text, backend_upload_id ${text}, expires_at bigint,
      status ${text} not null default 'in_progress')`,
  ];
}

/** Each state has a partial index, so that no sweep passes over rows that are in another. */
function createIndexes(): string[] {
  const ready = `(partition_key, tenant_key, endpoint_key, id)
    where status = 'pending' and next_attempt_at is null`;
  return [
    ...TABLES.map((table) => `create index ${table}_tenant on ${table} (organization_id, id)`),
    ...['sys_http_delivery', 'sys_notification_delivery'].flatMap((table) => [
      `create unique index ${table}_dedup on ${table} (tenant_key, dedup_key) where dedup_key is not null`,
      `create index ${table}_waiting on ${table} (next_attempt_at) where next_attempt_at is not null`,
      `create index ${table}_leased on ${table} (lease_expires_at) where lease_expires_at is not null`,
      `create index ${table}_finished on ${table} (finished_at) where finished_at is not null`,
    ]),
    `create index sys_http_delivery_ready on sys_http_delivery ${ready}`,
    `create index sys_notification_delivery_ready on sys_notification_delivery ${ready}
      and digest_key is null`,
    `create index sys_notification_delivery_ready_digest on sys_notification_delivery ${ready}
      and digest_key is not null`,
    `create index sys_notification_delivery_digest
      on sys_notification_delivery (tenant_key, digest_key, recipient_id, channel, id)
      where status = 'pending' and digest_key is not null`,
  ];
}

export async function up(knex: Knex): Promise<void> {
  for (const statement of [...createTables(dialectOf(knex).textType), ...createIndexes()]) {
    await knex.raw(statement);
  }
}

export async function down(knex: Knex): Promise<void> {
  for (const table of TABLES) await knex.schema.dropTable(table);
}
