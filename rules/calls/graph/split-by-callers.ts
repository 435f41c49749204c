import type { Call, Expr, Fn } from '../../facts/syntax.js';
import { addNew, gather, unique } from '../../support/collections.js';
import type { CallServices } from '../services.js';
import { argumentAt, type Frame } from '../flow/frame.js';
import { inputOwner, inputsOf as allInputsOf, type Input } from '../flow/inputs.js';
import { isInside, isModule } from '../../program/nodes.js';
import { LIMITS } from '../../model/limits.js';
import type { Edge } from './edges.js';
import type { Entered, Hop } from './hop.js';

/** The answer for one chain of callers. */
interface ChainAnswer<Answer> {
  answer: Answer;
  /** No caller further up could change it. */
  settled: boolean;
  /** Equal for answers that are as good as each other. Callers that all leave it as it is are not told apart. */
  gist?: unknown;
}

export type Answerer<Answer> = (frame: Frame | undefined) => ChainAnswer<Answer>;

export interface Branch<Answer> extends Edge {
  answer: Answer;
  frame: Frame | undefined;
}

export interface Effort {
  /** How many chains may be split further. A chain that is settled costs nothing. */
  splits: number;
  /** A function with more callers than this is not split. */
  width: number;
  /** How many chains there may be in all, beyond the function's own callers. */
  chains: number;
  /** Passing through a function that has one caller does not count as a split. The default where `width` is infinite. */
  isDeep?: true;
}

type InputsOf = (expr: Expr) => readonly Input[];

interface Problem<Answer> {
  exprs: Expr[];
  fn: Fn;
  answerFor: Answerer<Answer>;
  edges: (fn: Fn) => Edge[];
  effort?: Effort | undefined;
  /** What an expression depends on, as far as this question goes. */
  inputsOf?: InputsOf;
}

interface Chain<Answer> extends Edge {
  inputs: Input[];
  /** Missing where the chain cannot happen. */
  answered?: ChainAnswer<Answer> & { frame: Frame | undefined };
  below?: Chain<Answer>;
  above?: Chain<Answer>[] | undefined;
}

export const THOROUGH: Effort = { splits: LIMITS.callerSplits, width: Infinity, chains: LIMITS.callerChains };
export const BRIEF: Effort = { splits: 5, width: 24, chains: 48 };

/**
 * Splits a question by its callers, breadth first, for as long as the answer is mixed and depends on what
 * they pass. A chain that meets a limit keeps its mixed answer, which errs toward reporting.
 */
export function split<Answer>(services: CallServices, problem: Problem<Answer>): Branch<Answer>[] {
  const { exprs, fn, answerFor, effort = THOROUGH, inputsOf = allInputsOf } = problem;
  const chains: Chain<Answer>[] = [{ hops: [], inputs: unique(gather(exprs, inputsOf)) }];
  let splits = 0;
  let open = 0;
  let isCutShort = false;
  for (const chain of chains) {
    const { hops, inputs, entered } = chain;
    // So many callers leave the answer mixed that they are not the cause: the rest keep the callee's answer.
    if (open > effort.splits * 2 + LIMITS.mixedChains) {
      chain.answered = { ...chain.below!.answered!, frame: undefined };
      isCutShort = true;
      continue;
    }
    const top = hops.at(-1)?.at.owner ?? fn;
    const frame = frameFor(services, hops, entered ? enteredFrame(services, top, entered) : undefined);
    if (frame === false) continue;
    chain.answered = { ...answerFor(frame), frame };
    if (chain.answered.settled || entered || inputs.length === 0 || services.flow.isDataMethod(top)) continue;
    // A function with one caller leaves nothing to choose, so a long chain of those costs nothing.
    const isFree =
      (effort.isDeep ?? effort.width === Infinity) &&
      hops.length < LIMITS.callerChainLength &&
      services.graph.hops(top, 'call').length === 1;
    if (!isFree) open++;
    if (!isFree && splits >= effort.splits) isCutShort = true;
    else {
      const room =
        splits === 0
          ? services.graph.hops(top, 'call').length + services.entries.of(top).length
          : -chains.length;
      chain.above = chainsAbove(
        services,
        problem,
        chain,
        top,
        Math.min(effort.chains + room, effort.width * 2),
      );
    }
    if (chain.above && !isFree) splits++;
    isCutShort ||= !chain.above && services.graph.hops(top, 'call').length > effort.chains - chains.length;
    for (const above of chain.above ?? []) chains.push(above);
  }
  for (const chain of chains.toReversed()) {
    const gist = chain.answered?.gist;
    if (gist !== undefined && chain.above?.every(({ above, answered }) => !above && answered?.gist === gist))
      chain.above = undefined;
  }
  const leaves = ({ hops, entered, answered, above }: Chain<Answer>): Branch<Answer>[] =>
    above?.flatMap(leaves) ??
    (answered ? [{ hops, entered, answer: answered.answer, frame: answered.frame }] : []);
  if (
    isCutShort &&
    effort.width === Infinity &&
    (chains[0]!.above ?? chains.at(-1)!.hops.length >= LIMITS.callerChainLength)
  ) {
    services.gap(
      exprs[0]!,
      'limit',
      'too many callers pass this on to tell them all apart, so some are answered together',
    );
  }
  return leaves(chains[0]!);
}

function chainsAbove<Answer>(
  services: CallServices,
  { edges, effort = THOROUGH, inputsOf = allInputsOf }: Problem<Answer>,
  below: Chain<Answer>,
  top: Fn,
  most: number,
): Chain<Answer>[] | undefined {
  const { hops, inputs } = below;
  if (services.graph.hops(top, 'call').length > Math.min(most, effort.width)) return undefined;
  const { entries, escapes } = services.graph.callers(top);
  // One wrapper's closure may be the handler of many routes, each with its own captured values.
  const isShared = entries.length > 0 && inputs.some((input) => inputOwner(input) !== top);
  // A shared wrapper may be on a chain twice. Only an edge with nothing new in it is recursion.
  const taken = new Set(hops);

  // What a closure captured is the same by whichever of a wrapper's calls it is run.
  const isCaptured = inputs.every((input) => inputOwner(input) !== top);
  const ways: Edge[] = [];
  const starters = new Set<Expr>();
  for (const edge of edges(top)) {
    if (edge.hops.every((hop) => taken.has(hop))) continue;
    if (isCaptured && !edge.entered && !addNew(starters, edge.hops.at(-1)!.at)) continue;
    if (ways.push(edge) > most) return undefined;
  }
  const count = ways.length + (isShared ? entries.length : 0);
  if (count === 0 || count > most) return undefined;
  const starts =
    isShared && escapes.length === 0 ? entries : entries.length + escapes.length > 0 ? [true] : [];
  return [
    ...ways.map((way) => ({
      hops: [...hops, ...way.hops],
      inputs: inputsAbove(inputs, way.hops, inputsOf),
      entered: way.entered,
      below,
    })),
    ...starts.map((entered) => ({ hops, inputs: [], entered, below })),
  ];
}

/** What the answer depends on once these calls have supplied their arguments. */
function inputsAbove(start: Input[], hops: Hop[], inputsOf: InputsOf): Input[] {
  let inputs = start;
  for (const hop of hops) {
    const isCaptured = inputs.some((input) => inputOwner(input) !== hop.fn);
    // A function that a package or a built-in runs is among the arguments of its call.
    const holders =
      hop.at.kind === 'call'
        ? [hop.at.callee, ...(hop.args ? [] : hop.at.args.filter(({ kind }) => kind === 'ref'))]
        : [];
    const closure = isCaptured ? gather(holders, inputsOf) : [];
    inputs = unique([
      ...gather(inputs, (input) => (inputOwner(input) === hop.fn ? supplied(input, hop, inputsOf) : [input])),
      ...closure,
    ]);
  }
  const top = hops.at(-1)!.at.owner;
  // What a closure captured lies further up, for as long as the closure itself came from a caller.
  return inputs.some((input) => isInside(top, inputOwner(input))) ? inputs : [];
}

function supplied(input: Input, { fn, args, receiver, source }: Hop, inputsOf: InputsOf): readonly Input[] {
  if ('kind' in input)
    return receiver ? inputsOf(receiver) : fn.parent.kind === 'class' ? gather(args ?? [], inputsOf) : [];
  const position = fn.parameters.indexOf(input.parameter!);
  const exprs = input.parameter!.rest ? args?.slice(position) : args && argumentAt(args, position).exprs;
  return gather(source?.position === position ? [source.expr] : (exprs ?? []), inputsOf);
}

function enteredFrame({ flow, entries }: CallServices, fn: Fn, entered: Entered): Frame | undefined {
  const values =
    typeof entered === 'boolean' ? [] : gather(entries.handlers(entered), (term) => flow.values(term));
  const closures = unique(
    gather(values, (value) => (value.kind === 'function' && value.node === fn ? [value.frame] : [])),
  );
  return isModule(fn)
    ? undefined
    : flow.frames.of({ fn, at: fn }, undefined, closures.length === 1 ? closures[0] : undefined);
}

/** The frames of a chain, from its outermost call inward. False if value flow shows that it cannot happen. */
function frameFor(services: CallServices, hops: Hop[], start: Frame | undefined): Frame | undefined | false {
  const { flow } = services;
  let frame = start;
  for (const hop of hops.toReversed()) {
    let outer = frame;
    while (outer && !isInside(hop.fn, outer.fn)) outer = outer.caller;
    if (
      hop.kind === 'call' &&
      !hop.note &&
      hop.args &&
      hop.at.kind === 'call' &&
      (frame ?? !isModule(hop.fn.owner))
    ) {
      const closures = closuresRun(services, hop.at, hop.fn, frame);
      if (closures === false) return false;
      if (closures.length === 1) outer = closures[0] ?? outer;
    } else if (hop.kind === 'call' && hop.at.kind === 'call' && !isModule(hop.fn.owner)) {
      const closures = closuresGiven(services, hop.at, hop.fn, frame);
      if (closures.length === 1) outer = closures[0] ?? outer;
    }
    frame = flow.frames.of(hop, frame, outer?.fn === hop.fn ? outer.outer : outer);
  }
  return frame;
}

/** The closures of a function among the callbacks of `then`, `map` or a library's call. */
function closuresGiven(
  { flow }: CallServices,
  { args }: Call,
  fn: Fn,
  frame: Frame | undefined,
): (Frame | undefined)[] {
  const values = gather(args, (expr) => flow.values({ expr, frame }));
  return unique(
    gather(values, (value) => (value.kind === 'function' && value.node === fn ? [value.frame] : [])),
  );
}

function closuresRun(
  { flow }: CallServices,
  call: Call,
  fn: Fn,
  frame: Frame | undefined,
): (Frame | undefined)[] | false {
  const own = (within?: Frame): (Frame | undefined)[] =>
    unique(
      flow
        .targets(call, within)
        .filter(({ invocation }) => invocation.fn === fn)
        .map(({ outer }) => outer),
    );
  const closures = own(frame);
  return closures.length === 0 && frame && flow.isSettled(call, frame) && own().length > 0 ? false : closures;
}
