import type { TSESLint } from '@typescript-eslint/utils';
import type { RuleName } from '../model/rules.js';
import { printable } from '../support/printable.js';
import { LintPass } from './lint-pass.js';
import { mergeHandlerMarks, messageOf } from './message.js';

export type MessageId = 'site' | 'handler' | 'suggestion' | 'unchecked';

const meta: TSESLint.RuleMetaData<MessageId> = {
  type: 'problem',
  schema: [],
  hasSuggestions: true,
  messages: {
    site: '{{message}}',
    handler: '{{message}}',
    suggestion: '{{description}}',
    unchecked: 'tenant-audit could not check this file. {{cause}}',
  },
};

/** What all the rules have in common. The checks decide and word; this only reports what they found. */
export default {
  meta,
  create(context: TSESLint.RuleContext<MessageId, []>, rule: RuleName): TSESLint.RuleListener {
    const { sourceCode } = context;
    const pass = LintPass.join(context, rule);
    return {
      Program(): void {
        const { diagnostics, failure } = pass.verdictOf(rule);
        if (failure) {
          context.report({
            loc: { line: 1, column: 0 },
            messageId: 'unchecked',
            data: { cause: printable(failure) },
          });
        }
        for (const diagnostic of mergeHandlerMarks(diagnostics)) {
          const { at, span, suggestions } = diagnostic;
          context.report({
            loc: { start: sourceCode.getLocFromIndex(span.start), end: sourceCode.getLocFromIndex(span.end) },
            messageId: at,
            data: { message: messageOf(diagnostic) },
            suggest: suggestions.map(({ description, edits }) => ({
              messageId: 'suggestion',
              data: { description: printable(description) },
              fix: (fixer) => edits.map(({ start, end, text }) => fixer.replaceTextRange([start, end], text)),
            })),
          });
        }
      },
    };
  },
};
