import { resolve } from 'node:path';
import { describeError, InputError } from '../support/input-error.js';
import { readJsonFile, refuseNewer } from '../support/json.js';
import { findUpward } from '../support/paths.js';
import { problemWith } from '../support/schema.js';
import type { Config } from './config.js';
import { defaultConfig } from './defaults.js';
import { FORERUNNERS, type Preset, presetRules, RULE_NAMES } from '../model/rules.js';
import { CONFIG_VERSION, type Settings, SETTINGS_SCHEMA } from './settings.js';

export const CONFIG_FILE = 'tenant-audit.config.json';

/** What a command line or a caller may set over the config file. */
export interface ConfigOverrides {
  /** Read this file, and do not search for one. */
  configFile?: string;
  preset?: Preset;
  /** Replaces the configured or default keys. */
  tenantKeys?: string[];
}

/** The config of a folder: the nearest config file up to the repository's root, or the defaults. */
export function loadConfig(root: string, overrides: ConfigOverrides = {}): Config {
  const file = overrides.configFile ? resolve(overrides.configFile) : findUpward(resolve(root), CONFIG_FILE);
  const settings = file ? checkSettings(readJsonFile(file, 'Correct it and run again.'), file) : {};
  const { preset = settings.preset, tenantKeys = settings.tenantKeys } = overrides;
  const config = resolveConfig({ ...settings, ...(preset && { preset }), ...(tenantKeys && { tenantKeys }) });
  return file ? { ...config, file } : config;
}

/** Validates settings and fills in the defaults. */
export function resolveConfig(given: Settings): Config {
  const {
    signatures,
    session,
    tables,
    chokepoint,
    adapters = [],
    rules: overridden = {},
    ...plain
  } = checkSettings(given, 'Settings');
  delete plain.$schema;
  delete plain.version;
  const defaults = defaultConfig();
  const rules = presetRules(plain.preset ?? defaults.preset);
  for (const name of RULE_NAMES) {
    // Findings that a config has switched off must not come back under the name of a newer rule.
    const forerunner = FORERUNNERS[name];
    const setting = overridden[name] ?? (forerunner && overridden[forerunner] === 'off' ? 'off' : undefined);
    if (setting) rules[name] = setting === 'warning' ? 'warn' : setting;
  }
  return {
    ...defaults,
    ...plain,
    signatures: {
      ...defaults.signatures,
      ...(Array.isArray(signatures) ? { always: signatures } : signatures),
    },
    session: { ...defaults.session, ...session },
    tables: { ...defaults.tables, ...tables },
    chokepoint: { ...defaults.chokepoint, ...chokepoint },
    adapters: Array.isArray(adapters) ? adapters : [{ name: 'config', ...adapters }],
    rules,
  };
}

function checkSettings(document: unknown, source: string): Settings {
  refuseNewer(document, CONFIG_VERSION, source);
  const problem = problemWith(document, SETTINGS_SCHEMA) ?? contradictionIn(document as Settings);
  if (problem) throw new InputError(`${source}: ${problem}`);
  return document as Settings;
}

/** What is well formed, and still cannot be meant. */
function contradictionIn({
  signatures = [],
  tables = {},
  ignore = [],
  include = [],
}: Settings): string | undefined {
  const patterns = Array.isArray(signatures) ? signatures : Object.values(signatures).flat();
  for (const pattern of patterns) {
    try {
      if (pattern.startsWith('^')) new RegExp(pattern);
    } catch (error) {
      return `"signatures" has a pattern that does not compile. ${describeError(error)}.`;
    }
  }
  const both = tables.tenant?.find((table) => tables.global?.includes(table));
  if (both) return `"${both}" is in both "tables.tenant" and "tables.global". Remove it from one.`;
  const negated = [...ignore, ...include].find((glob) => glob.startsWith('!'));
  return negated && `the glob "${negated}" is negated. List it without the "!", under "include" or "ignore".`;
}
