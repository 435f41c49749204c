import { format, resolveConfig } from 'prettier';

/** @type {import('eslint-doc-generator').GenerateOptions} */
export default {
  pathRuleList: 'docs/rules/README.md',
  configEmoji: [['strict', '🔒']],
  ignoreConfig: ['legacy-recommended', 'legacy-strict'],
  ruleDocTitleFormat: 'name',
  ruleDocSectionInclude: ['Incorrect', 'Correct'],
  postprocess: async (content, filepath) => format(content, { ...(await resolveConfig(filepath)), filepath }),
};
