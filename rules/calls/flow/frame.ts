import type { Call, Expr, Fn, Wrapper } from '../../facts/syntax.js';
import { grown, NO_ITEMS, remember } from '../../support/collections.js';
import { unwrap } from '../../program/nodes.js';

/** One way in which a function is run. */
export interface Invocation {
  fn: Fn;
  /** The call that runs it, or the read that runs a getter. */
  at: Expr;
  /** Missing where a library or a built-in supplies the arguments. */
  args?: Expr[];
  /** What `this` is. */
  receiver?: Expr;
  /** For a callback of `map` or `then`: the expression whose items, or whose value, it is given. */
  source?: { expr: Expr; items: boolean; position: number };
}

/** A function's inputs, tied to those of one call. Frames are interned, so they compare by identity. */
export class Frame implements Invocation {
  readonly fn: Fn;
  readonly at: Expr;
  readonly args?: Expr[];
  readonly receiver?: Expr;
  readonly source?: Invocation['source'];
  readonly depth: number;

  constructor(
    { fn, at, args, receiver, source }: Invocation,
    /** The frame in which the arguments are evaluated. */
    readonly caller: Frame | undefined,
    /** The frame that the function closed over. */
    readonly outer: Frame | undefined,
  ) {
    this.fn = fn;
    this.at = at;
    this.args = args;
    this.receiver = receiver;
    this.source = source;
    this.depth = Math.max(caller?.depth ?? 0, outer?.depth ?? 0) + 1;
  }
}

/** An expression, evaluated for one call of its function or, with no frame, for all of them. */
export interface Term {
  expr: Expr;
  frame?: Frame | undefined;
}

export class Frames {
  /** By where it is called, then by what is called: one call may run a thousand functions, or closures of one. */
  readonly #known = new Map<Frame | Expr, Map<Frame | Fn, Frame[]>>();

  of(invocation: Invocation, caller: Frame | undefined, outer: Frame | undefined): Frame {
    const { fn, at, args, receiver } = invocation;
    const byTarget = remember(this.#known, caller ?? at, () => new Map());
    const frames = byTarget.get(outer ?? fn) ?? NO_ITEMS;
    for (const known of frames)
      if (known.fn === fn && known.at === at && known.receiver === receiver && known.args?.[0] === args?.[0])
        return known;
    const frame = new Frame(invocation, caller, outer);
    byTarget.set(outer ?? fn, grown(frames, frame));
    return frame;
  }

  /** The frame of a function when it is run by a chain of plain calls, innermost first. */
  through(calls: Call[], fn: Fn): Frame | undefined {
    return calls.reduceRight<Frame | undefined>(
      (caller, at, depth) =>
        this.of({ fn: calls[depth - 1]?.owner ?? fn, at, args: at.args }, caller, undefined),
      undefined,
    );
  }
}

/** The frame that binds the inputs of `fn`, seen from code that runs in `frame`. */
export function frameOf(fn: Fn, frame: Frame | undefined): Frame | undefined {
  while (frame && frame.fn !== fn) frame = frame.outer;
  return frame;
}

interface Argument {
  /** None if it is left out. Several, with spreads among them, where positions are not known. */
  exprs: Expr[];
  /** For `f(...args)`: the argument of the enclosing function that this is. */
  forwarded?: { fn: Fn; position: number };
}

export function argumentAt(args: Expr[], position: number): Argument {
  const first = args.findIndex(({ kind }) => kind === 'spread');
  if (first < 0 || first > position) return { exprs: args.slice(position, position + 1) };
  const exprs = args.slice(first);
  const list = unwrap((exprs[0] as Wrapper).value);
  if (exprs.length > 1 || list.kind !== 'ref' || !list.variable.parameter?.rest) return { exprs };
  const fn = list.variable.owner;
  return { exprs, forwarded: { fn, position: fn.parameters.length - 1 + position - first } };
}
