import type { Call, Expr, Fn, Member, ObjectLiteral } from '../../facts/syntax.js';
import type { FlowServices } from './services.js';
import { argumentAt, frameOf, type Term } from '../flow/frame.js';
import { ownMember } from '../../program/definitions.js';
import { receiverOf, thisClass, unitOf, unwrap } from '../../program/nodes.js';
import { LIMITS } from '../../model/limits.js';

/** Reads the arguments of a registration by names and declared types, with no value flow. */
export class Arguments {
  constructor(protected readonly services: FlowServices) {}

  /** The definition of an expression, through the parameters that its frame binds. */
  resolve({ expr, frame }: Term): Term {
    for (let depth = 0; depth < LIMITS.registrationDepth; depth++) {
      expr = this.services.definitions.of(expr);
      const variable = expr.kind === 'ref' ? expr.variable : undefined;
      const bound = variable?.parameter && !variable.parameter.rest && frameOf(variable.owner, frame);
      if (!bound || !bound.args) break;
      const [given] = argumentAt(bound.args, bound.fn.parameters.indexOf(variable.parameter!)).exprs;
      if (!given) break;
      [expr, frame] = [given, bound.caller];
    }
    return { expr, frame };
  }

  /** The function that an argument is, or that the wrappers in it are given. */
  functionIn(start: Term): Fn | undefined {
    let term = start;
    for (let depth = 0; depth < LIMITS.registrationDepth; depth++) {
      const { expr, frame } = this.resolve(term);
      if (expr.kind === 'function') return expr;
      const inner = expr.kind === 'call' && (expr.name === 'bind' ? receiverOf(expr) : expr.args.at(-1));
      if (!inner) break;
      term = { expr: inner, frame };
    }
    return undefined;
  }

  /** The function that a call runs, where its name or its receiver's declared type says so. */
  calleeOf({ callee }: Call): Fn | undefined {
    const { definitions, types } = this.services;
    const declared = types.of(callee).flatMap((type) => (type.kind === 'function' ? [type.signature] : []));
    return (
      definitions.functionOf(callee) ?? declared.find((signature): signature is Fn => 'body' in signature)
    );
  }

  /** What a field is given, where the class that has it is declared. */
  fieldValues({ object, name }: Member): Expr[] {
    const { definitions, types } = this.services;
    const classes = types
      .of(object)
      .flatMap((type) => (type.kind === 'object' && type.class ? definitions.lineage(type.class) : []));
    return classes.flatMap((owner) => {
      const writes =
        unitOf(owner)
          .writes.get(name)
          ?.filter((write) => thisClass(write)?.class === owner) ?? [];
      return [ownMember(owner, name), ...writes].flatMap((source) => source?.value ?? []);
    });
  }

  /** The items of a list, or of the lists under these options. Anything else stands for itself. */
  itemsOf(term: Term, options: readonly string[], depth = 0): Term[] {
    const { expr, frame } = this.resolve(term);
    let items: Expr[];
    if (expr.kind === 'array') items = expr.items;
    else if (expr.kind === 'spread') items = [expr.value];
    else if (expr.kind === 'object') items = options.flatMap((name) => ownValue(expr, name) ?? []);
    else return [term];
    return depth < LIMITS.registrationDepth
      ? items.flatMap((item) => this.itemsOf({ expr: item, frame }, options, depth + 1))
      : [];
  }

  /** The first of these properties that an object has, also inside a call such as `createRoute({ path })`. */
  option(term: Term, names: readonly string[], depth = 0): Term | undefined {
    const { expr, frame } = this.resolve(term);
    if (depth > LIMITS.registrationDepth) return undefined;
    if (expr.kind === 'call')
      return expr.args[0] && this.option({ expr: expr.args[0], frame }, names, depth + 1);
    if (expr.kind !== 'object') return undefined;
    for (const name of names) {
      const value = ownValue(expr, name);
      if (value) return { expr: value, frame };
    }
    for (const item of expr.properties.toReversed()) {
      const found = item.kind === 'spread' && this.option({ expr: item.value, frame }, names, depth + 1);
      if (found) return found;
    }
    return undefined;
  }
}

export function ownValue(holder: ObjectLiteral, name: string): Expr | undefined {
  return holder.properties.findLast((item) => item.kind === 'property' && item.name === name)?.value;
}

/** The calls that a call is chained to, nearest first: `a.b().c().d()` gives `c`, then `b`. */
export function linksBefore(call: Call, follow: (expr: Expr) => Expr = unwrap): Call[] {
  const links = new Set<Call>([call]);
  for (const link of links) {
    const receiver = receiverOf(link);
    const before = receiver && follow(receiver);
    if (before?.kind === 'call') links.add(before);
  }
  return [...links].slice(1);
}
