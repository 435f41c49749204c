import { CACHE } from '../../adapters/origins/vocabulary.js';
import { descendants } from '../../facts/children.js';
import type { Call, Exit, Fn, Node } from '../../facts/syntax.js';
import { chainNames, offsetOf } from '../../program/nodes.js';
import { derive } from '../../support/tracking/derive.js';
import { hasAtom, type Path } from '../origins/fact.js';
import { ingredientsOf, type Origin } from '../origins/origin.js';

/** An early return on a hit gives what an earlier miss has found and stored, so the miss stands for both. */
export function isCacheHit(
  { value, parent, owner }: Exit,
  path: Path | undefined,
  returned: Origin,
): boolean {
  const at = value ?? (parent.kind === 'arm' ? parent.test : undefined);
  if (!at || !path || !fillsIn(owner).some((fill) => offsetOf(fill) > offsetOf(at))) return false;
  return testsHit(path.fact) || [...ingredientsOf([returned])].some(isCached);
}

/** It shows nothing to a client. */
export function isCacheFill(at: Call): boolean {
  return isCacheCall(at, CACHE.writers);
}

/** A read of a cache that its own function fills. It checks nothing. */
export function isCacheLookup(at: Call): boolean {
  return isCacheCall(at, CACHE.readers) && fillsIn(at.owner).length > 0;
}

const fillsIn = derive(
  (fn: Fn): Call[] => descendants(fn, (node): node is Call => isCacheCall(node, CACHE.writers)),
  { weak: true },
);

const testsHit = hasAtom((atom) =>
  atom.kind === 'truth'
    ? atom.holds && isCached(atom.of)
    : atom.kind === 'equal' && atom.holds && isCached(atom.left),
);

function isCached(origin: Origin): boolean {
  if (origin.kind !== 'unknown') return false;
  return origin.holder ? isCached(origin.holder) : !!origin.at && isCacheCall(origin.at, CACHE.readers);
}

function isCacheCall(node: Node, methods: ReadonlySet<string>): boolean {
  return (
    node.kind === 'call' &&
    methods.has(node.name) &&
    chainNames(node.callee).some((name) => CACHE.name.test(name))
  );
}
