import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { census } from '../../../rules/census/index.js';

function summaryOf(name: string, wantedGaps: string[] = []) {
  const folder = fileURLToPath(new URL(`../../../fixtures/data-${name}`, import.meta.url));
  const { sites, findings, tables, gaps } = census(folder, { cache: false });
  expect(gaps.map(({ reason }) => reason)).toEqual(wantedGaps);
  return {
    sites: sites.map(
      (site) => `${site.function}: ${site.access} ${site.table}, ${site.scope}, ${site.reach}`,
    ),
    findings: findings.map(({ rule, file, line }) => `${file}:${line} ${rule}`),
    tables: tables.map(({ name, tenant, evidence }) => `${tenant ? '' : 'exempt '}${name} (${evidence})`),
  };
}

const NO_TENANT = 'no tenant column, and no relation that leads to one';

describe('a project on each data library', { timeout: 30_000 }, () => {
  it('Knex, with two levels of tenancy: the caller that has no proof is reported', () => {
    expect(summaryOf('knex')).toEqual({
      sites: [
        'findEnvironment: read environments, none, request',
        'findHook: read hooks, tenant, request',
        'clearAttempts: write attempts, none, request',
        'listRegions: read regions, exempt, request',
        'expireAttempts: write attempts, bypass, background',
      ],
      findings: ['src/app.ts:18 require-tenant-classification', 'src/store.ts:6 no-dropped-tenant'],
      tables: [
        'accounts (migration: the table that account_id points at)',
        'attempts (migration: hook points at hooks)',
        'environments (migration: the table that environment_id points at)',
        'hooks (migration: column environment_id)',
        `exempt regions (migration: ${NO_TENANT})`,
      ],
    });
  });

  it('Prisma, with a split schema: an authority covers a site only if every request path passes it', () => {
    expect(summaryOf('prisma')).toEqual({
      sites: [
        'removeNote: write Note, tenant, request',
        'removeAssets: write Asset, none, request',
        'sharedNotes: read Asset, guarded, request',
        'sharedNotes: read Note, guarded, request',
        'resetBranding: write Branding, guarded, request',
        'removeAsset: write Asset, none, request',
      ],
      findings: ['src/app.ts:16 require-tenant-classification', 'src/assets.ts:10 no-dropped-tenant'],
      tables: [
        'Asset (Prisma schema: column organizationId)',
        'Branding (Prisma schema: one-to-one with Organization)',
        `exempt Country (Prisma schema: ${NO_TENANT})`,
        'Note (Prisma schema: assetId points at Asset)',
        'Organization (Prisma schema: the table that organizationId points at)',
      ],
    });
  });

  it('Drizzle', () => {
    expect(summaryOf('drizzle')).toEqual({
      sites: [
        'list: read visits, tenant, request',
        'clear: read visits, guarded, request',
        'clear: write photos, guarded, request',
        'claim: write visits, none, request',
      ],
      findings: ['src/app.ts:24 require-tenant-classification'],
      tables: [
        'photos (Drizzle table: visit points at visits)',
        'tenants (Drizzle table: the table that tenantId points at)',
        'visits (Drizzle table: column tenantId)',
      ],
    });
  });

  it('Kysely', () => {
    expect(summaryOf('kysely')).toEqual({
      sites: ['removeRecord: write records, tenant, request', 'saveRecord: write records, none, request'],
      findings: ['src/records.ts:18 no-dropped-tenant'],
      tables: [
        `exempt flags (row type: ${NO_TENANT})`,
        'records (row type: column tenant_id)',
        'revisions (row type: record_id is named after records)',
      ],
    });
  });

  it('TypeORM', () => {
    expect(summaryOf('typeorm')).toEqual({
      sites: [
        'FlowService.rename: read flows, tenant, request',
        'FlowService.rename: write flows, guarded, request',
        'FlowService.search: read flows, none, request',
      ],
      findings: ['src/flows.ts:16 no-dropped-tenant'],
      tables: ['Run (entity: flowId points at flows)', 'flows (entity: column workspaceId)'],
    });
  });

  it("Supabase: only the caller that passes the service's client is reported", () => {
    expect(summaryOf('supabase').findings).toEqual(['src/app.ts:19 require-tenant-classification']);
  });

  it('SQL, with no schema: a job that writes one row by its id is not told to declare a sweep', () => {
    expect(summaryOf('sql', ['no schema describes counters, so its calls are taken for exempt'])).toEqual({
      sites: [
        'listInvoices: read invoices, tenant, request',
        'voidInvoice: write invoices, none, request',
        'markSent: write invoices, none, background',
        'dropDrafts: write drafts, none, request',
        'countVisit: write counters, exempt, request',
      ],
      findings: ['src/app.ts:13 require-tenant-classification', 'src/app.ts:21 no-dropped-tenant'],
      tables: [
        'exempt counters (usage: no schema describes it, and no query filters it by a tenant)',
        'drafts (usage: a function that is given orgId uses it)',
        'invoices (usage: org_id at src/app.ts:9)',
      ],
    });
  });
});
