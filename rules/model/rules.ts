export type Preset = 'recommended' | 'strict';
export type RuleSetting = 'error' | 'warn' | 'off';

/** Every rule with its `recommended` setting. Under `strict` all are errors. */
const RECOMMENDED = {
  'no-request-bypass': 'error',
  'no-unproven-bypass': 'warn',
  'require-tenant-param': 'error',
  'require-tenant-classification': 'error',
  'no-dropped-tenant': 'error',
  'no-row-derived-tenant': 'error',
  'no-implicit-bypass': 'warn',
  'no-readback-payload': 'error',
  'no-inert-predicate': 'error',
  'require-sweep-warrant': 'warn',
  'require-scope-chokepoint': 'error',
  'no-unscoped-read': 'off',
  'no-client-tenant': 'error',
  'no-unchecked-read': 'error',
  'no-unchecked-reference': 'error',
  'no-mass-assignment': 'error',
  'no-unproven-scope': 'warn',
} as const satisfies Record<string, RuleSetting>;

export type RuleName = keyof typeof RECOMMENDED;

export const RULE_NAMES = Object.keys(RECOMMENDED) as RuleName[];

/** For a newer rule: the one that used to report its findings. */
export const FORERUNNERS: Partial<Record<RuleName, RuleName>> = {
  'no-unproven-scope': 'require-tenant-classification',
  'no-unchecked-read': 'no-unscoped-read',
};

/** The rules that once reported every library call without a tenant. An `allow` of one answers for its site under any rule. */
export const SCOPE_RULES: readonly RuleName[] = [
  'no-dropped-tenant',
  'require-tenant-classification',
  'no-unscoped-read',
];

export function isRuleName(name: string): name is RuleName {
  return Object.hasOwn(RECOMMENDED, name);
}

export function presetRules(preset: Preset): Record<RuleName, RuleSetting> {
  const settings = RULE_NAMES.map((name) => [name, preset === 'strict' ? 'error' : RECOMMENDED[name]]);
  return Object.fromEntries(settings) as Record<RuleName, RuleSetting>;
}
