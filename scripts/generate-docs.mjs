// Writes what is derived from the source: schema.json, the README's finding, the tables of limits and gaps,
// and the rule tables and headers.
// With --check it writes nothing, and fails if one of them is out of date.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { KNOWN_LIBRARIES } from '../dist/rules/adapters/unread.js';
import { SETTINGS_SCHEMA } from '../dist/rules/config/settings.js';
import { GAP_KINDS } from '../dist/rules/model/gaps.js';
import { LIMIT_TABLE } from '../dist/rules/model/limits.js';
import { node, ROOT } from './run.mjs';

const check = process.argv.includes('--check');

async function update(file, rewrite) {
  const filepath = join(ROOT, file);
  const before = readFileSync(filepath, 'utf8');
  const after = await format(rewrite(before), { ...(await resolveConfig(filepath)), filepath });
  if (after === before) return;
  if (!check) return writeFileSync(filepath, after);
  console.error(`${file} is out of date. Run: npm run docs`);
  process.exitCode = 1;
}

function exampleFinding() {
  const args = ['dist/rules/gate/bin.js', 'check', 'fixtures/gate-billing', '--no-cache'];
  const env = { ...process.env, NO_COLOR: '1' };
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: ROOT, env, encoding: 'utf8' });
  if (status !== 1) throw new Error(`The README's example gave no finding.\n${stdout}${stderr}`);
  return stdout.split('\n\n')[0];
}

/** Replaces what stands between the two comments that name a table. */
function withTable(page, name, heads, rows) {
  const lines = [heads, heads.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  const place = new RegExp(`(?<=<!-- begin ${name} -->).*(?=<!-- end ${name} -->)`, 's');
  return page.replace(place, () => `\n\n${lines.join('\n')}\n\n`);
}

await update('docs/limits.md', (page) => {
  const kinds = Object.entries(GAP_KINDS).map(([kind, { hides, remedy }]) => [`\`${kind}\``, hides, remedy]);
  const limits = Object.values(LIMIT_TABLE).map(({ of, value, reason, past }) => [
    of,
    value.toLocaleString('en'),
    reason,
    past,
  ]);
  const unread = ['queries', 'routes'].map((makes) => [
    `Their ${makes}`,
    KNOWN_LIBRARIES.filter((library) => library.makes === makes)
      .map(({ name }) => `\`${name}\``)
      .join(', '),
  ]);
  const withUnread = withTable(page, 'unread', ['Not read', 'Packages'], unread);
  const withKinds = withTable(withUnread, 'gaps', ['Kind', 'What may be hidden', 'What to do'], kinds);
  return withTable(withKinds, 'limits', ['Bound', 'Value', 'Why', 'Past it'], limits);
});
/** Each part that has a title is written once, and referred to. */
function withDefinitions(schema) {
  const definitions = {};
  const hoist = (_, part) => {
    if (typeof part?.title !== 'string') return part;
    definitions[part.title] = part;
    return { $ref: `#/definitions/${part.title}` };
  };
  return { ...JSON.parse(JSON.stringify(schema), hoist), definitions };
}

await update('schema.json', () =>
  JSON.stringify({
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'tenant-audit.config.json',
    // Editors that follow VS Code read these two.
    allowComments: true,
    allowTrailingCommas: true,
    ...withDefinitions(SETTINGS_SCHEMA),
  }),
);
await update('README.md', (readme) => readme.replace(/(?<=```text\n).*?(?=\n```)/s, exampleFinding));

const generator = join(ROOT, 'node_modules/eslint-doc-generator/dist/bin/eslint-doc-generator.js');
node([generator, ...(check ? ['--check'] : [])]);
