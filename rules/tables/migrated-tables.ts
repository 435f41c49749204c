import { fold } from './names.js';
import { TableSchema } from './table-schema.js';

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
  readonly #tables = new Map<string, TableSchema>();

  get all(): TableSchema[] {
    return [...this.#tables.values()];
  }

  /** A project may hold one history per dialect, so a table that is created twice keeps what it had. */
  create(name: string): TableSchema {
    const table = this.alter(name);
    table.partial = false;
    return table;
  }

  alter(name: string): TableSchema {
    let table = this.#tables.get(fold(name));
    if (!table) {
      table = new TableSchema(name.slice(name.lastIndexOf('.') + 1), 'migration');
      table.partial = true;
      this.#tables.set(fold(name), table);
    }
    return table;
  }

  drop(name: string): void {
    this.#tables.delete(fold(name));
  }

  rename(from: string, to: string): void {
    const table = this.alter(from);
    this.#tables.delete(fold(from));
    this.#tables.set(fold(to), table);
    table.name = to;
    for (const other of this.#tables.values()) {
      for (const relation of other.relations) if (fold(relation.target) === fold(from)) relation.target = to;
    }
  }
}
