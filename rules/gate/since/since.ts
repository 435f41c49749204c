import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Report } from '../../model/report.js';
import type { Config } from '../../config/config.js';
import { CONFIG_FILE, loadConfig } from '../../config/load-config.js';
import { loadProject } from '../../project/load-project.js';
import { InputError } from '../../support/input-error.js';
import { findUpward, isWithin } from '../../support/paths.js';
import type { Analysis } from '../analysis.js';
import type { Invocation } from '../arguments.js';
import { Baseline } from '../../baseline/baseline.js';
import type { Analysed, Outline } from '../report-cache.js';
import { type Changes, compare, type Snapshot } from './changes.js';
import { type Revision, withCheckout } from './checkout.js';

const NOTHING: Report = {
  version: 1,
  files: 0,
  entries: [],
  sites: [],
  findings: [],
  gaps: [],
  sweeps: [],
  waivers: [],
  tables: [],
};

export async function changesSince(
  revision: Revision,
  analysis: Analysis,
  current: Analysed & { baseline: Baseline },
  invocation: Invocation,
): Promise<Changes> {
  const { config } = analysis;
  const { ref, commit } = revision;
  const premises = [commit, config, invocation.overrides, invocation.baseline];
  const before = await analysis.remembered('since', premises, () =>
    withCheckout(revision, (checkout) => snapshotAt(checkout, revision, analysis, invocation)),
  );
  return {
    ref,
    commit,
    ...compare(before, snapshotOf(current.report, current.outline, current.baseline, config)),
  };
}

async function snapshotAt(
  checkout: string,
  { repository }: Revision,
  analysis: Analysis,
  { overrides, baseline }: Invocation,
): Promise<Snapshot> {
  const then = (path: string): string =>
    isWithin(repository, path) ? join(checkout, relative(repository, path)) : path;
  const root = then(analysis.root);
  if (!existsSync(root))
    return snapshotOf(NOTHING, { sources: new Map() }, new Baseline(root), analysis.config);

  // Under its own config, a commit shows what a change of settings did. One that has none borrows today's.
  const configFile = overrides.configFile ? then(overrides.configFile) : findUpward(root, CONFIG_FILE);
  const borrowed = { ...analysis.config, file: analysis.config.file && then(analysis.config.file) };
  const config = (configFile && ifValid(() => loadConfig(root, { ...overrides, configFile }))) || borrowed;

  const project = loadProject(root, config, { cache: false, reuse: analysis.project().sources });
  const { Audit } = await import('../../census/audit.js');
  const accepted = ifValid(() => (baseline ? Baseline.readFile(root, then(baseline)) : Baseline.read(root)));
  return snapshotOf(Audit.of(project, config).report(), project, accepted ?? new Baseline(root), config);
}

/** A broken file in an old commit is not one that the user can put right. */
function ifValid<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function snapshotOf(
  report: Report,
  { sources }: Pick<Outline, 'sources'>,
  baseline: Baseline,
  config: Config,
): Snapshot {
  const settings = Object.entries(config).filter(([key]) => key !== 'file');
  return {
    report,
    baseline: baseline.records,
    hashes: new Map([...sources].map(([file, { hash }]) => [file, hash])),
    settings: Object.fromEntries(settings.map(([key, value]) => [key, JSON.stringify(value)])),
  };
}
