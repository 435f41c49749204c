import { descendants } from '../../facts/children.js';
import type { Assign, Call, Expr, Member, Node, ObjectLiteral } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { append, unique } from '../../support/collections.js';
import { derive, deriveOnce } from '../../support/tracking/derive.js';
import { reusing } from '../../support/tracking/sameness.js';
import type { QueryServices } from '../services.js';
import { COLLECTORS, INSPECTORS, PASS_THROUGH } from '../../program/built-ins.js';
import type { Place } from '../../calls/flow/place.js';
import {
  callGiven,
  compareNodes,
  globalName,
  isInside,
  receiverOf,
  rewrap,
  thisClass,
  unitOf,
  unwrap,
} from '../../program/nodes.js';
import type { Opaque } from '../../values/read/reading.js';
import type { DataSite } from '../data-site.js';
import { flagProperties, flagWrites, literalsAt, mayBeTrue } from './flag-sources.js';

/** Calls that only show or keep what they are given. */
const HARMLESS = /^(?:log|debug|info|warn|error|trace|stringify|push|parse|safeParse|default|describe)$/;
/** A class with this many methods such as `update(object, patch, options)` is an engine. */
const ENGINE_METHODS = 3;

/** A flag that may be true, with the expressions that hold the object that it is on. */
interface Held {
  flag: Node;
  places: Place[];
}

/** A call that consumes a flag outside any data call's options, and the expression that brings it. */
interface Loose {
  call: Call;
  bag: Expr;
}

/** Starts from each bypass flag in the project, for the flags that no data call accounts for. */
export class Flags {
  constructor(private readonly services: QueryServices) {}

  /** Assignments of a flag to an object literal through another name than the variable that holds it. */
  setFromAfar(literal: ObjectLiteral): Assign[] {
    return this.#afar().get(literal) ?? [];
  }

  readonly #afar = deriveOnce((): Map<Expr, Assign[]> => {
    const afar = new Map<Expr, Assign[]>();
    for (const write of flagWrites(this.services)) {
      const object = unwrap((write.target as Member).object);
      const isReplayed = object.kind === 'ref' && rewrap(object).parent === write.target;
      const own: Expr[] = isReplayed
        ? object.variable.writes.flatMap(({ value }) => descendants(value, isLiteral))
        : [];
      for (const node of this.isInEngine(write) ? [] : literalsAt(this.services, object))
        if (!own.includes(node)) append(afar, node, write);
    }
    return afar;
  });

  /** The flags that went into options that could not be read: where reading stopped, or by a call in `args`. */
  behind({ node, path, limit }: Opaque, args: Expr[]): Node[] {
    const calls = [...args.map(unwrap), ...(path.length > 0 || limit ? [] : [node])].filter(
      (expr) => expr.kind === 'call',
    );
    const sources = [...(path.length > 0 ? [] : [node]), ...calls.flatMap((call) => call.args.map(unwrap))];
    return unique(sources.flatMap((source) => this.#carriedBy(source)));
  }

  readonly #carriedBy = derive((expr: Expr): Node[] => this.#carried().get(expr) ?? []);

  readonly #carried = deriveOnce((): Map<Node, Node[]> => {
    const carried = new Map<Node, Node[]>();
    // One that came as an argument belongs to its caller, and is reported there.
    for (const { flag, places } of this.#holders())
      for (const { expr, frame } of places) if (!frame) append(carried, expr, flag);
    return carried;
  });

  /** The files in which a flag is set, or a call is given one. */
  units(): SourceUnit[] {
    return unique([...this.#holders().map(({ flag }) => unitOf(flag)), ...this.#byUnit().keys()]);
  }

  /** A flag that is handed to a callee that cannot be identified still counts. */
  looseIn(unit: SourceUnit): DataSite[] {
    const loose = new Map<Call, Expr[]>();
    for (const held of this.#givenIn(unit)) {
      for (const { call, bag } of this.#looseCalls(held)) if (unitOf(call) === unit) append(loose, call, bag);
    }
    return [...loose].flatMap(([call, bags]) => {
      const cases = unique(bags)
        .sort(compareNodes)
        .flatMap((bag) => this.services.engineSites.casesOf(call, [bag]));
      const bypasses = cases.filter(({ scope }) => scope === 'bypass');
      const access = /^(?:find|get|list|count|read|select|query|load|fetch|search)/.test(call.name)
        ? 'read'
        : 'write';
      const named = call.args[0] && this.services.definitions.textOf(call.args[0]);
      const table = named && /^\w+$/.test(named) ? named : null;
      return bypasses.length > 0
        ? [{ call, form: 'engine', operation: call.name || 'call', access, table, cases: bypasses }]
        : [];
    });
  }

  /** An engine fills the flag in for a system context, which is the business of its callers. */
  isInEngine(node: Node): boolean {
    const { flow, definitions } = this.services;
    const methods = thisClass(node)?.class.properties.flatMap(
      ({ value }) => (value && definitions.functionOf(value)) ?? [],
    );
    return (methods?.filter((fn) => flow.isDataMethod(fn)).length ?? 0) >= ENGINE_METHODS;
  }

  /** The flags that a file's calls are given. */
  readonly #givenIn = derive((unit: SourceUnit): Held[] => this.#byUnit().get(unit) ?? []);

  readonly #byUnit = deriveOnce((): Map<SourceUnit, Held[]> => {
    const given = new Map<SourceUnit, Held[]>();
    for (const held of this.#holders())
      for (const unit of unique(this.#callsGiven(held).map(unitOf))) append(given, unit, held);
    return given;
  });

  #callsGiven({ places }: Held): Call[] {
    const calls = unique(places.flatMap(({ expr }) => callsAround(expr)));
    return calls.filter((call) => !this.services.project.isImplementation(unitOf(call).file));
  }

  /** The calls that are no data call, and beyond which a flag cannot be followed to one. */
  readonly #looseCalls = derive((held: Held): Loose[] => {
    const { engineSites, flow, tenancy } = this.services;
    const calls = this.#callsGiven(held);
    const readers = held.places.flatMap(({ expr }) => {
      const { parent } = rewrap(expr);
      return parent.kind === 'member' && tenancy.isBypassFlag(parent.name) ? [expr.owner] : [];
    });
    const ends = calls.filter(
      (call) => engineSites.siteAt(call) ?? (!this.isInEngine(call) && this.#isDeadEnd(call)),
    );
    // With no data call to end at, the function that looks at the flag is the one that consumes it.
    const isReader = (call: Call): boolean =>
      !this.isInEngine(call) &&
      flow.targets(call).some(({ invocation }) => readers.some((reader) => isInside(reader, invocation.fn)));
    const consuming = new Set(ends.length > 0 ? ends : calls.filter(isReader));
    // A data call that gets the flag and cannot read it leaves it to the call that first handed it on.
    // One that nothing runs has no options to read, and only a shared helper makes the flag seem to get there.
    const isLost = ends.some(
      (call) =>
        engineSites.siteAt(call)?.cases.every(({ scope }) => scope === 'unknown') &&
        this.services.graph.mayRun(call.owner),
    );
    return held.places.flatMap(({ expr, frame }) =>
      callsAround(expr)
        .filter(
          (call) => consuming.has(call) || (isLost && !frame && calls.includes(call) && flow.isSettled(call)),
        )
        .filter((call) => engineSites.siteAt(call)?.options !== rewrap(expr))
        .map((call) => ({ call, bag: expr })),
    );
  });

  #isDeadEnd(call: Call): boolean {
    const { flow, project, engineSites } = this.services;
    const global = globalName(call.callee) ?? '';
    if (
      INSPECTORS.test(global) ||
      PASS_THROUGH.has(global) ||
      COLLECTORS.has(global) ||
      /^Reflect\.(?:set|defineProperty)$/.test(global) ||
      (HARMLESS.test(call.name) &&
        !(call.name === 'push' && flow.packagesOf(receiverOf(call) ?? call.callee).length > 0))
    )
      return false;
    if (engineSites.isEngineCall(call) || flow.runsCallbacks(call)) return false;
    const callees = flow.callees({ expr: call });
    return (
      !flow.isSettled(call) || callees.some(({ fn }) => fn.bodiless ?? project.isImplementation(fn.unit.file))
    );
  }

  readonly #holders = deriveOnce(
    (): Held[] => {
      const { services } = this;
      const placesOf = (holder: Expr): Place[] =>
        services.flow.places(holder).filter(({ amongOthers }) => !amongOthers);
      const written = flagProperties(services).flatMap((flag): Held[] => {
        const { parent, value } = flag;
        if (!value || !mayBeTrue(services, value)) return [];
        if (this.isInEngine(flag)) return [{ flag, places: [] }];
        const made =
          parent.kind === 'class'
            ? services.flow.sightings(parent.construct).map(({ at }) => at)
            : [parent as Expr];
        return [{ flag, places: made.flatMap(placesOf) }];
      });
      const assigned = flagWrites(services).flatMap((flag): Held[] => {
        if (!mayBeTrue(services, flag.value)) return [];
        if (this.isInEngine(flag)) return [{ flag, places: [] }];
        const object = unwrap((flag.target as Member).object);
        const reads = object.kind === 'ref' ? object.variable.reads.map((expr) => ({ expr })) : [];
        return [{ flag, places: [...reads, ...literalsAt(services, object).flatMap(placesOf)] }];
      });
      return [...written, ...assigned];
    },
    { reuse: reusing(({ flag }) => flag) },
  );
}

/** The calls that are given an expression, by itself or inside objects and lists, which may be named first. */
function callsAround(expr: Expr): Call[] {
  const outer = outermost(expr);
  const { parent } = rewrap(outer);
  const target = outer !== expr && parent.kind === 'assign' ? parent.target : undefined;
  const uses = target?.kind === 'ref' ? target.variable.reads.map(outermost) : [outer];
  return uses.flatMap((use) => callGiven(use) ?? []);
}

function outermost(expr: Expr): Expr {
  const { parent } = rewrap(expr);
  const outer = parent.kind === 'property' ? parent.parent : parent;
  return outer.kind === 'object' || outer.kind === 'array' ? outermost(outer) : expr;
}

function isLiteral(node: Node): node is ObjectLiteral {
  return node.kind === 'object';
}
