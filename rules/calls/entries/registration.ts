import type { EntryPattern } from '../../adapters/adapter.js';
import type { Expr, Node } from '../../facts/syntax.js';
import type { Frame, Term } from '../flow/frame.js';
import type { EntryKind } from '../../model/report.js';

/** A call, decorator, export or member that matches an adapter's entry pattern. */
export interface Registration {
  kind: EntryKind;
  pattern?: EntryPattern | undefined;
  node: Node;
  /** The call of the helper that it stands in, where that decides what is registered. */
  frame?: Frame | undefined;
  /** Asked for only once the call graph is built, so it may use the reader. `member` is one of many that it takes. */
  label: (member?: string) => string;
  /** The expressions that hold the functions. The last is the handler proper. */
  handlers: Expr[];
  /** Dotted paths under which those expressions hold the functions, where they are objects. */
  paths?: string[] | undefined;
  /** Functions under any other path count too, though they are not looked for. */
  takesAll?: boolean;
  /** Whether they may be the functions themselves too. */
  direct: boolean;
  /** It names no path, so it may be passing on a route that is declared elsewhere. */
  forwards?: boolean;
  /** It may be given a whole router in place of a function. */
  mounts?: boolean;
  /** It is surely a route, even if its handler cannot be found. */
  certain?: boolean;
  /** What its own declaration says runs before the handler. */
  middleware?: () => Term[];
}
