import type { Linter, Rule } from 'eslint';
import { type Preset, presetRules, RULE_NAMES, type RuleName } from './model/rules.js';
import { ruleFor } from './eslint/rule.js';
import { NAMESPACE } from './eslint/settings.js';
import { ownPackage, PACKAGE_NAME } from './support/own-package.js';

export type { PluginSettings } from './eslint/settings.js';

export interface TenantAuditPlugin {
  meta: { name: string; version: string; namespace: string };
  rules: Record<RuleName, Rule.RuleModule>;
  /** Flat configs. They choose no parser: TypeScript files need one from elsewhere in your config. */
  configs: Record<Preset, Linter.Config>;
}

const plugin = {
  meta: { name: PACKAGE_NAME, version: ownPackage().version, namespace: NAMESPACE },
  rules: Object.fromEntries(RULE_NAMES.map((name) => [name, ruleFor(name)])),
} as TenantAuditPlugin;

function configFor(preset: Preset): Linter.Config {
  const settings = Object.entries(presetRules(preset));
  return {
    name: `${NAMESPACE}/${preset}`,
    files: ['**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}'],
    plugins: { [NAMESPACE]: plugin },
    rules: Object.fromEntries(settings.map(([name, setting]) => [`${NAMESPACE}/${name}`, setting])),
  };
}

plugin.configs = { recommended: configFor('recommended'), strict: configFor('strict') };

export const { meta, rules, configs } = plugin;
export default plugin;
// `require` returns this export, so that a CommonJS config gets the plugin itself.
export { plugin as 'module.exports' };
