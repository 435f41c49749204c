import { describe } from 'vitest';
import { cases } from './cases.js';
import { prisma } from './stacks.js';

describe('an id from a scoped query', () => {
  cases(prisma, [
    [
      'of a read',
      'tenant guarded',
      `const doc = await prisma.doc.findFirstOrThrow({ where: { id, tenantId } });
       await prisma.note.deleteMany({ where: { docId: doc.id } });`,
    ],
    [
      'of an insert',
      'tenant guarded',
      `const { id: made } = await prisma.doc.create({ data: { tenantId } });
       await prisma.doc.delete({ where: { id: made } });`,
    ],
    [
      'of each row',
      'tenant guarded guarded',
      `const all = await prisma.doc.findMany({ where: { tenantId } });
       for (const doc of all) await prisma.doc.delete({ where: { id: doc.id } });
       await prisma.note.deleteMany({ where: { docId: { in: all.filter(Boolean).map((doc) => doc.id) } } });`,
    ],
    [
      "of a helper's read",
      'tenant guarded',
      `const doc = await load(tenantId);
       await prisma.doc.delete({ where: { id: doc.id } });`,
      'const load = (tenantId: string) => prisma.doc.findFirstOrThrow({ where: { tenantId } });',
    ],
    [
      'of a guarded read in its turn',
      'tenant guarded guarded',
      `const doc = await prisma.doc.findFirstOrThrow({ where: { id, tenantId } });
       const note = await prisma.note.findFirstOrThrow({ where: { docId: doc.id } });
       await prisma.note.delete({ where: { id: note.id } });`,
    ],
    [
      'through a parameter',
      'guarded tenant',
      'await remove((await prisma.doc.findFirstOrThrow({ where: { id, tenantId } })).id);',
      'const remove = (id: string) => prisma.doc.delete({ where: { id } });',
    ],
    [
      'but not of a library that has no adapter, which may do anything with the tenant',
      'none',
      'await prisma.doc.delete({ where: { id: (await input.em.findOneOrFail(Entity, { id, tenantId })).id } });',
    ],
    [
      'of an insert whose caller puts the tenant in',
      'tenant guarded',
      `input.tenantId = tenantId;
       await add(input);`,
      `async function add(body: any) { const doc = await prisma.doc.create({ data: body }); await prisma.note.create({ data: { docId: doc.id } }); }`,
    ],
    [
      'in a list that a helper fills',
      'tenant guarded none',
      `const ids: string[] = [];
       await collect(ids, tenantId);
       await prisma.doc.deleteMany({ where: { id: { in: ids } } });
       const more: string[] = [];
       fill({ list: more, id });
       await prisma.doc.deleteMany({ where: { id: { in: more } } });`,
      `async function collect(ids: string[], tenantId: string) { ids.push((await prisma.doc.findFirstOrThrow({ where: { tenantId } })).id); }
       function fill({ list, id }: any) { list.push(id); }`,
    ],
    [
      'of its own last row, in a loop that starts from a proved id',
      'tenant guarded none',
      `let next = (await prisma.doc.findFirstOrThrow({ where: { tenantId } })).id;
       while (next) next = (await prisma.doc.findUniqueOrThrow({ where: { id: next } })).parentId;
       while (id) id = (await prisma.doc.findUniqueOrThrow({ where: { id } })).parentId;`,
    ],
    [
      'of each row that a package iterates over',
      'tenant guarded',
      `await pMap(await prisma.doc.findMany({ where: { tenantId } }), (doc) => prisma.doc.delete({ where: { id: doc.id } }));`,
      `import pMap from 'p-map';`,
    ],
    [
      'but not of an unscoped read',
      'none none',
      `const doc = await prisma.doc.findFirstOrThrow({ where: { slug: id } });
       await prisma.doc.delete({ where: { id: doc.id } });`,
    ],
    [
      'nor on one branch only',
      'tenant none',
      `const doc = await prisma.doc.findFirstOrThrow({ where: { tenantId } });
       await prisma.doc.delete({ where: { id: flag ? doc.id : id } });`,
    ],
    [
      'nor in a column that tenants share',
      'tenant none none',
      `const doc = await prisma.doc.findFirstOrThrow({ where: { id, tenantId } });
       await prisma.doc.deleteMany({ where: { userId: doc.userId } });
       await prisma.doc.deleteMany({ where: { slug: doc.slug } });`,
    ],
    [
      'nor where a missing row drops the filter',
      'tenant none',
      `const doc = await prisma.doc.findFirst({ where: { id, tenantId } });
       await prisma.note.deleteMany({ where: { docId: doc?.id } });`,
    ],
    [
      'nor for a row that leaves its own key empty',
      'tenant none',
      `const doc = await prisma.doc.findFirstOrThrow({ where: { id, tenantId } });
       await prisma.doc.create({ data: { coverId: doc.coverId } });`,
    ],
  ]);
});

describe('the same id in a scoped query', () => {
  cases(prisma, [
    [
      'that throws',
      'tenant guarded',
      `await prisma.doc.findFirstOrThrow({ where: { id, tenantId } });
       await prisma.doc.delete({ where: { id } });`,
    ],
    [
      'that returns first',
      'tenant guarded',
      `const doc = await prisma.doc.findFirst({ where: { id, tenantId } });
       if (!doc) return null;
       await prisma.doc.delete({ where: { id } });`,
    ],
    [
      'whose row the branch needs',
      'tenant guarded none',
      `if (await prisma.doc.findFirst({ where: { id, tenantId } })) await prisma.doc.delete({ where: { id } });
       else await prisma.doc.delete({ where: { id } });`,
    ],
    [
      'that counts',
      'tenant guarded',
      `if ((await prisma.doc.count({ where: { id, tenantId } })) < 1) throw new Error();
       await prisma.doc.delete({ where: { id } });`,
    ],
    [
      'that is followed by a call which never returns',
      'tenant guarded',
      `if (!(await prisma.doc.findFirst({ where: { id, tenantId } }))) notFound();
       await prisma.doc.delete({ where: { id } });`,
      `import { notFound } from 'next/navigation';`,
    ],
    [
      'inside a helper',
      'tenant guarded',
      `await assertOwned({ id, tenantId });
       await prisma.doc.delete({ where: { id } });`,
      'async function assertOwned({ id, tenantId }: { id: string; tenantId: string }) { if (!(await prisma.doc.findFirst({ where: { id, tenantId } }))) throw new Error(); }',
    ],
    [
      'inside a helper that answers',
      'tenant guarded none',
      `if (await owns(id, tenantId)) await prisma.doc.delete({ where: { id } });
       await owns(id, tenantId);
       await prisma.doc.delete({ where: { id } });`,
      'const owns = async (id: string, tenantId: string) => (await prisma.doc.findFirst({ where: { id, tenantId } })) !== null;',
    ],
    [
      'inside a helper whose optional tenant is passed',
      'tenant guarded',
      `await load(id, tenantId);
       await prisma.doc.delete({ where: { id } });`,
      'const load = (id: string, tenantId?: string) => prisma.doc.findFirstOrThrow({ where: { id, ...(tenantId ? { tenantId } : {}) } });',
    ],
    [
      'before a then',
      'tenant guarded',
      `return prisma.doc.findFirstOrThrow({ where: { id, tenantId } }).then(() => prisma.doc.delete({ where: { id } }));`,
    ],
    [
      'around a transaction',
      'tenant guarded',
      `await prisma.doc.findFirstOrThrow({ where: { id, tenantId } });
       await prisma.$transaction((tx) => tx.note.deleteMany({ where: { docId: id } }));`,
    ],
    [
      'in the caller',
      'guarded tenant',
      `await prisma.doc.findFirstOrThrow({ where: { id, tenantId } });
       await remove(id);`,
      'const remove = (id: string) => prisma.doc.delete({ where: { id } });',
    ],
    [
      'for each item of a list, in a loop that waits',
      'tenant none tenant guarded',
      `input.ids.forEach(async (id: string) => { await prisma.doc.findFirstOrThrow({ where: { id, tenantId } }); });
       await prisma.doc.deleteMany({ where: { id: { in: input.ids } } });
       for (const id of input.ids) await prisma.doc.findFirstOrThrow({ where: { id, tenantId } });
       await prisma.doc.deleteMany({ where: { id: { in: input.ids } } });`,
    ],
    [
      'for a list whose length is compared',
      'tenant guarded',
      `const found = await prisma.doc.findMany({ where: { id: { in: input.ids }, tenantId } });
       if (found.length !== input.ids.length) return;
       await prisma.doc.deleteMany({ where: { id: { in: input.ids } } });`,
    ],
    [
      'but not for a list of which some were found',
      'tenant none',
      `const found = await prisma.doc.findMany({ where: { id: { in: input.ids }, tenantId } });
       if (!found.length) return;
       await prisma.doc.deleteMany({ where: { id: { in: input.ids } } });`,
    ],
    [
      'nor if the result is ignored',
      'tenant none',
      `await prisma.doc.findFirst({ where: { id, tenantId } });
       await prisma.doc.delete({ where: { id } });`,
    ],
    [
      'nor if an empty list passes the test',
      'tenant none',
      `if (!(await prisma.doc.findMany({ where: { id, tenantId } }))) return;
       await prisma.doc.delete({ where: { id } });`,
    ],
    [
      'nor if it is not awaited',
      'tenant tenant none',
      `void prisma.doc.findFirstOrThrow({ where: { id, tenantId } });
       const doc = prisma.doc.findFirst({ where: { id, tenantId } });
       if (!doc) return;
       await prisma.doc.delete({ where: { id } });`,
    ],
    [
      'nor if its helper is not awaited',
      'tenant none',
      `assertOwned(id, tenantId);
       await prisma.doc.delete({ where: { id } });`,
      'async function assertOwned(id: string, tenantId: string) { await prisma.doc.findFirstOrThrow({ where: { id, tenantId } }); }',
    ],
    [
      'nor if its helper only logs',
      'tenant none',
      `await check(id, tenantId);
       await prisma.doc.delete({ where: { id } });`,
      'async function check(id: string, tenantId: string) { if (!(await prisma.doc.findFirst({ where: { id, tenantId } }))) return console.warn(id); }',
    ],
    [
      'nor if it is swallowed',
      'tenant tenant none',
      `try { await prisma.doc.findFirstOrThrow({ where: { id, tenantId } }); } catch { console.warn(id); }
       await prisma.doc.findFirstOrThrow({ where: { id, tenantId } }).catch(() => null);
       await prisma.doc.delete({ where: { id } });`,
    ],
    [
      'though a handler may throw again',
      'tenant guarded',
      `try { await prisma.doc.findFirstOrThrow({ where: { id, tenantId } }); } catch { throw new Error(); }
       await prisma.doc.delete({ where: { id } });`,
    ],
    [
      'nor on one branch only',
      'tenant none',
      `if (flag) await prisma.doc.findFirstOrThrow({ where: { id, tenantId } });
       await prisma.doc.delete({ where: { id } });`,
    ],
    [
      'nor for a finally block',
      'tenant none',
      `try { await prisma.doc.findFirstOrThrow({ where: { id, tenantId } }); } finally { await prisma.doc.delete({ where: { id } }); }`,
    ],
    [
      'nor after the call',
      'none tenant',
      `await prisma.doc.delete({ where: { id } });
       await prisma.doc.findFirstOrThrow({ where: { id, tenantId } });`,
    ],
    [
      'nor for another value',
      'tenant none',
      `await prisma.doc.findFirstOrThrow({ where: { id, tenantId } });
       await prisma.doc.delete({ where: { id: input.id } });`,
    ],
    [
      'nor once the variable has changed',
      'tenant none',
      `await prisma.doc.findFirstOrThrow({ where: { id, tenantId } });
       id = input.id;
       await prisma.doc.delete({ where: { id } });`,
    ],
    [
      'nor for another table',
      'tenant none',
      `await prisma.folder.findFirstOrThrow({ where: { id, tenantId } });
       await prisma.doc.delete({ where: { id } });`,
    ],
  ]);
});

describe("a loaded row's tenant", () => {
  cases(prisma, [
    [
      'is compared before use',
      'guarded guarded',
      `const doc = await prisma.doc.findUnique({ where: { id } });
       if (!doc || doc.tenantId !== tenantId) throw new Error();
       await prisma.doc.delete({ where: { id } });
       return doc;`,
    ],
    [
      'is compared by a helper',
      'guarded guarded',
      `const doc = await prisma.doc.findUnique({ where: { id } });
       assertTenant(doc, tenantId);
       await prisma.doc.delete({ where: { id: doc.id } });`,
      'function assertTenant(row: any, tenantId: string) { if (row?.tenantId !== tenantId) throw new Error(); }',
    ],
    [
      'is compared through its parent',
      'guarded guarded',
      `const note = await prisma.note.findUnique({ where: { id }, include: { doc: true } });
       if (note?.doc?.tenantId !== tenantId) return;
       await prisma.note.delete({ where: { id } });`,
    ],
    [
      'is compared by every caller',
      'guarded',
      `const doc = await load(id);
       if (doc?.tenantId !== tenantId) return;
       return doc;`,
      'const load = (id: string) => prisma.doc.findUnique({ where: { id } });',
    ],
    [
      'is that of a parent which is checked',
      'guarded tenant guarded',
      `const note = await prisma.note.findUniqueOrThrow({ where: { id } });
       await prisma.doc.findFirstOrThrow({ where: { id: note.docId!, tenantId } });
       await prisma.note.delete({ where: { id: note.id } });
       return note;`,
    ],
    [
      'is proved by a later check of its id',
      'none tenant guarded',
      `const doc = await prisma.doc.findUniqueOrThrow({ where: { id } });
       input.send(doc);
       await prisma.doc.findFirstOrThrow({ where: { id, tenantId } });
       await prisma.doc.delete({ where: { id: doc.id } });`,
    ],
    [
      'is compared if it is passed, and the caller passes it',
      'guarded guarded',
      `await remove(id, tenantId);`,
      `async function remove(id: string, tenantId?: string) { const doc = await prisma.doc.findUniqueOrThrow({ where: { id } }); if (tenantId && doc.tenantId !== tenantId) return; await prisma.doc.delete({ where: { id: doc.id } }); return doc; }`,
    ],
    [
      'but not after use',
      'none',
      `const doc = await prisma.doc.findUnique({ where: { id } });
       input.send(doc);
       if (doc?.tenantId !== tenantId) throw new Error();`,
    ],
    [
      'nor the wrong way round',
      'none none',
      `const doc = await prisma.doc.findUnique({ where: { id } });
       if (doc?.tenantId === tenantId) return;
       await prisma.doc.delete({ where: { id } });
       return doc;`,
    ],
    [
      'nor where the comparison may be skipped',
      'none none',
      `const doc = await prisma.doc.findUnique({ where: { id } });
       if (maybe && doc?.tenantId !== maybe) return;
       await prisma.doc.delete({ where: { id } });
       return doc;`,
    ],
    [
      'nor for the id of a row whose comparison may be skipped',
      'none none',
      `const doc = await prisma.doc.findUniqueOrThrow({ where: { id } });
       if (maybe && doc.tenantId !== maybe) return;
       await prisma.doc.delete({ where: { id: doc.id } });`,
    ],
    [
      'nor where nothing follows from it',
      'none none',
      `const doc = await prisma.doc.findUnique({ where: { id } });
       if (doc?.tenantId !== tenantId) console.warn('no');
       await prisma.doc.delete({ where: { id } });
       return doc;`,
    ],
    [
      'nor on what the request supplies',
      'none',
      `if (input.body.tenantId !== tenantId) return;
       await prisma.doc.delete({ where: { id: input.body.id } });`,
    ],
    [
      'nor with itself',
      'none none',
      `const doc = await prisma.doc.findUnique({ where: { id } });
       if (doc.tenantId !== doc.tenantId) return;
       await prisma.doc.delete({ where: { id } });
       return doc;`,
    ],
  ]);
});
