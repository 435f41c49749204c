import type { Call, Expr, Fn } from '../../facts/syntax.js';
import { append, gather, remember, unique } from '../../support/collections.js';
import { derive, derivePair } from '../../support/tracking/derive.js';
import { reusing } from '../../support/tracking/sameness.js';
import type { CallServices } from '../services.js';
import { calleesOf } from '../flow/calls.js';
import type { Frame } from '../flow/frame.js';
import { choosingInputsOf as inputsOf } from '../flow/inputs.js';
import type { Value } from '../flow/value.js';
import { constantValue } from '../../program/definitions.js';
import { holderOf, unwrap } from '../../program/nodes.js';
import { LIMITS } from '../../model/limits.js';
import type { Entered, Hop } from './hop.js';
import { BRIEF, split } from './split-by-callers.js';

/** A chain of calls into a function, innermost first. Whatever reaches its outermost caller reaches the function. */
export interface Edge {
  hops: Hop[];
  /** Only where that caller is itself started as an entry, and not where something calls it. */
  entered?: Entered | undefined;
  /** It ends in a wrapper of many functions, whose callers were too many to tell apart. */
  isBlurred?: boolean | undefined;
}

/** The chains under which a call runs each of its functions, and those under which it may run any. */
interface Choices {
  byTarget: Map<Fn, Edge[]>;
  undecided: Edge[];
}

/** A destructured parameter has no name. */
const OPTIONS = /^(?:|o|opts|options|config|hooks|callbacks|handlers|params|props|args|deps|bag)$/;
const SAME_EDGES = reusing<Edge>(({ hops }) => hops.at(-1)!.at);

/** Charges a call that may run several functions to the callers that choose between them. */
export class Edges {
  readonly #functions = new WeakMap<readonly Value[], Fn[]>();

  #nesting = 0;

  constructor(private readonly services: CallServices) {}

  into(fn: Fn, kind: Hop['kind']): Edge[] {
    return this.#edges(kind, fn);
  }

  readonly #edges = derivePair(
    (kind: Hop['kind'], fn: Fn): Edge[] =>
      gather(this.services.graph.hops(fn, kind), (hop) => this.#refine(hop)),
    { reuse: SAME_EDGES },
  );

  /** The edges into a function, split by caller only where it is run as a callback. Splitting method calls too would go round cycles. */
  readonly #throughCallbacks = derive(
    (fn: Fn): Edge[] =>
      gather(this.services.graph.callers(fn).hops, (hop) =>
        hop.kind === 'call' && hop.at.kind === 'call' && (isHandedOver(hop) || this.#runsParameter(hop.at))
          ? this.#refine(hop)
          : [{ hops: [hop] }],
      ),
    { reuse: SAME_EDGES },
  );

  readonly #runsParameter = derive((call: Call): boolean => this.#runs(call).some(isParameter));

  #refine(hop: Hop): Edge[] {
    const { at, fn } = hop;
    const isChosen = hop.kind === 'call' && at.kind === 'call' && (!hop.note || isHandedOver(hop));
    const choices =
      isChosen && this.#nesting < LIMITS.wrapperDepth ? this.#choices(isHandedOver(hop), at) : undefined;
    if (!choices?.byTarget.has(fn)) return [{ hops: [hop] }];
    return [...choices.byTarget.get(fn)!, ...choices.undecided].map((edge) => ({
      ...edge,
      hops: [hop, ...edge.hops],
    }));
  }

  readonly #choices = derivePair(
    (isByPackage: boolean, call: Call): Choices | undefined => {
      this.#nesting++;
      try {
        return this.#choose(call, isByPackage ? call.args.filter(isParameter) : this.#runs(call));
      } finally {
        this.#nesting--;
      }
    },
    { inCycle: () => undefined },
  );

  /** A built-in such as `setTimeout` runs its argument. */
  #runs(call: Call): Expr[] {
    return this.services.flow.runsCallbacks(call) ? call.args.slice(0, 2) : calleesOf(call);
  }

  #functionsIn(values: readonly Value[]): Fn[] {
    return remember(this.#functions, values, () =>
      unique(
        gather(values, ({ kind, node }) =>
          kind === 'function' ? [node] : kind === 'class' ? [node.construct] : [],
        ),
      ),
    );
  }

  /** What depends only on `this` is the same for every caller, in a class that has one instance. */
  #mayVary(expr: Expr): boolean {
    const { flow, definitions } = this.services;
    return inputsOf(expr).some((input) => {
      const holder = 'kind' in input ? holderOf(input) : undefined;
      return (
        holder?.kind !== 'class' ||
        definitions.mayBeExtended(holder) ||
        flow.sightings(holder.construct).some(({ at }, index) => index > 0 || inputsOf(at).length > 0)
      );
    });
  }

  #choose(call: Call, exprs: Expr[]): Choices | undefined {
    const { flow } = this.services;
    if (exprs.every((expr) => inputsOf(expr).length === 0)) return undefined;
    const run = (frame?: Frame): Fn[] => {
      const [first = [], ...more] = exprs.map((expr) => this.#functionsIn(flow.values({ expr, frame })));
      return more.some(({ length }) => length > 0) ? unique([first, ...more].flat()) : first;
    };
    const all = run();
    const isPassed = exprs.some(isParameter);
    if (isPassed ? all.length === 0 : all.length < 2 || !exprs.some((expr) => this.#mayVary(expr)))
      return undefined;
    const branches = split(this.services, {
      exprs,
      fn: call.owner,
      inputsOf,
      edges: (fn) => this.#throughCallbacks(fn),
      // A method's receiver is seldom chosen far from the call, and a busy interface has very many callers.
      effort: isPassed
        ? { splits: 24 + Math.min(all.length, 200), width: Infinity, chains: 96 + all.length * 8 }
        : { ...BRIEF, width: BRIEF.width + all.length, chains: 24 + all.length },
      answerFor(frame) {
        const answer = run(frame);
        // Even a lone callback belongs to the callers that pass it, and not to those that pass none.
        return { answer, gist: answer.length, settled: answer.length <= (isPassed ? 0 : 1) };
      },
    });
    const choices: Choices = { byTarget: new Map(), undecided: [] };
    for (const { hops, entered, answer } of branches) {
      const edge = { hops, entered, isBlurred: isPassed && answer.length > LIMITS.blurredHandlers };
      if (answer.length === 0 && !isPassed) choices.undecided.push(edge);
      for (const fn of answer) append(choices.byTarget, fn, edge);
    }
    if (!isPassed) for (const fn of all) remember(choices.byTarget, fn, () => []);
    return choices;
  }
}

/** `storage.run(context, work)`: a package runs what the caller of this function has passed. */
function isHandedOver({ at, note, args }: Hop): boolean {
  return !!note && !args && at.kind === 'call' && at.args.some(isParameter);
}

/** Whether a function was passed in, by itself or in a bag of options, and is not a method of some object. */
function isParameter(given: Expr): boolean {
  let expr = unwrap(given);
  for (let members = 0, steps = 0; members < 2 && steps < 8; steps++) {
    if (expr.kind === 'ref' && expr.variable.parameter)
      return members === 0 || OPTIONS.test(expr.variable.name);
    if (expr.kind === 'member') members++;
    const inner =
      expr.kind === 'ref'
        ? constantValue(expr.variable)
        : expr.kind === 'member'
          ? expr.object
          : expr.kind === 'operation'
            ? expr.operands[0]
            : undefined;
    if (!inner) break;
    expr = unwrap(inner);
  }
  return false;
}
