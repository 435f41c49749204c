import type { GapKind } from './gaps.js';
import type { RuleName } from './rules.js';

export type EntryKind = 'request' | 'background';
export type Scope = 'bypass' | 'tenant' | 'guarded' | 'system' | 'none' | 'unknown' | 'exempt';
export type Reach = 'request' | 'possible' | 'background' | 'none';

/** A POSIX path relative to the analysed folder, and a line counted from one. */
export interface Place {
  file: string;
  line: number;
}

export interface Entry extends Place {
  kind: EntryKind;
  label: string;
}

/** Where a request's tenant comes from, at the worst of its data calls. */
export type TenantSource = 'unchecked input' | 'none' | 'unknown' | 'authority' | 'checked input' | 'session';

/** An entry as the report lists it. Only a request has the added fields. */
export interface ListedEntry extends Entry {
  /** The sites that it reaches, each with its scope for this entry. */
  sites?: (Place & { column: number; scope: Scope })[];
  tenant?: TenantSource;
  /** The checks on its way that a proof rests on. */
  checks?: (Place & { text: string })[];
}

/** One hop from an entry to a site. The first step's `function` is the entry's label. */
export interface Step extends Place {
  function: string;
  /** Set where the hop from this step to the next is not a plain resolved call. */
  note?: string;
}

export interface Site extends Place {
  endLine: number;
  column: number;
  function: string;
  /** `engine`, or the data library's name. */
  form: string;
  operation: string;
  access: 'read' | 'write';
  table: string | null;
  scope: Scope;
  reach: Reach;
  path: Step[];
  /** A few words on why the site has its scope: what discharges it, or where reading stopped. */
  reason: string;
  /** A digest of the call that survives moving and reformatting it. */
  shape: string;
  /** Present when callers pass different options: each scope with the reach of the callers that give it. */
  cases?: { scope: Scope; reach: Reach }[];
}

export interface Finding extends Place {
  rule: RuleName;
  severity: 'error' | 'warning';
  endLine: number;
  column: number;
  function: string;
  /** What is wrong, then what to do. It holds no path: that is in `path`. */
  message: string;
  /** The closing part of `message` that says what to do, for formats that put the path before it. */
  advice: string;
  path: Step[];
  table: string | null;
  operation: string | null;
  /** A digest of the call or signature that survives moving and reformatting it. */
  shape: string;
  /** The data call, also when the finding stands at a caller. */
  site?: Place;
  /** Only where it stands at a caller: the `function` and `shape` of that data call. */
  dataCall?: { function: string; shape: string };
  /** Where the client's value enters, if one does. */
  input?: Place & { text: string };
  /** Every request entry for which it holds. */
  entries?: Entry[];
  /** Equal for findings that one edit would fix. */
  cause?: string;
  /** For an unchecked reference: the column or relation that is written. */
  field?: string;
  /** What it also stands for: the other queries that its call leads to, or its query's other unchecked references. */
  folded?: Finding[];
}

export interface Gap extends Place {
  kind: GapKind;
  reason: string;
  /** For `unread-library`: its package. */
  library?: string;
}

/** A bypass site, with its stated reason and the entries that it was proved against. */
export interface Sweep extends Place {
  function: string;
  table: string | null;
  reach: Reach;
  warrant: (Place & { reason: string }) | null;
  entries: Entry[];
}

/** An `allow` directive, and the findings that it waives. Their `entries` are always filled in. */
export interface Waiver extends Place {
  rule: RuleName;
  reason: string;
  findings: Finding[];
}

export type Command = 'select' | 'insert' | 'update' | 'delete';

/** A table's row-level security in PostgreSQL, as its migrations leave it. */
export interface RowSecurity {
  enabled: boolean;
  /** It holds for the table's owner too. */
  forced: boolean;
  policies: number;
  /** The commands for which its policies keep a caller out of other tenants' rows. */
  confines: Command[];
}

/** `file` and `line` are those of the evidence, where it has a place. */
export interface Table extends Partial<Place> {
  name: string;
  /** Whether its rows belong to a tenant. */
  tenant: boolean;
  /** What says so: a schema, a relation, the config, or how the project uses it. */
  evidence: string;
  /** For a tenant's table in a PostgreSQL project whose migrations are in sight. */
  rowSecurity?: RowSecurity;
}

export interface Report {
  version: 1;
  files: number;
  entries: ListedEntry[];
  sites: Site[];
  findings: Finding[];
  gaps: Gap[];
  sweeps: Sweep[];
  waivers: Waiver[];
  tables: Table[];
}

/** How one entry comes to a site. */
export interface Way {
  entry: Entry;
  path: Step[];
}

/** Who reaches one site or function, and where the search for more callers ended. */
export interface Explanation extends Place {
  function: string;
  site?: Site;
  reach: Reach;
  /** The best path from each entry that reaches it, request entries first. */
  paths: { entry: Entry; guessed: boolean; path: Step[] }[];
  stops: (Step & { reason: string })[];
}

/** Offsets into a file's decoded text, without its byte order mark. */
export interface Span {
  start: number;
  end: number;
}

export interface Suggestion {
  description: string;
  edits: (Span & { text: string })[];
}

/** A finding as an editor shows it in one file. */
export interface Diagnostic {
  finding: Finding;
  /** `handler` marks the call that starts a request path to a bypass, which may be in another file. */
  at: 'site' | 'handler';
  /** The tightest range that shows the mistake, in the file that was asked about. */
  span: Span;
  message: string;
  suggestions: Suggestion[];
}
