import type { Program } from './program.js';
import type { Config } from '../config/config.js';
import { Mention } from '../facts/keys.js';
import { append } from '../support/collections.js';
import type * as Form from '../adapters/adapter.js';
import { BUILT_IN_ADAPTERS } from '../adapters/built-in.js';
import { DATA_LIBRARIES } from '../adapters/data/index.js';
import type { DataLibrary } from '../adapters/data/library.js';

function byName<Pattern>(
  patterns: Pattern[],
  namesOf: (pattern: Pattern) => string[] | undefined,
): ReadonlyMap<string, Pattern[]> {
  const index = new Map<string, Pattern[]>();
  for (const pattern of patterns) for (const name of namesOf(pattern) ?? []) append(index, name, pattern);
  return index;
}

/** The adapters that are on for one project, with their patterns indexed by name. */
export class Adapters {
  readonly active: Form.Adapter[];
  readonly libraries: DataLibrary[];
  readonly entries: Form.EntryPattern[];
  readonly dataCalls: ReadonlyMap<string, Form.DataCallPattern[]>;
  readonly locators: Form.LocatorPattern[];
  readonly provides: ReadonlyMap<string, Form.LocatorPattern[]>;
  readonly lookups: ReadonlyMap<string, Form.LocatorPattern[]>;
  readonly lookupProperties: ReadonlyMap<string, Form.LocatorPattern[]>;
  readonly listens: ReadonlyMap<string, Form.EventPattern[]>;
  readonly listenDecorators: ReadonlyMap<string, Form.EventPattern[]>;
  readonly buses: Form.BusPattern[];
  readonly sends: ReadonlyMap<string, Form.BusPattern[]>;
  readonly triggers: ReadonlyMap<string, Form.CallEntry[]>;
  readonly deferred: Form.DeferredPattern[];
  readonly results: ReadonlySet<string>;
  /** Calls that are given a class only to construct it, or as a key. */
  readonly containerCalls: ReadonlySet<string>;
  readonly hooks: ReadonlyMap<string, Form.HookPattern[]>;
  readonly sweeps: ReadonlyMap<string, Form.SweepPattern[]>;
  readonly objects: Form.ObjectPattern[];
  readonly callbacks: ReadonlySet<string>;
  readonly callbackPackages: string[];
  readonly routers: Required<Form.RouterPattern>;
  readonly origins: Form.OriginPattern[];
  readonly mounts: ReadonlySet<string>;
  readonly inventory: ReadonlySet<string>;
  /** Calls whose own code may be passed over, because an adapter says who runs what they are given. */
  readonly registrars: ReadonlySet<string>;
  readonly flagNames: ReadonlySet<string>;
  /** Exports whose members are symbols that serve as the keys of a filter. */
  readonly symbolHolders: ReadonlySet<string>;

  constructor(program: Program, config: Config) {
    const isOn = ({ packages }: Form.Adapter): boolean =>
      packages?.some((name) => program.uses(name)) ?? true;
    this.active = [...config.adapters, ...BUILT_IN_ADAPTERS].filter(isOn);
    const own = this.active.flatMap(({ libraries = [] }) => libraries);
    const builtIn = DATA_LIBRARIES.filter(({ name }) => !own.some((library) => library.name === name));
    // A library with no packages is the project's own code.
    this.libraries = [...own, ...builtIn].filter(
      ({ packages, lentBy = [] }) =>
        packages.length === 0 ||
        packages.some((name) => program.uses(name)) ||
        lentBy.some((name) => program.filesWith(Mention.call, name).length > 0),
    );
    const all = <Item>(pick: (adapter: Form.Adapter) => Item[] | undefined): Item[] =>
      this.active.flatMap((adapter) => pick(adapter) ?? []);

    this.entries = all(({ entries }) => entries);
    this.dataCalls = byName(
      all(({ dataCalls }) => dataCalls),
      ({ calls }) => calls,
    );
    this.locators = all(({ locators }) => locators);
    this.provides = byName(this.locators, ({ provide }) => provide);
    this.lookups = byName(this.locators, ({ lookup }) => lookup);
    this.lookupProperties = byName(this.locators, ({ properties }) => properties);
    this.listens = byName(
      all(({ events }) => events),
      ({ listen }) => listen,
    );
    this.listenDecorators = byName(
      all(({ events }) => events),
      ({ decorators = [] }) => decorators,
    );
    this.buses = all(({ buses }) => buses);
    this.sends = byName(this.buses, ({ send }) => send);
    this.triggers = byName(
      this.entries.filter((entry) => 'calls' in entry),
      ({ triggers }) => triggers,
    );
    this.deferred = all(({ deferred }) => deferred);
    this.results = new Set(all(({ results }) => results));
    this.containerCalls = new Set(this.locators.flatMap(({ modules = [] }) => modules));
    this.hooks = byName(
      all(({ hooks }) => hooks),
      ({ calls }) => calls,
    );
    this.sweeps = byName(
      all(({ sweeps }) => sweeps),
      ({ calls }) => calls,
    );
    this.objects = all(({ objects }) => objects);
    this.callbacks = new Set(all(({ callbacks }) => callbacks));
    this.callbackPackages = all(({ callbackPackages }) => callbackPackages);
    this.routers = {
      from: all(({ routers }) => routers?.from),
      receivers: all(({ routers }) => routers?.receivers),
      unlike: all(({ routers }) => routers?.unlike),
      parameters: all(({ routers }) => routers?.parameters),
      prefixes: all(({ routers }) => routers?.prefixes),
      hooks: all(({ routers }) => routers?.hooks),
      exact: all(({ routers }) => routers?.exact),
    };
    this.origins = this.active.flatMap(({ origins }) => origins ?? []);
    this.mounts = new Set(all(({ mounts }) => mounts));
    this.inventory = new Set([...all(({ inventory }) => inventory), ...config.tables.inventory]);
    const topical = this.entries.flatMap((entry) => ('calls' in entry && entry.topics ? entry.calls : []));
    this.registrars = new Set([...this.listens.keys(), ...this.hooks.keys(), ...topical]);
    this.symbolHolders = new Set(this.libraries.flatMap(({ filters }) => filters?.symbols ?? []));
    this.flagNames = new Set(config.bypassFlags);
  }
}
