import { describe } from 'vitest';
import { cases } from './cases.js';
import { knex, prisma } from './stacks.js';

describe('trusted functions', () => {
  cases(
    {
      ...prisma,
      settings: {
        scopes: ['membership'],
        guards: ['mustOwn', 'mayEdit'],
        authorities: ['requireAdmin', 'isAdmin'],
      },
    },
    [
      [
        'a scope builds a filter',
        'tenant tenant none',
        `await prisma.doc.findMany({ where: membership(id) });
       await prisma.doc.findMany({ where: { id, ...membership(id) } });
       await prisma.doc.findMany({ where: { OR: [membership(id), { id }] } });`,
        'const membership = (userId: string) => ({ userId });',
      ],
      [
        'a guard covers the value that it is given',
        'guarded none',
        `await mustOwn(id);
       await prisma.doc.delete({ where: { id } });
       await prisma.doc.delete({ where: { id: input.id } });`,
        `import { mustOwn } from 'acl';`,
      ],
      [
        'a guard that answers covers only the branch where it says yes',
        'guarded none',
        `if (await mayEdit(id)) await prisma.doc.delete({ where: { id } });
       else await prisma.doc.delete({ where: { id } });`,
        `import { mayEdit } from 'acl';`,
      ],
      [
        'an authority covers what follows it',
        'none guarded',
        `await prisma.doc.findMany();
       await requireAdmin(input);
       await prisma.doc.findMany();`,
        `import { requireAdmin } from 'acl';`,
      ],
      [
        'an authority that answers covers only one branch',
        'guarded none',
        `if (isAdmin(input)) await prisma.doc.findMany();
       else await prisma.doc.findMany();`,
        `import { isAdmin } from 'acl';`,
      ],
      [
        'the directive marks a lookup',
        'guarded guarded',
        `// tenant-audit: authority -- the token names one document
       const doc = await prisma.doc.findUniqueOrThrow({ where: { token: id } });
       await prisma.note.deleteMany({ where: { docId: doc.id } });`,
      ],
      [
        'a directive with no reason grants nothing',
        'none',
        `// tenant-audit: authority
       await prisma.doc.findUniqueOrThrow({ where: { id } });`,
      ],
    ],
  );
});

describe('bypasses and scoped clients', () => {
  cases(
    {
      ...prisma,
      settings: {
        bypassFlags: ['skipTenant'],
        bypassWrappers: ['withoutTenant'],
        unscopedClients: ['adminPrisma'],
        scopedWrappers: ['withTenant'],
        scopedClients: ['forTenant'],
      },
    },
    [
      [
        'a sweep directive is a bypass',
        'bypass none',
        `// tenant-audit: sweep -- expires every tenant's documents
       await prisma.doc.deleteMany();
       await prisma.doc.deleteMany();`,
      ],
      [
        'a flag is one unless it is false',
        'bypass none',
        `await prisma.doc.deleteMany({ skipTenant: true });
       await prisma.doc.deleteMany({ skipTenant: false });`,
      ],
      [
        'a wrapper covers its callback, and what that calls',
        'bypass bypass none',
        `await withoutTenant(async () => { await prisma.doc.deleteMany(); await purge(); });
       await prisma.doc.deleteMany();`,
        `import { withoutTenant } from 'tenancy'; const purge = () => prisma.note.deleteMany();`,
      ],
      [
        'an unscoped client is one, in its transactions too',
        'bypass bypass exempt',
        `await adminPrisma.doc.deleteMany();
       await adminPrisma.$transaction((tx) => tx.doc.deleteMany());
       await adminPrisma.user.findMany();`,
      ],
      [
        'a scoped client scopes',
        'tenant',
        `const db = forTenant(tenantId);
       await db.doc.deleteMany();`,
      ],
      [
        'a scoped wrapper scopes what only it reaches',
        'tenant none tenant',
        `await withTenant(tenantId, async (tx) => { await tx.doc.deleteMany(); await only(); await also(); });
       await also();`,
        `import { withTenant } from 'tenancy'; const only = () => prisma.note.deleteMany(); const also = () => prisma.note.deleteMany();`,
      ],
    ],
  );
});

describe('keys for each table', () => {
  cases(
    {
      ...knex,
      settings: { tables: { keys: { docs: ['user_id'] }, global: ['folders'], tenant: ['plans'] } },
    },
    [
      [
        'only the listed keys scope',
        'tenant none',
        `await db('docs').where({ user_id: id });
       await db('docs').where({ tenant_id: tenantId });`,
      ],
      [
        'the lists win over the schema',
        'exempt none',
        `await db('folders').del();
       await db('plans').del();`,
      ],
    ],
  );
});
