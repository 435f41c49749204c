import type { Edge } from '../calls/graph/edges.js';
import type { EntryPoint, Hop } from '../calls/graph/hop.js';
import type { Call, Fn } from '../facts/syntax.js';
import { LIMITS } from '../model/limits.js';
import { isModule } from '../program/nodes.js';
import type { Case } from '../queries/data-site.js';
import { uniqueBy } from '../support/collections.js';
import type { Provenance, Visit } from './provenance.js';
import type { TraceServices } from './trace/trace.js';

/** A case, with the tables that the call answers for in it. */
type Judged = Case & Pick<Visit, 'tables'>;

function isProved({ scope, faults }: Case): boolean {
  return !faults && (scope === 'tenant' || scope === 'guarded' || scope === 'exempt');
}

/**
 * The verdicts on a data call: one for each way in which a request comes to it, and one for each other caller. Those
 * are judged from the call outward, as far as the first function that proves it. `isPlain` says that its filter is the same for all callers, and `isMinor` that only requests matter.
 */
export function casesOf(
  provenance: Provenance,
  call: Call,
  { isPlain, isMinor }: { isPlain: boolean; isMinor: boolean },
): Judged[] {
  const requested = provenance.requestsTo(call).map(({ entry, visit }) => caseOf(entry, visit));
  if (
    requested.length > 0 &&
    (isMinor || (isPlain && requested.every(({ scope }) => scope === 'tenant' || scope === 'exempt')))
  )
    return withBlame(provenance.services, requested);
  const walk = new CallerWalk(provenance, call);
  const others =
    requested.length > 0
      ? walk.beside(call.owner, [])
      : walk.from(call.owner, [], undefined, isMinor ? 2 : LIMITS.callerDepth);
  return withBlame(provenance.services, [
    ...requested,
    ...uniqueBy(others, ({ scope, hops }) => (hops.length > 0 ? hops.at(-1) : scope)),
  ]);
}

export function caseOf(origin: EntryPoint, visit: Visit): Judged {
  const { hops, start } = visit;
  return { ...visit, route: { origin, start, hops, guessed: false, cost: hops.length } };
}

class CallerWalk {
  readonly #seen = new Set<Fn>();

  constructor(
    private readonly provenance: Provenance,
    private readonly call: Call,
  ) {}

  /** The callers that join a way which requests were followed along. */
  beside(fn: Fn, hops: Hop[]): Judged[] {
    if (this.#seen.has(fn)) return [];
    this.#seen.add(fn);
    const { hops: callers, entries } = this.provenance.services.graph.callers(fn);
    const isJob = entries.some(({ kind }) => kind === 'background');
    const own = isJob
      ? (this.#judge(fn, hops) ?? []).map((each) => ({
          ...each,
          entered: entries.find(({ kind }) => kind === 'background'),
        }))
      : [];
    return [
      ...own,
      ...callers.flatMap((hop) => {
        const chain = [...hops, hop];
        if (this.#isShared(hop)) return this.#throughWrapper(hop, hops);
        if (this.provenance.isFollowed(hop.at, fn)) return this.beside(hop.at.owner, chain);
        return hop.kind === 'guess' || this.#seen.has(hop.at.owner)
          ? []
          : this.from(hop.at.owner, chain, this.#judge(fn, hops), LIMITS.callerDepth);
      }),
    ];
  }

  /** `below` is what the function that this one calls has shown, and `depth` how many more callers may be asked. */
  from(fn: Fn, hops: Hop[], below: Judged[] | undefined, depth: number): Judged[] {
    const own = this.#judge(fn, hops) ?? below?.map((each) => ({ ...each, hops })) ?? this.#unreached(hops);
    const isOpen = own.some((each) => !isProved(each) || each.tables.includes(null));
    if (
      !isOpen ||
      isModule(fn) ||
      this.#seen.has(fn) ||
      depth === 0 ||
      this.#seen.size >= LIMITS.callersJudged
    )
      return own;
    this.#seen.add(fn);
    const { hops: callers, entries, escapes } = this.provenance.services.graph.callers(fn);
    // A callback that is handed to a package runs for the code around it.
    const around = fn.name
      ? []
      : escapes.flatMap(({ node }): Hop[] =>
          node.owner === fn.owner && fn.parent.kind === 'call' ? [{ kind: 'guess', fn, at: fn.parent }] : [],
        );
    const ways = [...callers, ...around];
    if (ways.length === 0 || ways.length > LIMITS.callersJudged || ways.some((hop) => this.#isShared(hop)))
      return own;
    const isStarted = entries.length + escapes.length > around.length;
    const outer = ways.flatMap((hop) => this.from(hop.at.owner, [...hops, hop], own, depth - 1));
    // Where no caller does better, the verdict is the function's own.
    const addsNothing = outer.every(({ scope, tables }) =>
      own.some(
        (each) => each.scope === scope && each.tables.every((table, at) => table?.name === tables[at]?.name),
      ),
    );
    return addsNothing
      ? own
      : [...(isStarted ? own.map((each) => ({ ...each, entered: true })) : []), ...outer];
  }

  /** A wrapper of many functions has many callers, of which few lead to any one of them. */
  #isShared({ kind, at }: Hop): boolean {
    const { flow } = this.provenance.services;
    return kind === 'call' && at.kind === 'call' && flow.targets(at).length > LIMITS.blurredHandlers;
  }

  /** The ways through such a wrapper that no request was followed along. */
  #throughWrapper(hop: Hop, hops: Hop[]): Judged[] {
    const { provenance } = this;
    const isTraced = ({ hops: way, entered }: Edge): boolean =>
      (typeof entered !== 'object' || entered.kind === 'request') &&
      provenance.isFollowed(hop.at, hop.fn) &&
      way.every(({ at, fn, note }) => !!note || provenance.isFollowed(at, fn));
    return provenance.services.graph
      .edges(hop.fn, 'call')
      .filter((edge) => edge.hops[0]!.at === hop.at && !edge.isBlurred && !isTraced(edge))
      .flatMap(({ hops: way, entered }) =>
        (this.#judge(hop.fn, hops) ?? this.#unreached(hops)).map((each) => ({
          ...each,
          hops: [...hops, ...way],
          entered,
        })),
      );
  }

  /** With no request there is no input, so nothing counts as a fault. */
  #judge(fn: Fn, hops: Hop[]): Judged[] | undefined {
    const visits = this.provenance.ofFunction(fn).visits.filter(({ call }) => call === this.call);
    const last = hops.at(-1)?.at;
    const matching = visits.filter((visit) => !last || visit.hops.at(-1)?.at === last);
    return matching.length > 0
      ? uniqueBy(matching, ({ scope, tables }) => scope + tables.map((table) => table?.name).join()).map(
          (visit) => ({ ...visit, faults: undefined, hops }),
        )
      : undefined;
  }

  /** Where a caller's trace does not get to the call, the verdict is that of the call's own function. */
  #unreached(hops: Hop[]): Judged[] {
    const reason = 'no run of its function was seen to get there';
    const own = this.#judge(this.call.owner, []) ?? [{ scope: 'unknown', reason, tables: [] }];
    return own.map((each) => ({ ...each, hops }));
  }
}

/**
 * Where other callers are sound and one is not, the finding stands at the first call that only that one goes through.
 * Where several are not, the query is the one place to mend. A caller with an `allow` always answers for itself.
 */
function withBlame({ directives }: TraceServices, cases: Judged[]): Judged[] {
  const sound = cases.filter((each) => isProved(each) && each.scope !== 'exempt');
  if (sound.length === 0) return cases;
  const shared = new Set(sound.flatMap(({ hops }) => hops.map(({ at }) => at)));
  const isAllowed = ({ at }: Hop): boolean => directives.covering(at, 'allow').length > 0;
  const culprits = cases.map((each) => {
    const own = isProved(each) ? [] : each.hops.filter((hop) => !shared.has(hop.at) && isChosen(hop));
    return own.find(isAllowed) ?? own[0];
  });
  const isAlone = (hop: Hop, { faults }: Case): boolean =>
    cases.every(
      (other, at) =>
        isProved(other) ||
        !other.faults !== !faults ||
        culprits[at]?.at === hop.at ||
        (!!culprits[at] && isAllowed(culprits[at])),
    );
  return cases.map((each, position) => {
    const hop = culprits[position];
    return hop?.at.kind === 'call' && (isAllowed(hop) || isAlone(hop, each))
      ? { ...each, blame: hop.at }
      : each;
  });
}

/** A wrapper that runs the callback which it is given has no say in what that does. */
function isChosen({ args, fn }: Hop): boolean {
  return args !== undefined && fn.parent.kind !== 'call';
}
