import { nameOf } from '../../facts/names.js';
import type { Expr } from '../../facts/syntax.js';
import { unique } from '../../support/collections.js';
import type { Term } from '../flow/frame.js';
import { unwrap } from '../../program/nodes.js';
import { LIMITS } from '../../model/limits.js';
import { Arguments } from './arguments.js';

/** Arguments as text, in which `{name}` stands for a part that is known only at run time. */
export class Spelling extends Arguments {
  /** From constants and the given frame alone, so that it may decide what is an entry. */
  plain(term: Term): string {
    return this.#spell(term, false, 0);
  }

  /** Also from what callers pass. Only for labels: the reader needs the call graph. */
  full(term: Term): string {
    return this.#spell(term, true, 0);
  }

  #spell(term: Term, reads: boolean, depth: number): string {
    const { flow, feedback } = this.services;
    const { expr, frame } = this.resolve(term);
    const inner = (part: Expr): string => this.#spell({ expr: part, frame }, reads, depth + 1);
    if (depth < LIMITS.registrationDepth && expr.kind === 'template') {
      return expr.parts.reduce((text, part, at) => text + inner(expr.values[at - 1]!) + part);
    }
    if (depth < LIMITS.registrationDepth && expr.kind === 'array' && expr.items.length > 0) {
      return oneOf(expr.items.slice(0, LIMITS.labelItems).map(inner), depth);
    }
    let texts = flow.keys({ expr, frame }).known.filter((key) => typeof key === 'string');
    if (texts.length === 0 && expr.kind === 'member') {
      const field = this.option({ expr: expr.object, frame }, [expr.name], depth);
      if (field && depth < LIMITS.registrationDepth) return this.#spell(field, reads, depth + 1);
    }
    if (texts.length === 0 && reads) texts = feedback.stringsOf({ expr, frame });
    texts = unique(texts);
    if (texts.length > 0 && texts.length <= LIMITS.labelChoices) return oneOf(texts, depth);
    const given = unwrap(term.expr);
    return `{${nameOf(given) || nameOf(expr) || (expr.kind === 'call' ? expr.name : '') || '?'}}`;
  }
}

function oneOf(choices: string[], depth: number): string {
  return choices.length > 1 && depth > 0 ? `(${choices.join('|')})` : choices.join('|');
}

/** The choices that a whole spelling offers. Those inside a part of it are in brackets. */
export function choicesIn(text: string): string[] {
  return text.split(/\|(?![^(]*\))/);
}

/** Whether nothing at all could be read of a spelling. */
export function isUnread(text: string): boolean {
  return /^(?:[(|]*\{[^{}]*\}\)*)+$/.test(text);
}

export function isUrlPath(text: string): boolean {
  return /^(?:\*$|\(?\/|(?:\{[^{}]*\})+\/)/.test(text);
}

export function joinPaths(...parts: string[]): string {
  const segments = parts.map((part) => part.replace(/^\/+|\/+$/g, '')).filter(Boolean);
  const first = parts.find(Boolean) ?? '';
  return (first.startsWith('{') || first.startsWith('(/') ? '' : '/') + segments.join('/');
}
