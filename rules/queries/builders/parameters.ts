import type { Term } from '../../calls/flow/frame.js';
import type { Call, Expr, Node, ObjectLiteral } from '../../facts/syntax.js';
import { receiverOf, rewrap, unwrap } from '../../program/nodes.js';
import { unique } from '../../support/collections.js';
import type { Context } from '../context.js';
import { chainAfter, chainLinks, withoutCasts } from './chains.js';

/**
 * A condition in text, with all the named parameters of its builder. They are shared, and the last value of a name
 * wins: `where('tenant = :id', { id: tenant }).andWhere('id = :id', { id })` compares both columns with `id`.
 */
export function withParameters(context: Context, step: Call, args: Term[]): Term[] {
  const [text, own] = args;
  if (!text || context.library.builder!.conditions !== 'text') return args;
  const given = own && unwrap(own.expr);
  const isText = text.expr.kind === 'literal' || text.expr.kind === 'template';
  if (given ? given.kind !== 'object' : !isText) return args;
  const properties = stepsAround(context, step)
    .filter((other) => other === step || isOnSamePath(other, step))
    .flatMap((other) => parametersOf(context, other));
  if (properties.length === 0) return args;
  const { start, end, owner } = step;
  const merged: ObjectLiteral = { kind: 'object', properties, start, end, parent: step, owner };
  return [text, { expr: merged, frame: text.frame }];
}

/** The steps of a builder within one function, in the order in which they are written. */
function stepsAround({ starts }: Context, step: Call): Call[] {
  const chain = [...chainLinks(step).reverse(), ...chainAfter(step)];
  const base = withoutCasts(receiverOf(chain[0]!) ?? step);
  const { parent } = rewrap(chain.at(-1)!);
  const holder = parent.kind === 'assign' ? parent.target : base;
  const variable = holder.kind === 'ref' ? holder.variable : undefined;
  const others = [
    ...(variable?.writes.flatMap(({ value }) => chainLinks(value)) ?? []),
    ...(variable?.reads
      .map(chainAfter)
      .filter((links) => !links.some(({ name }) => starts.ruleOf(name)?.copies))
      .flat() ?? []),
  ];
  return unique([...chain, ...others])
    .filter(({ owner }) => owner === step.owner)
    .sort((a, b) => a.end - b.end);
}

/** Whether two steps can both run, which those in different arms of one `if` cannot. */
function isOnSamePath(one: Call, other: Call): boolean {
  const armsOf = (call: Call): Node[] => {
    const arms: Node[] = [];
    for (let at: Node = call; at.kind !== 'function'; at = at.parent) if (at.kind === 'arm') arms.push(at);
    return arms;
  };
  const theirs = armsOf(other);
  return !armsOf(one).some((arm) => theirs.some((their) => their !== arm && their.parent === arm.parent));
}

function parametersOf({ services, starts }: Context, step: Call): ObjectLiteral['properties'] {
  const rule = starts.ruleOf(step.name);
  const [first, second] = step.args;
  const name = rule?.binds && second && services.definitions.textOf(first!);
  const { start, end, owner } = step;
  if (name) return [{ kind: 'property', name, value: second, start, end, parent: step, owner }];
  const holder: Expr | undefined = rule?.binds
    ? first
    : (rule?.filter ?? rule?.join) && second
      ? step.args.at(-1)
      : undefined;
  const object = holder && unwrap(holder);
  return object?.kind === 'object' ? object.properties : [];
}
