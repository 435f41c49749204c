import type { Node } from '../../facts/syntax.js';
import type { Invocation } from '../flow/frame.js';
import type { EntryKind } from '../../model/report.js';

export const KINDS = ['call', 'hook', 'guess'] as const;

/** An edge of the call graph: `at.owner` runs `fn`. */
export interface Hop extends Invocation {
  /** `hook` is an event or a data hook. `guess` is a match by name, or a library that may call back. */
  kind: (typeof KINDS)[number];
  note?: string;
  /** Counts against a path that is shown, beside the hop's kind. */
  weight?: number;
}

/** Something outside the program that starts a function. */
export interface EntryPoint {
  kind: EntryKind;
  label: string;
  /** The call, decorator or declaration that registers it. */
  node: Node;
}

/** A function is started from outside: by one of its entries, or with `true` by any, or by a library. */
export type Entered = EntryPoint | boolean;

/** A place where a function is handed to code that is not analysed. */
export interface Escape {
  node: Node;
  reason: string;
}

/** Everything that may run one function. */
export interface Callers {
  hops: Hop[];
  entries: EntryPoint[];
  escapes: Escape[];
}
