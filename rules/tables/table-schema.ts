import { fold } from './names.js';
import type { TableScope } from './table-scope.js';

export interface Column {
  name: string;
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
  readonly #columns = new Map<string, Column>();

  constructor(
    public name: string,
    /** The kind of schema that declares it. */
    readonly origin: string,
  ) {}

  get columns(): Column[] {
    return [...new Set(this.#columns.values())];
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
    this.#columns.set(fold(name), column);
    if (column.stored) this.#columns.set(fold(column.stored), column);
  }

  dropColumn(name: string): void {
    this.relations = this.relations.filter((relation) => relation !== this.foreignKey(name));
    this.#columns.delete(fold(name));
  }

  renameColumn(from: string, to: string): void {
    const [column, relation] = [this.column(from), this.foreignKey(from)];
    this.dropColumn(from);
    this.addColumn(to, { primary: column?.primary, unique: column?.unique, required: column?.required });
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
