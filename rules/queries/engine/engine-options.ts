import { descendants } from '../../facts/children.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr, Member, Node, Ref } from '../../facts/syntax.js';
import { remember, unique } from '../../support/collections.js';
import type { TableServices } from '../../tables/services.js';
import type { Frame } from '../../calls/flow/frame.js';
import { isBound } from '../../calls/flow/inputs.js';
import { compareNodes, describePlace, unwrap } from '../../program/nodes.js';
import { spread } from '../../values/read/bags.js';
import { turnsAt } from '../../values/read/control.js';
import {
  emptyBag,
  isNothing,
  opaque,
  truthOf,
  type Bag,
  type Field,
  type Opaque,
  type Reading,
  type Stored,
} from '../../values/read/reading.js';
import type { Scope } from '../../model/report.js';
import { present, type Type } from '../../program/types/type.js';
import type { Verdict } from '../data-site.js';

/** What one alternative of the options says. */
interface Facts {
  bag: Bag;
  flags: Node[];
  /** The flag may be false, or missing, as well. */
  mayLackFlag: boolean;
  statesFlag: boolean;
  tenant?: { field?: Field; certain: boolean } | undefined;
  system: boolean;
  unread?: Opaque | undefined;
}

/** Worst first: a call is only as scoped as its least scoped branch. */
export const SCOPE_ORDER: Scope[] = ['bypass', 'unknown', 'none', 'system', 'guarded', 'tenant', 'exempt'];

/** Reads the options of an engine call. Only they count, since they are all that the driver audits. */
export class EngineOptions {
  readonly #names = new Map<string, boolean>();

  constructor(private readonly services: TableServices) {}

  readonly #matters = (name: string): boolean => {
    const { tenancy, config } = this.services;
    return remember(
      this.#names,
      name,
      () =>
        name === 'context' ||
        tenancy.isTenantOption(name) ||
        tenancy.isBypassFlag(name) ||
        config.systemFlags.some((path) => path.split('.').includes(name)),
    );
  };

  /** The verdict is `mixed` when some of its branches or callers would get another. */
  judge(call: Call, args: Expr[], frame: Frame | undefined): Verdict & { mixed: boolean; stop?: Opaque } {
    const start = [emptyBag({ expr: call, frame })];
    const bags = args.reduce(
      (all, expr) => spread(all, this.services.reader.read({ expr, frame }, this.#matters)),
      start,
    );
    const facts = bags.flatMap((bag) => this.#factsOf(bag));
    const tenantNames = facts.flatMap(
      ({ tenant }) => tenant?.field?.terms.flatMap(({ expr }) => namesIn(expr)) ?? [],
    );
    const hasTenant = facts.some(({ tenant }) => tenant);
    for (const each of facts) {
      if (hasTenant && !each.tenant && this.#lacksOnlyTenant(each.bag, tenantNames))
        each.tenant = { certain: false };
    }
    const scopes = facts.map(scopeOf);
    const scope = SCOPE_ORDER.find((candidate) => scopes.includes(candidate)) ?? 'none';
    const flags = unique(facts.flatMap((each) => each.flags));
    const stop = facts.find(({ unread }) => unread)?.unread;
    return {
      scope,
      reason: this.#reason(scope, flags, stop),
      flags,
      system: facts.some(({ system }) => system),
      implicit: facts.some(({ system, statesFlag, tenant }) => system && !statesFlag && !tenant?.certain),
      mixed:
        scopes.some((other) => other !== scope) ||
        facts.some((each) => each.flags.length > 0 && each.mayLackFlag) ||
        flags.length > 1,
      ...(stop && { stop }),
    };
  }

  #reason(scope: Scope, flags: Node[], stop: Opaque | undefined): string {
    if (scope === 'bypass') return describeFlags(flags);
    if (scope === 'unknown') return `reading stopped at ${describeStop(stop!)}`;
    return scope === 'tenant'
      ? 'its options carry a tenant'
      : scope === 'system'
        ? 'a system context, and no tenant'
        : 'its options carry no tenant';
  }

  #factsOf(bag: Bag): Facts[] {
    const { tenancy, reader, config } = this.services;
    const facts: Facts = {
      bag,
      flags: [],
      mayLackFlag: false,
      statesFlag: false,
      system: false,
      tenant: this.#tenantIn(bag),
    };
    for (const [name, field] of bag.fields) {
      if (!tenancy.isBypassFlag(name)) continue;
      const values = field.terms.flatMap((term) => reader.read(term));
      const relayed = values.find(
        (value): value is Opaque =>
          value.kind === 'opaque' && (value.path.at(-1) === name || value.limit === true),
      );
      const isOn = (value: Reading): boolean =>
        truthOf(value) ?? !(value.kind === 'opaque' && (value.path.at(-1) === name || value.limit));
      if (values.some(isOn)) facts.flags.push(...flagSources(field, values.filter(isOn), name));
      facts.mayLackFlag ||= field.optional === true || !values.every(isOn);
      facts.statesFlag ||= !field.optional && !values.some(isNothing);
      facts.unread ??= relayed;
    }
    for (const unread of bag.unread) {
      const declared = this.#declared(unread);
      if (!declared || declared.mayBypass) facts.unread ??= unread;
      else if (declared.requiresTenant) facts.tenant ??= { certain: false };
      else if (declared.mayHaveTenant && !facts.tenant) facts.unread ??= unread;
    }
    facts.system = config.systemFlags.some((path) => this.#isSet(bag, path.split('.'), true));
    const contexts =
      bag.fields.get('context')?.terms.flatMap((term) => reader.read(term, this.#matters)) ?? [];
    const given = contexts.map((context) => this.#withContext(facts, context));
    return given.length === 0 || bag.fields.get('context')!.optional ? [facts, ...given] : given;
  }

  /** Whether a path of fields leads to something true. With `skipContext`, that is left to `#withContext`. */
  #isSet(holder: Reading, [name, ...rest]: string[], skipContext = false): boolean {
    if (name === undefined) return truthOf(holder) === true;
    if (holder.kind !== 'bag' || (skipContext && name === 'context' && rest.length > 0)) return false;
    const values = holder.fields.get(name)?.terms.flatMap((term) => this.#glance(term)) ?? [];
    return values.some((value) => this.#isSet(value, rest));
  }

  /** A value that depends on callers who are not known cannot be a constant, and is not worth reading. */
  #glance(term: Stored): Reading[] {
    const expr = unwrap(term.expr);
    const isReassigned = expr.kind === 'ref' && expr.variable.writes.some(({ declares }) => !declares);
    const isWritten = isReassigned || term.readings !== undefined || /^(?:object|choice)$/.test(expr.kind);
    return isWritten || isBound(term) ? this.services.reader.glance(term) : [opaque(term)];
  }

  #withContext(facts: Facts, context: Reading): Facts {
    const bag = { ...facts.bag, when: [...context.when, ...facts.bag.when] };
    const paths = this.services.config.systemFlags.map((path) => path.split('.'));
    const system =
      facts.system || paths.some(([first, ...rest]) => first === 'context' && this.#isSet(context, rest));
    const result = { ...facts, bag, system };
    if (context.kind === 'bag') result.tenant ??= this.#tenantIn(context);
    for (const unread of context.kind === 'bag'
      ? context.unread
      : context.kind === 'opaque'
        ? [context]
        : []) {
      const declared = result.tenant ? undefined : this.#declared(unread);
      // The caller's own context is handed on, with whatever tenant it has.
      if (declared?.declaresTenant) result.tenant = { certain: false };
      else if (!result.tenant && (!declared || declared.mayHaveTenant)) result.unread ??= unread;
    }
    return result;
  }

  #tenantIn(bag: Bag): Facts['tenant'] {
    const { tenancy } = this.services;
    for (const [name, field] of bag.fields) {
      if (field.optional === true || !tenancy.isTenantOption(name)) continue;
      const values = field.terms.flatMap((term) => this.#glance(term));
      if (!values.every(isNothing))
        return {
          field,
          certain: !values.some(isNothing) && field.terms.every(({ expr }) => this.#isDefined(expr, values)),
        };
    }
    return undefined;
  }

  /** Declared as never missing, or checked on the way here. */
  #isDefined(expr: Expr, values: Reading[]): boolean {
    const { types } = this.services;
    if (values.every(({ kind }) => kind !== 'opaque')) return true;
    const declared = types.of(expr);
    const isPlain =
      declared.length > 0 &&
      declared.every(({ kind }) => /^(?:primitive|text|collection|library)$/.test(kind));
    if (isPlain && !types.mayBeUndefined(expr)) return true;
    const spelling = namesIn(expr).join();
    return turnsAt(expr).some(({ test, holds }) => provesPresent(test, holds, spelling));
  }

  /** `tenantId ? { tenantId } : {}` says no less than `{ tenantId }` does. */
  #lacksOnlyTenant({ when }: Bag, tenantNames: string[]): boolean {
    return when.some(({ test }) => {
      const names = namesIn(test.expr).filter((name) => name !== 'length');
      const isTenant = (name: string): boolean =>
        this.services.tenancy.isTenantOption(name) || name === tenantNames[0];
      return names.some(isTenant) && names.every((name) => isTenant(name) || tenantNames.includes(name));
    });
  }

  /** What the declared type of something unread rules out. Nothing, if it has none or any key fits it. */
  #declared({
    node,
    path,
    limit,
  }: Opaque):
    Record<'mayBypass' | 'requiresTenant' | 'declaresTenant' | 'mayHaveTenant', boolean> | undefined {
    const { types, tenancy } = this.services;
    const all = path.reduce<Type[]>((outer, name) => types.memberTypes(outer, name), types.of(node));
    const declared = present(all);
    if (limit ?? declared.length === 0) return undefined;
    if (declared.some(({ kind }) => kind !== 'object' && kind !== 'primitive' && kind !== 'text'))
      return undefined;
    const objects = declared.filter((type) => type.kind === 'object');
    const tenantOf = ({ members }: (typeof objects)[number]): { optional: boolean } | undefined =>
      [...members].find(([name]) => tenancy.isTenantOption(name))?.[1];
    const isOptional =
      all.length > declared.length || (node.kind === 'ref' && node.variable.parameter?.optional === true);
    return {
      mayBypass: objects.some(
        ({ open, members }) => open || [...members.keys()].some((name) => tenancy.isBypassFlag(name)),
      ),
      requiresTenant:
        objects.length > 0 && !isOptional && objects.every((type) => tenantOf(type)?.optional === false),
      declaresTenant: objects.length > 0 && objects.every(tenantOf),
      mayHaveTenant: objects.some((type) => type.open || type.members.has('context') || tenantOf(type)),
    };
  }
}

function scopeOf({ flags, unread, tenant, system }: Facts): Scope {
  if (flags.length > 0) return 'bypass';
  if (unread) return 'unknown';
  return tenant ? 'tenant' : system ? 'system' : 'none';
}

/** A flag that is copied from another object was made there. */
function flagSources(field: Field, values: Reading[], name: string): Node[] {
  return values.map(({ node }) =>
    node.parent.kind === 'property' && node.parent.name === name ? node.parent : field.at,
  );
}

/** The variables and members that an expression names, outermost first. */
export function namesIn(expr: Expr): string[] {
  return descendants(expr, (node): node is Ref | Member => node.kind === 'ref' || node.kind === 'member').map(
    nameOf,
  );
}

function provesPresent(given: Expr, holds: boolean, spelling: string): boolean {
  const test = unwrap(given);
  if (test.kind !== 'operation') return holds && namesIn(test).join() === spelling;
  const { operator, operands } = test;
  if (operator === '!') return provesPresent(operands[0]!, !holds, spelling);
  if (operator === (holds ? '&&' : '||'))
    return operands.some((operand) => provesPresent(operand, holds, spelling));
  const isNullTest = operands.some((operand) => operand.kind === 'literal' && operand.value == null);
  const isTypeTest = operands.some((operand) => operand.kind === 'literal' && operand.value === 'string');
  const wanted = isNullTest === holds ? '!=' : '==';
  return (isNullTest || isTypeTest) && operator === wanted && namesIn(test).join() === spelling;
}

export function describeFlags(flags: Node[]): string {
  return `flag set at ${describePlace(flags.toSorted(compareNodes)[0]!)}`;
}

export function describeStop({ node, path, limit }: Opaque): string {
  const name = node.kind === 'call' ? `${node.name}()` : nameOf(node) || 'an expression';
  return `${[name, ...path].join('.')} (${describePlace(node)})${limit ? ', at a limit of the analysis' : ''}`;
}
