import type { Assign, Call, Expr, Node, Ref, Variable } from '../../facts/syntax.js';
import { gather } from '../../support/collections.js';
import { derive, derivePair } from '../../support/tracking/derive.js';
import type { ValueServices } from '../services.js';
import { frameOf, type Frame } from '../../calls/flow/frame.js';
import { callGiven, callOf, globalName, isModule, rewrap, unwrap } from '../../program/nodes.js';
import { LIMITS } from '../../model/limits.js';
import { bounded, spread, withEither, withField } from './bags.js';
import type { Evaluation } from './evaluation.js';
import { emptyBag, isInFocus, opaque, under, type Bag, type Field, type Reading } from './reading.js';
import { replay } from './replay.js';

/** The nodes that may change what a variable holds in place, each with the part of it that they change. */
const changesOf = derive(
  (variable: Variable): Map<Node, Expr> => {
    const found = new Map<Node, Expr>();
    for (const read of variable.reads) {
      let part = rewrap(read);
      while ((part.parent.kind === 'member' || part.parent.kind === 'index') && part.parent.object === part) {
        part = rewrap(part.parent);
      }
      const { parent } = part;
      const call = callOf(part);
      const given = callGiven(part);
      if (parent.kind === 'assign' && parent.target === part) found.set(parent, part);
      else if (parent.kind === 'operation' && parent.operator === 'delete') found.set(parent, part);
      else if (call && /^(?:push|unshift)$/.test(call.name))
        found.set(call, (unwrap(part) as Expr & { object: Expr }).object);
      else if (given && given.args[0] === part && globalName(given.callee) === 'Object.assign')
        found.set(given, part);
    }
    return found;
  },
  { weak: true },
);

/** The calls that hand the variable to a function of the project which changes that argument, or has it changed. */
const helperCallsOf = derivePair(
  (services: ValueServices, variable: Variable): Call[] =>
    handovers(services, variable).filter((call) => isChangedBy(services, call, variable)),
  { weak: true },
);

const handovers = derivePair(
  (services: ValueServices, variable: Variable): Call[] =>
    gather(variable.reads, (read) => {
      const call = callGiven(read);
      return call && parameterFor(services, call, variable) ? call : [];
    }),
  { weak: true },
);

/** Follows an argument through every parameter that it is handed on to. */
function isChangedBy(services: ValueServices, call: Call, variable: Variable): boolean {
  const parameters = new Set([parameterFor(services, call, variable)!]);
  for (const parameter of parameters) {
    if (changesOf(parameter).size > 0) return true;
    for (const next of handovers(services, parameter))
      parameters.add(parameterFor(services, next, parameter)!);
  }
  return false;
}

function parameterFor({ definitions }: ValueServices, call: Call, variable: Variable): Variable | undefined {
  const fn = definitions.functionOf(call.callee);
  const position = call.args.findIndex((arg) => (unwrap(arg) as Ref).variable === variable);
  return fn?.unit.variable(fn.parameters[position]?.slot);
}

/** Reads a variable as it is at one point: after the assignments to it and to its members that come before. */
export class Variables {
  /** The parameters of the helpers that are being replayed. */
  readonly #open = new Set<Variable>();

  constructor(
    private readonly services: ValueServices,
    private readonly evaluation: Evaluation,
  ) {}

  read(ref: Ref, frame: Frame | undefined): Reading[] {
    const { variable } = ref;
    const { writes, parameter } = variable;
    const home = frameOf(variable.owner, frame) ?? (isModule(variable.owner) ? undefined : frame);
    if (!parameter && writes.length === 0) return [opaque({ expr: ref, frame })];
    const initial = parameter ? this.evaluation.parameter(ref, home) : [];
    if (writes.length <= (parameter ? 0 : 1) && changesOf(variable).size === 0) {
      const readings = parameter ? initial : this.evaluation.read({ expr: writes[0]!.value, frame: home });
      const isChangeable = readings.some(({ kind }) => kind === 'bag' || kind === 'list');
      if (!isChangeable || helperCallsOf(this.services, variable).length === 0) return readings;
    }
    const readings = this.#replay(variable, ref, initial, frame);
    return readings?.length
      ? readings
      : gather(writes, ({ value }) => this.evaluation.read({ expr: value, frame: home }));
  }

  readAtEnd(ref: Ref): Reading[] {
    const { variable } = ref;
    const isChanged = variable.writes.length > 1 || changesOf(variable).size > 0;
    return (
      (isChanged && this.#replay(variable, undefined, [], undefined)) || this.evaluation.read({ expr: ref })
    );
  }

  #replay(
    variable: Variable,
    at: Ref | undefined,
    initial: Reading[],
    frame: Frame | undefined,
  ): Reading[] | undefined {
    const { evaluation } = this;
    const inPlace = changesOf(variable);
    const isWanted = ([, part]: [Node, Expr]): boolean => {
      const [first] = stepsTo(part);
      return first?.kind !== 'member' || isInFocus(evaluation.focus, first.name);
    };
    const events = [
      ...variable.writes,
      ...[...inPlace].filter(isWanted).map(([event]) => event),
      ...helperCallsOf(this.services, variable),
    ];
    if (events.length === 0) return initial;
    if (!evaluation.spend(events.length * 2))
      return [{ ...opaque({ expr: at ?? variable.reads[0]!, frame }), limit: true }];
    return replay<Reading[]>(variable, at, {
      events,
      initial,
      decide: (test) => evaluation.truth({ expr: test, frame }),
      join: (ways) =>
        bounded(gather(ways, ({ state, turns }) => under(state, evaluation.conditions(turns, frame)))),
      apply: (state, event) => {
        const part = inPlace.get(event);
        if (part) return bounded(this.#change(state, event, stepsTo(part), frame));
        if (event.kind === 'call') return this.#throughHelper(state, event, variable, frame);
        return evaluation.read({ expr: (event as Assign).value, frame });
      },
    });
  }

  #throughHelper(state: Reading[], call: Call, variable: Variable, frame: Frame | undefined): Reading[] {
    const inner = parameterFor(this.services, call, variable)!;
    const invocation = { fn: inner.owner, at: call, args: call.args };
    if (this.#open.has(inner)) return state;
    if (this.#open.size >= LIMITS.mutatingHelpers) return [{ ...opaque({ expr: call, frame }), limit: true }];
    this.#open.add(inner);
    const after = this.#replay(
      inner,
      undefined,
      state,
      this.services.flow.frames.of(invocation, frame, frame),
    );
    this.#open.delete(inner);
    return after ?? state;
  }

  /** `steps` are the members between the variable and what is changed. */
  #change(state: Reading[], event: Node, steps: Expr[], frame: Frame | undefined): Reading[] {
    const [step, ...deeper] = steps;
    return gather(state, (reading) => {
      if (!step) return this.#changeWhole(reading, event as Call, frame);
      if (reading.kind === 'constant' || reading.kind === 'list') return [reading];
      const bag =
        reading.kind === 'bag' ? reading : { ...emptyBag({ expr: reading.node, frame }), unread: [reading] };
      const names =
        step.kind === 'index'
          ? this.evaluation.texts({ expr: step.key, frame })
          : [(step as Expr & { name: string }).name];
      if (!names) return [{ ...bag, unread: [...bag.unread, opaque({ expr: step, frame })] }];
      const set = (changed: Bag, name: string): Bag => {
        const field = this.#changeField(changed, name, event, deeper, frame);
        return names.length > 1 && field ? withEither(changed, name, field) : withField(changed, name, field);
      };
      return [names.reduce(set, bag)];
    });
  }

  #changeField(
    bag: Bag,
    name: string,
    event: Node,
    deeper: Expr[],
    frame: Frame | undefined,
  ): Field | undefined {
    if (deeper.length === 0 && event.kind === 'operation') return undefined;
    if (deeper.length === 0 && event.kind === 'assign')
      return { terms: [{ expr: event.value, frame }], at: event };
    const field = bag.fields.get(name);
    const readings = this.#change(
      field?.terms.flatMap((term) => this.evaluation.readFor(undefined, term)) ??
        this.evaluation.member([bag], name),
      event,
      deeper,
      frame,
    );
    return { terms: [{ expr: field?.terms[0]?.expr ?? bag.node, frame, readings }], at: field?.at ?? event };
  }

  #changeWhole(reading: Reading, call: Call, frame: Frame | undefined): Reading[] {
    if (call.name !== 'assign')
      return reading.kind === 'list' ? this.evaluation.append([reading], call.args, frame) : [reading];
    const start = spread([emptyBag({ expr: reading.node, frame })], [reading]);
    return call.args
      .slice(1)
      .reduce((bags, expr) => spread(bags, this.evaluation.read({ expr, frame })), start);
  }
}

function stepsTo(part: Expr): Expr[] {
  const steps: Expr[] = [];
  for (let step = unwrap(part); step.kind === 'member' || step.kind === 'index'; step = unwrap(step.object))
    steps.unshift(step);
  return steps;
}
