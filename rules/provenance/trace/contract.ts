import type { Hop } from '../../calls/graph/hop.js';
import type { Call, Fn } from '../../facts/syntax.js';
import type { Table } from '../../model/report.js';
import type { DataCall, Query } from '../../queries/query.js';
import type { Fact, Path } from '../origins/fact.js';
import type { Binding, Origin, Row } from '../origins/origin.js';
import type { ValueLog } from './value-log.js';

/** What a function does with certain arguments. Its facts are its own, so it holds whatever its caller knows. */
export interface Contract {
  fn: Fn;
  returns: Origin;
  /** What holds once it has returned. */
  ensures: Fact;
  /** The parameters, captured variables and slots that it has changed. */
  changes: readonly { binding: Binding; value: Origin }[];
  /** Each place where it hands the request on to the next middleware. */
  passes: Pass[];
  /** What it needs, and where rows leave. */
  events: Event[];
  /** It hands a row to code of the project's that could not be found, as a registry of policies does. */
  hasLooseEnd: boolean;
  /** The origin of each of its expressions. */
  values: ValueLog;
}

export interface Pass {
  when: Fact;
  slots: Origin;
}

export type Event = Use | EngineUse | Exposure | Inner;

/** A call of a data library. */
export interface Use {
  kind: 'use';
  path: Path | undefined;
  call: DataCall;
  statements: Statement[];
  /** The client or the wrapper that the config says scopes it. */
  scopedBy?: string | undefined;
}

/** A query in terms of origins. */
export interface Statement {
  query: Query;
  /** The tables that it answers for. Null stands for one that could not be read. */
  tables: (Table | null)[];
  /** The row that it reads, changes or may overwrite. Its group holds the filter. Missing for a plain insert. */
  row: Row | undefined;
  /** The key by which it may overwrite a row came with an object whose keys the client picks. */
  isKeyCopied?: boolean;
  /** The tenant that its filter names in every case. Most queries are settled by that alone. */
  tenant?: { column: string; value: Origin } | undefined;
  /** The row that it inserts. */
  made: Row | undefined;
  /** The keys and references that it stores. */
  stored: Stored[];
}

export interface Stored {
  /** The column, or the way to a nested one. */
  field: string;
  /** The row that the value points at, or makes this one a part of. */
  target: Row;
  role: 'tenant' | 'parent' | 'reference';
  /** It came with an object whose keys the client picks. */
  isCopied: boolean;
}

/** A call in the engine form, with the tenant in its options. */
interface EngineUse {
  kind: 'engine';
  path: Path | undefined;
  call: Call;
  tenant: Origin;
}

/** A value goes to the client, to unread code, or into a write. */
export interface Exposure {
  kind: 'exposure';
  path: Path | undefined;
  value: Origin;
  /** The write that it steers. */
  steers?: Call | undefined;
  /** That write stores it, and does not only filter by it. */
  isStored?: boolean;
}

/** A call of a function that has events of its own. */
interface Inner {
  kind: 'inner';
  path: Path | undefined;
  /** Missing for a middleware or a handler, which the framework calls. */
  hop: Hop | undefined;
  contract: Contract;
}
