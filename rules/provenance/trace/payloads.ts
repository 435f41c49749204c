import type { Query, Written } from '../../queries/query.js';
import { unique } from '../../support/collections.js';
import { derivePair } from '../../support/tracking/derive.js';
import { primaryKeyOf } from '../../tables/column-roles.js';
import { fold } from '../../support/names.js';
import type { Relation } from '../../tables/table-schema.js';
import { inEachOption, optionsOf } from '../origins/choices.js';
import { asList, row, struct } from '../origins/containers.js';
import { all, ALWAYS, any, NEVER, type Fact } from '../origins/fact.js';
import {
  isNothing,
  UNDEFINED,
  type Option,
  type Origin,
  type Row,
  type RowGroup,
} from '../origins/origin.js';
import type { Activation } from './activation.js';
import type { Stored } from './contract.js';
import type { Filter } from './filters.js';
import { member } from './members.js';
import { namedColumn } from './rows.js';
import type { TraceServices } from './trace.js';

/** A table's tenant keys, if it has a schema, and its foreign keys to the rows of tenants. */
const pointersOf = derivePair(
  (
    { catalogue }: TraceServices,
    table: string | null,
  ): { keys: string[] | undefined; relations: Relation[] } => {
    const schema = catalogue.schemaOf(table);
    const isKey = (name: string): boolean =>
      catalogue.isKey(table, name) && !catalogue.isRoot(table!) && !catalogue.isOwnKey(table, name);
    // One column of a key of several does not say which link row is meant. It is judged by what else it points at.
    const isLink = (target: string): boolean => {
      const key = catalogue.schemaOf(target)?.columns.filter(({ primary }) => primary) ?? [];
      return key.length > 1 && key.every(({ name }) => catalogue.roleOf(target, name).target !== undefined);
    };
    return {
      keys: schema?.columns.map(({ name }) => name).filter(isKey),
      relations: (schema?.relations ?? []).filter(
        ({ column, target }) => column && catalogue.tableOf(target)?.tenant && !isLink(target),
      ),
    };
  },
  { weak: true },
);

/** What one query stores, as far as that decides whose the row is and what it points at. */
export class Payload {
  /** Each object that it stores, with the facts of the branch that gave it. */
  readonly #objects: (Option & { onConflict: boolean })[];

  constructor(
    private readonly run: Activation,
    private readonly at: RowGroup['at'],
    private readonly query: Query,
    private readonly table: string | null,
    filter: Filter,
  ) {
    const objectOf = (part: Written): Origin =>
      part.kind === 'object'
        ? filter.originOf(part.value, part.path)
        : struct([[part.column, part.value ? filter.originOf(part.value) : UNDEFINED]]);
    const flatten = ({ when, origin }: Option): Option[] =>
      optionsOf(origin).flatMap((option) => {
        const both = all([when, option.when]);
        return option.origin.kind === 'list'
          ? asList(option.origin).items.flatMap((item) => flatten({ when: both, origin: item }))
          : { when: both, origin: option.origin };
      });
    this.#objects = (query.written ?? []).flatMap((part) =>
      flatten({ when: ALWAYS, origin: objectOf(part) }).map((option) => ({
        when: option.when,
        origin: option.origin,
        onConflict: part.onConflict === true,
      })),
    );
  }

  get values(): Origin[] {
    return this.#objects.map(({ origin }) => origin);
  }

  /** The tenant keys and the foreign keys that it sets. */
  stored(): Stored[] {
    if (this.#objects.length === 0) return [];
    const { services } = this.run;
    const { catalogue, config, tenancy } = services;
    const { table } = this;
    const { keys, relations } = pointersOf(services, table);
    const hasKey = !keys || keys.length > 0;
    return this.#objects.flatMap(({ when, origin }) => {
      const named =
        origin.kind === 'struct' ? [...origin.fields.keys()].filter((name) => tenancy.isTenantKey(name)) : [];
      const tenants = keys ?? (named.length > 0 ? named : config.tenantKeys.slice(0, 1));
      const references = relations.filter(
        ({ column }) => !tenants.some((key) => fold(key) === fold(column!)),
      );
      return [
        ...(this.query.checksTenant ? [] : tenants).flatMap((name) =>
          this.#store(origin, when, name, 'tenant', table, name),
        ),
        ...references.flatMap(({ column, target, name }) =>
          [column!, ...(name && name !== column ? [name] : [])].flatMap((field) =>
            this.#store(
              origin,
              when,
              field,
              hasKey ? 'reference' : 'parent',
              target,
              primaryKeyOf(catalogue.schemaOf(target)),
            ).filter(({ isCopied }) => !isCopied || field === column),
          ),
        ),
      ];
    });
  }

  /** What is known of the existing row that a new one meets on these columns. Nothing, if it can meet none. */
  meeting(target: Row, columns: readonly string[]): { where: Fact; isCopied: boolean } | undefined {
    const objects = this.#objects.filter(({ onConflict }) => !onConflict);
    // SQL stores column by column, and an ORM object by object.
    const rows = this.query.written?.some(({ kind }) => kind === 'column')
      ? [objects]
      : objects.map((object) => [object]);
    let isCopied = false;
    const meets = (parts: Option[]): Fact => {
      const facts = columns.flatMap((column) =>
        parts.flatMap(({ when, origin }) => {
          const field = this.#field(origin, column);
          if (!field) return [];
          isCopied ||= field.isCopied;
          const left = namedColumn(this.run, target, column);
          return all([
            when,
            inEachOption(field.value, (right) =>
              isNothing(right) || right.kind === 'fresh'
                ? NEVER
                : { kind: 'equal', left, right, holds: true, isFilter: true },
            ),
          ]);
        }),
      );
      return facts.length > 0 ? all(facts) : NEVER;
    };
    const where = any(rows.map(meets));
    return where === NEVER ? undefined : { where, isCopied };
  }

  #store(
    object: Origin,
    when: Fact,
    field: string,
    role: Stored['role'],
    table: string | null,
    column: string,
  ): Stored[] {
    const found = this.#field(object, field);
    if (!found || (found.isCopied && this.#isSetByRelation(object, field))) return [];
    const target = row(table, { at: this.at, where: ALWAYS, isSingle: true });
    const left = namedColumn(this.run, target, column);
    const pointsAt = (right: Origin): Fact => {
      if (right.kind === 'struct' || right.kind === 'row')
        return inEachOption(member(this.run, right, 'id'), pointsAt);
      return isNothing(right) ? NEVER : { kind: 'equal', left, right, holds: true, isFilter: true };
    };
    target.group.where = all([when, inEachOption(found.value, pointsAt)]);
    return target.group.where === NEVER ? [] : [{ field, target, role, isCopied: found.isCopied }];
  }

  /** In `{ ...body, board: { connect } }` the body's `boardId` is refused, or gives way. */
  #isSetByRelation(object: Origin, field: string): boolean {
    const name = this.run.services.catalogue.schemaOf(this.table)?.foreignKey(field)?.name;
    if (object.kind !== 'struct' || !name || fold(name) === fold(field) || object.copied?.has(name))
      return false;
    const related = object.fields.get(name);
    return !!related && optionsOf(related).every(({ origin }) => !isNothing(origin));
  }

  /** What an object gives a column, in either spelling. Nothing, where only unread code could have set it. */
  #field(object: Origin, column: string): { value: Origin; isCopied: boolean } | undefined {
    const { run } = this;
    const stored = run.services.catalogue.schemaOf(this.table)?.column(column)?.stored;
    const spellings = unique([fold(column), fold(stored ?? column)]);
    const name =
      object.kind === 'struct'
        ? [...object.fields.keys()].find((key) => spellings.includes(fold(key)))
        : undefined;
    if (object.kind === 'struct' && name !== undefined)
      return { value: object.fields.get(name)!, isCopied: object.copied?.has(name) ?? false };
    const open = (object.kind === 'struct' ? object.spreads : [object]).flatMap((spread) =>
      optionsOf(spread).map(({ origin }) => origin),
    );
    const source =
      open.findLast((each) => each.kind === 'input' && !run.trace.isFiltered(each)) ??
      open.findLast(({ kind }) => kind === 'row');
    return source && { value: member(run, source, column), isCopied: source.kind === 'input' };
  }
}
