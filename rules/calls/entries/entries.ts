import { Mention, Trait } from '../../facts/keys.js';
import type { Call, Fn, Node } from '../../facts/syntax.js';
import { addNew, memoise, remember, uniqueBy } from '../../support/collections.js';
import { compareText } from '../../support/paths.js';
import { derive, deriveOnce } from '../../support/tracking/derive.js';
import type { FlowServices } from './services.js';
import type { Frame, Term } from '../flow/frame.js';
import type { EntryPoint } from '../graph/hop.js';
import { compareNodes, contains, functionName, isModule, offsetOf, unitOf } from '../../program/nodes.js';
import type { EntryKind } from '../../model/report.js';
import { functionsOf } from './handlers.js';
import type { Registration } from './registration.js';
import { Recognisers } from './recognisers.js';
import { Uses } from './uses.js';

/** Where the program is entered: by a request, or in the background. */
export class Entries {
  readonly #recognisers: Recognisers;
  readonly #uses: Uses;
  readonly #points = new Map<Registration, Map<EntryKind, EntryPoint>>();
  readonly #registrations = new Map<EntryPoint, Registration>();

  constructor(private readonly services: FlowServices) {
    this.#recognisers = new Recognisers(services);
    this.#uses = new Uses(services, this.#recognisers);
  }

  /** What starts a function from outside the program. */
  readonly of = derive((fn: Fn): EntryPoint[] => {
    if (isModule(fn) || fn.bodiless) return [];
    const stated = this.statedOn(fn);
    const found = this.#uses.registrationsOf(fn);
    if (stated && found.length === 0) {
      found.push({ kind: stated, node: fn, handlers: [fn], direct: true, label: () => functionName(fn) });
    }
    const entries = found.map((registration) => this.#point(registration, stated));
    return entries.sort((a, b) => compareNodes(a.node, b.node));
  });

  /** Whether a call registers the functions that it is given, so that they neither escape nor listen. */
  claims(call: Call, frame?: Frame): boolean {
    return this.#recognisers.calls.at(call, frame) !== undefined;
  }

  registrationOf(entry: EntryPoint): Registration | undefined {
    return this.#registrations.get(entry);
  }

  /** The expressions that give an entry its functions. Their values tell one closure from another. */
  handlers(entry: EntryPoint): Term[] {
    const { handlers = [], frame } = this.#registrations.get(entry) ?? {};
    return handlers.map((expr) => ({ expr, frame }));
  }

  /** What every request to an entry passes before its handler: middleware, hooks and guards. */
  middleware(entry: EntryPoint): Term[] {
    const { middleware, paths = [] } = this.#registrations.get(entry) ?? {};
    return middleware?.().flatMap((term) => this.#recognisers.spelling.itemsOf(term, paths)) ?? [];
  }

  /** Every entry of the project. It reads every file that may hold one. */
  readonly all = deriveOnce((): readonly EntryPoint[] => {
    const stated = this.services.program
      .unitsWith(Mention.trait, Trait.directives)
      .flatMap((unit) => unit.functions)
      .filter((fn) => this.statedOn(fn));
    const entries = [...this.#registered(), ...stated.flatMap((fn) => this.of(fn))];
    const callsOf = memoise((entry: EntryPoint): string =>
      helperCalls(this.#registrations.get(entry)?.frame),
    );
    const sorted = [...new Set(entries)].sort(
      (a, b) =>
        compareNodes(a.node, b.node) || compareText(a.label, b.label) || compareText(callsOf(a), callsOf(b)),
    );
    // One helper may register many handlers under the same label, if their paths cannot be read.
    return uniqueBy(sorted, (entry) => `${entry.kind} ${entry.label} ${keyOf(entry.node)} ${callsOf(entry)}`);
  });

  readonly #registered = deriveOnce((): EntryPoint[] => {
    const seen = new Set<Fn>();
    return this.#registrationsFound().flatMap((registration) =>
      this.services.questions.ask(
        registration.node,
        'looking for this handler',
        () => this.#pointsOf(registration, seen),
        () => [],
      ),
    );
  });

  /** Most edits have these looked for again, and change none. */
  readonly #registrationsFound = deriveOnce((): Registration[] => this.#recognisers.all());

  /** A wrapper's function has the entries of every route that it wraps, so it is asked only once. */
  #pointsOf(registration: Registration, seen: Set<Fn>): EntryPoint[] {
    if (this.#isPlain(registration)) return [this.#point(registration)];
    const functions = [...functionsOf(this.services, registration).keys()];
    if (functions.length > 0 || !registration.certain)
      return functions.flatMap((fn) => (addNew(seen, fn) ? this.of(fn) : []));
    const { handlers, frame, node, forwards } = registration;
    const entry = this.#point(registration);
    const values = this.services.flow.values({ expr: handlers.at(-1)!, frame });
    if (!values.some((value) => value.kind === 'library' && !value.global)) {
      this.services.gap(node, 'missing-handler', `the handler of ${entry.label} could not be found`);
    }
    return forwards ? [] : [entry];
  }

  /** Most handlers are named where they are registered, and need not be followed anywhere. */
  #isPlain({ handlers, node, direct, forwards, mounts, paths }: Registration): boolean {
    if (!direct || forwards || paths?.some((path) => path.includes('*'))) return false;
    const expr = handlers.at(-1)!;
    const mayBeWrapped = node.kind === 'call' && !mounts;
    const fn = mayBeWrapped
      ? this.#recognisers.spelling.functionIn({ expr })
      : this.services.definitions.functionOf(expr);
    return fn !== undefined && !fn.bodiless;
  }

  #point(registration: Registration, stated?: EntryKind): EntryPoint {
    const kind = stated ?? this.#statedAt(registration) ?? registration.kind;
    const points = remember(this.#points, registration, () => new Map());
    return remember(points, kind, () => {
      const label = deriveOnce(() =>
        this.services.questions.ask(
          registration.node,
          'naming this entry',
          () => registration.label(),
          () => '{?}',
        ),
      );
      const entry = {
        kind,
        node: registration.node,
        get label(): string {
          return label();
        },
      };
      this.#registrations.set(entry, registration);
      return entry;
    });
  }

  /** The kind of entry that a directive on a function says it is. */
  readonly statedOn = derive(
    (fn: Fn): EntryKind | undefined => this.services.directives.on(fn, 'entry')[0]?.entry,
  );

  /** A directive on the registering statement, or on the handler inside its wrappers, speaks for all of it. */
  #statedAt({ node, handlers, frame }: Registration): EntryKind | undefined {
    const around = this.services.directives.covering(node, 'entry');
    const own = around.find(({ covers }) => isModule(node.owner) || !contains(covers!, node.owner));
    if (own) return own.entry;
    const handler = this.#recognisers.spelling.functionIn({ expr: handlers.at(-1)!, frame });
    return handler && this.statedOn(handler);
  }
}

/** Sorts as the code is written. */
function keyOf(node: Node): string {
  return `${unitOf(node).file} ${String(offsetOf(node)).padStart(10)}`;
}

function helperCalls(frame: Frame | undefined): string {
  return frame ? `${keyOf(frame.at)} ${helperCalls(frame.caller)}` : '';
}
