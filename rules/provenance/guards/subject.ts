import type { Catalogue } from '../../tables/catalogue.js';
import { fold, isIdName, stemOf } from '../../tables/names.js';

/** The kind of row that a column names. With no `table` it is only named like an id. */
export interface Subject {
  table?: string | undefined;
  /** It is the row's own key, and not a foreign one. */
  own: boolean;
  stem: string;
}

/** What a column identifies, provided that all rows with one value of it are one tenant's. */
export function subjectOf(catalogue: Catalogue, table: string | null, column: string): Subject | undefined {
  const schema = catalogue.schemaOf(table);
  const relation = schema?.foreignKey(column);
  const stem = stemOf(column);
  const ofTable = (name: string | null, own: boolean): Subject | undefined => {
    const known = name ? catalogue.tableOf(name) : undefined;
    return known?.tenant === false
      ? undefined
      : { table: name ? fold(known?.name ?? name) : undefined, own, stem: stem ?? '' };
  };
  const target = relation && ofTable(relation.target, false);
  // A column that is only named after a table may hold the ids of others too.
  if (relation) return target && relation.implied ? { ...target, table: undefined } : target;
  const { primary, unique } = schema?.column(column) ?? {};
  if (primary ?? unique ?? stem === '') return ofTable(table, true);
  // Without a schema that says otherwise, one user may belong to several tenants.
  return isIdName(column) && stem !== undefined && !stem.endsWith('user') ? { own: false, stem } : undefined;
}

/** Whether a check of one column can speak for another. */
export function isSameSubject(one: Subject, other: Subject): boolean {
  if (one.table && other.table) return one.table === other.table;
  return one.own || other.own || !!one.table || !!other.table || one.stem === other.stem;
}
