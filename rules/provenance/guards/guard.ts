import type { Call, Expr, Node, Variable } from '../../facts/syntax.js';
import type { SiteServices } from '../services.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { describePlace, receiverOf, unwrap } from '../../program/nodes.js';
import { isIdName } from '../../tables/names.js';
import type { DataCalls } from '../../queries/calls/data-calls.js';
import { always, type Predicate } from '../../queries/predicate.js';
import type { DataCall, Query } from '../../queries/query.js';
import { calleesOf } from '../../values/callees.js';
import { Dominance } from '../../values/dominance.js';
import { Mentions } from '../../values/mentions.js';
import { holderOf, isPartOf, isPosition, isSame, ITEM, locate, type Place } from '../../values/place.js';
import { isSupplied, presenceOf } from '../../values/presence.js';
import { callsNamed } from '../../queries/filters/trusted.js';
import type { Chain } from '../verdicts/grade.js';
import { hasFinished, isAsked, isAwaited } from './settled.js';
import { isSameSubject, subjectOf, type Subject } from './subject.js';

/** What a guard needs to know of the rest of the program. */
export interface Knowledge {
  services: SiteServices;
  calls: DataCalls;
  /** Whether the rows of a data call are the caller's. */
  owns(call: DataCall, frame: Frame | undefined): boolean;
  /** Whether a value is proved to be the caller's. */
  isOwned(value: Term, path?: readonly string[]): boolean;
  /** Remembers what all the callers of a function pass for one of its parameters. */
  passedTo(parameter: Variable, what: string, work: () => Chain[]): Chain[];
}

/** What a test found of a lookup's result: some row, one for each id, none, or one whose tenant is the caller's. */
type Finding = 'some' | 'each' | 'absent' | 'matching';

/** Calls that values are passed to all the time, and that check nothing. */
const IDLE =
  /^(?:push|map|filter|forEach|stringify|parse|join|includes|log|info|debug|warn|error|json|send)$/;
const MAX_HELPERS = 4;
export const GUARD_STEPS = 5000;

/** Looks for a check that one value is the caller's, on every path to a point. */
export class Guard {
  readonly dominance: Dominance;
  #reason: string | undefined;
  #depth = 0;

  constructor(
    private readonly knowledge: Knowledge,
    private readonly target: Place,
    private readonly subject?: Subject,
    budget = { steps: GUARD_STEPS },
  ) {
    this.dominance = new Dominance(knowledge.services.definitions, {
      ran: (node, frame) => node.kind === 'call' && this.passed(node, frame),
      tested: (expr, holds, frame) => this.#tested(expr, holds, frame),
      budget,
      within: new Mentions(target),
      loops: target.path.includes(ITEM),
    });
  }

  /** The check, in words. */
  before(point: Node, frame: Frame | undefined): string | undefined {
    return this.dominance.before(point, frame) ? this.#reason : undefined;
  }

  /** Whether a call throws unless the value is the caller's. */
  passed(call: Call, frame: Frame | undefined): boolean {
    const { services, calls } = this.knowledge;
    if (IDLE.test(call.name) || call.form === 'new') return false;
    const lookup = calls.behind(call);
    if (lookup) {
      const isCheck = (query: Query): boolean =>
        query.outcome === 'throws' &&
        this.#pins(query, false) &&
        (!!query.immediate || isAwaited(services, call));
      return calls.queries(lookup, frame).every(isCheck) && this.#checkedBy(lookup, frame);
    }
    if (!call.args.some((expr) => this.#mentions({ expr, frame }))) return false;
    const callees = calleesOf(services, call, frame);
    if (!hasFinished(services, call, callees.length === 0 || callees.some(({ fn }) => fn.async)))
      return false;
    if (callsNamed(services, services.config.guards, call))
      return !isAsked(call) && this.#because(`${call.name} checks it`);
    const isSettled =
      isAwaited(services, call) ||
      callees.every(({ fn }) => fn.returned.every((value) => unwrap(value).kind !== 'call'));
    return isSettled && this.#inHelpers(callees, (callee) => this.dominance.whenReturned(callee));
  }

  #because(reason: string): true {
    this.#reason = reason;
    return true;
  }

  #checkedBy(lookup: DataCall, frame: Frame | undefined): boolean {
    return (
      this.knowledge.owns(lookup, frame) &&
      this.#because(`the same id passed a scoped query at ${describePlace(lookup.call)}`)
    );
  }

  #inHelpers(callees: Frame[], test: (callee: Frame) => boolean): boolean {
    if (callees.length === 0 || this.#depth >= MAX_HELPERS) return false;
    this.#depth++;
    const result = callees.every(test);
    this.#depth--;
    return result;
  }

  /** Whether an argument is the value, holds it, or is the row that it names. */
  #mentions(term: Term, nesting = 0): boolean {
    const place = locate(term);
    if (isPartOf(this.target, place)) return true;
    const { root, path, frame } = place;
    const parts =
      root.kind === 'object'
        ? root.properties.flatMap(({ value }) => value ?? [])
        : root.kind === 'array'
          ? root.items
          : [];
    if (
      path.length === 0 &&
      nesting < 3 &&
      parts.some((expr) => this.#mentions({ expr, frame }, nesting + 1))
    )
      return true;
    const row = this.#isKeyOfRow(place) ? holderOf(place) : place;
    return isPartOf(this.target, row) || (root.kind === 'call' && this.#found(row, 'matching'));
  }

  #tested(test: Expr, holds: boolean, frame: Frame | undefined): boolean {
    const presence = presenceOf(test, holds);
    if (!presence) {
      const isEqual = test.kind === 'operation' && test.operator === (holds ? '==' : '!=');
      const [left, right] = isEqual ? test.operands.map((expr) => ({ expr, frame })) : [];
      return !!left && !!right && (this.#equal(left, right) || this.#equal(right, left));
    }
    const place = locate({ expr: presence.expr, frame });
    // A branch for a missing tenant is not taken by a caller that passes one.
    if (!presence.present)
      return (
        isSupplied(this.knowledge.services, { expr: presence.expr, frame }) || this.#found(place, 'absent')
      );
    return this.#isAmong(place) || this.#found(place, 'some');
  }

  /** `ids.includes(id)`, `rows.find((row) => row.id === id)`. */
  #isAmong({ root, path, frame }: Place): boolean {
    const list = root.kind === 'call' && path.length === 0 && receiverOf(root);
    const [first] = list ? root.args : [];
    if (!list || !first) return false;
    if (/^(?:includes|has)$/.test(root.name))
      return this.#equal({ expr: first, frame }, { expr: list, frame }, [ITEM]);
    const results =
      /^(?:find|some|every)$/.test(root.name) && first.kind === 'function' ? first.returned : [];
    return results.length > 0 && results.every((result) => this.dominance.implies(result, true, frame));
  }

  /** One value was found equal to another. */
  #equal(one: Term, other: Term, path: string[] = []): boolean {
    const [place, known] = [locate(one), locate(other, path)];
    if (known.root.kind === 'literal') return false;
    if (known.path.at(-1) === 'length') return this.#found(place, 'each');
    if (isSame(place, this.target))
      return this.knowledge.isOwned(other, path) && this.#because('it is compared with an id that is proved');
    const isKey = this.#isKeyOfRow(place);
    if (!isKey && !isIdName(place.path.at(-1) ?? '')) return false;
    // `row.project.tenantId` speaks for the row, as `row.tenantId` does.
    const row = {
      ...place,
      path: place.path.slice(0, place.root.kind === 'call' ? place.path.findLastIndex(isPosition) + 1 : -1),
    };
    if (isPartOf(known, row) || !this.#found(row, 'matching')) return false;
    return (
      (isKey || this.knowledge.isOwned(other, path)) &&
      this.#because(`the loaded row's ${place.path.at(-1)} is compared before use`)
    );
  }

  #isKeyOfRow({ path }: Place): boolean {
    const { tenancy } = this.knowledge.services;
    return (
      tenancy.isTenantKey(path.at(-1) ?? '') ||
      (path.at(-1) === 'id' && tenancy.isTenantKey(`${path.at(-2)}Id`))
    );
  }

  /** Whether finding this of a result proves the value. */
  #found(result: Place, finding: Finding): boolean {
    const { services, calls } = this.knowledge;
    const { root, frame } = result;
    if (
      finding === 'matching' &&
      isPartOf(this.target, result) &&
      (root.kind === 'call' || this.#isRow(result))
    )
      return true;
    if (root.kind !== 'call') return false;
    const lookup = calls.behind(root);
    if (lookup) {
      const fits = (query: Query): boolean =>
        (result.awaited || !!query.immediate) &&
        this.#pins(query, finding === 'each') &&
        (finding === 'matching' || isTelling(query, result));
      if (!calls.queries(lookup, frame).every(fits)) return false;
      if (finding === 'absent')
        return calls.queries(lookup, frame).every(isByIdAlone) && this.#because('no row has that id');
      return finding === 'matching' || this.#checkedBy(lookup, frame);
    }
    if (!root.args.some((expr) => this.#mentions({ expr, frame }))) return false;
    const callees = calleesOf(services, root, frame);
    if (!result.awaited && callees.some(({ fn }) => fn.async)) return false;
    if (finding === 'some' && callsNamed(services, services.config.guards, root))
      return this.#because(`${root.name} checks it`);
    return this.#inHelpers(callees, (callee) => this.#returns(callee, result, finding));
  }

  /** A parameter whose tenant is compared is a row only if the value is its own id, or the row itself. */
  #isRow(row: Place): boolean {
    return (
      this.target.path.length <= row.path.length + 1 &&
      !/^(?:body|query|params|input|data|dto|payload)$/.test(
        row.path.at(-1) ?? (row.root.kind === 'ref' ? row.root.variable.name : ''),
      )
    );
  }

  /** Whether each return of a helper either cannot give the finding, or proves the value. */
  #returns(callee: Frame, { path, awaited }: Place, finding: Finding): boolean {
    const holds = finding !== 'absent';
    const results = callee.fn.returned.filter(
      (expr) => truthOf(locate({ expr, frame: callee }, path)) !== !holds,
    );
    const proves = (expr: Expr): boolean => {
      if (finding !== 'matching' && this.dominance.before(expr, callee, callee.fn)) return true;
      const place = locate({ expr, frame: callee }, path);
      const { root, frame } = place;
      if (root.kind === 'choice' || (root.kind === 'operation' && /^(?:\?\?|\|\|)$/.test(root.operator))) {
        const arms = root.kind === 'choice' ? [root.then, root.else] : root.operands;
        return arms.every(
          (arm) => truthOf(locate({ expr: arm, frame }, place.path)) === !holds || proves(arm),
        );
      }
      if (root.kind === 'operation' && finding !== 'matching')
        return this.dominance.implies(root, holds, frame);
      return this.#found({ ...place, awaited: awaited || place.awaited }, finding);
    };
    return results.length > 0 ? results.every(proves) : !holds && this.dominance.whenReturned(callee);
  }

  /** Whether a query names the value among its conditions, as the same kind of row. */
  #pins({ sources, where, row, action }: Query, many: boolean): boolean {
    const { catalogue } = this.knowledge.services;
    const names =
      (table: string | null) =>
      (leaf: Predicate): boolean => {
        if (leaf.kind === 'related') return always(leaf.where, names(leaf.table));
        if (leaf.kind !== 'equals' || !leaf.value || (leaf.many && !many)) return false;
        if (!isSame(locate(leaf.value, leaf.many ? [ITEM] : []), this.target)) return false;
        const owner = sources.find(
          ({ alias, table: name }) => leaf.column.of !== undefined && [alias, name].includes(leaf.column.of),
        );
        const subject = subjectOf(catalogue, owner?.table ?? table, leaf.column.name);
        // An insert proves the id of its own row, and says nothing of the rows that it points at.
        return (
          !!subject &&
          (action !== 'insert' || subject.own) &&
          (!this.subject || isSameSubject(subject, this.subject))
        );
      };
    const isNamedToScope = (leaf: Predicate): boolean =>
      leaf.kind === 'trusted' &&
      leaf.call?.expr.kind === 'call' &&
      leaf.call.expr.args.some((expr) => this.#mentions({ expr, frame: leaf.call!.frame }));
    return always(
      action === 'insert' ? row! : where,
      (leaf) => names(sources[0]!.table)(leaf) || isNamedToScope(leaf),
    );
  }
}

/** An empty list is truthy, so only its length or an item of it tells. */
function isTelling({ outcome }: Query, { path }: Place): boolean {
  return outcome !== 'many' || (path.length > 0 && path.at(-1) !== 'rows' && path.at(-1) !== 'results');
}

function isByIdAlone({ where }: Query): boolean {
  return where.kind === 'equals';
}

/** Whether a value is truthy, where its syntax says. */
function truthOf({ root, path }: Place): boolean | undefined {
  if (root.kind === 'literal') return !!root.value;
  if (path.length > 0)
    return root.kind === 'object' &&
      root.properties.every((item) => item.kind === 'property' && item.name !== path[0])
      ? false
      : undefined;
  return root.kind === 'object' || (root.kind === 'call' && (root.form === 'new' || root.name === 'json'))
    ? true
    : undefined;
}
