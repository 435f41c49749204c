import type { Fn, Ref } from '../../facts/syntax.js';
import { addNew, remember } from '../../support/collections.js';
import type { ValueServices } from '../services.js';
import { argumentAt, frameOf, type Frame, type Invocation, type Term } from '../../calls/flow/frame.js';
import { unwrap } from '../../program/nodes.js';

/** Where the values of a parameter come from. */
interface Origins {
  /** Arguments that are more than a parameter handed on. With `items`, it is one item of the term. */
  terms: (Term & { items?: boolean })[];
  /** The parameters at which no caller is known, or not every caller. */
  unknown: Term[];
  /** Some caller leaves it out. */
  omitted: boolean;
}

interface Slot {
  fn: Fn;
  position: number;
  frame: Frame | undefined;
  ref: Ref;
}

/** Follows a parameter up through its callers. It uses no recursion, so chains may be long and may be cycles. */
export function originsOf(
  services: ValueServices,
  start: Ref,
  startFrame: Frame | undefined,
  isLocal: boolean,
): Origins {
  const origins: Origins = { terms: [], unknown: [], omitted: false };
  const slots: Slot[] = [];
  const seen = new Map<Fn | Frame, Set<number>>();
  const follow = (fn: Fn, position: number, around: Frame | undefined, ref: Ref): void => {
    const frame = frameOf(fn, around);
    const positions = remember(seen, frame ?? fn, () => new Set());
    if (addNew(positions, position)) slots.push({ fn, position, frame, ref });
  };
  const followRef = (ref: Ref, frame: Frame | undefined): void => {
    const { owner, parameter } = ref.variable;
    follow(owner, owner.parameters.indexOf(parameter!), frame, ref);
  };
  const pass = (
    { source, args }: Invocation,
    caller: Frame | undefined,
    { position, ref, frame }: Slot,
  ): void => {
    if (source?.position === position)
      return void origins.terms.push({ expr: source.expr, frame: caller, items: source.items });
    if (!args) return void origins.unknown.push({ expr: ref, frame });
    const { exprs, forwarded } = argumentAt(args, position);
    if (forwarded) return follow(forwarded.fn, forwarded.position, caller, ref);
    if (exprs.length === 0) origins.omitted = true;
    for (const expr of exprs) {
      const inner = unwrap(expr);
      if (inner.kind === 'ref' && isHandedOn(inner)) followRef(inner, caller);
      else origins.terms.push({ expr, frame: caller });
    }
  };

  followRef(start, startFrame);
  for (const slot of slots) {
    const { fn, frame, ref } = slot;
    if (frame) pass(frame, frame.caller, slot);
    else {
      const { hops, isOpen } =
        isLocal || services.flow.isDataMethod(fn)
          ? { hops: [], isOpen: true }
          : services.graph.resolvedCallers(fn);
      for (const hop of hops) pass(hop, undefined, slot);
      if (isOpen) origins.unknown.push({ expr: ref });
    }
  }
  return origins;
}

/** A parameter that is only ever read whole, so that it is exactly what its caller gave. */
function isHandedOn({ variable: { parameter, writes, reads } }: Ref): boolean {
  if (!parameter || parameter.rest || parameter.default || writes.length > 0) return false;
  return reads.every(({ parent }) => parent.kind === 'call' && parent.name !== 'assign');
}
