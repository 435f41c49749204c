import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, it } from 'vitest';
import { resolveConfig } from '../../rules/config/load-config.js';
import { SETTINGS_SCHEMA } from '../../rules/config/settings.js';
import { parseJson } from '../../rules/support/json.js';

const shipped = new Ajv({ keywords: ['allowComments', 'allowTrailingCommas'], strictTuples: false }).compile(
  JSON.parse(readFileSync('schema.json', 'utf8')),
);
const page = readFileSync('docs/configuration.md', 'utf8');

function loads(settings) {
  try {
    return Boolean(resolveConfig(settings));
  } catch {
    return false;
  }
}

const withMethod = (find) => ({
  adapters: { libraries: [{ name: 'store', packages: [], mapper: { methods: { find } } }] },
});

it.each([
  [parseJson(page.split('```jsonc')[1].split('```')[0]).value, true],
  [{ signatures: ['rerun'], tables: { keys: { post: ['teamId'] } } }, true],
  [{ adapters: [{ name: 'rpc', entries: [{ kind: 'request', calls: ['expose'] }] }] }, true],
  [{ adapters: [{ name: 'rpc', entries: [{ kind: 'sometimes', calls: ['expose'] }] }] }, false],
  [withMethod({ action: 'read', outcome: 'one', where: [0, 'where'] }), true],
  [withMethod({ action: 'read', outcome: 'one', where: ['where'] }), false],
  [withMethod({ action: 'read', outcome: 'one', where: [0, 'a', 'b'] }), false],
  [withMethod({ action: 'read' }), false],
  [{ tenantKey: ['teamId'] }, false],
  [{ tenantKeys: [] }, false],
  [{ tables: { keys: { post: 'teamId' } } }, false],
])('schema.json and the loader agree on case %#', (settings, valid) => {
  expect([shipped(settings), loads(settings)]).toEqual([valid, valid]);
});

it.each(Object.keys(SETTINGS_SCHEMA.properties))('the configuration page covers %s', (key) => {
  expect(page).toMatch(new RegExp(`[\`"]${key.replace('$', '\\$')}[\`".]`));
});
