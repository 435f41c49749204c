import { expect, it } from 'vitest';
import type { Finding, Report, Settings } from '../../rules/census/index.js';
import { auditOf } from '../support/audit.js';
import type { Files } from '../support/tree.js';

const SCHEMA = `
model Org {
  id      String   @id
  slug    String   @unique
  name    String
  members Member[]
  boards  Board[]
}
model User {
  id          String   @id
  email       String   @unique
  name        String
  isStaff     Boolean
  members     Member[]
}
model Member {
  id     String @id
  orgId  String
  org    Org    @relation(fields: [orgId], references: [id])
  userId String
  user   User   @relation(fields: [userId], references: [id])
  role   String
  @@unique([orgId, userId])
}
model JoinRequest {
  id     String @id
  orgId  String
  userId String
  note   String
}
model Board {
  id         String  @id
  orgId      String
  org        Org     @relation(fields: [orgId], references: [id])
  slug       String
  title      String
  isPublic   Boolean
  shareToken String  @unique
  cards      Card[]
  @@unique([orgId, slug])
}
model Card {
  id       String      @id
  boardId  String
  board    Board       @relation(fields: [boardId], references: [id])
  authorId String
  author   User        @relation(fields: [authorId], references: [id])
  text     String
  labels   CardLabel[]
}
model Label {
  id    String      @id
  orgId String
  name  String
  cards CardLabel[]
}
model CardLabel {
  cardId  String
  card    Card   @relation(fields: [cardId], references: [id])
  labelId String
  label   Label  @relation(fields: [labelId], references: [id])
  @@id([cardId, labelId])
}
model Pin {
  id      String @id
  orgId   String
  boardId String
  board   Board  @relation(fields: [boardId], references: [id])
  caption String
}
model Theme {
  id String @id
}`;

export const manifest = (...names: string[]) => ({
  dependencies: Object.fromEntries(names.map((name) => [name, '*'])),
});

/** A kanban application on Express and Prisma, with no routes yet. */
export const KANBAN: Files = {
  'package.json': manifest('express', '@prisma/client'),
  'schema.prisma': SCHEMA,
  'src/db.ts': `
    import { PrismaClient } from '@prisma/client';
    export const prisma = new PrismaClient();

    export async function requireMember(userId: string, orgId: string) {
      const member = await prisma.member.findUnique({ where: { orgId_userId: { orgId, userId } } });
      if (!member) throw new Error('Forbidden');
      return member;
    }`,
};

/** A module with one Express route. */
export function route(body: string, beside = '', middleware = ''): string {
  return `import express from 'express';
    const app = express();
    ${beside}
    app.post('/:id/:other', ${middleware && `${middleware}, `}async (req, res) => {
      ${body}
    });`;
}

/** `no-client-tenant body.orgId`: the rule, and the input that it blames. */
export function summaryOf({ rule, input }: Finding): string {
  return input ? `${rule} ${input.text}` : rule;
}

/** Many cases in one project, which is audited once. Each has a module of its own. */
export function project(shared: Files = KANBAN, settings: Settings = {}) {
  const files = { ...shared };
  let count = 0;
  let report: Report | undefined;

  function add(source: string, path = 'src/#.ts') {
    const file = path.replace('#', `case${count++}`);
    files[file] =
      `${source}\nimport { prisma, requireMember } from '${'../'.repeat(file.split('/').length - 1)}src/db';`;
    return () => {
      report ??= auditOf(files, settings);
      const own = (place: { file: string }) => place.file === file;
      const [sites, findings] = [report.sites.filter(own), report.findings.filter(own)];
      expect(report.gaps.filter(own)).toEqual([]);
      const told = [
        ...sites.map(({ scope, reason }) => `${scope}: ${reason}`),
        ...findings.map((f) => f.message),
      ];
      return { last: sites.at(-1)!, findings, told: told.join('\n') };
    };
  }

  function expectFindings(outcome: ReturnType<typeof add>, expected: string, reason = '') {
    const { findings, told } = outcome();
    expect(findings.map(summaryOf).join(', '), told).toBe(expected);
    expect(told).toContain(reason);
  }

  return {
    /** The module has these findings, and a message or a site's reason says `reason`. */
    reports(title: string, expected: string, source: string, { reason = '', path = 'src/#.ts' } = {}) {
      const outcome = add(source, path);
      it(title, () => expectFindings(outcome, expected, reason));
    },

    /** The module's last data call is proved for this reason, and each small change to it brings its findings. */
    proves(title: string, reason: string, source: string, ...twins: Twin[]) {
      const outcome = add(source);
      const unsound = twins.map(([from, to, expected]) => {
        if (!source.includes(from)) throw new Error(`"${title}" has no "${from}"`);
        return { name: `${from} -> ${to}`, expected, outcome: add(source.replace(from, () => to)) };
      });
      it(title, () => {
        expectFindings(outcome, '');
        const { last, told } = outcome();
        expect(last.scope, told).toMatch(/tenant|guarded|exempt/);
        expect(last.reach).not.toBe('none');
        expect(last.reason).toContain(reason);
      });
      for (const twin of unsound)
        it(`${title}, but not with ${twin.name}`, () => expectFindings(twin.outcome, twin.expected));
    },
  };
}

type Twin = [from: string, to: string, findings: string];
