import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { RuleCreator } from '@typescript-eslint/utils/eslint-utils';
import type { Rule } from 'eslint';
import { RULE_DESCRIPTIONS } from '../config/rule-descriptions.js';
import type { RuleName } from '../model/rules.js';
import { ownPackage } from '../support/own-package.js';
import reporter, { type MessageId } from './reporter.js';

/** The rules whose checks offer edits. ESLint refuses a suggestion from any other. */
const SUGGESTING: ReadonlySet<RuleName> = new Set([
  'require-tenant-param',
  'require-tenant-classification',
  'no-dropped-tenant',
  'no-implicit-bypass',
  'no-inert-predicate',
  'no-unscoped-read',
  'no-client-tenant',
  'no-unchecked-read',
  'no-mass-assignment',
  'no-unproven-scope',
]);

// The pages ship in the package, so a link opens the page of the version that is installed.
const createRule = RuleCreator(
  (name) => pathToFileURL(join(ownPackage().folder, `docs/rules/${name}.md`)).href,
);

export function ruleFor(name: RuleName): Rule.RuleModule {
  const rule = createRule<[], MessageId>({
    name,
    meta: {
      ...reporter.meta,
      docs: { description: RULE_DESCRIPTIONS[name] },
      hasSuggestions: SUGGESTING.has(name),
    },
    create: (context) => reporter.create(context, name),
  });
  // The two packages type one and the same interface.
  return rule as unknown as Rule.RuleModule;
}
