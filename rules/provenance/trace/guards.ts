import type { Term } from '../../calls/flow/frame.js';
import type { Call, Expr, Node, Statement } from '../../facts/syntax.js';
import { isInside, isModule } from '../../program/nodes.js';
import type { Predicate } from '../../queries/predicate.js';
import { gather } from '../../support/collections.js';
import { truthOf } from '../origins/conditions.js';
import { all, any, type Fact } from '../origins/fact.js';
import type { Trace } from './trace.js';

type Turn = [test: Expr, holds: boolean];

/**
 * When each alternative of a filter applies. A query lists the alternatives and not the tests that pick one, but a
 * condition is in the filter exactly when the branch that it is written in was taken.
 */
export function guardsOf(trace: Trace, at: Call, alternatives: readonly Predicate[]): Fact[] {
  const terms = alternatives.map(termsOf);
  const shared = new Set(turnsTo(at, at).map(([test]) => test));
  const every = new Map(gather(terms, (own) => [...own]));
  const differing = [...every.values()]
    .filter(({ expr }) => !terms.every((own) => own.has(expr)))
    .map((term) => ({ term, turns: turnsTo(term.expr, at).filter(([test]) => !shared.has(test)) }));
  const written = (term: Term, turns: Turn[], isTaken: boolean): Fact | undefined => {
    const facts = gather(turns, ([expr, holds]) => {
      const value = trace.valueOf({ expr, frame: term.frame });
      return value ? truthOf(value, holds === isTaken) : [];
    });
    if (isTaken) return all(facts);
    return turns.length > 0 && facts.length === turns.length ? any(facts) : undefined;
  };
  return terms.map((own) =>
    all(gather(differing, ({ term, turns }) => written(term, turns, own.has(term.expr)) ?? [])),
  );
}

/** The values that a predicate certainly compares with. */
function termsOf(root: Predicate): Map<Expr, Term> {
  const terms = new Map<Expr, Term>();
  const found = new Set([root]);
  for (const predicate of found) {
    if (predicate.kind === 'all') for (const part of predicate.parts) found.add(part);
    else if (predicate.kind === 'related') found.add(predicate.where);
    const term =
      'value' in predicate ? predicate.value : predicate.kind === 'null' ? predicate.at : undefined;
    if (term) terms.set(term.expr, term);
  }
  return terms;
}

/** The tests that lead to a node, within the function that it is written in and its callbacks. */
function turnsTo(start: Node, call: Call): Turn[] {
  const turns: Turn[] = [];
  for (
    let node = start;
    node.kind !== 'function' || (!isModule(node) && node.parent.kind === 'call');
    node = node.parent
  ) {
    const { parent } = node;
    if (parent.kind === 'choice' && parent.test && parent.test !== node)
      turns.push([parent.test, parent.then === node]);
    else if (parent.kind === 'operation' && ['&&', '||', '??'].includes(parent.operator)) {
      const before = parent.operands.slice(0, parent.operands.indexOf(node as Expr));
      turns.push(...before.map((test): Turn => [test, parent.operator === '&&']));
    } else if (node.kind === 'arm' && parent.kind === 'branch') {
      for (const arm of parent.arms.slice(0, parent.arms.indexOf(node) + 1))
        if (arm.test) turns.push([arm.test, arm === node]);
    } else if (parent.kind === 'function' && !isInside(call.owner, parent)) {
      turns.push(...earlyReturns(parent.body.slice(0, parent.body.indexOf(node as Statement))));
    }
  }
  return turns;
}

/** `if (!tenantId) return {};` */
function earlyReturns(statements: Statement[]): Turn[] {
  return statements.flatMap((statement): Turn[] => {
    const [arm, other] = statement.kind === 'branch' ? statement.arms : [];
    return arm?.test && !other && arm.body.at(-1)?.kind === 'return' ? [[arm.test, false]] : [];
  });
}
