import type { DataLibrary } from '../adapters/data/library.js';
import type { TableServices } from '../tables/services.js';
import type { SchemaReader } from '../tables/schemas/readers.js';
import type { Starts } from './builders/starts.js';

/** Where an object filter stands: in the options of a read, as the criteria of a write, or in a builder's step. */
export type FilterUse = 'find' | 'write' | 'builder';

/** What is needed to read the calls of one library. */
export interface Context {
  services: TableServices;
  library: DataLibrary;
  schema: SchemaReader;
  starts: Starts;
  /** The values for which an object filter leaves a condition out, in this project. */
  drops(use?: FilterUse): readonly ('undefined' | 'null')[];
}

/** A name's meaning in one of a library's tables. `constructor` and its like have none. */
export function meaningOf<Meaning>(
  table: Record<string, Meaning> | undefined,
  name: string,
): Meaning | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}
