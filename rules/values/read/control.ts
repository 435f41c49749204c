import type { Block, Expr, Fn, Node, Statement } from '../../facts/syntax.js';
import { derive } from '../../support/tracking/derive.js';
import { ifAlike } from '../../support/tracking/sameness.js';

/** A test and the way that it went. */
export interface Turn {
  test: Expr;
  holds: boolean;
}

/** One way out of a function that is not a throw. */
interface Return {
  value: Expr | undefined;
  turns: Turn[];
}

/** Whether control never reaches the end of these statements. */
export function leaves(body: readonly Statement[]): boolean {
  return body.some((statement) => {
    if (statement.kind === 'branch') return !statement.arms.at(-1)?.test && allLeave(statement);
    if (statement.kind === 'try') return allLeave(statement);
    return statement.kind === 'return' || statement.kind === 'throw' || statement.kind === 'jump';
  });
}

function allLeave({ arms }: Block): boolean {
  return arms.length > 0 && arms.every((arm) => leaves(arm.body));
}

/** The turns that lead into one arm of a branch. Past the last arm, those that pass them all by. */
export function turnsInto({ arms }: Block, position: number): Turn[] {
  return arms
    .slice(0, position + 1)
    .flatMap(({ test }, at) => (test ? [{ test, holds: at === position }] : []))
    .reverse();
}

/** What is known to hold at a node of its function, nearest first: the tests around it and the early exits before it. */
export function turnsAt(node: Node): Turn[] {
  const turns: Turn[] = [];
  for (let at = node; ; at = at.parent) {
    const { parent } = at;
    if (parent.kind === 'arm' || parent.kind === 'function') turns.push(...passed(parent.body, at));
    if (parent.kind === 'function') return turns;
    if (parent.kind === 'arm' && parent.test !== at && parent.parent.kind === 'branch') {
      turns.push(...turnsInto(parent.parent, parent.parent.arms.indexOf(parent)));
    } else if (parent.kind === 'choice' && parent.test && parent.test !== at) {
      turns.push({ test: parent.test, holds: parent.then === at });
    } else if (parent.kind === 'operation' && (parent.operator === '&&' || parent.operator === '||')) {
      const before = parent.operands.slice(0, parent.operands.indexOf(at as Expr));
      turns.push(...before.map((test) => ({ test, holds: parent.operator === '&&' })));
    }
  }
}

/** The early exits that were not taken before a statement, or before the end. */
function passed(body: readonly Statement[], until?: Node): Turn[] {
  const turns: Turn[] = [];
  if (until && !body.includes(until as Statement)) return turns;
  for (const statement of body) {
    if (statement === until) break;
    for (const { test, body: inner } of statement.kind === 'branch' ? statement.arms : []) {
      if (!test || !leaves(inner)) break;
      turns.unshift({ test, holds: false });
    }
  }
  return turns;
}

export const returnsOf = derive(
  (fn: Fn): Return[] => {
    const found: Return[] = [];
    const visit = (statement: Statement): void => {
      if (statement.kind === 'return') found.push({ value: statement.value, turns: turnsAt(statement) });
      else if ('arms' in statement) for (const { body } of statement.arms) body.forEach(visit);
    };
    fn.body.forEach(visit);
    // A `switch` over a union has no default, and still never falls out. Its declared type says so.
    const isExhaustive = fn.returns && fn.body.at(-1)?.kind === 'branch' && allLeave(fn.body.at(-1) as Block);
    if (!leaves(fn.body) && !(isExhaustive && fn.returns?.kind !== 'union')) {
      found.push({ value: undefined, turns: passed(fn.body) });
    }
    return found;
  },
  { weak: true, reuse: ifAlike },
);
