import type { Call, Expr } from '../../facts/syntax.js';
import { append } from '../../support/collections.js';
import { derive, deriveOnce } from '../../support/tracking/derive.js';
import type { FlowServices } from './services.js';
import type { Term } from '../flow/frame.js';
import { receiverOf, unwrap } from '../../program/nodes.js';
import { LIMITS } from '../../model/limits.js';
import type { Spelling } from './spelling.js';

/** A router, known by the expression that makes it. A function stands for the router that it is given. */
interface Router {
  origin: Expr;
  /** What it puts before its own routes, outermost first. */
  prefixes: Term[];
  /** Which parameter it is, where the origin is a function. */
  position?: number;
}

interface Mount {
  call: Call;
  argument: Expr;
}

/** Tells which router an expression is. Value flow cannot: to it, all that a package makes is one value. */
export class Routers {
  readonly #chainable: ReadonlySet<string>;

  constructor(
    private readonly services: FlowServices,
    private readonly spelling: Spelling,
  ) {
    const { entries, mounts, routers } = services.adapters;
    const registrars = entries.flatMap((entry) =>
      'calls' in entry && entry.kind === 'request' ? entry.calls : [],
    );
    this.#chainable = new Set([...registrars, ...mounts, ...routers.prefixes]);
  }

  of(start: Term): Router {
    const prefixes: Term[] = [];
    let term = start;
    for (let steps = 0; steps < LIMITS.routerSteps; steps++) {
      term = this.spelling.resolve(term);
      const { expr, frame } = term;
      const prefix = expr.kind === 'call' && this.#prefixIn(expr, term);
      if (prefix) prefixes.unshift(prefix);
      if (expr.kind === 'ref' && expr.variable.parameter) {
        const { owner, parameter } = expr.variable;
        return { origin: owner, prefixes, position: owner.parameters.indexOf(parameter) };
      }
      const next = this.#source(expr, frame);
      if (!next) break;
      term = next;
    }
    return { origin: term.expr, prefixes };
  }

  /** The calls that mount a router on another. */
  mountsOf(origin: Expr): Mount[] {
    return this.#mounts().get(origin) ?? [];
  }

  readonly #mounts = deriveOnce((): Map<Expr, Mount[]> => {
    const { adapters, program } = this.services;
    const mounts = new Map<Expr, Mount[]>();
    for (const call of [...adapters.mounts].flatMap((name) => program.calls(name))) {
      for (const argument of receiverOf(call) ? call.args : []) {
        const items = argument.kind === 'array' ? argument.items : [argument];
        for (const expr of items) append(mounts, this.of({ expr }).origin, { call, argument });
      }
    }
    return mounts;
  });

  /** The calls of one method that are made on a router. */
  callsOn(origin: Expr, name: string): Call[] {
    return this.#callsByRouter(name).get(origin) ?? [];
  }

  readonly #callsByRouter = derive((name: string): Map<Expr, Call[]> => {
    const byRouter = new Map<Expr, Call[]>();
    for (const call of this.services.program.calls(name)) {
      const expr = receiverOf(call);
      if (expr) append(byRouter, this.of({ expr }).origin, call);
    }
    return byRouter;
  });

  #prefixIn(call: Call, { frame }: Term): Term | undefined {
    const { prefixes } = this.services.adapters.routers;
    const first = call.args[0] && { expr: call.args[0], frame };
    if (!first || prefixes.includes(call.name)) return first;
    return call.form === 'new' ? this.spelling.option(first, prefixes) : undefined;
  }

  /** Where the same router comes from, one step back. */
  #source(expr: Expr, frame: Term['frame']): Term | undefined {
    const { definitions, flow, program } = this.services;
    if (expr.kind === 'member') return this.spelling.fieldValues(expr).map((value) => ({ expr: value }))[0];
    if (expr.kind === 'module') {
      const unit = program.imported(expr);
      const [value] = unit ? definitions.exported(unit, 'default') : [];
      return value && { expr: value };
    }
    if (expr.kind !== 'call' || expr.form === 'new') return undefined;
    const fn = this.spelling.calleeOf(expr);
    const returned = fn?.returned.at(-1);
    if (fn && returned && unwrap(returned).kind !== 'this') {
      return { expr: returned, frame: flow.frames.of({ fn, at: expr, args: expr.args }, frame, undefined) };
    }
    const receiver = receiverOf(expr);
    // `router.routes()` stands for the router, where `express.Router()` makes one.
    const isView = expr.args.length === 0 && /^(?:routes|middleware)$/.test(expr.name);
    if (receiver && (isView || this.#chainable.has(expr.name))) return { expr: receiver, frame };
    const [wrapped] = expr.args;
    return wrapped && definitions.functionOf(wrapped) ? { expr: wrapped, frame } : undefined;
  }
}
