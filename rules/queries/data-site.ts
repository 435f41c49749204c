import type { Call, Expr, Node } from '../facts/syntax.js';
import type { Frame } from '../calls/flow/frame.js';
import type { Entered, Hop } from '../calls/graph/hop.js';
import type { Route } from '../calls/graph/routes.js';
import type { Scope, Table } from '../model/report.js';

/** What one data call does about tenancy. */
export interface Verdict {
  scope: Scope;
  /** A few words for the census: what discharges the call, or where reading stopped. */
  reason: string;
  /** For a bypass: each place where it is made, which is where its warrant belongs. */
  flags?: Node[];
  /** A system context that does not state the bypass flag, with no tenant that is certainly defined. */
  implicit?: boolean;
  /** A system context is given, whatever the scope. */
  system?: boolean;
  /** The call touches one row, by an id that it was given. */
  byId?: boolean;
  /** The caller that has no proof, where that and not the call itself is the place to report. */
  blame?: Call;
  /** What a caller can do through it. Only a request that was followed to the call can show one. */
  faults?: Fault[] | undefined;
  /** The unread function that may have checked it. */
  helper?: string | undefined;
  /** Its check is of raw input, which an operator object would defeat. */
  isWeak?: boolean | undefined;
  /** Input picks its tenant or a reference, and what may check that is no proof. */
  doubt?: string | undefined;
}

export interface Fault {
  /** The client picks the `tenant`, the `row`, a `reference` or the keys of the `payload`; or the query is `unfiltered`. */
  kind: 'tenant' | 'row' | 'reference' | 'payload' | 'unfiltered';
  column?: string | undefined;
  /** The table that a reference points at. */
  table?: string | undefined;
  input?: { at: Node | undefined; text: string } | undefined;
}

/** A verdict for some of a site's callers. */
export interface Case extends Verdict {
  /** The calls that lead to it, innermost first. Empty when it holds for every caller. */
  hops: Hop[];
  /** Only where the outermost caller is started as an entry. */
  entered?: Entered | undefined;
  frame?: Frame | undefined;
  /** The one request that it is about, where that was followed from its entry. */
  route?: Route | undefined;
}

/** One read or write of a table. */
export interface DataSite {
  /** The whole call, or the last call of a builder's chain. */
  call: Call;
  /** The call that runs it, where `call` only prepares it. */
  runBy?: Call;
  /** `engine`, or the data library's name. */
  form: string;
  operation: string;
  access: 'read' | 'write';
  table: string | null;
  /** Every table, where one call serves several that are all known. */
  tables?: string[];
  /** For a library call: the tables that it answers for, and what says whether each is a tenant's. */
  standings?: Table[];
  /** Never empty. */
  cases: Case[];
  /** The arguments of an engine call. */
  options?: Expr | undefined;
  payload?: Expr | undefined;
}

/** Stands for a call that could not be judged. It may write any table. */
export function unknownSite(call: Call, form: string, reason: string): DataSite {
  const cases: Case[] = [{ scope: 'unknown', reason, hops: [] }];
  return { call, form, operation: call.name, access: 'write', table: null, cases };
}
