import type { StepRule } from '../../adapters/data/library.js';
import type { Call, Expr, Fn, Node } from '../../facts/syntax.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { receiverOf, thisOwner } from '../../program/nodes.js';
import { isLibraryExport } from '../calls/clients.js';
import { meaningOf } from '../context.js';
import { unknownName, unread } from '../predicate.js';
import { calleesOf } from '../../values/callees.js';
import { locate } from '../../values/locate.js';
import { callsNamed } from '../filters/trusted.js';
import { LIMITS } from '../../model/limits.js';
import { chainLinks } from './chains.js';
import { ControlWalk, type Held, type Holder } from './control-walk.js';
import { EMPTY_DRAFT, merge, withFilter, type Draft } from './draft.js';
import { afterGetter, afterStep, firstDraft, isKnownStep } from './steps.js';

const EMBEDS: StepRule = { embeds: true };

/** Runs the code around one builder, to find every state in which it is sent to the database. */
export class BuilderWalk extends ControlWalk {
  /** Every expression that had the builder, or its result, as its value. */
  readonly values: Expr[] = [];
  /** It was given to the query around it, or returned to callers that finish it. */
  handedOn = false;
  last: Draft | undefined;
  /** Inside a factory, whichever builder starts is the one that is followed. */
  #factory: Fn | undefined;

  /** Follows the builder from its start to the end of the function that holds it. */
  follow(frame: Frame | undefined): void {
    let statement: Node = this.start!;
    while (statement.parent.kind !== 'function' && statement.parent.kind !== 'arm')
      statement = statement.parent;
    this.frame = frame;
    this.visit(statement);
    const [holder] = this.holdings?.keys() ?? [];
    if (holder && !('kind' in holder)) {
      [this.ends.length, this.values.length, this.exits, this.holdings] = [
        0,
        0,
        [],
        new Map<Holder, Draft>(),
      ];
      this.block(holder.owner.body);
    }
    for (const { held } of this.exits) {
      if (!held) continue;
      if (this.context.starts.isContinuedByCallers(this.start!.owner)) this.handedOn = true;
      else this.ends.push(held.draft);
    }
    if (this.ends.length === 0 && !this.handedOn && this.last) this.ends.push(this.last);
  }

  /** The builder that an expression holds, for a subquery. */
  draftOf({ expr, frame }: Term): Draft | undefined {
    this.frame = frame;
    const held = this.visit(expr);
    if (held ?? expr.kind !== 'ref') return held?.draft;
    this.follow(frame);
    return this.last;
  }

  /** What a callback makes of a builder that it is given first, and as `this`. */
  apply(callback: Term, draft: Draft, args: Expr[] = []): Draft | undefined {
    const { definitions, flow } = this.context.services;
    const { expr, frame } = locate(callback).source;
    const [made] = expr.kind === 'call' ? flow.callees({ expr, frame }) : [];
    const fn = definitions.functionOf(made?.fn.returned.length === 1 ? made.fn.returned[0]! : expr);
    if (!fn || this.depth >= LIMITS.builderHelpers) return undefined;
    const bound = flow.frames.of(
      { fn, at: callback.expr, args: [callback.expr, ...args] },
      callback.frame,
      made ?? frame,
    );
    const holders = [fn.unit.variable(fn.parameters[0]?.slot), fn].filter((holder) => holder !== undefined);
    const exits = this.enter(
      bound,
      holders.map((holder) => [holder, draft]),
    );
    const results = exits.map(({ held, holdings }) => {
      const changed = holders.map((holder) => holdings.get(holder)).find((other) => other !== draft);
      return (this.#isMutable ? (changed ?? held?.draft) : held?.draft) ?? draft;
    });
    return results.length > 0 ? results.reduce(merge) : draft;
  }

  get #isMutable(): boolean {
    return this.context.library.builder!.mutable;
  }

  protected visit(node: Node): Held | undefined {
    if (!this.holdings) return undefined;
    const held = this.#evaluate(node);
    if (held) {
      this.last = held.draft;
      this.values.push(node as Expr);
    }
    return held;
  }

  #evaluate(node: Node): Held | undefined {
    if (node === this.start || (node.owner === this.#factory && this.context.starts.kindOf(node as Expr))) {
      return this.#begin(node as Expr);
    }
    switch (node.kind) {
      case 'ref':
      case 'this': {
        const holder = node.kind === 'ref' ? node.variable : thisOwner(node);
        const draft = this.holdings!.get(holder);
        return draft && { draft, holder };
      }
      case 'cast':
        return this.visit(node.value);
      case 'call':
        return this.#call(node);
      case 'assign':
        return this.#assign(node.target, this.visit(node.value));
      case 'member': {
        const held = this.visit(node.object);
        const draft = held && afterGetter(this.context, held.draft, node);
        return draft && this.#changed(draft, held.holder);
      }
      default:
        return this.control(node);
    }
  }

  #begin(start: Expr): Held | undefined {
    const { context } = this;
    const kind = context.starts.kindOf(start);
    const term = { expr: start, frame: this.frame };
    if (kind === 'client') return { draft: firstDraft(context, term) };
    if (kind === 'step') {
      const isFresh = context.starts.ruleOf((start as Call).name)?.restarts;
      const earlier = isFresh ? [] : chainLinks(start).slice(1).reverse();
      const before = earlier.reduce(
        (draft, call) => afterStep(context, this, draft, call, this.frame),
        EMPTY_DRAFT,
      );
      return this.#step(start as Call, { draft: before });
    }
    const outer = this.#factory;
    const drafts = (this.depth < LIMITS.builderHelpers ? context.starts.factories(term) : []).flatMap(
      (frame) => {
        this.#factory = frame.fn;
        return this.enter(frame, []).flatMap(({ held }) => held?.draft ?? []);
      },
    );
    this.#factory = outer;
    return {
      draft: drafts.length > 0 ? drafts.reduce(merge) : lost(EMPTY_DRAFT, 'its start could not be read'),
    };
  }

  #assign(target: Expr, held: Held | undefined): undefined {
    if (target.kind !== 'ref')
      return this.run(held && { draft: lost(held.draft, 'the builder is stored in a field') });
    if (held) this.hold(target.variable, held.draft);
    else if (this.holdings?.has(target.variable))
      (this.holdings = new Map(this.holdings)).delete(target.variable);
  }

  #call(call: Call): Held | undefined {
    const receiver = receiverOf(call);
    const held = this.visit(receiver ?? call.callee);
    if (held && receiver) return this.#step(call, held);
    const given = call.args.map((arg) => this.visit(arg));
    const position = given.findIndex(Boolean);
    return position < 0 ? undefined : this.#pass(call, given[position]!, position);
  }

  #step(call: Call, { draft, holder, mayHaveRun }: Held): Held | undefined {
    const { context } = this;
    const rule = context.starts.ruleOf(call.name);
    if (rule?.leaves) return undefined;
    if (rule?.restarts && call !== this.start && call.owner !== this.#factory) return undefined;
    const next = afterStep(context, this, draft, call, this.frame);
    if (!isKnownStep(context, call)) {
      if (mayHaveRun) return this.run({ draft });
      return this.#changed(
        { ...next, unknown: draft.unknown ?? unknownName(call, 'method', call.name) },
        holder,
      );
    }
    if (rule?.runs) {
      this.values.push(call);
      return this.run({ draft: next });
    }
    return this.#changed(next, rule?.copies ? undefined : holder);
  }

  #changed(draft: Draft, holder: Holder | undefined): Held {
    if (!holder || !this.#isMutable) return { draft };
    this.hold(holder, draft);
    return { draft, holder };
  }

  /** The builder is an argument of a call. */
  #pass(call: Call, held: Held, position: number): Held | undefined {
    const { services, library, starts } = this.context;
    const { draft, holder } = held;
    if (callsNamed(services, services.config.scopes, call)) {
      return this.#changed(withFilter(draft, 'and', { kind: 'trusted', name: call.name }), holder);
    }
    const isStep = !!receiverOf(call) || isLibraryExport(this.context, call.callee);
    const isHarmless = isStep && library.builder!.harmless?.includes(call.name);
    const rule = isHarmless ? EMBEDS : isStep ? starts.ruleOf(call.name) : undefined;
    const isOwn =
      !!(rule ?? meaningOf(library.filters?.functions, call.name)) &&
      !services.definitions.functionOf(call.callee);
    const callees = this.depth < LIMITS.builderHelpers && !isOwn ? calleesOf(services, call, this.frame) : [];
    if (callees.length === 0) {
      const isPart = rule
        ? (rule.filter ?? rule.join ?? library.builder!.nests?.includes(call.name))
        : meaningOf(library.filters?.functions, call.name);
      if (isPart) this.handedOn = true;
      else if (rule ?? isBuiltIn(call)) this.run(held);
      else {
        const reason = `it is handed to ${call.name || 'a function'}, which is not analysed`;
        return { ...this.#changed(lost(draft, reason), holder), mayHaveRun: true };
      }
      return undefined;
    }
    const results = callees.flatMap((frame) => {
      const parameter = frame.fn.unit.variable(frame.fn.parameters[position]?.slot);
      const exits = this.enter(frame, parameter ? [[parameter, draft]] : []);
      return exits.map((exit) => ({ ...exit, after: exit.holdings.get(parameter!) ?? draft }));
    });
    if (results.length > 0) this.#changed(results.map(({ after }) => after).reduce(merge), holder);
    const returned = results.flatMap((result) => result.held?.draft ?? []);
    return returned.length > 0 ? this.#changed(returned.reduce(merge), holder) : undefined;
  }
}

function isBuiltIn(call: Call): boolean {
  return call.name === 'push' || (receiverOf(call) ?? call.callee).kind === 'global';
}

function lost(draft: Draft, reason: string): Draft {
  return withFilter(draft, 'and', unread(reason));
}
