import type { EntryKind } from '../model/report.js';
import type { DataLibrary } from './data/library.js';

/**
 * What the census knows about one framework or library. Adapters are plain JSON: the built-in ones and
 * those under `adapters` in the config file have the same form.
 */
export interface Adapter {
  name: string;
  /** Switches the adapter on when the project depends on or imports one of these. `*` is a wildcard. */
  packages?: string[];
  entries?: EntryPattern[];
  libraries?: DataLibrary[];
  dataCalls?: DataCallPattern[];
  locators?: LocatorPattern[];
  events?: EventPattern[];
  buses?: BusPattern[];
  hooks?: HookPattern[];
  /** Functions that define an engine's object, for tables that declare that they have no tenant. */
  objects?: ObjectPattern[];
  /** Calls that run the functions they are given on behalf of their caller, such as `transaction`. */
  callbacks?: string[];
  /** Packages whose every call does so, whatever it is named. `*` is a wildcard. */
  callbackPackages?: string[];
  deferred?: DeferredPattern[];
  /** Methods whose result stands for the object that they are given, or for what the function that they are given returns. */
  results?: string[];
  routers?: RouterPattern;
  /** Calls that mount a router under a path prefix, for route labels. */
  mounts?: string[];
  sweeps?: SweepPattern[];
  origins?: OriginPattern;
  /** Tables that a system context never silences. */
  inventory?: string[];
}

export type EntryPattern = CallEntry | DecoratorEntry | ExportEntry | MemberEntry;

interface EntryBase {
  kind: EntryKind;
  /** Shown in place of the call's, decorator's or member's name. */
  label?: string;
  /** The call, the decorator or the owner's type comes from one of these packages; an export's file imports one. */
  from?: string[];
  /** What the handler's parameters are given. The last holds for all further ones. By default each is the request. */
  parameters?: ParameterRole[];
}

/** `request` is an object with input and a session among its members, such as `req`, `res` or a context. */
export type ParameterRole = 'request' | 'input' | 'other';

/** Where a request's input and its session come from. In names `*` is a wildcard. */
export interface OriginPattern {
  /** Members and methods of a request that give input, under the part of the request that they read. */
  input?: Record<string, string[]>;
  /** The same for functions of a package, and for decorators of a handler's parameters. */
  readers?: Record<string, string[]>;
  /** Members and methods of a request that lead to the same request, as `locals` does in `res.locals.user`. */
  holders?: string[];
  /** Functions and decorators that give the current request. */
  requests?: string[];
  /** Members of a request that authentication fills, where the project's own middleware is not seen to. */
  slots?: string[];
  /** Calls of unread code, and decorators, that give the signed-in user or verified claims. */
  sessions?: string[];
  /** Calls of unread code that check a signature, and so vouch for the input that they are given. */
  signatures?: string[];
  /** Methods of a request that send their arguments to the client. */
  responses?: string[];
  /** Functions of a package that never return. */
  exits?: string[];
}

/** A call or `new` that registers the functions among its arguments. */
export interface CallEntry extends EntryBase {
  calls: string[];

  /** The name or type of the receiver, or a call that is chained to it, must match one of these. `*` is a wildcard. */
  receivers?: string[];
  /** The call must name a URL path, or be made on a router. */
  route?: boolean;
  /** The first argument must be one of these strings. `*` is a wildcard. */
  topics?: string[];
  /** Dotted paths in an options object that hold handlers too. `*` is a wildcard. */
  handlers?: string[];
  /** Calls that give the label its name: `command('migrate')` in the chain, or `router({ list })` around it. */
  namedBy?: string[];
  /** Methods of the call's result that run the handler at once, for their caller: `job.fireOnTick()`. */
  triggers?: string[];
}

/** A decorated method, or the listed methods of a decorated class. */
export interface DecoratorEntry extends EntryBase {
  decorators: string[];
  methods?: string[];

  /** A class decorator whose argument prefixes the route. `*` is a wildcard. */
  prefix?: string;
  /** A call whose argument prefixes every route of the application. */
  base?: string;
  /** Decorators whose arguments run before the method, such as guards. */
  middleware?: string[];
}

/** A function that a framework finds by the name it is exported under. */
export interface ExportEntry extends EntryBase {
  /** `*` means every export. */
  exports: string[];
  /** Globs over the file's path. */
  files?: string[];
  /** The file also has these exports; `a|b` means either. */
  beside?: string[];
  /** The file or the function must open with this directive, such as `use server`. */
  pragma?: string;
  /** The export is an object or a class, and these members of it are the entries. `*` is a wildcard. */
  methods?: string[];
  /** Folders below which a file's path is its URL, for labels. */
  roots?: string[];
}

/** A member of a class or an object literal, recognised by what stands beside it. */
export interface MemberEntry extends EntryBase {
  /** `*` is a wildcard. */
  members: string[];
  /** The class implements or extends, or the literal is typed as, one of these. `*` is a wildcard. */
  implements?: string[];
  /** The owner's own name, or that of the variable, property or function that gives it. `*` is a wildcard. */
  named?: string[];
  /** The owner also has these members; `a|b` means either. */
  beside?: string[];

  /** The owner's `path` or `url` must be a URL path. */
  route?: boolean;
}

/** What tells `router.get(path, handler)` from `cache.get(key, load)`. `*` is a wildcard throughout. */
export interface RouterPattern {
  /** Packages whose objects are routers. */
  from?: string[];
  /** Names that routers go by, for receivers whose origin is not known. */
  receivers?: string[];
  /** Names of receivers that are no routers, unless their package says so. */
  unlike?: string[];
  /** Names that a handler's first parameter goes by. */
  parameters?: string[];
  /** Calls and options that give a router a prefix of its own. */
  prefixes?: string[];
  /** Calls that put a function before every route of a router, as a mount with no path does. */
  hooks?: string[];
  /** Packages in which a middleware's path covers what is below it only if it ends in `*`. */
  exact?: string[];
}

/** An engine-form call: a table name, and options that a driver audits. Positions count from zero. */
export interface DataCallPattern {
  calls: string[];
  access: 'read' | 'write';
  table: number;
  options: number;
  payload?: number;
  receivers?: string[];
}

/** Services stored under a string key: `provide(key, service)` and `lookup(key)`. */
export interface LocatorPattern {
  provide: string[];
  lookup: string[];
  /** The receiver's name must be one of these, where the calls' names are common ones. `*` is a wildcard. */
  receivers?: string[];
  /** Objects whose members are lookups, as `var` is in `c.var.users`. */
  properties?: string[];
  /** What is provided may be a class or a factory, or an object of them, which the container runs. */
  factories?: boolean;
  /** Object literals or chains that bind a token: `{ provide: TOKEN, useClass: Service }`, `bind(TOKEN).to(Service)`. */
  bindings?: { token: string; values: string[] };
  /** Calls that list classes for the container, which constructs them and calls none of their plain methods. */
  modules?: string[];
  /** `yield* Key` is a lookup. A class that is a key may give its service in its base's options, under a `provide` name. */
  yields?: boolean;
}

/** Messages that are handled by their class: `bus.send(new Message())` runs a method of the `@Decorator(Message)` class. */
export interface BusPattern {
  send: string[];
  decorators: string[];
  method: string;
}

/** Calls that make a value out of functions, which run for whoever uses that value: `const search = tool({ execute })`. */
export interface DeferredPattern {
  from: string[];
  /** Without it, every call of those packages. */
  calls?: string[];
}

/** Listeners stored under an event name: `listen(name, listener)` and `emit(name)`. */
export interface EventPattern {
  listen: string[];
  emit: string[];
  /** Decorators that make a method a listener for the event in their first argument. */
  decorators?: string[];
}

/** Functions that an engine runs inside its data calls. */
export interface HookPattern {
  calls: string[];
  /** The operations that each event in the first argument stands for. Without it, every operation. */
  events?: Record<string, string[]>;
  /** The option that limits a hook to some tables. */
  filter?: string;
}

/** An object literal that defines an engine's table. */
export interface ObjectPattern {
  /** The property that holds the table's name. */
  name: string;
  /** Dotted paths, any one of which is `false` for a table that belongs to no tenant. */
  tenancy: string[];
}

/** Methods of an installed package that bypass the tenant audit inside it. */
export interface SweepPattern {
  from: string[];
  /** Class or property names by which the receiver is known. */
  receivers: string[];
  calls: string[];
  table?: string;
}
