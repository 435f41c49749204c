import { describe, expect, it } from 'vitest';
import { auditOf } from '../../support/audit.js';
import type { Stack } from './cases.js';
import { lowered } from './lowered.js';
import { manifest } from './stacks.js';

const payload: Stack = {
  files: {
    'package.json': manifest('payload', '@payloadcms/plugin-multi-tenant'),
    'src/payload.config.ts': `
      import { multiTenantPlugin } from '@payloadcms/plugin-multi-tenant';
      import { buildConfig, type Payload } from 'payload';
      const ownTenant = ({ req }) => (req.user ? { tenant: { equals: req.user.tenant } } : false);
      const notes = {
        slug: 'notes',
        access: { read: ownTenant, update: ({ req }) => Boolean(req.user) },
        fields: [{ type: 'row', fields: [{ name: 'doc', type: 'relationship', relationTo: 'docs' }] }],
      };
      export default buildConfig({
        collections: [
          notes,
          { slug: 'docs', fields: [{ name: 'title', type: 'text' }] },
          { slug: 'plans', fields: [{ name: 'price', type: 'number' }] },
          { slug: 'tenants', fields: [] },
        ],
        plugins: [multiTenantPlugin({ collections: { docs: {}, notes: { useTenantAccess: false } } })],
      });
      export declare const cms: Payload;`,
  },
  imports: `import { cms } from './payload.config';`,
};

describe('Payload', () => {
  it("reads collections, and the plugin's field", () => {
    expect(auditOf(payload.files).tables.map(({ name, evidence }) => `${name}: ${evidence}`)).toEqual([
      'docs: Payload collection: column tenant',
      'notes: Payload collection: column tenant',
      'plans: Payload collection: no tenant column, and no relation that leads to one',
      'tenants: Payload collection: the table that tenantId points at',
    ]);
  });

  const enforced = 'overrideAccess: false, user: input';
  lowered(payload, [
    [
      'a user alone enforces nothing',
      'await cms.findByID({ collection: "docs", id, user: input });',
      'where id = id',
      'gives throws',
    ],
    [
      'the plugin scopes a call that asks for access control',
      `await cms.delete({ collection: "docs", id, ${enforced} });`,
      'where all(id = id, the multi-tenant plugin())',
    ],
    [
      'but not without a user, or where it may not ask',
      'await cms.find({ collection: "docs", overrideAccess: false }); await cms.find({ collection: "docs", overrideAccess: flag, user: input });',
      'where all()',
      'where all()',
    ],
    [
      "a collection's own access covers its own operation",
      `await cms.find({ collection: "notes", ${enforced} }); await cms.update({ collection: "notes", id, data: input, ${enforced} });`,
      'where the read access of notes()',
      'where id = id',
    ],
    [
      'filters',
      'await cms.update({ collection: "notes", where: { or: [{ "tenant.id": { in: input } }, { "doc.tenant": { equals: tenantId } }], id: { not_equals: id } }, data: input });',
      'where any(tenant in input, docs[tenant = tenantId])',
      'written input',
      'gives many under docs',
    ],
    [
      'a new row',
      'await input.payload.create({ collection: "docs", data: { tenant: tenantId } });',
      'query insert docs',
      'row tenant = tenantId',
    ],
    [
      'the database adapter has no access control',
      `await input.payload.db.deleteMany({ collection: "docs", where: {}, ${enforced} });`,
      'query delete docs',
      'where all()',
    ],
    [
      "another object's options are no call",
      'await input.search.find({ collection: "films" }); await cms.count({ collection: "plans" });',
      'query read plans',
    ],
  ]);
});
