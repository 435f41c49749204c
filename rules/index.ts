import type { Linter, Rule } from 'eslint';
import { type Preset, presetRules, RULE_NAMES, type RuleName } from './model/rules.js';
import { ruleFor } from './eslint/rule.js';
import { NAMESPACE } from './eslint/settings.js';
import { ownPackage, PACKAGE_NAME } from './support/own-package.js';

export type { PluginSettings } from './eslint/settings.js';

export interface TenantAuditPlugin {
  meta: { name: string; version: string; namespace: string };
  rules: Record<RuleName, Rule.RuleModule>;
  /**
   * Flat configs, and `legacy-` ones for `.eslintrc`. They choose no parser: TypeScript files need one from
   * elsewhere in your config.
   */
  configs: Record<Preset, Linter.Config> & Record<`legacy-${Preset}`, Linter.LegacyConfig>;
}

const SOURCES = '**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}';

const plugin = {
  meta: { name: PACKAGE_NAME, version: ownPackage().version, namespace: NAMESPACE },
  rules: Object.fromEntries(RULE_NAMES.map((name) => [name, ruleFor(name)])),
} as TenantAuditPlugin;

function severitiesOf(preset: Preset): Linter.RulesRecord {
  const settings = Object.entries(presetRules(preset));
  return Object.fromEntries(settings.map(([name, setting]) => [`${NAMESPACE}/${name}`, setting]));
}

function flatConfig(preset: Preset): Linter.Config {
  return {
    name: `${NAMESPACE}/${preset}`,
    files: [SOURCES],
    plugins: { [NAMESPACE]: plugin },
    rules: severitiesOf(preset),
  };
}

function legacyConfig(preset: Preset): Linter.LegacyConfig {
  return { plugins: [NAMESPACE], overrides: [{ files: [SOURCES], rules: severitiesOf(preset) }] };
}

plugin.configs = {
  recommended: flatConfig('recommended'),
  strict: flatConfig('strict'),
  'legacy-recommended': legacyConfig('recommended'),
  'legacy-strict': legacyConfig('strict'),
};

export const { meta, rules, configs } = plugin;
export default plugin;
// `require` returns this export, so that a CommonJS config gets the plugin itself.
export { plugin as 'module.exports' };
