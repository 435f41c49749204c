import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { RULE_NAMES } from '../../rules/model/rules.js';
import plugin from '../../rules/index.js';
import { tree } from '../support/tree.js';
import { APP, CONFIG, linterFor } from './helpers.js';

const PRISMA = {
  'src/db.ts': `import { PrismaClient } from '@prisma/client';
export const prisma = new PrismaClient();`,
  'schema.prisma': `
model Membership {
  id       String @id
  tenantId String
  userId   String
}
model Customer {
  id       String @id
  tenantId String
  name     String
}
model Invoice {
  id         String   @id
  tenantId   String
  status     String
  customerId String
  customer   Customer @relation(fields: [customerId], references: [id])
}`,
};

const MARK = ' // reported';
const blocksIn = (markdown: string, language: string) =>
  [...markdown.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code);

it('has a page for each rule and no other', () => {
  expect(readdirSync('docs/rules').sort()).toEqual(
    [...RULE_NAMES.map((name) => `${name}.md`), 'README.md'].sort(),
  );
});

describe.each(RULE_NAMES)('%s', (rule) => {
  const page = readFileSync(new URL(plugin.rules[rule].meta.docs.url), 'utf8');
  const [config = '{}'] = blocksIn(page, 'json');
  const examplesUnder = (heading: string) =>
    blocksIn(page.split(`\n## ${heading}\n`)[1].split('\n## ')[0], 'ts');

  const textOf = (example: string) => `${example.replaceAll(MARK, '')}
import { app, engine } from './app.js';
${example.includes('prisma.') ? "import { prisma } from './db.js';" : ''}`;

  function messagesFor(text: string) {
    const root = tree({
      ...APP,
      ...(text.includes('prisma.') && PRISMA),
      [CONFIG]: config,
      'src/example.ts': text,
    });
    return linterFor(root, [plugin.configs.strict]).text('src/example.ts', text);
  }

  async function lint(example: string) {
    const messages = await messagesFor(textOf(example));
    return messages.map(({ line, ruleId, messageId, message }) => [
      line,
      messageId === 'unchecked' ? message : ruleId,
    ]);
  }

  it.each(examplesUnder('Incorrect'))('reports the marked lines of incorrect example %$', async (example) => {
    const marked = example.split('\n').flatMap((line, index) => (line.endsWith(MARK) ? [index + 1] : []));
    expect(marked).not.toEqual([]);
    expect(await lint(example)).toEqual(marked.map((line) => [line, `tenant-audit/${rule}`]));
  });

  it('offers the suggestions that it declares, and each clears its report', async () => {
    let offered = false;
    for (const text of examplesUnder('Incorrect').map(textOf)) {
      for (const { line, fix: autofix, suggestions = [] } of await messagesFor(text)) {
        expect(autofix).toBeUndefined();
        for (const { fix } of suggestions) {
          const after = await messagesFor(text.slice(0, fix.range[0]) + fix.text + text.slice(fix.range[1]));
          expect(
            after.filter((message) => message.fatal || message.line === line),
            fix.text,
          ).toEqual([]);
          offered = true;
        }
      }
    }
    expect(offered).toBe(plugin.rules[rule].meta.hasSuggestions);
  });

  it.each(examplesUnder('Correct'))('has nothing to say of correct example %$', async (example) => {
    expect(await lint(example)).toEqual([]);
  });
});
