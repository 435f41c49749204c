import type { Node } from '../facts/syntax.js';
import type { Place } from '../model/report.js';
import type { Security } from './security/policies.js';
import { fold } from '../support/names.js';
import type { TableScope } from './table-scope.js';

/** Where something is defined: in code, or on a line of a schema file. */
export type Located = Node | Place;

export interface Column {
  name: string;
  at?: Located | undefined;
  /** Its name in the database, where the code knows it by another. */
  stored?: string | undefined;
  primary?: boolean;
  unique?: boolean;
  /** An insert must give it a value. */
  required?: boolean;
}

export interface Relation {
  /** The field through which a filter reaches the other table. */
  name?: string | undefined;
  target: string;
  /** The foreign key, where this side holds it. */
  column?: string | undefined;
  /** No schema declares it: the column is only named after the other table. */
  implied?: boolean;
}

/** What a schema says of one table. Names are looked up in any spelling. */
export class TableSchema {
  readonly aliases: string[] = [];
  relations: Relation[] = [];
  readonly scopes: TableScope[] = [];
  /** The `name` of the library whose own schema declares it. */
  library: string | undefined;
  /** Primary and unique keys of more than one column. */
  compoundKeys: string[][] = [];
  /** Only some of its columns were seen, so a missing tenant column proves nothing. */
  partial = false;
  security: Security | undefined;
  readonly #columns = new Map<string, Column>();
  #listed: Column[] | undefined;

  constructor(
    public name: string,
    /** The kind of schema that declares it. */
    readonly origin: string,
    readonly at?: Located,
  ) {}

  get columns(): readonly Column[] {
    return (this.#listed ??= [...new Set(this.#columns.values())]);
  }

  /** The sets of columns that no two rows share, the primary key first. */
  get keys(): string[][] {
    const primary = this.columns.flatMap((column) => (column.primary ? [[column.name]] : []));
    const unique = this.columns.flatMap((column) =>
      column.unique && !column.primary ? [[column.name]] : [],
    );
    return [...primary, ...unique, ...this.compoundKeys];
  }

  column(name: string): Column | undefined {
    return this.#columns.get(fold(name));
  }

  addColumn(name: string, traits: Omit<Column, 'name'> = {}): void {
    const column = this.column(name) ?? { name };
    Object.assign(column, Object.fromEntries(Object.entries(traits).filter(([, value]) => value)));
    this.#listed = undefined;
    this.#columns.set(fold(name), column);
    if (column.stored) this.#columns.set(fold(column.stored), column);
  }

  addKey(columns: string[], kind: 'primary' | 'unique'): void {
    const [only, ...others] = columns;
    if (others.length > 0) this.compoundKeys[kind === 'primary' ? 'unshift' : 'push'](columns);
    else if (only) this.addColumn(only, { [kind]: true });
  }

  dropKey(columns: string[]): void {
    const column = columns.length === 1 ? this.column(columns[0]!) : undefined;
    if (column) Object.assign(column, { primary: false, unique: false });
    this.compoundKeys = this.compoundKeys.filter((key) => fold(key.join()) !== fold(columns.join()));
  }

  /** Takes over the columns of a table that it inherits from, or is made like. */
  copy(other: TableSchema): void {
    for (const { name, ...traits } of other.columns) this.addColumn(name, traits);
    this.relations.push(...other.relations.map((relation) => ({ ...relation })));
    this.partial ||= other.partial;
  }

  dropColumn(name: string): void {
    this.compoundKeys = this.compoundKeys.filter((key) => key.every((one) => fold(one) !== fold(name)));
    this.relations = this.relations.filter((relation) => relation !== this.foreignKey(name));
    this.#listed = undefined;
    this.#columns.delete(fold(name));
  }

  renameColumn(from: string, to: string): void {
    const [column, relation] = [this.column(from), this.foreignKey(from)];
    const keys = this.compoundKeys.map((key) => key.map((one) => (fold(one) === fold(from) ? to : one)));
    const { at, primary, unique, required } = column ?? {};
    this.dropColumn(from);
    this.addColumn(to, { at, primary, unique, required });
    this.compoundKeys = keys;
    if (relation) this.relate({ ...relation, column: to });
  }

  relate(relation: Relation): void {
    this.relations.push(relation);
    if (relation.column) this.addColumn(relation.column);
  }

  relation(name: string): Relation | undefined {
    return this.relations.find((relation) => relation.name === name);
  }

  foreignKey(name: string): Relation | undefined {
    const column = this.column(name);
    return column && this.relations.find((relation) => this.column(relation.column ?? '') === column);
  }

  isPrimary(name: string): boolean {
    return this.column(name)?.primary ?? fold(name) === 'id';
  }
}
