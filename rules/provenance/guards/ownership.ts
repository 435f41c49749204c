import type { Call, Expr, Ref, Variable } from '../../facts/syntax.js';
import { words } from '../../support/collections.js';
import type { SiteServices } from '../services.js';
import { ADDERS } from '../../program/built-ins.js';
import { argumentAt, frameOf, type Frame, type Invocation, type Term } from '../../calls/flow/frame.js';
import type { Hop } from '../../calls/graph/hop.js';
import { callOf, describePlace, globalName, receiverOf } from '../../program/nodes.js';
import { matchArms } from '../../queries/builders/chains.js';
import { always, leavesOf } from '../../queries/predicate.js';
import type { DataCall } from '../../queries/query.js';
import { calleesOf, receivers } from '../../values/callees.js';
import { isNothing, isPosition, ITEM, locate, type Place } from '../../values/place.js';
import { reachingWrites } from '../../values/reaching.js';
import { callsNamed } from '../../queries/filters/trusted.js';
import type { Chain } from '../verdicts/grade.js';
import { parentGuards } from './compared.js';
import { Guard, GUARD_STEPS, type Knowledge } from './guard.js';
import { subjectOf, type Subject } from './subject.js';

const MAX_STEPS = 200;
/** A function with more is part of a framework, and what reaches it is every value of the program. */
const MAX_CALLERS = 60;
const MAX_HELPERS = 6;
const MAX_PATH = 6;

/** Methods whose result is made of their receiver's items, and those that give one of them. */
const SUBSETS = words('filter slice splice sort toSorted reverse toReversed flat values keys unwrap');
const PICKS = words('find findLast pop shift at get');
/** Helpers, of any package, whose result is made of their first argument. */
const REARRANGERS = words(
  'chunk uniq uniqBy unique uniqueBy compact sortBy groupBy keyBy cloneDeep pick omit',
);
const GENERATORS = /^(?:randomUUID|uuid(?:v[47])?|v[47]|nanoid|cuid2?|createId|ulid|generateId|newId)$/;

const UNPROVED: Chain[] = [{ hops: [] }];
const proved = (proof: string): Chain[] => [{ hops: [], proof }];

/** Whether a value is an id that was made just now, and so names no row that exists. */
export function isNewId(term: Term): boolean {
  const { root, path } = locate(term);
  return root.kind === 'call' && path.length === 0 && GENERATORS.test(root.name);
}

/** Traces one value back to where it came from, looking for proof that it is the caller's. */
export class Ownership {
  #steps = 0;
  #isLost = false;
  readonly #budget = { steps: GUARD_STEPS };
  readonly #open = new Set<Expr>();

  constructor(
    private readonly knowledge: Knowledge,
    private readonly subject?: Subject,
    /** The call that is being judged. In a loop, its own last row is as good as the first one was. */
    private readonly self?: DataCall,
  ) {}

  /** One chain for each way in which the value arrives. `points` are the places that a guard may precede. */
  of(value: Term, path: readonly string[], points: Term[]): Chain[] {
    const chains = this.#trace(value, path, points);
    return chains.length > 0 ? chains : UNPROVED;
  }

  /** No chain at all for `null` and its like, which name no row. */
  #trace(value: Term, path: readonly string[], given: Term[]): Chain[] {
    if (this.#isLost || this.#steps++ > MAX_STEPS) return UNPROVED;
    const chains = this.#follow(value, path, given);
    // Every origin must be proved, so the first that is not settles the question.
    this.#isLost ||= chains.some(({ proof, hops }) => !proof && hops.length === 0);
    return chains;
  }

  #follow(value: Term, path: readonly string[], given: Term[]): Chain[] {
    const place = locate(value, path);
    if (isNothing(place) || this.#open.has(value.expr)) return [];
    const points = [value, ...given.filter(({ expr }) => expr !== value.expr)];
    const guard = new Guard(this.knowledge, place, this.subject, this.#budget);
    const lookup = place.root.kind === 'call' ? this.knowledge.calls.behind(place.root) : undefined;
    if (lookup && lookup === this.self) return [];
    if (lookup && this.knowledge.owns(lookup, place.frame)) {
      return proved(`it comes from a scoped query at ${describePlace(lookup.call)}`);
    }
    // A row is also proved by the id that it was loaded with, or by a parent that it points at.
    const guards = [guard, ...(lookup ? this.#guardsOfRow(lookup, place) : [])];
    for (const { expr, frame } of points.slice(-2)) {
      for (const each of guards) {
        const reason = each.before(expr, frame);
        if (reason) return proved(reason);
      }
    }
    if (lookup) return [{ hops: [], loaded: true }];
    this.#open.add(value.expr);
    const chains = this.#origins(place, points);
    this.#open.delete(value.expr);
    return chains;
  }

  #guardsOfRow(lookup: DataCall, place: Place): Guard[] {
    const { services, calls } = this.knowledge;
    const [query, ...others] = calls.queries(lookup, place.frame);
    const { table } = query!.sources[0]!;
    const ids = (others.length > 0 ? [] : leavesOf(query!.where)).flatMap((leaf) => {
      const isPinned =
        leaf.kind === 'equals' && !leaf.many && always(query!.where, (other) => other === leaf);
      const subject = isPinned && subjectOf(services.catalogue, table, leaf.column.name);
      return subject && leaf.value
        ? new Guard(this.knowledge, locate(leaf.value), subject, this.#budget)
        : [];
    });
    return [
      ...ids,
      ...parentGuards(this.knowledge, table, { ...place, path: place.path.filter(isPosition) }),
    ];
  }

  #origins(place: Place, points: Term[]): Chain[] {
    const { root, path, frame } = place;
    const each = (exprs: Expr[], rest = path): Chain[] =>
      exprs.flatMap((expr) => this.#trace({ expr, frame }, rest, points));
    switch (root.kind) {
      case 'choice':
        return together(each([root.then, root.else]));
      case 'operation':
        if (root.operator === '&&' || root.operator === ',') return each(root.operands.slice(-1));
        return /^(?:\|\||\?\?|default)$/.test(root.operator) ? together(each(root.operands)) : UNPROVED;
      case 'array':
        return together(
          root.items.flatMap((item) =>
            item.kind === 'spread' ? each([item.value]) : each([item], inItem(path)),
          ),
        );
      case 'object': {
        // The last spread or field that may hold the name. With no name, it is a row, and its id is asked for.
        const name = path[0] ?? 'id';
        const own = root.properties.findLast((item) => item.kind === 'property' && item.name === name)?.value;
        const spread = root.properties.find((item) => item.kind === 'spread')?.value;
        return own ? each([own], path.slice(1)) : spread ? each([spread]) : path.length > 0 ? [] : UNPROVED;
      }
      case 'rest':
        return each([root.value]);
      case 'ref':
        return this.#ofVariable(root, place, points);
      case 'call':
        return this.#ofCall(root, place, points);
      default:
        return UNPROVED;
    }
  }

  #ofVariable(read: Ref, { path, frame }: Place, points: Term[]): Chain[] {
    const trace = (expr: Expr, rest: readonly string[]): Chain[] =>
      this.#trace({ expr, frame }, rest, points);
    const written = reachingWrites(read).flatMap((write) =>
      write ? trace(write.value, path) : this.#ofParameter(read, path, frame),
    );
    return together([...written, ...this.#added(read.variable, path, frame, points)]);
  }

  /** What is put into a variable's list or object later, here or by a helper that is given it. */
  #added(
    variable: Variable,
    path: readonly string[],
    frame: Frame | undefined,
    points: Term[],
    depth = 0,
  ): Chain[] {
    const trace = (expr: Expr, rest: readonly string[]): Chain[] =>
      this.#trace({ expr, frame }, rest, points);
    const isList = variable.writes.some(({ value }) => value.kind === 'array');
    return variable.reads.flatMap((use) => {
      const { parent } = use;
      if (isList && depth === 0 && parent.kind !== 'member') {
        return receivers(this.knowledge.services, use, frame).flatMap((inner) =>
          this.#added(inner.variable, path, inner.frame, [], 1),
        );
      }
      if (parent.kind !== 'member') return [];
      const { parent: outer } = parent;
      if (outer.kind === 'assign' && outer.target === parent && parent.name === path[0])
        return trace(outer.value, path.slice(1));
      const items = ADDERS.has(parent.name)
        ? (callOf(parent)?.args.slice(ADDERS.get(parent.name)) ?? [])
        : [];
      return items.flatMap((item) =>
        item.kind === 'spread' ? trace(item.value, path) : trace(item, inItem(path)),
      );
    });
  }

  #ofParameter({ variable }: Ref, path: readonly string[], frame: Frame | undefined): Chain[] {
    const { knowledge, subject } = this;
    if (!variable.parameter || path.length > MAX_PATH) return UNPROVED;
    const position = variable.owner.parameters.indexOf(variable.parameter);
    const bound = frameOf(variable.owner, frame);
    if (bound) return this.#ofArgument(bound, bound.caller, position, path);
    return knowledge.passedTo(variable, JSON.stringify([path, subject]), () => {
      const { hops, entries, escapes } = knowledge.services.graph.callers(variable.owner);
      if (entries.length + escapes.length > 0 || hops.length === 0 || hops.length > MAX_CALLERS)
        return UNPROVED;
      const ofHop = (hop: Hop): Chain[] =>
        new Ownership(knowledge, subject).#ofArgument(hop, undefined, position, path);
      return together(
        hops.flatMap((hop) => ofHop(hop).map((chain) => ({ ...chain, hops: [hop, ...chain.hops] }))),
      );
    });
  }

  #ofArgument(
    { args, source, at }: Invocation,
    frame: Frame | undefined,
    position: number,
    path: readonly string[],
  ): Chain[] {
    const points = [{ expr: at, frame }];
    if (source?.position === position)
      return this.#trace({ expr: source.expr, frame }, source.items ? [ITEM, ...path] : path, points);
    const [expr] = args ? argumentAt(args, position).exprs : [];
    return expr ? this.#trace({ expr, frame }, path, points) : args ? [] : UNPROVED;
  }

  #ofCall(call: Call, { path, frame }: Place, points: Term[]): Chain[] {
    const { services } = this.knowledge;
    const { scopes, guards, authorities } = services.config;
    const trace = (expr: Expr, rest = path, inner = frame): Chain[] =>
      this.#trace({ expr, frame: inner }, rest, points);
    if ([scopes, guards, authorities].some((names) => callsNamed(services, names, call)))
      return proved(`it comes from ${call.name}`);
    if (path.length === 0 && GENERATORS.test(call.name)) return proved('its id is new');

    const callees = calleesOf(services, call, frame);
    if ((frame?.depth ?? 0) > MAX_HELPERS) return UNPROVED;
    if (callees.length > 0 && call.form !== 'new') {
      return together(
        callees.flatMap((callee) =>
          callee.fn.returned.flatMap((expr) =>
            this.#trace({ expr, frame: callee }, path, [...points.slice(-1), { expr, frame: callee }]),
          ),
        ),
      );
    }
    // An ORM with no adapter still shows a tenant in its filter.
    if (call.name.startsWith('find') && call.args.some((expr) => hasTenantField(services, { expr, frame }))) {
      return proved(`it comes from ${call.name} with a tenant, at ${describePlace(call)}`);
    }
    const arms = matchArms(call);
    if (arms) return together(arms.flatMap((expr) => trace(expr)));
    const receiver = receiverOf(call);
    const [first] = call.args;
    const callback = call.args.findLast((arg) => arg.kind === 'function');
    if (callback) {
      const rest = call.name === 'map' ? inItem(path) : path;
      if (/^(?:map|flatMap|then|execute|\$?transaction|run\w*|with\w+)$/.test(call.name))
        return together(callback.returned.flatMap((expr) => trace(expr, rest)));
    }
    if (receiver && SUBSETS.has(call.name) && receiver.kind !== 'global') return trace(receiver);
    if (receiver && PICKS.has(call.name)) return trace(receiver, [ITEM, ...path]);
    if (receiver && call.name === 'concat')
      return together([receiver, ...call.args].flatMap((expr) => trace(expr)));
    const entity = call.args.find((arg) => services.definitions.of(arg).kind !== 'class');
    if (entity && /^(?:merge|create|assign|\$transaction)$/.test(call.name)) return trace(entity);
    const isRearranged =
      REARRANGERS.has(call.name) ||
      /^(?:Map|Object\.(?:values|keys|entries))$/.test(globalName(call.callee) ?? '');
    return first && isRearranged
      ? trace(first, path.length > 0 ? [ITEM, ...path.filter((name) => name !== ITEM)] : [])
      : UNPROVED;
  }
}

function hasTenantField({ tenancy }: SiteServices, term: Term): boolean {
  const { root, path } = locate(term);
  const fields = root.kind === 'object' && path.length === 0 ? root.properties : [];
  return fields.some(
    (item) =>
      item.kind === 'property' &&
      tenancy.isTenantKey(item.name) &&
      item.value?.kind !== 'literal' &&
      item.value?.kind !== 'object',
  );
}

function inItem(path: readonly string[]): readonly string[] {
  return isPosition(path[0] ?? '') ? path.slice(1) : path;
}

/** Where a value has several origins in one function, one that nothing proves fails for every caller. */
function together(chains: Chain[]): Chain[] {
  if (chains.every(({ proof }) => proof)) return chains.slice(0, 1).map(({ proof }) => ({ hops: [], proof }));
  const isLost =
    chains.some(({ proof, hops }) => !proof && hops.length === 0) ||
    (chains.length > 0 && chains.every(({ proof }) => !proof));
  return isLost ? [{ hops: [], loaded: chains.some(({ loaded }) => loaded) }] : chains;
}
