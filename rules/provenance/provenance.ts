import { basename } from 'node:path';
import type { EntryPoint } from '../calls/graph/hop.js';
import type { Call, Expr, Fn, Node } from '../facts/syntax.js';
import { LIMITS } from '../model/limits.js';
import type { Gap } from '../model/report.js';
import { chainNames, placeOf, unitOf, unwrap } from '../program/nodes.js';
import type { QueryServices } from '../queries/services.js';
import type { Fault } from '../queries/data-site.js';
import { Usage } from '../queries/usage.js';
import { append, remember } from '../support/collections.js';
import { derive, deriveOnce } from '../support/tracking/derive.js';
import { reusing } from '../support/tracking/sameness.js';
import { isForDevelopment } from './development.js';
import { factsSince } from './origins/fact.js';
import { REQUEST } from './origins/origin.js';
import { Prover } from './proof/prover.js';
import { review, withoutFaults, type Visit } from './proof/review.js';
import { Judge } from './proof/verdicts.js';
import type { Activation } from './trace/activation.js';
import { traceFunction } from './trace/alone.js';
import { Declared } from './trace/declared.js';
import { traceEntry, traceMiddleware } from './trace/entry.js';
import { member } from './trace/members.js';
import { Sources } from './trace/sources.js';
import { Trace, type TraceServices } from './trace/trace.js';
import { Validators } from './trace/validators.js';

export type { Visit };

/** What one trace has found. Its origins and facts are not kept. */
interface Traced {
  visits: Visit[];
  followed: ReadonlyMap<Expr, readonly Fn[]>;
  /** Where a bound ended it early. */
  cutAt?: Node | undefined;
  sessionFrom?: Trace['sessionFrom'];
  isPublic?: boolean;
  /** It tests who sends the request, in a way that is no proof. */
  isGated?: boolean;
}

const NOTHING: Traced = { visits: [], followed: new Map() };

const MACHINE_ROUTE = /hook|callback|cron|internal/i;

/** Fewer routes than this show no habit of a project's. */
const ROUTES_FOR_A_HABIT = 5;

/** A route for anyone shows and adds to tenants' rows on purpose. Changing a row that the client picks is still a fault. */
function asPublic(visit: Visit): Visit {
  return withoutFaults(
    visit,
    ({ kind }) => kind !== 'payload' && !(visit.isChange && kind === 'row'),
    'its route is open to anyone',
  );
}

/** The login of a route may also have been forgotten. Few are meant to open up any tenant whose id is sent. */
function asAnonymous(visit: Visit): Visit {
  const opensTenant = ({ kind, input }: Fault): boolean =>
    kind === 'tenant' && !visit.isInsert && /id$/i.test(input?.text ?? '');
  return visit.faults?.some(opensTenant) ? visit : asPublic(visit);
}

function inDoubt(visits: Visit[], doubt: string): Visit[] {
  return visits.map((visit) =>
    visit.faults ? { ...withoutFaults(visit, () => true, doubt), doubt } : visit,
  );
}

/** Follows the client's input from each request entry to the data calls, and judges each of those. */
export class Provenance {
  readonly services: TraceServices;

  constructor(given: QueryServices) {
    const own = {
      usage: new Usage(given, given.dataCalls),
      sources: new Sources(given),
      declared: new Declared(given),
      validators: new Validators(given),
    };
    this.services = Object.assign(Object.create(given) as QueryServices, own);
  }

  readonly #entries = deriveOnce((): EntryPoint[] =>
    this.services.entries.all().filter(({ kind }) => kind === 'request'),
  );

  /** The part of their usual bounds that traces get, which is less in a project with very many entries. */
  readonly #share = deriveOnce((): number => {
    return 2 ** -Math.max(0, Math.ceil(Math.log2(this.#entries().length / LIMITS.fullyTracedEntries)));
  });

  readonly #ofEntry = derive((entry: EntryPoint): Traced => {
    const registration = this.services.entries.registrationOf(entry);
    if (!registration) return NOTHING;
    const trace = new Trace(
      this.services,
      LIMITS.entrySteps * this.#share(),
      registration.frame,
      this.#isInputSlot,
    );
    return this.#traced(entry.node, trace, true, () => traceEntry(trace, entry, registration));
  });

  /** For code that no request was followed into: what a function shows by itself. */
  readonly ofFunction = derive((fn: Fn): Traced => {
    const trace = new Trace(this.services, LIMITS.functionSteps * this.#share());
    return this.#traced(fn, trace, false, () => traceFunction(trace, fn));
  });

  /** How each request comes to a data call. */
  readonly requestsTo = derive(
    (call: Call): { entry: EntryPoint; visit: Visit }[] => this.#requests().byCall.get(call) ?? [],
    { reuse: reusing(({ entry }) => entry) },
  );

  visitsOf(entry: EntryPoint): readonly Visit[] {
    return this.#requests().byEntry.get(entry) ?? [];
  }

  /** Whether some request was followed through a call into a function. */
  isFollowed(at: Expr, fn: Fn): boolean {
    return this.#followedFrom(at)?.has(fn) ?? false;
  }

  readonly #followedFrom = derive((at: Expr): Set<Fn> | undefined => this.#requests().followed.get(at));

  /** One for each place where a trace met a bound. */
  gaps(): Gap[] {
    return [...this.#requests().cuts].map(([at, [entry, ...others]]) => ({
      ...placeOf(at),
      kind: 'limit',
      reason: `the input of ${entry!.label}${others.length > 0 ? ` and ${others.length} more` : ''} was not followed to its end from here`,
    }));
  }

  readonly #requests = deriveOnce(() => {
    const byCall = new Map<Call, { entry: EntryPoint; visit: Visit }[]>();
    const followed = new Map<Expr, Set<Fn>>();
    const cuts = new Map<Node, EntryPoint[]>();
    const byEntry = new Map<EntryPoint, Visit[]>();
    const entries = this.#entries();
    const count = (from: 'call' | 'slot'): number =>
      entries.filter((entry) => this.#ofEntry(entry).sessionFrom?.has(from)).length;
    // Where routes sign the caller in themselves, one that does not is meant for anyone, or is guarded at the edge.
    const signsInByRoute = count('call') >= ROUTES_FOR_A_HABIT && count('call') > count('slot') / 2;
    for (const entry of entries) {
      const traced = this.#ofEntry(entry);
      const visits = this.#forAudience(entry, traced, signsInByRoute);
      byEntry.set(entry, visits);
      for (const visit of visits) append(byCall, visit.call, { entry, visit });
      for (const [at, fns] of traced.followed)
        for (const fn of fns) remember(followed, at, () => new Set<Fn>()).add(fn);
      if (traced.cutAt) append(cuts, traced.cutAt, entry);
    }
    return { byCall, byEntry, followed, cuts };
  });

  /** Some entries are not meant for a tenant's users, and what they do is then no fault of the kind that is looked for. */
  #forAudience(
    entry: EntryPoint,
    { visits, sessionFrom, isPublic, isGated }: Traced,
    signsInByRoute: boolean,
  ): Visit[] {
    const roles = this.services.entries.registrationOf(entry)?.pattern?.parameters ?? ['request'];
    const isAnonymous = sessionFrom?.size === 0;
    if (
      roles.every((role) => role === 'other') ||
      (isAnonymous && isGated && MACHINE_ROUTE.test(`${entry.label} ${basename(unitOf(entry.node).file)}`))
    )
      return inDoubt(visits, 'a package or another service calls it, and how that is checked was not read');
    if (visits.some(({ faults }) => faults) && isForDevelopment(this.services, entry.node))
      return inDoubt(visits, 'only a setting keeps its route out of production');
    if (isPublic) return visits.map(asPublic);
    const isOpen = signsInByRoute && isAnonymous && roles[0] !== 'input';
    return isOpen ? visits.map(entry.label.startsWith('page ') ? asPublic : asAnonymous) : visits;
  }

  #traced(at: Node, trace: Trace, hasRequest: boolean, run: () => Activation): Traced {
    const work = (): Traced => {
      const { visits, isCut, isGated } = review(
        this.services,
        run().events,
        new Prover(this.services, hasRequest, this.#share()),
      );
      return {
        visits,
        followed: trace.followed,
        cutAt: trace.cutAt ?? (isCut ? at : undefined),
        sessionFrom: trace.sessionFrom,
        isPublic: trace.isPublic,
        isGated: isGated || trace.readsHeaders,
      };
    };
    return this.services.questions.ask(at, "following the client's input from here", work, () => NOTHING);
  }

  /** A slot that a route's own middleware does not fill is input if all the code that fills it copies input there. */
  readonly #isInputSlot = derive(
    (name: string): boolean => {
      const { program, adapters, sources } = this.services;
      const isRequest = (holder: string): boolean =>
        adapters.routers.parameters.includes(holder) || sources.has('holders', holder);
      const writes = program
        .writes(name)
        .filter(
          ({ target }) => target.kind === 'member' && isRequest(chainNames(unwrap(target.object))[0] ?? ''),
        );
      return (
        writes.length > 0 &&
        writes.every(({ owner }) => {
          const run = traceMiddleware(new Trace(this.services, LIMITS.functionSteps), owner);
          return (
            !run.isDead &&
            !!new Judge(this.services).tenantFault(owner, member(run, REQUEST, name), factsSince(run.path))
          );
        })
      );
    },
    { inCycle: () => false },
  );
}
