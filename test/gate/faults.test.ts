import { afterEach, expect, it, vi } from 'vitest';
import { Audit } from '../../rules/census/audit.js';
import { resolveConfig } from '../../rules/config/load-config.js';
import { loadProject } from '../../rules/project/load-project.js';
import { EngineSites } from '../../rules/queries/engine/engine-sites.js';
import { backend, outcomeOf, refusal, run, unscopedWrite } from './support/command.js';

afterEach(() => void vi.restoreAllMocks());

/** Two unscoped writes, and a fault of ours in judging one of them. */
function faulty() {
  const { casesOf } = EngineSites.prototype;
  vi.spyOn(EngineSites.prototype, 'casesOf').mockImplementation(function (this: EngineSites, call, args) {
    if (call.owner.name === 'cursed') throw new TypeError('boom');
    return casesOf.call(this, call, args);
  });
  return backend({ 'src/a.ts': unscopedWrite('cursed'), 'src/b.ts': unscopedWrite('plain') });
}

it('keeps an internal error to its own call, and judges the rest', async () => {
  const { gaps, sites, findings } = await outcomeOf(faulty(), 'census');
  expect(gaps).toEqual([
    {
      file: 'src/a.ts',
      line: 4,
      kind: 'internal-error',
      reason: 'the analysis failed while judging this call: boom',
    },
  ]);
  expect(sites.slice(0, 2).map(({ scope }) => scope)).toEqual(['unknown', 'none']);
  expect(findings.map(({ file }) => file)).toContain('src/b.ts');
});

it.each(['check', 'baseline'])('makes %s exit with 2, from the cache as well', async (command) => {
  const root = faulty();
  expect(await refusal(root, command)).toMatch(/src\/a\.ts:4: .*boom.*fault in tenant-audit/);
  expect(await refusal(root, command)).toContain('src/a.ts:4');
});

it('gives the stack to whoever asks for it', async () => {
  const { stderr } = await run(faulty(), ['--no-cache'], { env: { TENANT_AUDIT_DEBUG: '1' } });
  expect(stderr).toMatch(/TypeError: boom\n\s+at /);
});

it('is a failure in the editor, for that file alone', () => {
  const config = resolveConfig({});
  const audit = Audit.of(loadProject(faulty(), config, { cache: false }), config);
  expect(() => audit.diagnostics('src/a.ts')).toThrow('src/a.ts:4');
  expect(audit.diagnostics('src/b.ts')).toHaveLength(1);
});
