import type { Call, Expr, Fn, Member, Node } from '../../facts/syntax.js';
import { chainNames, functionName, offsetOf, rewrap, unitOf } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { callsNamed, isNamed } from '../../queries/filters/trusted.js';
import type { QueryServices } from '../../queries/services.js';
import { remember } from '../../support/collections.js';
import { choice, mapOptions } from '../origins/choices.js';
import { truthOf } from '../origins/conditions.js';
import { all, ALWAYS, factsSince, type Fact, type Path } from '../origins/fact.js';
import { FALSE, ingredientsOf, pending, session, unknown, type Origin } from '../origins/origin.js';

/** The part of an activation that a declaration adds to. */
interface Run {
  readonly trace: { readonly sessionFrom: Set<'call' | 'slot'>; readonly statics: Map<unknown, Origin> };
  path: Path | undefined;
  assume(fact: Fact): void;
}

/** What the config and the directives vouch for: guards, authorities and the session. */
export class Declared {
  readonly #sessions: string[];

  constructor(private readonly services: QueryServices) {
    this.#sessions = [...services.config.session.user, ...services.config.session.tenant];
  }

  session({ trace }: Run, name: string): Origin {
    trace.sessionFrom.add('call');
    return remember(trace.statics, `session ${name}`, () => session(name));
  }

  /** Whether the config names a path, such as `req.principal.shop`, or its end. */
  holdsSession(expr: Member): boolean {
    if (this.#sessions.length === 0) return false;
    const names = chainNames(expr).reverse();
    return names.some(
      (_, start) => start < names.length - 1 && matchesAny(this.#sessions, names.slice(start).join('.')),
    );
  }

  /** Whether the config says anything of a call. */
  isNamed(call: Call): boolean {
    const { guards, authorities } = this.services.config;
    return (
      this.givesSession(call) ||
      callsNamed(this.services, guards, call) ||
      callsNamed(this.services, authorities, call)
    );
  }

  givesSession(call: Call): boolean {
    return isNamed(this.services, this.#sessions, call.callee);
  }

  /** What holds inside a function that is itself an authority. */
  grantedTo(fn: Fn): Fact {
    const { config, directives } = this.services;
    const [directive] = directives.hasAuthority(fn.unit) ? directives.on(fn, 'authority') : [];
    const isListed =
      config.authorities.length > 0 &&
      fn.name !== '' &&
      [fn.name, functionName(fn)].some((name) => matchesAny(config.authorities, name));
    const reason = directive ? `an authority: ${directive.reason}` : isListed && `${fn.name} grants it`;
    return reason ? { kind: 'authority', reason, at: fn } : ALWAYS;
  }

  /** The authority that a directive puts on a node. */
  markOn(node: Node): Fact | undefined {
    const unit = unitOf(node);
    if (!this.services.directives.hasAuthority(unit)) return undefined;
    const offset = offsetOf(node);
    const [directive] = this.services.directives.over(unit, { start: offset, end: offset }, 'authority');
    return directive && { kind: 'authority', reason: `an authority: ${directive.reason}`, at: node };
  }

  /** A marked member, such as `user.isOperator`, is an authority where it is truthy. */
  marked(expr: Member, value: Origin): Origin {
    const mark = this.markOn(expr);
    return mark && isTested(expr) ? onlyIfTruthy(value, mark) : value;
  }

  /** What a middleware is declared to be. */
  asMiddleware(expr: Expr): Fact {
    const { config, definitions } = this.services;
    const named = expr.kind === 'call' ? expr.callee : expr;
    const reason = `${chainNames(named)[0]} grants it`;
    if (isNamed(this.services, config.authorities, named)) return { kind: 'authority', reason, at: expr };
    if (isNamed(this.services, config.guards, named)) return { kind: 'vouched', reason, at: expr };
    return this.markOn(expr) ?? this.markOn(definitions.of(expr)) ?? ALWAYS;
  }

  #authorityOf(call: Call): Fact | undefined {
    const isListed = callsNamed(this.services, this.services.config.authorities, call);
    return isListed ? { kind: 'authority', reason: `${call.name} grants it`, at: call } : this.markOn(call);
  }

  /** Makes a call. An authority covers the call itself, its callbacks and what follows it. */
  around(run: Run, { at, args }: { at: Call; args: readonly Origin[] }, make: () => Origin): Origin {
    const authority = this.#authorityOf(at);
    if (authority) {
      const before = run.path;
      run.assume(authority);
      const inside = run.path;
      const granted = make();
      const gained = factsSince(run.path, inside);
      run.path = before;
      run.assume(all(gained));
      return this.whenPassed(run, at, authority, granted);
    }
    const result = make();
    if (!callsNamed(this.services, this.services.config.guards, at)) return result;
    const values = [...ingredientsOf([...args, result])].filter(({ kind }) =>
      /^(?:input|unknown|row|column)$/.test(kind),
    );
    const vouched = values.map((of): Fact => ({ kind: 'vouched', of, reason: `${at.name} checks it`, at }));
    return this.whenPassed(run, at, all(vouched), result);
  }

  /** A check that answers counts where it says yes, and one that throws counts once it has returned. */
  whenPassed(run: Run, at: Call, fact: Fact, result: Origin): Origin {
    const answers = isAsked(at);
    if (result.kind === 'pending')
      return answers
        ? pending(onlyIfTruthy(result.value, fact), result.ensures, result.run)
        : pending(result.value, all([result.ensures, fact]), result.run);
    if (answers) return onlyIfTruthy(result, fact);
    run.assume(fact);
    return result;
  }
}

function onlyIfTruthy(value: Origin, fact: Fact): Origin {
  return mapOptions(value, (origin) =>
    choice([
      {
        when: all([truthOf(origin, true), fact]),
        origin: origin.kind === 'constant' && origin.value === undefined ? unknown(undefined) : origin,
      },
      { when: truthOf(origin, false), origin: FALSE },
    ]),
  );
}

function isTested(expr: Expr): boolean {
  const outer = rewrap(expr);
  const { parent } = outer;
  if (parent.kind === 'arm' || parent.kind === 'choice') return parent.test === outer;
  return parent.kind === 'operation' && /^(?:!|&&|\|\||==|!=)$/.test(parent.operator);
}

/** Whether the code tests a call's result, at once or through a variable. */
export function isAsked(call: Call): boolean {
  const { parent } = rewrap(call);
  const held = parent.kind === 'assign' && parent.target.kind === 'ref' ? parent.target.variable.reads : [];
  return isTested(call) || held.some(isTested);
}
