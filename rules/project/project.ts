import type { Gap } from '../model/report.js';
import type { PackedFacts } from '../facts/packed.js';

export type Resolution =
  | { kind: 'file'; file: string }
  /** A dependency or a Node built-in. `name` has no subpath and no `node:` prefix. */
  | { kind: 'package'; name: string }
  /** Something that is there but is not analysed: JSON, a style sheet, an ignored or generated file. */
  | { kind: 'skipped' }
  /** A relative path, an alias or a workspace package that leads nowhere. */
  | { kind: 'missing' };

/** An import of an analysed file by a file of a kind that is not read, such as MDX. */
export interface ForeignImport {
  from: string;
  file: string;
  /** Missing where it takes the whole module. */
  names?: string[] | undefined;
}

/** Everything the census reads of a source tree. Paths are POSIX and relative to `root`. */
export interface Project {
  root: string;
  /** Sorted by path. An unchanged file keeps the identity of its facts from one load to the next. */
  files: ReadonlyMap<string, PackedFacts>;
  /** The text of each `.prisma`, `.zmodel` and `.sql` file. */
  schemas: ReadonlyMap<string, string>;
  /** The packages that any `package.json` of the project depends on, each with the ranges that they give. */
  dependencies: ReadonlyMap<string, readonly string[]>;
  foreignImports: readonly ForeignImport[];
  /** What could not be read, apart from each file's own `problem`. */
  gaps: readonly Gap[];
  /** Keeps its identity for as long as its answers stay the same. */
  resolve: (specifier: string, fromFile: string) => Resolution;
  /** Whether the `implementations` setting names this file. */
  isImplementation(file: string): boolean;
  /** The decoded text of an analysed file, as it was summarised. */
  text(file: string): string;
}
