import { nameOf } from '../../facts/names.js';
import { remember } from '../../support/collections.js';
import type { SiteServices } from '../services.js';
import type { Term } from '../../calls/flow/frame.js';
import { fold, stemOf } from '../../tables/names.js';
import type { Subject } from '../guards/subject.js';
import { subjectOf } from '../guards/subject.js';
import {
  leavesOf,
  type ColumnRef,
  type Equals,
  type IsNull,
  type Predicate,
} from '../../queries/predicate.js';
import type { Query, Source } from '../../queries/query.js';
import { isNothing, isSame, ITEM, locate } from '../../values/place.js';
import { isWhereMissing, mayBeMissing } from '../../values/presence.js';
import { declaredKey } from '../../queries/filters/declared-key.js';
import { best, fromChains, UNSCOPED, worst, type Chain, type Grade } from './grade.js';

/** Looks for proof that a value is the caller's. */
export type Prover = (value: Term, path: readonly string[], subject?: Subject) => Chain[];

/** The table whose rows are asked about, within one query. */
export interface View {
  sources: readonly Source[];
  target: Source;
  whole: Predicate;
  /** The tables that the question has come through, by joins. */
  seen: readonly Source[];
  isRead: boolean;
}

export const ONE_BRANCH = 'only some branches have the tenant';
const ONE_ARM = 'only some arms of its OR have the tenant';
const MAX_JOINS = 5;

export function viewOf(sources: readonly Source[], target: Source, whole: Predicate, isRead: boolean): View {
  return { sources, target, whole, seen: [], isRead };
}

/** Decides whether a condition keeps a query to one tenant's rows. With no prover, only a tenant key does. */
export class Scoping {
  constructor(
    private readonly services: SiteServices,
    readonly prove?: Prover,
  ) {}

  /** The rows of `target` that a query selects. */
  ofQuery({ sources, where, action }: Query, target = sources[0]!): Grade {
    return this.of(viewOf(sources, target, where, action === 'read'));
  }

  of(view: View, root = view.whole): Grade {
    const known = new Map<Predicate, Grade>();
    const visit = (predicate: Predicate): Grade =>
      remember(known, predicate, () => {
        if (!('parts' in predicate)) return this.#leaf(predicate, view);
        if (predicate.kind === 'all') return best(predicate.parts, visit);
        if (predicate.kind === 'either') return worst(predicate.parts.map(visit), ONE_BRANCH);
        // Reading the rows that belong to no tenant, beside one's own, shows no other tenant's.
        const own = predicate.parts.filter(
          (part) => !(view.isRead && part.kind === 'null' && this.#isKey(part.column, view)),
        );
        return worst((own.length > 0 ? own : predicate.parts).map(visit), ONE_ARM);
      });
    const inner = view.target.derived?.length
      ? worst(
          view.target.derived.map((query) => this.ofQuery(query)),
          ONE_BRANCH,
        )
      : UNSCOPED;
    return best([inner, visit(root)], (grade) => grade);
  }

  #leaf(leaf: Predicate, view: View): Grade {
    switch (leaf.kind) {
      case 'trusted':
        return { scope: 'tenant', reason: `${leaf.name} builds its filter` };
      case 'unread':
        return (
          (leaf.value && !leaf.path
            ? declaredKey(this.services, leaf.value, view.target.table)
            : undefined) ?? {
            scope: 'unknown',
            reason: leaf.reason,
          }
        );
      case 'entity':
        return this.prove ? fromChains(this.prove(leaf.value, ['id'])) : UNSCOPED;
      case 'equals':
        return this.#isAbout(leaf.column, view) ? this.#equals(leaf, view) : UNSCOPED;
      case 'null':
        return this.#isKey(leaf.column, view) ? this.#isNull(leaf, view) : UNSCOPED;
      case 'link':
        return best([leaf.left, leaf.right], (column) =>
          this.#linked(column, column === leaf.left ? leaf.right : leaf.left, view),
        );
      case 'related': {
        const target = { table: leaf.table };
        const grade = this.of(viewOf([target], target, leaf.where, view.isRead));
        return grade.scope === 'tenant' ? { ...grade, reason: `${grade.reason}, of ${leaf.table}` } : grade;
      }
      case 'subquery':
        return this.#subquery(leaf.column, leaf.query, view);
      default:
        return UNSCOPED;
    }
  }

  #sourceOf({ name, of }: ColumnRef, { sources }: View): Source | undefined {
    const { catalogue } = this.services;
    if (of === undefined)
      return sources.find(({ table }) => catalogue.schemaOf(table)?.column(name)) ?? sources[0];
    const schema = catalogue.schemaOf(of);
    const isTable = ({ table }: Source): boolean =>
      !!table && (fold(table) === fold(of) || (!!schema && catalogue.schemaOf(table) === schema));
    return (
      sources.find(({ alias }) => alias?.toLowerCase() === of.toLowerCase()) ??
      sources.find((source) => !source.alias && isTable(source)) ??
      sources.find(isTable) ??
      // The name of the table, or of its alias, was not read.
      sources.find(({ table, alias }) => !alias && (table === null || (sources.length === 1 && !schema)))
    );
  }

  #isAbout(column: ColumnRef, view: View): boolean {
    return this.#sourceOf(column, view) === view.target;
  }

  #isKey(column: ColumnRef, view: View): boolean {
    const { table, candidates = [table] } = view.target;
    return (
      this.#isAbout(column, view) &&
      candidates.every((name) => this.services.catalogue.isKey(name, column.name))
    );
  }

  #equals({ column, value, many, drops }: Equals, view: View): Grade {
    const { services } = this;
    const isKey = this.#isKey(column, view);
    const subject = isKey ? undefined : subjectOf(services.catalogue, view.target.table, column.name);
    // Where no schema says which column holds the tenant, the value still says what it is.
    const isTenant =
      isKey ||
      (!!subject &&
        !subject.table &&
        !!value &&
        services.tenancy.isTenantKey(nameOf(value.expr)) &&
        !services.catalogue.tableOf(view.target.table ?? ''));
    if (!isTenant && !(subject && value && this.prove)) return UNSCOPED;
    if (
      value &&
      (isNothing(locate(value)) || (drops?.length && mayBeMissing(services, value, drops.includes('null'))))
    ) {
      return isTenant
        ? {
            scope: 'none',
            reason: `${column.name} may be undefined${drops?.length ? ', which drops the filter' : ''}`,
          }
        : UNSCOPED;
    }
    if (isTenant) return { scope: 'tenant', reason: `filtered by ${column.name}` };
    return fromChains(this.prove!(value!, many ? [ITEM] : [], subject));
  }

  /** `IS NULL` names the caller's rows only where the caller has no tenant. */
  #isNull({ column, at }: IsNull, view: View): Grade {
    const stem = stemOf(column.name) ?? fold(column.name);
    const values = leavesOf(view.whole).flatMap((leaf) =>
      leaf.kind === 'equals' && leaf.column.name === column.name ? (leaf.value ?? []) : [],
    );
    const isTenant = (value: Term, name: string): boolean =>
      this.services.tenancy.isTenantKey(name) ||
      fold(name).includes(stem) ||
      values.some((other) => isSame(locate(other), locate(value)));
    if (!at || isWhereMissing(this.services, at, isTenant))
      return { scope: 'tenant', reason: `${column.name} is null where the tenant is` };
    return UNSCOPED;
  }

  #linked(own: ColumnRef, other: ColumnRef, view: View): Grade {
    const { target, seen } = view;
    const next = this.#sourceOf(other, view);
    if (
      this.#sourceOf(own, view) !== target ||
      !next ||
      next === target ||
      seen.includes(next) ||
      seen.length >= MAX_JOINS
    )
      return UNSCOPED;
    const grade = this.of({ ...view, target: next, seen: [...seen, target] });
    return grade.scope === 'tenant' && seen.length === 0
      ? { ...grade, reason: `${grade.reason}, of ${next.table ?? 'a subquery'}` }
      : grade;
  }

  #subquery(column: ColumnRef | undefined, query: Query, view: View): Grade {
    if (!column)
      return this.of({ ...view, sources: [...query.sources, ...view.sources], whole: query.where });
    if (!this.#isAbout(column, view)) return UNSCOPED;
    const grade = best(query.sources, (source) => this.ofQuery(query, source));
    // The tenants that a subquery picks, as by membership, are still a condition on the tenant.
    if (this.#isKey(column, view) && grade.scope !== 'tenant')
      return { scope: 'tenant', reason: `filtered by ${column.name}` };
    return subjectOf(this.services.catalogue, view.target.table, column.name) ? grade : UNSCOPED;
  }
}
