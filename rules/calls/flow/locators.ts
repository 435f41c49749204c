import type { LocatorPattern } from '../../adapters/adapter.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr, Member, Variable } from '../../facts/syntax.js';
import { append, remember } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import { callGiven, callOf, chainNames, receiverOf, unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { LIMITS } from '../../model/limits.js';
import type { Cell } from './cell.js';
import type { FlowGraph } from './flow-graph.js';
import type { Frame, Term } from './frame.js';
import { keysOf, type Key } from './keys.js';
import { exprOf, type Place } from './place.js';
import type { Buckets } from './solver.js';
import { UNKNOWN, type ValueCell } from './value.js';

type Providers = Map<Key, Term[]>;

/** Services that are stored under a key in one place and asked for by that key in another. */
export class Locators {
  readonly #lookups = new Map<LocatorPattern, Buckets<Expr, Place>>();

  constructor(private readonly graph: FlowGraph) {}

  /** Fills in the result of a lookup. False if the call is none, and is to be followed like any other. */
  lookUp(cell: ValueCell, call: Call, frame: Frame | undefined): boolean {
    const patterns = this.graph.adapters.lookups
      .get(call.name)
      ?.filter((pattern) => isOn(pattern, receiverOf(call)));
    if (!patterns?.length || !call.args[0]) return false;
    // The key may follow a context, as in `resolveService(request, 'billing')`.
    const [first, second] = call.args.slice(0, 2).map((arg) => keysOf(this.graph.definitions, arg, frame));
    const { known, open } =
      first!.known.length === 0 && second?.known.length && patterns.some(({ receivers }) => !receivers)
        ? second
        : first!;
    const found = patterns.filter((pattern) => this.#provide(cell, pattern, known));
    if (found.length > 0 && !open) return true;
    // A container constructs a class that nothing is bound to.
    const classes = known.filter((key) => typeof key !== 'string' && key.kind === 'class');
    if (found.length === 0 && classes.length > 0 && patterns.some(({ factories }) => factories)) {
      for (const node of classes) cell.add(this.graph.pool.made({ kind: 'instance', node }));
      return !open;
    }
    // Following the locator's own code would give every service that it holds.
    const isCertain =
      found.length > 0 ||
      patterns.some((pattern) => !pattern.receivers && this.#providersOf(pattern).size > 0);
    if (isCertain) cell.add(UNKNOWN);
    return isCertain;
  }

  /** The same for a service that is read as a member, as in `c.var.users`. */
  read(cell: ValueCell, { object, name }: Member): boolean {
    const patterns = this.graph.adapters.lookupProperties.get(nameOf(object)) ?? [];
    return patterns.filter((pattern) => this.#provide(cell, pattern, [name])).length > 0;
  }

  /** `yield* key` gives the service of that key. Anything else that is yielded stands for its own result. */
  yielded(cell: ValueCell, expr: Expr, frame: Frame | undefined): void {
    const { adapters, definitions, values } = this.graph;
    const key = definitions.of(expr);
    for (const pattern of adapters.locators.filter(({ yields }) => yields)) {
      if (key.kind !== 'class') return values.of(expr, frame).into(cell);
      const options = key.extends?.kind === 'call' ? key.extends.args.at(-1) : undefined;
      const own = options ? membersNamed(options, pattern.provide) : [];
      for (const service of own) this.#supply(cell, pattern, { expr: service });
      if (!this.#provide(cell, pattern, [key]) && own.length === 0) cell.add(UNKNOWN);
    }
  }

  /** What a container gives a constructor's parameter: by the token of its decorator, or by its class. */
  inject(cell: ValueCell, { parameter, type, owner }: Variable): void {
    const { types, pool, definitions, adapters } = this.graph;
    const classes = types
      .resolve(type, owner.unit)
      .flatMap((item) => (item.kind === 'object' && item.class ? [item.class] : []));
    const tokens = parameter?.decorators?.flatMap((decorator) =>
      decorator.kind === 'call' ? decorator.args.slice(0, 1) : [],
    );
    const keys = tokens?.length ? tokens.flatMap((token) => keysOf(definitions, token).known) : classes;
    const found = adapters.locators.filter(
      (pattern) => pattern.bindings && this.#provide(cell, pattern, keys),
    );
    if (found.length === 0) for (const node of classes) cell.add(pool.made({ kind: 'instance', node }));
  }

  /** Where an argument comes out again, if the call stores it as a service. */
  lookupsOf(call: Call, argument: Expr, subject: Expr): Cell<Place> | undefined {
    const { adapters, program, solver, values } = this.graph;
    const pattern = adapters.provides.get(call.name)?.find((item) => isOn(item, receiverOf(call)));
    if (!pattern || call.args[1] !== argument || pattern.receivers) return undefined;
    // Methods are found by name wherever the service goes. Only a service that is itself called is followed.
    if (subject.kind !== 'function') return solver.cell();
    const fill = (bucket: Buckets<Expr, Place>): void => {
      for (const expr of pattern.lookup.flatMap((name) => program.calls(name))) {
        const isReturned = expr.owner.name && expr.owner.returned.some((value) => unwrap(value) === expr);
        for (const result of [expr, ...(isReturned ? program.calls(expr.owner.name) : [])]) {
          values
            .of(result)
            .each(({ kind, node }) => kind === 'function' && bucket(node).add({ expr: result }));
        }
      }
    };
    return remember(this.#lookups, pattern, () => solver.buckets(fill, exprOf))(subject);
  }

  #provide(cell: ValueCell, pattern: LocatorPattern, keys: Key[]): boolean {
    const terms = keys.flatMap((key) => this.#providersOf(pattern).get(key) ?? []);
    for (const term of terms) this.#supply(cell, pattern, term);
    return terms.length > 0;
  }

  #supply(cell: ValueCell, { factories }: LocatorPattern, { expr, frame }: Term): void {
    const { values, pool, frames } = this.graph;
    values.of(expr, frame).each((value) => {
      if (factories && value.kind === 'class')
        return cell.add(pool.made({ kind: 'instance', node: value.node }));
      if (!factories || value.kind !== 'function') return cell.add(value);
      const inner = frames.of({ fn: value.node, at: value.node }, undefined, undefined);
      for (const result of value.node.returned) values.of(result, inner).into(cell);
    });
  }

  readonly #providersOf = derive((pattern: LocatorPattern): Providers => {
    const { program } = this.graph;
    const providers: Providers = new Map();
    for (const call of pattern.provide.flatMap((name) => program.calls(name))) {
      if (!isOn(pattern, receiverOf(call))) continue;
      const [key, service] = call.args;
      // `register(TOKEN, { useClass: Service })`
      const [bound] = service ? membersNamed(service, pattern.bindings?.values ?? []) : [];
      if (key && service) this.#record(providers, key, bound ?? service, [], pattern);
      else if (key?.kind === 'object' && pattern.factories) {
        for (const item of key.properties) {
          if (item.kind === 'property' && item.value)
            append(providers, item.name, { expr: resolverArgument(item.value) });
        }
      }
    }
    for (const [token, service] of this.#bindings(pattern))
      this.#record(providers, token, service, [], pattern);
    return providers;
  });

  #bindings({ bindings }: LocatorPattern): [token: Expr, service: Expr][] {
    if (!bindings) return [];
    const { program } = this.graph;
    const listed = program
      .properties(bindings.token)
      .flatMap(({ parent, value }) =>
        value
          ? membersNamed(parent as Expr, bindings.values).map((service): [Expr, Expr] => [value, service])
          : [],
      );
    const chained = program.calls(bindings.token).flatMap((call): [Expr, Expr][] => {
      const next = call.parent.kind === 'member' ? callOf(call.parent) : undefined;
      return call.args[0] && next?.args[0] && bindings.values.includes(next.name)
        ? [[call.args[0], next.args[0]]]
        : [];
    });
    return [...listed, ...chained];
  }

  /** `helpers` are the calls, innermost first, through which the key came as a parameter. */
  #record(providers: Providers, key: Expr, service: Expr, helpers: Call[], pattern: LocatorPattern): void {
    const { definitions, program, frames } = this.graph;
    const frame = frames.through(helpers, key.owner);
    const { known, open } = keysOf(definitions, key, frame);
    for (const each of known) append(providers, each, { expr: service, frame });
    const helper = (helpers.at(-1) ?? key).owner;
    if (
      !open ||
      helpers.length >= LIMITS.locatorHelpers ||
      !helper.name ||
      pattern.provide.includes(helper.name)
    )
      return;
    for (const call of callGiven(key) && helper.parameters.length > 0 ? program.calls(helper.name) : []) {
      this.#record(providers, key, service, [...helpers, call], pattern);
    }
  }
}

function isOn({ receivers }: LocatorPattern, receiver: Expr | undefined): boolean {
  return !receivers || (receiver !== undefined && matchesAny(receivers, chainNames(receiver)[0] ?? ''));
}

/** The service in `asClass(Service).singleton()`. */
function resolverArgument(expr: Expr): Expr {
  let first: Expr | undefined;
  for (
    let link: Expr | undefined = unwrap(expr);
    link?.kind === 'call' && link.form !== 'new';
    link = receiverOf(link)
  ) {
    first = link.args[0];
  }
  return first ?? expr;
}

function membersNamed(holder: Expr, names: readonly string[]): Expr[] {
  if (holder.kind !== 'object') return [];
  return holder.properties.flatMap((item) =>
    item.kind === 'property' && item.value && names.includes(item.name) ? [item.value] : [],
  );
}
