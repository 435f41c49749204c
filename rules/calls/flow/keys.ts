import { nameOf } from '../../facts/names.js';
import type { Expr, Member } from '../../facts/syntax.js';
import { gather } from '../../support/collections.js';
import type { Definitions } from '../../program/definitions.js';
import { globalName, thisClass, unitOf, unwrap } from '../../program/nodes.js';
import { LIMITS } from '../../model/limits.js';
import { argumentAt, frameOf, type Frame, type Term } from './frame.js';

/** A string, or the class or `Symbol()` call that serves as a token. */
export type Key = string | Expr;

export interface Keys {
  known: Key[];
  /** It may also be something else. */
  open: boolean;
}

export const ANY_KEY: Keys = { known: [], open: true };

/**
 * The keys that an expression may be, as far as constants and the given frames tell. Value flow needs them
 * at once and for good, so this asks it nothing.
 */
export function keysOf(definitions: Definitions, start: Expr, startFrame?: Frame): Keys {
  let steps = 0;
  const either = (choices: Expr[], frame: Frame | undefined, depth: number, items = false): Keys => {
    const all = choices.map((choice) => visit(choice, frame, depth + 1, items));
    return { known: gather(all, ({ known }) => known), open: all.some(({ open }) => open) };
  };
  const visit = (given: Expr, frame: Frame | undefined, depth: number, items = false): Keys => {
    if (depth > LIMITS.keyDepth || steps++ > LIMITS.keyTexts * 4) return ANY_KEY;
    const expr = definitions.of(given);
    switch (expr.kind) {
      case 'literal':
        return { known: expr.value == null ? [] : [String(expr.value)], open: false };
      case 'class':
        return { known: [expr], open: false };
      case 'call':
        if (expr.name === 'for' && expr.args[0]) return visit(expr.args[0], frame, depth + 1);
        if (expr.form === 'new' && /^(?:Custom)?Event$/.test(globalName(expr.callee) ?? '') && expr.args[0])
          return visit(expr.args[0], frame, depth + 1);
        return expr.name === 'Symbol' || expr.form === 'new' ? { known: [expr], open: false } : ANY_KEY;
      case 'array':
        return items ? either(expr.items, frame, depth) : ANY_KEY;
      case 'element':
      case 'spread':
        return visit(expr.value, frame, depth + 1, true);
      case 'choice':
        return either([expr.then, expr.else], frame, depth, items);
      case 'operation':
        return /^(?:\?\?|\|\||default)$/.test(expr.operator)
          ? either(expr.operands, frame, depth, items)
          : ANY_KEY;
      case 'template': {
        let known = [expr.parts[0]!];
        for (const [at, value] of expr.values.entries()) {
          const part = visit(value, frame, depth + 1);
          const texts = part.known.filter((key) => typeof key === 'string');
          if (part.open || known.length * texts.length > LIMITS.keyTexts) return ANY_KEY;
          known = gather(known, (head) => texts.map((text) => head + text + expr.parts[at + 1]!));
        }
        return { known, open: false };
      }
      case 'member': {
        // A validation library's `Names.enum.billing` is its own name.
        if (nameOf(expr.object) === 'enum') return { known: [expr.name], open: false };
        const given = givenMember(definitions, expr, frame);
        if (given) return visit(given.expr, given.frame, depth + 1, items);
        const self = unwrap(expr.object).kind === 'this' ? thisClass(expr)?.class : undefined;
        const writes =
          self &&
          unitOf(expr)
            .writes.get(expr.name)
            ?.filter((write) => thisClass(write)?.class === self);
        return writes?.length
          ? either(
              writes.map(({ value }) => value),
              undefined,
              depth,
              items,
            )
          : ANY_KEY;
      }
      case 'ref': {
        const { parameter, owner, writes } = expr.variable;
        const bound = parameter && writes.length === 0 ? frameOf(owner, frame) : undefined;
        if (!bound?.args) return ANY_KEY;
        const position = owner.parameters.indexOf(parameter!);
        if (parameter!.rest) return items ? either(bound.args.slice(position), bound.caller, depth) : ANY_KEY;
        const { exprs } = argumentAt(bound.args, position);
        if (exprs.length > 0) return either(exprs, bound.caller, depth, items);
        return parameter!.default ? visit(parameter!.default, frame, depth + 1, items) : ANY_KEY;
      }
      default:
        return ANY_KEY;
    }
  };
  return visit(start, startFrame, 0);
}

/** What `event.type` is, where the frame's call wrote out the object that `event` stands for. */
function givenMember(
  definitions: Definitions,
  { object, name }: Member,
  start: Frame | undefined,
): Term | undefined {
  let [holder, frame] = [definitions.of(object), start];
  while (holder.kind === 'ref') {
    const { parameter, owner, writes } = holder.variable;
    const bound = parameter && !parameter.rest && writes.length === 0 ? frameOf(owner, frame) : undefined;
    const exprs = bound?.args ? argumentAt(bound.args, owner.parameters.indexOf(parameter!)).exprs : [];
    if (exprs.length !== 1) return undefined;
    [holder, frame] = [definitions.of(exprs[0]!), bound!.caller];
  }
  if (holder.kind !== 'object' || object.owner.unit.writes.has(name)) return undefined;
  const last = holder.properties.findLast((item) => item.kind !== 'property' || item.name === name);
  return last?.kind === 'property' && last.value && !last.accessor ? { expr: last.value, frame } : undefined;
}

export function mayBeEqual(one: Keys, other: Keys): boolean {
  return one.open || other.open || one.known.some((key) => other.known.includes(key));
}
