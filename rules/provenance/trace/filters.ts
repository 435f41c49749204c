import type { Term } from '../../calls/flow/frame.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr, Member } from '../../facts/syntax.js';
import { unwrap } from '../../program/nodes.js';
import { declaredKey } from '../../queries/filters/declared-key.js';
import {
  leavesOf,
  type ColumnRef,
  type Equals,
  type IsNull,
  type Predicate,
  type Unread,
} from '../../queries/predicate.js';
import type { Query, Source } from '../../queries/query.js';
import { remember } from '../../support/collections.js';
import { primaryKeyOf } from '../../tables/column-roles.js';
import { fold, stemOf } from '../../support/names.js';
import { isWhereMissing } from '../../values/presence.js';
import { armOf, inEachOption, oneOf, optionsOf } from '../origins/choices.js';
import { truthOf } from '../origins/conditions.js';
import { asList, row, witnessOf } from '../origins/containers.js';
import { all, ALWAYS, any, NEVER, type Fact } from '../origins/fact.js';
import { isNothing, textOf, unknown, type Origin, type Row, type RowGroup } from '../origins/origin.js';
import { carries, Trait } from '../origins/traits.js';
import type { Activation } from './activation.js';
import { guardsOf } from './guards.js';
import { member } from './members.js';
import { linkBetween } from './relations.js';
import { namedColumn } from './rows.js';
import { staticValue } from './statics.js';
import { resolveColumn, selectedBy, type View } from './views.js';

/** The first link of a chain that is read with `?.`. */
export function optionalLinkOf(expr: Expr): Member | undefined {
  const link = unwrap(expr);
  return link.kind === 'member'
    ? (optionalLinkOf(link.object) ?? (link.optional ? link : undefined))
    : undefined;
}

/** Turns the filter of one query into facts about its rows. */
export class Filter {
  /** The values that it compares with. */
  readonly operands: Origin[] = [];

  constructor(
    private readonly run: Activation,
    private readonly at: Call,
    private readonly group: RowGroup,
    private readonly query: Query,
  ) {}

  viewOf(sources: readonly Source[]): View {
    return sources.map((source) => ({
      source,
      row: row(source.table ?? source.candidates?.[0] ?? null, this.group),
    }));
  }

  /** What holds of a query's rows, by its filter and by the subqueries that stand in for tables. */
  of({ where }: Pick<Query, 'where'>, view: View, outer: View = []): Fact {
    for (const { source, row: joined } of view)
      joined.on = source.on && this.predicate(source.on, [...view, ...outer]);
    const derived = view.map(({ source, row: shown }) =>
      source.derived?.length ? any(source.derived.map((inner) => this.#derived(inner, shown))) : ALWAYS,
    );
    return all([...derived, this.predicate(where, [...view, ...outer])]);
  }

  predicate(root: Predicate, view: View): Fact {
    const known = new Map<Predicate, Fact>();
    const visit = (predicate: Predicate): Fact =>
      remember(known, predicate, () => {
        if (!('parts' in predicate)) return this.#leaf(predicate, view);
        if (predicate.kind === 'all') return all(this.#unreplaced(predicate.parts).map(visit));
        if (predicate.kind === 'any') return any(this.#arms(predicate.parts, view).map(visit));
        const guards = guardsOf(this.run.trace, this.at, predicate.parts);
        const possible = guards.some((guard) => guard !== NEVER) ? guards : guards.map(() => ALWAYS);
        const fork = {};
        return any(
          predicate.parts.map((part, at) =>
            possible[at] === NEVER ? NEVER : armOf(fork, at, [possible[at]!, visit(part)]),
          ),
        );
      });
    return visit(root);
  }

  originOf(term: Term, path: readonly string[] = []): Origin {
    const { run } = this;
    const expr = unwrap(term.expr);
    const recorded = run.trace.valueOf(term) ?? (expr.kind === 'ref' ? run.get(expr.variable) : undefined);
    const isFixed = expr.kind === 'literal' || expr.owner === expr.owner.unit.main;
    const whole = recorded ?? (isFixed ? staticValue(run, expr) : unknown(expr, [], nameOf(expr)));
    return path.reduce((holder, name) => member(run, holder, name), whole);
  }

  resolve(column: ColumnRef, view: View): Origin {
    return resolveColumn(this.run, this.at, column, view);
  }

  #leaf(leaf: Exclude<Predicate, { parts: unknown }>, view: View): Fact {
    const target = view[0]!.row;
    switch (leaf.kind) {
      case 'equals':
        return this.#equals(leaf, view);
      case 'null':
        return this.#isNull(leaf, view);
      case 'link':
        return this.#link(leaf.left, leaf.right, view);
      case 'trusted':
        return { kind: 'scoped', row: target, reason: `${leaf.name} builds its filter` };
      case 'related': {
        const related = this.viewOf([{ table: leaf.table }]);
        return all([
          linkBetween(this.run, target, related[0]!.row, leaf.name).fact,
          this.predicate(leaf.where, related),
        ]);
      }
      case 'subquery': {
        const inner = this.viewOf(leaf.query.sources);
        const rows = this.of(leaf.query, inner, view);
        if (!leaf.column) return rows;
        const left = this.resolve(leaf.column, view);
        return all([
          rows,
          ...selectedBy(this.run, this.at, leaf.query, inner, left).map((right): Fact => ({
            kind: 'equal',
            left,
            right,
            holds: true,
            isFilter: true,
            isAmong: true,
          })),
        ]);
      }
      case 'entity':
        return this.#object(this.originOf(leaf.value), target, leaf.value, true);
      case 'unread':
        return this.#unread(leaf, target);
    }
  }

  /** A join by a relation names no columns, so the schema gives them. */
  #link(one: ColumnRef, other: ColumnRef, view: View): Fact {
    const side = (ref: ColumnRef): Origin => this.resolve({ ...ref, name: ref.name || '*' }, view);
    const [left, right] = [side(one), side(other)];
    return left.kind === 'row' && right.kind === 'row'
      ? linkBetween(this.run, left, right).fact
      : { kind: 'equal', left, right, holds: true, isFilter: true };
  }

  /** A table that is the result of a subquery shows that query's rows. */
  #derived(inner: Query, shown: Row): Fact {
    const view = this.viewOf(inner.sources);
    if (!view[0]) return ALWAYS;
    shown.table ??= view[0].row.table;
    const { run } = this;
    const same: Fact = {
      kind: 'equal',
      left: namedColumn(run, shown, 'id'),
      right: namedColumn(run, view[0].row, 'id'),
      holds: true,
      isFilter: true,
    };
    return all([this.of(inner, view), same]);
  }

  #equals({ column, value, many, drops }: Equals, view: View): Fact {
    const left = this.resolve(column, view);
    const written = value ? this.originOf(value) : unknown(this.at);
    // A builder that a helper has made stands for its rows.
    const given = written.kind === 'pending' && written.run ? written.value : written;
    this.operands.push(given);
    const isDropped = (origin: Origin): boolean =>
      origin.kind === 'constant' &&
      !!drops?.includes(origin.value === null ? 'null' : 'undefined') &&
      isNothing(origin);
    const mayBeLeftOut = !!drops?.length && !!value && this.run.services.types.mayBeUndefined(value.expr);
    return inEachOption(given, (origin): Fact => {
      if (isDropped(origin)) return ALWAYS;
      // `id ?? ''` falls back on an id that no row has.
      if (origin !== given && textOf(origin) === '') return NEVER;
      // To SQL, nothing equals null.
      if (isNothing(origin) && !drops?.length && origin !== given) return NEVER;
      if (!many && origin.kind !== 'list') {
        const canDrop = !!drops?.length && !this.query.unique;
        const equal = this.#compared(left, origin, canDrop, mayBeLeftOut);
        const asked = all([equal, this.#tenantOfInput(left, origin)]);
        return canDrop && value ? any([asked, this.#shortCircuit(value, origin)]) : asked;
      }
      const items = asList(origin);
      const among = (right: Origin): Fact => {
        if (isNothing(right)) return NEVER;
        const atom: Fact = { kind: 'equal', left, right, holds: true, isFilter: true, isAmong: true };
        // A match is with some one of the rows that the list was taken from, so a proof may go on to that row.
        const witness = right.kind === 'column' ? witnessOf(right, this.at) : right;
        return witness === right ? atom : all([atom, { kind: 'equal', left, right: witness, holds: true }]);
      };
      return items.items.length === 0
        ? NEVER
        : all([items.whenFilled, inEachOption(oneOf(items.items), among)]);
    });
  }

  /** A membership of a tenant that unread code has found for some input may be a check of that input. */
  #tenantOfInput(left: Origin, right: Origin): Fact {
    if (left.kind !== 'column' || right.kind !== 'unknown' || !carries(right, Trait.data | Trait.row))
      return ALWAYS;
    const { catalogue } = this.run.services;
    const { table } = left.row;
    const reason = 'how its tenant is found for the check of membership could not be read';
    return table && catalogue.isMembership(table) && catalogue.isKey(table, left.name)
      ? { kind: 'doubt', of: [right], reason, at: this.at }
      : ALWAYS;
  }

  /** `req.user?.orgId` is no condition where there is no user. Middleware may rule that out, and it is then a doubt. */
  #shortCircuit({ expr, frame }: Term, origin: Origin): Fact {
    const optional = optionalLinkOf(expr);
    if (!optional || (origin.kind !== 'session' && origin.kind !== 'unknown')) return NEVER;
    const holder = this.originOf({ expr: optional.object, frame });
    const reason = `its ${origin.name} is read with ?. and is dropped if it is undefined`;
    return all([
      truthOf(holder, false),
      !this.run.trace.isBare ? { kind: 'doubt', reason, at: expr } : ALWAYS,
    ]);
  }

  #compared(left: Origin, right: Origin, canDrop: boolean, mayBeLeftOut: boolean): Fact {
    if (isNothing(right)) return { kind: 'truth', of: left, holds: false };
    if (right.kind === 'row') return this.#compared(left, member(this.run, right, 'id'), false, false);
    const isRaw =
      right.kind === 'input' &&
      !right.validated &&
      !right.isTypeChecked &&
      !this.run.trace.isFiltered(right) &&
      right.holder?.name !== 'params';
    const equal: Fact = { kind: 'equal', left, right, holds: true, isFilter: true, isWeak: canDrop && isRaw };
    const isOptional =
      right.kind === 'input'
        ? right.validated === 'optional'
        : mayBeLeftOut && right.kind === 'unknown' && !right.holder?.holder;
    return canDrop && isOptional
      ? any([all([truthOf(right, true), { ...equal, isWeak: false }]), truthOf(right, false)])
      : equal;
  }

  /** `IS NULL` names the caller's rows only where the caller has no tenant. */
  #isNull({ column, at }: IsNull, view: View): Fact {
    const { services } = this.run;
    const tested = this.resolve(column, view);
    if (tested.kind !== 'column' || !services.catalogue.isKey(tested.row.table, tested.name)) return ALWAYS;
    const stem = stemOf(column.name) ?? fold(column.name);
    // Whatever its name, a value that another branch compares the column with is the tenant.
    const isCompared = (leaf: Predicate, term: Term): boolean =>
      leaf.kind === 'equals' &&
      leaf.column.name === column.name &&
      !!leaf.value &&
      this.originOf(leaf.value) === this.originOf(term);
    const isTenant = (term: Term, name: string): boolean =>
      leavesOf(this.query.where).some((leaf) => isCompared(leaf, term)) ||
      services.tenancy.isTenantKey(name) ||
      fold(name).includes(stem) ||
      services.tenancy.speaksOfTenant(name);
    const isOwn = !at || isWhereMissing(services, at, isTenant);
    return isOwn
      ? { kind: 'scoped', row: tested.row, reason: `${column.name} is null where the tenant is` }
      : { kind: 'truth', of: tested, holds: false };
  }

  /** Reading the rows that belong to no tenant, beside one's own, shows no other tenant's. */
  #arms(parts: readonly Predicate[], view: View): readonly Predicate[] {
    const isOwnerless = (part: Predicate): boolean =>
      part.kind === 'null' && this.run.services.catalogue.isKey(view[0]!.row.table, part.column.name);
    const own = this.query.action === 'read' ? parts.filter((part) => !isOwnerless(part)) : parts;
    return own.length > 0 ? own : parts;
  }

  /** In `{ tenantId, ...req.body }` the client may replace the tenant. */
  #unreplaced(parts: readonly Predicate[]): readonly Predicate[] {
    const replaced = parts.flatMap((part) =>
      part.kind === 'unread' && part.value && this.#isOpenInput(this.originOf(part.value, part.path))
        ? (part.overrides ?? [])
        : [],
    );
    return parts.filter((part) => part.kind !== 'equals' || !replaced.includes(part.column.name));
  }

  #isOpenInput(origin: Origin): boolean {
    return optionsOf(origin).some(
      (option) => option.origin.kind === 'input' && !this.run.trace.isFiltered(option.origin),
    );
  }

  #unread({ value, path, reason }: Unread, target: Row): Fact {
    const origin = value && this.originOf(value, path);
    const isKnown =
      origin && optionsOf(origin).every((option) => /^(?:struct|input|constant)$/.test(option.origin.kind));
    if (isKnown) return this.#object(origin, target, undefined, false, reason);
    const declared = value && !path ? declaredKey(this.run.services, value, target.table) : undefined;
    if (declared)
      return declared.scope === 'tenant' ? { kind: 'scoped', row: target, reason: declared.reason } : ALWAYS;
    this.group.unread ??= reason;
    return ALWAYS;
  }

  /** An object whose fields are a row's columns: a filter that was built elsewhere, or an entity. */
  #object(
    whole: Origin,
    target: Row,
    term: Term | undefined,
    isEntity: boolean,
    reason = 'its row could not be read',
  ): Fact {
    const { run } = this;
    const { catalogue, config } = run.services;
    const schema = catalogue.schemaOf(target.table);
    const isFilter = !isEntity || !this.query.row;
    const keys = schema?.columns.filter(
      ({ name }) => catalogue.isKey(target.table, name) || (!isFilter && schema.foreignKey(name)),
    );
    const wanted =
      isEntity && isFilter
        ? [primaryKeyOf(schema)]
        : (keys?.map(({ name }) => name) ?? config.tenantKeys.slice(0, 1));
    const visit = (given: Origin): Fact =>
      inEachOption(given, (origin): Fact => {
        if (origin.kind === 'constant') return ALWAYS;
        if (origin.kind === 'list') return origin.items.length > 0 ? visit(oneOf(origin.items)) : NEVER;
        const open = origin.kind === 'struct' ? origin.spreads : [origin];
        const own = origin.kind === 'struct' ? [...origin.fields] : [];
        const isNested = ([, field]: [string, Origin]): boolean =>
          optionsOf(field).some((option) => /^(?:struct|list)$/.test(option.origin.kind));
        const isLost =
          open.some(({ kind }) => kind !== 'input' && kind !== 'row') || (!isEntity && own.some(isNested));
        const declared = isLost && term ? declaredKey(run.services, term, target.table) : undefined;
        if (declared?.scope === 'tenant') return { kind: 'scoped', row: target, reason: declared.reason };
        if (isLost && !declared) this.group.unread ??= reason;
        const isReadable =
          open.some(({ kind }) => kind === 'row' || kind === 'input') || (isEntity && isFilter);
        const names = [
          ...(isEntity && isFilter ? [] : own.filter((field) => !isNested(field)).map(([name]) => name)),
          ...(isReadable ? wanted : []),
        ];
        return all(
          names.map((name) =>
            inEachOption(member(run, origin, name), (right) =>
              isNothing(right)
                ? ALWAYS
                : this.#compared(namedColumn(run, target, name), right, !isEntity, false),
            ),
          ),
        );
      });
    this.operands.push(whole);
    return visit(whole);
  }
}
