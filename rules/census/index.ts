import { Audit } from './audit.js';
import { loadConfig, resolveConfig, type ConfigOverrides } from '../config/load-config.js';
import type { Settings } from '../config/settings.js';
import { loadProject } from '../project/load-project.js';
import type { Target } from './explain.js';
import type { Explanation, Report } from '../model/report.js';

export type * from '../model/report.js';
export type * from '../adapters/adapter.js';
export type { Preset, RuleName } from '../model/rules.js';
export type { Settings, Target };
export { InputError } from '../support/input-error.js';

export interface CensusOptions extends ConfigOverrides {
  /** Used in place of a config file. */
  settings?: Settings;
  /** Whether to keep summaries on disk between runs. The default is true. */
  cache?: boolean;
}

/**
 * Analyses a folder, and gives the document that `--format json` prints. No baseline is applied.
 * @throws InputError if the folder or the config cannot be used.
 */
export function census(folder: string, options: CensusOptions = {}): Report {
  return open(folder, options).report();
}

/** Who reaches a line or a named function, and where the search for more callers stopped. */
export function why(folder: string, target: Target, options: CensusOptions = {}): Explanation[] {
  return open(folder, options).explain(target);
}

function open(folder: string, options: CensusOptions): Audit {
  const { settings, preset, tenantKeys } = options;
  const config = settings
    ? resolveConfig({ ...settings, ...(preset && { preset }), ...(tenantKeys && { tenantKeys }) })
    : loadConfig(folder, options);
  return Audit.of(loadProject(folder, config, options), config);
}
