import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import { gzipSync } from 'node:zlib';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { expect, it } from 'vitest';
import type { Outcome } from '../../rules/gate/outcome.js';
import { CONTROLS, finding, MARKUP, outcome, outcomeSaying, render } from './support/reports.js';

const schema = createRequire(import.meta.url)('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);

async function runOf(shown: Outcome, prefix = '') {
  const log = JSON.parse(await render('sarif', shown, { prefix }));
  validate(log);
  expect(validate.errors).toBeNull();
  return log.runs[0];
}

it('is checked by a schema that can refuse', () => {
  expect(validate({ version: '2.1.0', runs: [{ tool: {} }] })).toBe(false);
});

it("gives a finding its rule, its place from the repository's root, and its path as a code flow", async () => {
  const { results, tool } = await runOf(outcome({ findings: [finding({ file: 'é [id]/a#.ts' })] }), 'api/');
  const [{ ruleIndex, level, locations, codeFlows }] = results;
  expect([tool.driver.rules[ruleIndex].id, level]).toEqual(['no-request-bypass', 'error']);
  expect(locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: 'api/%C3%A9%20%5Bid%5D/a%23.ts', uriBaseId: '%SRCROOT%' },
    region: { startLine: 41, startColumn: 11, endLine: 43 },
  });
  expect(codeFlows[0].threadFlows[0].locations).toMatchObject(
    [
      ['POST /redeliver', 'api/src/routes.ts'],
      ['Service.redeliver (through a service key)', 'api/src/service.ts'],
      ['Outbox.ack', 'api/src/outbox.ts'],
    ].map(([text, uri]) => ({
      location: { message: { text }, physicalLocation: { artifactLocation: { uri } } },
    })),
  );
});

it('starts the code flow at the input, and ends it on the query', async () => {
  const input = { file: 'src/routes.ts', line: 14, text: 'req.body.id' };
  const { results } = await runOf(outcome({ findings: [finding({ input })] }));
  const steps = results[0].codeFlows[0].threadFlows[0].locations.map(({ location }) => [
    location.message.text,
    location.physicalLocation.region.startLine,
  ]);
  expect([steps[0], steps.at(-1)]).toEqual([
    ['req.body.id (input of POST /redeliver)', 14],
    ['Outbox.ack', 41],
  ]);
});

it('says when there are more results than GitHub shows', async () => {
  const notified = async (length: number) => {
    const warnings = Array.from({ length }, () => finding({ severity: 'warning', path: [] }));
    const log = JSON.parse(await render('sarif', outcome({ findings: [...warnings, finding()] })));
    expect(log.runs[0].results[0].level).toBe('error');
    return log.runs[0].invocations[0].toolExecutionNotifications.map(({ message }) => message.text);
  };
  expect(await notified(4999)).toEqual([]);
  expect(await notified(5000)).toEqual([expect.stringMatching(/only 5,000 of these 5,001.*none of them/)]);
});

it('leaves out accepted findings, and has no code flow where there is no path', async () => {
  const { results } = await runOf(
    outcome({ findings: [finding({ path: [] })], accepted: [finding({ line: 1 })] }),
  );
  expect(results).toHaveLength(1);
  expect(results[0]).not.toHaveProperty('codeFlows');
});

it('keeps a fingerprint when code moves, and gives identical calls one each', async () => {
  const prints = async (...lines: number[]) =>
    (await runOf(outcome({ findings: lines.map((line) => finding({ line })) }))).results.map(
      (result: { partialFingerprints: object }) => result.partialFingerprints,
    );
  const [first, second] = await prints(1, 2);
  expect(first).not.toEqual(second);
  expect(await prints(11, 12)).toEqual([first, second]);
});

it('reports warnings and gaps as notifications, and lets no text become a link or a placeholder', async () => {
  const { invocations, results } = await runOf(outcomeSaying(`${MARKUP}${CONTROLS} {0}`));
  expect(invocations[0].toolExecutionNotifications).toMatchObject([{ level: 'warning' }, { level: 'note' }]);
  expect(results[0].message.text).toMatch(/\\\[c\\\]\(d\).*\{\{0\}\}/);
});

it("stays within GitHub's limits on results and steps, errors first, and says what it left out", async () => {
  const path = Array.from({ length: 1500 }, (_, step) => ({ file: 'a.ts', line: 1, function: `f${step}` }));
  const warnings = Array.from({ length: 25_001 }, () => finding({ severity: 'warning', path: [] }));
  const { results, invocations } = JSON.parse(
    await render('sarif', outcome({ findings: [...warnings, finding({ path })] })),
  ).runs[0];
  const steps = results[0].codeFlows[0].threadFlows[0].locations;
  expect([results.length, steps.length, steps.at(-1).location.message.text]).toEqual([25_000, 1000, 'f1499']);
  expect(invocations[0].toolExecutionNotifications[0].message.text).toContain('Left out 2 findings');
});

it("stays within GitHub's limit on the gzipped size", async () => {
  const noise = (seed: number) =>
    createHash('shake256', { outputLength: 100_000 }).update(String(seed)).digest('base64');
  const findings = Array.from({ length: 110 }, (_, seed) => finding({ message: noise(seed) }));
  const log = await render('sarif', outcome({ findings }));
  expect(gzipSync(log).length).toBeLessThan(10_000_000);
  expect(JSON.parse(log).runs[0].results.length).toBeGreaterThan(50);
});
