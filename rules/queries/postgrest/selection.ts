import type { Catalogue } from '../../tables/catalogue.js';
import { splitList } from '../../tables/sql-schema.js';
import { ANY_ROW, type ColumnRef, type Predicate } from '../predicate.js';
import type { Included } from '../query.js';

const EMBEDDED = /^(?:\.\.\.)?(?:(\w+):)?(\w+)((?:!\w+)*)\(([^]*)$/;
const RENAMED = /^(\w+):(\w+)(?:::\w+)?$/;

/** What `select('id, owner:tenant_id, folder:folders!inner(*)')` asks for. */
interface Selection {
  fields: Record<string, ColumnRef>;
  embedded: Embedded[];
}

interface Embedded extends Selection {
  field: string;
  table: string;
  /** A row with none of these is left out, so a filter on them is one on the row. */
  isInner: boolean;
}

export function readSelection(catalogue: Catalogue, table: string | null, text: string): Selection {
  const selection: Selection = { fields: {}, embedded: [] };
  for (const item of splitList(text.replace(/\s+/g, ''))) {
    const [, renamed, column] = RENAMED.exec(item) ?? [];
    const [, alias, name, hints = '', inner = ''] = EMBEDDED.exec(item) ?? [];
    if (renamed && column) selection.fields[renamed] = { name: column };
    if (!name) continue;
    // A relation is named by its table, or by the column that points at it.
    const target = catalogue.schemaOf(table)?.foreignKey(name)?.target ?? name;
    const isInner = hints.split('!').includes('inner');
    selection.embedded.push({
      field: alias ?? name,
      table: target,
      isInner,
      ...readSelection(catalogue, target, inner),
    });
  }
  return selection;
}

export function includedIn({ embedded }: Selection): Included | undefined {
  const entries = embedded.map((one) => [
    one.field,
    { table: one.table, where: ANY_ROW, included: includedIn(one) },
  ]);
  return entries.length > 0 ? (Object.fromEntries(entries) as Included) : undefined;
}

/** `eq('folder.tenant_id', id)` picks rows only where `folder` is embedded with `!inner`. Otherwise it empties the field. */
export function withEmbeddedFilters(root: Predicate, selection: Selection): Predicate {
  const known = new Map<Predicate, Predicate>();
  const visit = (predicate: Predicate): Predicate => {
    const result = known.get(predicate) ?? lifted(predicate);
    known.set(predicate, result);
    return result;
  };
  const lifted = (predicate: Predicate): Predicate => {
    if ('parts' in predicate)
      return predicate.parts.length > 0 ? { ...predicate, parts: predicate.parts.map(visit) } : predicate;
    if ((predicate.kind !== 'equals' && predicate.kind !== 'null') || !predicate.column.of) return predicate;
    const where = { ...predicate, column: { name: predicate.column.name } };
    return through(selection, predicate.column.of, where) ?? ANY_ROW;
  };
  return visit(root);
}

function through({ embedded }: Selection, field: string, where: Predicate): Predicate | undefined {
  for (const one of embedded.filter(({ isInner }) => isInner)) {
    const inner = one.field === field || one.table === field ? where : through(one, field, where);
    if (inner) return { kind: 'related', table: one.table, where: inner };
  }
  return undefined;
}
