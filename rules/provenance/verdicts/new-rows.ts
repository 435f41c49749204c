import type { SiteServices } from '../services.js';
import type { TypeNode } from '../../facts/type-syntax.js';
import { Mention } from '../../facts/keys.js';
import { unwrap } from '../../program/nodes.js';
import type { Term } from '../../calls/flow/frame.js';
import { fold } from '../../tables/names.js';
import { isNewId } from '../guards/ownership.js';
import { leavesOf, type Entity, type Predicate } from '../../queries/predicate.js';
import type { Query } from '../../queries/query.js';
import { declaredKey } from '../../queries/filters/declared-key.js';
import { best, fromChains, isOwned, UNSCOPED, worst, type Grade } from './grade.js';
import { ONE_BRANCH, Scoping, viewOf, type View } from './scoping.js';

/** Judges an insert, an upsert or a save: by its rows, and by the rows that it may overwrite. */
export class NewRows {
  readonly #table: string | null;

  constructor(
    private readonly services: SiteServices,
    private readonly scoping: Scoping,
    private readonly query: Query,
  ) {
    this.#table = query.sources[0]!.table;
  }

  grade(row = this.query.row!): Grade {
    if (row.kind === 'either')
      return worst(
        row.parts.map((part) => this.grade(part)),
        ONE_BRANCH,
      );
    const { action, conflict } = this.query;
    const entities = leavesOf(row).filter((leaf) => leaf.kind === 'entity');
    if (action === 'save') {
      const chains = entities.map(({ value }) => this.#prove(value));
      const loaded = chains.find((some) => some.some(({ proof, loaded }) => proof ?? loaded));
      const grade = loaded && fromChains(loaded);
      if (grade && (isOwned(grade) || loaded.some((chain) => chain.loaded))) return grade;
      const keys =
        this.services.catalogue
          .schemaOf(this.#table)
          ?.columns.flatMap(({ name, primary }) => (primary ? name : [])) ?? [];
      return (
        this.#overwritten(row, keys.length > 0 ? keys : ['id']) ??
        best([this.#inserted(row), grade ?? UNSCOPED], (one) => one)
      );
    }
    const inserted = this.#inserted(row);
    if (action === 'insert') return inserted;
    const filtered = this.scoping.ofQuery(this.query);
    const existing = !conflict || isOwned(filtered) ? filtered : this.#overwritten(row, conflict);
    if (!existing || existing.scope === 'tenant') return inserted;
    return worst(
      [existing.scope === 'none' && !existing.reason ? OVERWRITES : existing, inserted],
      ONE_BRANCH,
    );
  }

  #prove(value: Term): ReturnType<NonNullable<Scoping['prove']>> {
    return this.scoping.prove?.(value, ['id']) ?? [{ hops: [], loaded: true }];
  }

  #view(row: Predicate): View {
    const { sources } = this.query;
    return viewOf(sources, sources[0]!, row, false);
  }

  /** The row that a new one meets on these columns. Nothing, if it can meet none. */
  #overwritten(row: Predicate, columns: string[]): Grade | undefined {
    const { catalogue, config } = this.services;
    const names = columns.map((name) => fold(catalogue.schemaOf(this.#table)?.column(name)?.name ?? name));
    // A nullable key is often indexed through a column that is computed from it, and named after it.
    const isKey = (name: string): boolean =>
      catalogue.isKey(this.#table, name) || config.tenantKeys.some((key) => fold(name).startsWith(fold(key)));
    if (columns.length > 1 && columns.some(isKey)) return undefined;
    const given = leavesOf(row)
      .filter((leaf) => leaf.kind === 'equals')
      .filter(({ column }) => names.includes(fold(column.name)));
    if (given.length === 0 || given.some(({ value }) => value && isNewId(value))) return undefined;
    const grade = this.scoping.of(this.#view({ kind: 'all', parts: given }));
    return grade.scope === 'none' && !grade.chains ? OVERWRITES : grade;
  }

  #inserted(row: Predicate): Grade {
    const { catalogue } = this.services;
    const table = this.#table;
    if (table && catalogue.isRoot(table)) return { scope: 'tenant', reason: 'it makes a tenant' };
    const schema = catalogue.schemaOf(table);
    const hasKey = schema?.columns.some(({ name }) => catalogue.isKey(table, name)) ?? false;
    if (table && !hasKey && catalogue.isHeld(table)) {
      return { scope: 'guarded', reason: "the new row is no tenant's until another row points at it" };
    }
    // A row that has a place for the tenant must fill it, whatever else it points at.
    const scoping = hasKey ? new Scoping(this.services) : this.scoping;
    const visit = (part: Predicate): Grade => {
      if (part.kind === 'all') return best(part.parts, visit);
      if (part.kind === 'either') return worst(part.parts.map(visit), ONE_BRANCH);
      if (part.kind === 'entity') return this.#entity(part);
      if (
        part.kind === 'equals' &&
        (schema?.isPrimary(part.column.name) ?? part.column.name === 'id') &&
        !schema?.foreignKey(part.column.name) &&
        !catalogue.isKey(table, part.column.name)
      )
        return UNSCOPED;
      const grade = scoping.of(this.#view(row), part);
      return grade.scope === 'tenant' && part.kind === 'equals'
        ? { ...grade, reason: `its row has ${part.column.name}` }
        : grade;
    };
    return visit(row);
  }

  #entity({ value }: Entity): Grade {
    const { catalogue } = this.services;
    const schema = catalogue.schemaOf(this.#table);
    const key = schema?.columns.find(({ name, required }) => required && catalogue.isKey(this.#table, name));
    const declared: Grade | undefined =
      declaredKey(this.services, value, this.#table) ??
      (key && isInsertType(this.services, value)
        ? { scope: 'tenant', reason: `its type requires ${key.name}` }
        : undefined);
    if (declared?.scope === 'tenant') return declared;
    const parents =
      schema?.relations.flatMap(({ column, target }) =>
        column && catalogue.tableOf(target)?.tenant ? column : [],
      ) ?? [];
    const proofs = parents.map((column) => fromChains(this.scoping.prove?.(value, [column]) ?? []));
    return best([...proofs, declared ?? UNREAD], (grade) => grade);
  }
}

const UNREAD: Grade = { scope: 'unknown', reason: 'its row could not be read' };
const OVERWRITES: Grade = {
  scope: 'none',
  reason: 'the row that it may overwrite is found without a tenant',
};

const INSERT_TYPE = /Create\w*Input$|^Insert(?:able|Object)$|^InferInsertModel$|\.\$infer(?:Insert|Select)$/;

/** Whether a value is declared with a type that the library derives from the table, for its inserts. */
function isInsertType({ program }: SiteServices, { expr }: Term): boolean {
  const isDerived = (node: TypeNode | undefined, depth: number): boolean => {
    if (node?.kind === 'array') return isDerived(node.element, depth);
    if (node?.kind !== 'name' && node?.kind !== 'typeof') return false;
    if (INSERT_TYPE.test(node.name)) return true;
    const aliases = depth > 0 ? [] : program.unitsWith(Mention.type, node.name).flatMap(({ types }) => types);
    return aliases.some(({ name, type }) => name === node.name && isDerived(type, depth + 1));
  };
  const read = unwrap(expr);
  return read.kind === 'ref' && isDerived(read.variable.type, 0);
}
