import { describe } from 'vitest';
import { cases } from './cases.js';
import { prisma } from './stacks.js';

describe('Prisma filters', () => {
  cases(prisma, [
    [
      'a key scopes',
      'tenant none',
      `await prisma.doc.findMany({ where: { tenantId } });
       await prisma.doc.findMany();`,
    ],
    ['a key in data does not', 'none', 'await prisma.doc.update({ where: { id }, data: { tenantId } });'],
    ['AND scopes', 'tenant', 'await prisma.doc.deleteMany({ where: { AND: [{ id }, { tenantId }] } });'],
    [
      'OR scopes only if every arm does',
      'tenant none',
      `await prisma.doc.deleteMany({ where: { OR: [{ tenantId, id }, { tenant: { id: tenantId } }] } });
       await prisma.doc.deleteMany({ where: { OR: [{ tenantId }, { id }] } });`,
    ],
    [
      'NOT and not do not scope',
      'none none',
      `await prisma.doc.deleteMany({ where: { NOT: { tenantId } } });
       await prisma.doc.deleteMany({ where: { tenantId: { not: tenantId } } });`,
    ],
    [
      'in and equals do',
      'tenant tenant',
      `await prisma.doc.count({ where: { tenantId: { in: [tenantId] } } });
       await prisma.doc.count({ where: { tenantId: { equals: tenantId } } });`,
    ],
    [
      'a compound unique key is read',
      'tenant',
      'await prisma.doc.delete({ where: { tenantId_slug: { tenantId, slug: id } } });',
    ],
    [
      'a relation scopes a child',
      'tenant none',
      `await prisma.note.deleteMany({ where: { doc: { tenantId } } });
       await prisma.note.deleteMany({ where: { doc: { slug: id } } });`,
    ],
    [
      'so does a reverse one-to-one relation',
      'tenant none',
      `await prisma.cover.deleteMany({ where: { doc: { is: { tenantId } } } });
       await prisma.cover.delete({ where: { id } });`,
    ],
    [
      'some scopes, and every does not',
      'tenant none',
      `await prisma.doc.findMany({ where: { notes: { some: { doc: { tenantId } } } } });
       await prisma.doc.findMany({ where: { notes: { every: { doc: { tenantId } } } } });`,
    ],
    [
      'a user is shared, though tenants point at it',
      'exempt',
      'await prisma.user.delete({ where: { id } });',
    ],
    ['an optional tenant is dropped', 'none', 'await prisma.doc.deleteMany({ where: { tenantId: maybe } });'],
    [
      'so is one that is read with ?.',
      'none',
      'await prisma.doc.deleteMany({ where: { tenantId: input.user?.tenantId } });',
    ],
    [
      'unless its holder has been tested',
      'tenant',
      'if (input.user?.id) await prisma.doc.deleteMany({ where: { tenantId: input.user?.tenantId } });',
    ],
    [
      'an unresolved type is no such evidence',
      'tenant',
      'await prisma.doc.deleteMany({ where: { tenantId: input.user.tenantId } });',
    ],
    [
      'a check or an assertion rules undefined out',
      'tenant tenant',
      `await prisma.doc.deleteMany({ where: { tenantId: maybe! } });
       if (!maybe) throw new Error();
       await prisma.doc.deleteMany({ where: { tenantId: maybe } });`,
    ],
    [
      'a check of the holder rules out what ?. guards against',
      'tenant',
      `if (!input.user) return;
       await prisma.doc.deleteMany({ where: { tenantId: input.user?.tenantId } });`,
    ],
    [
      'a helper may do the checking',
      'tenant none',
      `await prisma.doc.deleteMany({ where: { tenantId: isBad(maybe) ? '' : maybe } });
       if (isBad(input)) return;
       await prisma.doc.deleteMany({ where: { tenantId: maybe } });`,
      `function isBad(value: unknown) { if (!value) return true; return false; }`,
    ],
    [
      'the arms of a match are read',
      'tenant none',
      `await prisma.doc.findMany({ where: match(id).with('a', () => ({ tenantId })).otherwise(() => ({ id, tenantId })) });
       await prisma.doc.findMany({ where: match(id).with('a', () => ({ id })).otherwise(() => ({ tenantId })) });`,
      `import { match } from 'ts-pattern';`,
    ],
    [
      'a test of the tenant is no branch if every caller passes one',
      'tenant none',
      `await list(tenantId);
       await listSome(tenantId);
       await listSome();`,
      `const list = (tenantId: string) => prisma.doc.findMany({ where: tenantId ? { tenantId } : {} });
       const listSome = (tenantId?: string) => prisma.doc.findMany({ where: tenantId ? { tenantId } : {} });`,
    ],
    [
      'a filter in a variable is followed',
      'tenant',
      `const where: Prisma.DocWhereInput = { slug: id };
       where.tenantId = tenantId;
       if (flag) where.id = id;
       await prisma.doc.findMany({ where });`,
    ],
    [
      'a key that is set or spread on one branch does not scope',
      'none none',
      `const where: Prisma.DocWhereInput = {};
       if (maybe) where.tenantId = maybe;
       await prisma.doc.findMany({ where });
       await prisma.doc.findMany({ where: { ...(maybe && { tenantId: maybe }) } });`,
    ],
    [
      "a helper's filter is followed",
      'tenant',
      'await prisma.doc.findMany({ where: { id, ...owned(tenantId) } });',
      'const owned = (tenantId: string) => ({ tenantId });',
    ],
    [
      'a filter that cannot be read is unknown',
      'unknown unknown',
      `await prisma.doc.deleteMany({ where: input });
       await prisma.doc.deleteMany(input);`,
    ],
    [
      "a transaction's client is followed",
      'none',
      'await prisma.$transaction(async (tx) => { await tx.doc.delete({ where: { id } }); });',
    ],
    [
      'raw statements are parsed',
      'tenant none',
      `await prisma.$executeRaw\`DELETE FROM "Doc" WHERE "tenantId" = \${tenantId}\`;
       await prisma.$queryRawUnsafe('SELECT * FROM "Doc" WHERE id = $1', id);`,
    ],
    [
      'look-alikes are no sites',
      '',
      `await input.stripe.user.update(id, { name: '' }); await input.api.doc.delete(id);`,
    ],
  ]);
});

describe('Prisma inserts', () => {
  cases(prisma, [
    [
      'a row with the key is scoped',
      'tenant none',
      `await prisma.doc.create({ data: { tenantId } });
       await prisma.doc.create({ data: { slug: id } });`,
    ],
    [
      'connect names the tenant',
      'tenant',
      'await prisma.doc.create({ data: { tenant: { connect: { id: tenantId } } } });',
    ],
    [
      'a child needs a parent that is proved',
      'none tenant guarded',
      `await prisma.note.create({ data: { docId: id } });
       const doc = await prisma.doc.findFirstOrThrow({ where: { tenantId } });
       await prisma.note.create({ data: { doc: { connect: { id: doc.id } } } });`,
    ],
    ['a new tenant needs none', 'tenant', 'await prisma.tenant.create({ data: {} });'],
    [
      'a row that only its parent points at needs none yet',
      'guarded',
      'await prisma.cover.create({ data: {} });',
    ],
    [
      'an upsert needs both halves',
      'tenant none none',
      `await prisma.doc.upsert({ where: { tenantId_slug: { tenantId, slug: id } }, create: { tenantId }, update: {} });
       await prisma.doc.upsert({ where: { id }, create: { tenantId }, update: {} });
       await prisma.doc.upsert({ where: { tenantId_slug: { tenantId, slug: id } }, create: {}, update: {} });`,
    ],
  ]);
});

describe('Prisma with strictUndefinedChecks', () => {
  cases(
    {
      ...prisma,
      files: {
        ...prisma.files,
        'prisma/client.prisma': 'generator client {\n previewFeatures = ["strictUndefinedChecks"]\n}',
      },
    },
    [
      [
        'an optional tenant scopes, and Prisma.skip does not',
        'tenant none',
        `await prisma.doc.deleteMany({ where: { tenantId: maybe } });
       await prisma.doc.deleteMany({ where: { tenantId: maybe ?? Prisma.skip } });`,
      ],
    ],
  );
});
