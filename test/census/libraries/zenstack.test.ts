import { describe, expect, it } from 'vitest';
import { judgeCondition } from '../../../rules/tables/schemas/zmodel-conditions.js';
import type { Stack } from './cases.js';
import { lowered } from './lowered.js';
import { manifest } from './stacks.js';

const zenstack: Stack = {
  files: {
    'package.json': manifest('@prisma/client', '@zenstackhq/runtime'),
    'schema.zmodel': `
      abstract model Owned {
        tenantId String
        // @@allow('all', true)
        @@deny('all', auth().tenantId != tenantId)
      }
      model Doc extends Owned {
        id    String @id
        notes Note[]
        @@allow('all', true)
      }
      model Note {
        id    String @id
        docId String
        doc   Doc @relation(fields: [docId], references: [id])
        @@allow('create,update',
          check(doc))
        @@allow('read', check(doc) || published)
        @@allow('delete', auth() != null)
      }`,
    'src/db.ts': `
      import { PrismaClient } from '@prisma/client';
      import { enhance } from '@zenstackhq/runtime';
      export const prisma = new PrismaClient();
      export const clientFor = (user: unknown) => enhance(prisma, { user });
      export const createContext = ({ user }) => ({ db: clientFor(user) });`,
  },
  imports: `import { enhance } from '@zenstackhq/runtime'; import { clientFor, prisma } from './db';`,
};

describe('ZenStack clients', () => {
  const remove = 'doc.delete({ where: { id } });';
  const scoped = 'where all(id = id, the delete policy of Doc())';
  lowered(zenstack, [
    [
      'only an enhanced one applies policies',
      `await clientFor(input).${remove} await prisma.${remove}`,
      scoped,
      'where id = id',
    ],
    [
      'as does its transaction',
      `await clientFor(input).$transaction((tx) => tx.${remove.slice(0, -1)});`,
      scoped,
    ],
    ['and one that a context holds', `await input.db.${remove}`, scoped],
    [
      'but not one enhanced for something else',
      `await enhance(prisma, {}, { kinds: ['omit'] }).${remove}`,
      'where id = id',
    ],
    [
      'one from nowhere is in doubt',
      `await input.other.${remove}`,
      'where all(id = id, unread(its client may or may not apply the delete policy of Doc))',
    ],
    [
      'each operation has its own rules',
      'const { note } = clientFor(input); await note.create({ data: { id } }); await note.findMany(); await note.deleteMany();',
      'where all()',
      'row all(id = id, the create policy of Note())',
      "where unread(the read policy of Note also admits rows by other means than the caller's tenant)",
      'where all()',
    ],
  ]);
});

describe('ZenStack conditions', () => {
  it.each([
    ['tenantId == auth().tenantId', 'always'],
    ['owner == auth() || (space.members?[user == auth() && role == ADMIN])', 'always'],
    ['auth().seats?[spaceId == this.spaceId]', 'always'],
    ['spaceId in auth().spaceIds && !locked', 'always'],
    ['!(owner != auth())', 'always'],
    ['false', 'always'],
    ["owner == auth() || auth().role == 'ADMIN'", 'partly'],
    ['space.members![user == auth()]', 'partly'],
    ['owner == auth() || auth() != null', 'never'],
    ['tenantId != auth().tenantId', 'never'],
    ['future().owner == auth()', 'never'],
    ['true', 'never'],
  ])('%s confines %s', (condition, verdict) => {
    expect(judgeCondition(condition, false, () => 'never')).toBe(verdict);
  });
});
