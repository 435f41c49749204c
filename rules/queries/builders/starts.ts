import type { BuilderStyle, StepRule } from '../../adapters/data/library.js';
import { Mention } from '../../facts/keys.js';
import type { Call, Expr, Fn, Member, Node } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { unique } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { callGiven, chainNames, receiverOf, rewrap, thisClass } from '../../program/nodes.js';
import { isClientName, isProjectCall, originOf } from '../calls/clients.js';
import { meaningOf, type Context } from '../context.js';
import { definedSource } from '../sources.js';
import { chainAfter, chainLinks, withoutCasts } from './chains.js';

/** How a builder comes to be: from a step that names a table, a call of the client, or a helper. */
type StartKind = 'step' | 'client' | 'factory';

/** Finds the expressions at which one library's builders start. */
export class Starts {
  constructor(private readonly context: () => Context) {}

  ruleOf(name: string): StepRule | undefined {
    return meaningOf(this.#style?.steps, name);
  }

  /** The rule of a call that is a step. `on('query', listener)` is none, though `on('a', 'b')` is. */
  ruleAt({ name, args }: Call): StepRule | undefined {
    const rule = this.ruleOf(name);
    return rule?.listens && args.length === 2 && args[1]!.kind === 'function' ? undefined : rule;
  }

  /** The starts in a file, but for those of subqueries, which are read with the query around them. */
  in(unit: SourceUnit): Expr[] {
    if (!this.#style) return [];
    const { starts, hints = [], callable, steps } = this.#style;
    const named = [...starts, ...hints].flatMap((name) => unit.calls.get(name) ?? []);
    const continued = Object.keys(steps)
      .filter((name) => isTelling(steps[name]!) || name === 'select')
      .flatMap((name) => unit.calls.get(name) ?? [])
      .flatMap((step) => this.#bottoms(step));
    const bare = callable
      ? [...unit.calls].flatMap(([name, calls]) => (isClientName(this.context(), name) ? calls : []))
      : [];
    // What a factory of this file makes may go straight into a helper.
    const made = named.flatMap(({ owner }) =>
      owner.name && !owner.async ? (unit.calls.get(owner.name) ?? []) : [],
    );
    return unique([...named, ...continued, ...bare, ...made]).filter(
      (expr) => this.kindOf(expr) && !this.isNested(expr),
    );
  }

  kindOf(expr: Expr): StartKind | undefined {
    if (!this.#style || (expr.kind !== 'call' && expr.kind !== 'member')) return undefined;
    return this.#kinds(expr);
  }

  readonly #kinds = derive((expr: Expr): StartKind | undefined => this.#classify(expr), {
    inCycle: () => undefined,
  });

  /** The start of the builder that an expression holds, found through chains and local variables. */
  beneath(given: Expr): Expr | undefined {
    let expr: Expr | undefined = given;
    const seen = new Set<Expr>();
    while (expr && !seen.has(expr)) {
      seen.add(expr);
      if (this.kindOf(expr)) return expr;
      if (expr.kind === 'cast') expr = expr.value;
      else if (expr.kind === 'member' && meaningOf(this.#style?.getters, expr.name)) expr = expr.object;
      else if (expr.kind === 'choice') expr = expr.then;
      else if (expr.kind === 'ref')
        expr = expr.variable.writes.find(({ value }) => value.kind !== 'literal')?.value;
      else if (expr.kind === 'call' && !isEnd(this.ruleOf(expr.name)))
        expr = receiverOf(expr) ?? expr.args[0];
      else return undefined;
    }
    return undefined;
  }

  /** The functions that a factory runs. */
  factories({ expr, frame }: Term): Frame[] {
    const { flow, definitions } = this.context().services;
    if (expr.kind !== 'member') return flow.callees({ expr, frame });
    const self = expr.object.kind === 'this' ? thisClass(expr) : undefined;
    const getter = self && definitions.classMember(self.class, expr.name, self.static);
    if (getter?.accessor !== 'get' || getter.value?.kind !== 'function') return [];
    return [
      flow.frames.of({ fn: getter.value, at: expr, args: [], receiver: expr.object }, frame, undefined),
    ];
  }

  /** Whether every caller of a function goes on to build on what it returns, and so is a site itself. */
  isContinuedByCallers(fn: Fn): boolean {
    if (fn.async || !fn.name) return false;
    const { hops, entries } = this.context().services.graph.callers(fn);
    return (
      entries.length === 0 &&
      hops.length > 0 &&
      hops.every(
        ({ at }) => this.kindOf(at) === 'factory' && (at.owner.unit === fn.unit || this.#isContinued(at)),
      )
    );
  }

  /** Whether an expression is written inside a condition, a join or the columns of another query. */
  isNested(expr: Expr): boolean {
    const maker = expr.kind === 'call' ? receiverOf(expr) : undefined;
    const { parameter, owner } = maker?.kind === 'ref' ? maker.variable : {};
    const isEmbedded = owner?.parent.kind === 'call' && this.ruleOf(owner.parent.name)?.embeds;
    if (parameter && !isEmbedded && this.#style?.subqueryMakers?.includes(parameter.name)) return true;
    for (let at: Node = expr; at.parent !== at; at = at.parent) {
      if (at.kind === 'await' || (at.kind === 'function' && (at.async || at.parent.kind !== 'call'))) break;
      const parent: Node = at.parent;
      if (parent.kind !== 'call' || parent.callee === at || !receiverOf(parent)) continue;
      const rule = this.ruleAt(parent);
      if (rule?.filter ?? rule?.join ?? this.#style?.nests?.includes(parent.name)) return true;
    }
    return false;
  }

  get #style(): BuilderStyle | undefined {
    return this.context().library.builder;
  }

  #isHandedToHelper(expr: Expr): boolean {
    const { parent } = rewrap(expr);
    const uses =
      parent.kind === 'assign' && parent.target.kind === 'ref' ? parent.target.variable.reads : [expr];
    return uses.some((use) => {
      const call = use.parent.kind === 'await' ? undefined : callGiven(use);
      return !!call && this.context().services.definitions.functionOf(call.callee) !== undefined;
    });
  }

  #isContinued(expr: Expr): boolean {
    return this.#nextSteps(expr).some(({ name }) => isTelling(this.ruleOf(name) ?? {}) || name === 'select');
  }

  /** What a step may be built on: the links before it, a getter, or the chains that a variable holds. */
  #bottoms(step: Call): Expr[] {
    const links = chainLinks(step);
    const receiver = receiverOf(links.at(-1)!);
    const base = receiver && withoutCasts(receiver);
    const held = base?.kind === 'ref' ? base.variable.writes.flatMap(({ value }) => chainLinks(value)) : [];
    return [...links.slice(1), ...held, ...(base?.kind === 'member' ? [base] : [])];
  }

  /** The calls that are made on a value, directly or through a variable. */
  #nextSteps(expr: Expr): Call[] {
    const { parent } = rewrap(expr);
    if (parent.kind === 'assign' && parent.target.kind === 'ref') {
      return parent.target.variable.reads.flatMap((read) => chainAfter(read));
    }
    return chainAfter(expr);
  }

  #classify(expr: Expr): StartKind | undefined {
    if (expr.kind === 'member')
      return expr.object.kind === 'this' && this.#isFactory(expr) ? 'factory' : undefined;
    if (expr.kind !== 'call' || expr.form) return undefined;
    const { starts, hints, callable } = this.#style!;
    const receiver = receiverOf(expr);
    if (receiver && this.beneath(receiver) && !this.ruleOf(expr.name)?.restarts) return undefined;
    if (
      receiver &&
      (starts.includes(expr.name) || (this.ruleOf(expr.name)?.restarts && this.beneath(receiver)))
    )
      return this.#isOwnMethod(expr) ? undefined : 'step';
    if (receiver && hints?.includes(expr.name) && this.#namesTable(expr, receiver)) return 'step';
    if (this.ruleOf(expr.name) && expr.name !== 'table') return undefined;
    if (this.#isFactory(expr)) return 'factory';
    return callable && this.#callsClient(expr) ? 'client' : undefined;
  }

  /** A repository of the project's own may well have a method of the same name. */
  #isOwnMethod(call: Call): boolean {
    const { definitions, types } = this.context().services;
    const isDeclared =
      types.of(call.callee).some(({ kind }) => kind === 'function') &&
      types.of(receiverOf(call)!).some((type) => type.kind === 'object' && type.class);
    return isDeclared || definitions.functionOf(call.callee) !== undefined;
  }

  #namesTable(call: Call, receiver: Expr): boolean {
    const context = this.context();
    const [table, second] = call.args;
    if (!table || second?.kind === 'function' || withoutCasts(receiver).kind === 'global') return false;
    const steps = [...chainLinks(receiver), ...this.#nextSteps(call)].filter(({ name }) => this.ruleOf(name));
    const hasValueTables = context.schema.tableOf !== undefined;
    const isDefined = definedSource(context, { expr: table }) !== undefined;
    if (steps.length === 0 && !isDefined && !isClientName(context, chainNames(receiver)[0])) return false;
    if (hasValueTables && context.services.definitions.textOf(table) !== undefined) return false;
    if (isProjectCall(context, call, receiver)) return false;
    // A table may be the key of a map.
    if (context.services.types.of(receiver).some(({ kind }) => kind === 'collection')) return false;
    if (isDefined) return true;
    if (chainNames(receiver).includes('schema') && withoutCasts(receiver).kind !== 'call') return false;
    const origin = originOf(context, receiver);
    const fits = steps.some(({ name }) => isTelling(this.ruleOf(name)!) || name === 'set');
    if (hasValueTables) return origin !== 'other' && (fits || (origin === 'own' && steps.length > 0));
    return origin === 'own' || (origin === 'unknown' && fits);
  }

  #callsClient(call: Call): boolean {
    const context = this.context();
    const [table] = call.args;
    if (!table || table.kind === 'function' || isConfiguration(call, context)) return false;
    const isNamed = isClientName(context, call.name);
    const isContinued = this.#isContinued(call);
    const hasFilter = this.#nextSteps(call).some(({ name }) => name.startsWith('where'));
    if (!isNamed && !hasFilter && !(isContinued && (isText(table, context) || !receiverOf(call))))
      return false;
    if (isProjectCall(context, call, call.callee)) return false;
    const origin = originOf(context, call.callee);
    if (origin !== 'unknown') return origin === 'own' && (isContinued || isText(table, context));
    return isContinued && (isNamed || (hasFilter && isText(table, context)));
  }

  #isFactory(expr: Call | Member): boolean {
    if (!this.#isContinued(expr) && (expr.parent.kind === 'await' || !this.#isHandedToHelper(expr)))
      return false;
    const { program, definitions } = this.context().services;
    const returnsBuilder = (fn: Fn): boolean =>
      !fn.async && fn.returned.some((result) => this.beneath(result)?.owner === fn);
    // Value flow is costly, so it is asked only if some function of that name could be the one.
    const defined = expr.kind === 'call' ? definitions.functionOf(expr.callee) : undefined;
    const namesakes = defined
      ? [defined]
      : program
          .unitsWith(Mention.function, expr.name)
          .flatMap(({ functions }) => functions.filter(({ name }) => name === expr.name));
    return namesakes.some(returnsBuilder) && this.factories({ expr }).some(({ fn }) => returnsBuilder(fn));
  }
}

/** Whether a step is one that only a query has. */
function isTelling({ filter, action, rows, outcome, join }: StepRule): boolean {
  return (filter ?? action ?? rows ?? outcome ?? join) !== undefined;
}

function isEnd(rule: StepRule | undefined): boolean {
  return !!(rule?.runs ?? rule?.leaves);
}

function isText(expr: Expr, { services }: Context): boolean {
  return expr.kind === 'template' || services.definitions.textOf(expr) !== undefined;
}

/** `knex(config)` makes the client, and `client(table)` a query. */
function isConfiguration(call: Call, { services }: Context): boolean {
  const callee = services.definitions.of(call.callee);
  const holder = callee.kind === 'member' ? services.definitions.of(callee.object) : callee;
  return holder.kind === 'module' && services.program.resolve(holder).kind === 'package';
}
