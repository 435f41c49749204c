import { isRuleName, RULE_NAMES, type RuleName } from '../model/rules.js';
import type { DirectiveComment } from '../facts/directives.js';
import type { Fn, Node } from '../facts/syntax.js';
import type { SourceUnit } from '../facts/unit.js';
import { didYouMean } from '../support/nearest.js';
import { derive } from '../support/tracking/derive.js';
import type { EntryKind, Span } from '../model/report.js';
import { contains, isModule, spanOf, unitOf } from './nodes.js';

const KINDS = ['sweep', 'allow', 'entry', 'authority'] as const;
type DirectiveKind = (typeof KINDS)[number];

export interface Directive extends DirectiveComment {
  unit: SourceUnit;
  /** Missing when the words make no directive. */
  kind?: DirectiveKind;
  rule?: RuleName;
  entry?: EntryKind;
  /** Why it is malformed. A malformed directive grants nothing. */
  problem?: string;
}

/** The `tenant-audit:` comments, and the code that each one covers. */
export class Directives {
  readonly in = derive((unit: SourceUnit): Directive[] =>
    unit.directives.map((comment) => parse(comment, unit)),
  );

  /** Most files have none. What asks this first outlasts their edits, which move every directive. */
  readonly hasAuthority = derive((unit: SourceUnit): boolean =>
    this.in(unit).some(({ kind }) => kind === 'authority'),
  );

  /** The well-formed directives of a kind that stand on a node or on code around it, innermost first. */
  covering(node: Node, kind: DirectiveKind): Directive[] {
    return this.over(unitOf(node), spanOf(node), kind);
  }

  over(unit: SourceUnit, span: Span, kind: DirectiveKind): Directive[] {
    return this.in(unit)
      .filter(({ covers }) => covers && contains(covers, span))
      .filter((directive) => directive.kind === kind && !directive.problem)
      .reverse();
  }

  /** Those that stand on a function itself, and not on a function around it. */
  on(fn: Fn, kind: DirectiveKind): Directive[] {
    const isOutermost = ({ covers }: Directive): boolean =>
      isModule(fn.owner) || !contains(covers!, fn.owner);
    return isModule(fn) ? [] : this.covering(fn, kind).filter(isOutermost);
  }
}

function parse(comment: DirectiveComment, unit: SourceUnit): Directive {
  const [word = '', ...rest] = comment.words;
  const kind = KINDS.find((known) => known === word);
  const directive: Directive = { ...comment, unit, kind };
  const [argument = ''] = rest;
  if (kind === 'allow' && isRuleName(argument)) directive.rule = argument;
  if (kind === 'entry' && (argument === 'request' || argument === 'background')) directive.entry = argument;
  return { ...directive, problem: problemWith(directive) };
}

function problemWith({ kind, rule, entry, words, reason }: Directive): string | undefined {
  const [word = '', argument] = words;
  if (!kind) return `"${word}" is not a directive. ${didYouMean(word, KINDS)}`;
  if (kind === 'allow' && argument === undefined) return '"allow" names no rule.';
  if (kind === 'allow' && !rule) return `"${argument}" is not a rule. ${didYouMean(argument!, RULE_NAMES)}`;
  if (kind === 'entry' && !entry) return '"entry" must be followed by "request" or "background".';
  const extra = words[rule || entry ? 2 : 1];
  if (extra !== undefined) return `"${extra}" is out of place: the reason goes after "--".`;
  return reason ? undefined : `"${kind}" gives no reason.`;
}
