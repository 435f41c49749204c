import { remember } from '../support/collections.js';
import { fold } from '../support/names.js';
import type { Security } from './security/policies.js';
import { UNREAD_NAME } from './sql-script.js';
import { TableSchema, type Located, type Relation } from './table-schema.js';

/** One change that a migration makes. */
export type Change = (tables: MigratedTables) => void;

/** Migrations run in the order of their files' names, and within a file in the order they are written. */
export interface Migration {
  file: string;
  offset: number;
  changes: Change[];
}

/** The tables that are left once a project's migrations have run. */
export class MigratedTables {
  /** The changes to tables whose names could not be read, each with the tables that it may have been made to. */
  readonly unnamed: { change: TableSchema; candidates: TableSchema[] }[] = [];
  /** The folded names of tables that last for one connection. */
  readonly temporary = new Set<string>();
  readonly #tables = new Map<string, TableSchema>();
  readonly #created = new Set<TableSchema>();
  readonly #keys = new Map<string, { table: TableSchema; columns: string[] }>();
  readonly #foreignKeys = new Map<string, Relation>();
  readonly #functions = new Map<string, string>();

  get all(): TableSchema[] {
    return [...this.#tables.values()];
  }

  /** Whether a migration creates a table or sets its security, and so shows all of its policies. */
  describes(name: string): boolean {
    const table = this.#tables.get(fold(name));
    return !!table && (!!table.security || this.#created.has(table));
  }

  /** A project may hold one history per dialect, so a table that is created twice keeps what it had. */
  create(name: string, at?: Located): TableSchema {
    const table = this.alter(name, at);
    table.partial = false;
    this.#created.add(table);
    return table;
  }

  alter(name: string, at?: Located): TableSchema {
    const make = (): TableSchema => {
      const table = new TableSchema(name.slice(name.lastIndexOf('.') + 1), 'migration', at);
      table.partial = true;
      return table;
    };
    if (!name.includes(UNREAD_NAME)) return remember(this.#tables, fold(name), make);
    const change = make();
    this.unnamed.push({ change, candidates: this.all });
    return change;
  }

  drop(name: string): void {
    this.#tables.delete(fold(name));
  }

  rename(from: string, to: string): void {
    const table = this.alter(from);
    this.#tables.delete(fold(from));
    if (to.includes(UNREAD_NAME)) return;
    this.#tables.set(fold(to), table);
    table.name = to.slice(to.lastIndexOf('.') + 1);
    for (const other of this.#tables.values()) {
      for (const relation of other.relations) if (fold(relation.target) === fold(from)) relation.target = to;
    }
  }

  /** A key with no name is dropped by the one that PostgreSQL gives it. */
  addKey(table: TableSchema, columns: string[], kind: 'primary' | 'unique', name?: string): void {
    table.addKey(columns, kind);
    const usual = kind === 'primary' ? `${table.name}_pkey` : `${table.name}_${columns.join('_')}_key`;
    this.#keys.set(fold(name ?? usual), { table, columns });
  }

  addForeignKey(
    table: TableSchema,
    relation: Relation,
    name = `${table.name}_${relation.column}_fkey`,
  ): void {
    table.relations = table.relations.filter(({ column, implied }) => !implied || column !== relation.column);
    table.relate(relation);
    this.#foreignKeys.set(fold(name), relation);
  }

  /** A column whose foreign key is dropped still holds those ids, until it is pointed at another table. */
  dropKey(name: string): void {
    const relation = this.#foreignKeys.get(fold(name));
    if (relation) relation.implied = true;
    const key = this.#keys.get(fold(name));
    this.#keys.delete(fold(name));
    const isKept = [...this.#keys.values()].some(
      ({ table, columns }) => table === key?.table && fold(columns.join()) === fold(key.columns.join()),
    );
    if (!isKept) key?.table.dropKey(key.columns);
  }

  securityOf(name: string): Security {
    return (this.alter(name).security ??= { enabled: false, forced: false, policies: new Map() });
  }

  defineFunction(name: string, text: string): void {
    this.#functions.set(fold(name), text);
  }

  /** The statement that defines a function. */
  functionText(name: string): string | undefined {
    return this.#functions.get(fold(name));
  }
}
