import type { Call, Expr } from '../../facts/syntax.js';
import { callOf, receiverOf } from '../../program/nodes.js';

/** Unlike `unwrap`, it stops at `await`, which runs a builder. */
export function withoutCasts(expr: Expr): Expr {
  while (expr.kind === 'cast') expr = expr.value;
  return expr;
}

/** The calls of a chain, last first. */
export function chainLinks(last: Expr): Call[] {
  const links: Call[] = [];
  for (let link: Expr | undefined = withoutCasts(last); link?.kind === 'call';) {
    links.push(link);
    const receiver = receiverOf(link);
    link = receiver && withoutCasts(receiver);
  }
  return links;
}

/** The results of the arms of `match(value).with(pattern, () => result).exhaustive()`. */
export function matchArms(last: Call): Expr[] | undefined {
  const links = /^(?:exhaustive|otherwise)$/.test(last.name) ? chainLinks(last) : [];
  if (links.pop()?.name !== 'match') return undefined;
  return links.flatMap(({ args }) => {
    const arm = args.at(-1);
    return arm?.kind === 'function' ? arm.returned : [];
  });
}

/** The calls that follow an expression in its chain. */
export function chainAfter(first: Expr): Call[] {
  const links: Call[] = [];
  for (let link: Expr | undefined = first; link;) {
    let outer: Expr = link;
    while (outer.parent.kind === 'cast') outer = outer.parent;
    // A getter may stand between two calls, as in `.where(a).or.where(b)`.
    while (link !== first && outer.parent.kind === 'member' && outer.parent.parent.kind === 'member')
      outer = outer.parent;
    const next: Call | undefined = outer.parent.kind === 'member' ? callOf(outer.parent) : undefined;
    if (next) links.push(next);
    link = next;
  }
  return links;
}
