import { describe } from 'vitest';
import { lowered } from './lowered.js';
import { prisma } from './stacks.js';

const doc = (data: string) => `await prisma.doc.update({ where: { id }, data: { ${data} } });`;
const user = (data: string) => `await prisma.user.update({ where: { id }, data: { ${data} } });`;

describe('the rows that nested data points at', () => {
  lowered(prisma, [
    [
      'a connected row',
      doc(`cover: { connect: { id: input.cover } }`),
      'reference cover: Cover id = input.cover',
    ],
    [
      'each of a list',
      doc(`notes: { set: [{ id }, { id: maybe }] }`),
      'reference notes: Note id = id',
      'reference notes: Note id = maybe',
    ],
    [
      'a mapped list',
      doc(`notes: { connect: input.ids.map((one) => ({ id: one })) }`),
      'reference notes: Note id = one',
    ],
    [
      'a list from elsewhere',
      doc(`notes: { connect: input.notes }`),
      'reference notes: Note unread(input.notes)',
    ],
    [
      'a row that is connected or made',
      doc(`cover: { connectOrCreate: { where: { id: maybe }, create: {} } }`),
      'reference cover: Cover id = maybe',
    ],
    [
      'a connection on one branch',
      doc(`cover: flag ? { connect: { id: maybe } } : undefined`),
      'reference cover: Cover id = maybe',
    ],
    [
      'foreign keys and connections in nested rows',
      `await prisma.tenant.create({ data: { docs: { create: [{ coverId: maybe, slug: id, notes: { connect: { id } } }] } } });`,
      'reference docs.coverId: Cover id = maybe',
      'reference docs.notes: Note id = id',
    ],
    [
      'a foreign key in a nested update',
      doc(`notes: { updateMany: { where: {}, data: { docId: maybe } } }`),
      'reference notes.docId: Doc id = maybe',
    ],
    [
      'both halves of an upsert',
      `await prisma.note.upsert({ where: { id }, create: { doc: { connect: { id } } }, update: { doc: { connect: { token: maybe } } } });`,
      'reference doc: Doc id = id',
      'reference doc: Doc token = maybe',
    ],
    [
      'whole nested data from elsewhere',
      doc(`notes: input.notes`),
      'reference notes: Note unread(input.notes)',
    ],
    [
      'a key that Prisma does not have',
      doc(`notes: { adopt: { id } }`),
      'reference notes: Note unread(the operator adopt is not known)',
      'gap unknown-method: the operator adopt is not known to the prisma adapter',
    ],
  ]);
});

describe('nested writes', () => {
  lowered(prisma, [
    [
      "under a tenant's row they are bounded by it",
      doc(`notes: { deleteMany: {}, create: { id } }`),
      'query update Doc',
    ],
    [
      'under a shared row they are queries of their own',
      user(`docs: { deleteMany: { slug: maybe } }`),
      'query update User',
      'where id = id',
      'query delete Doc',
      'where all(slug = maybe, User[id = id])',
    ],
    [
      'so are the rows made there',
      user(`docs: { create: { tenantId } }`),
      'query update User',
      'query insert Doc',
      'row all(tenantId = tenantId, User[id = id])',
    ],
    [
      "a shared row on the way frees them from the tenant's",
      doc(`user: { update: { docs: { updateMany: { where: {}, data: { slug: id } } } } }`),
      'query update Doc',
      'where id = id',
      'query update Doc',
      'where User[Doc[id = id]]',
    ],
    [
      'rows from elsewhere are judged by what they store',
      doc(`notes: { create: input.notes }`),
      'query update Doc',
      'written {notes}',
      'query insert Note',
      'written input.notes',
    ],
  ]);
});
