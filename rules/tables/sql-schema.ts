import type { Change, MigratedTables } from './migrated-tables.js';
import { fold } from '../support/names.js';
import { securityChange } from './security/policies.js';
import { bodyOf, inBlock, literalsIn, statementsOf } from './sql-script.js';
import type { Located, TableSchema } from './table-schema.js';

const NAME = String.raw`((?:[\w$]+\.)*[\w$]+)`;
const pattern = (source: string): RegExp => new RegExp(source.replaceAll(' ', String.raw`\s+`), 'is');

const CREATE = pattern(String.raw`^create (?:\w+ ){0,2}?table (?:if not exists )?${NAME}\s*(.*)`);
const COPIES = pattern(String.raw`(?:^\(?\s*like |,\s*like |^partition of |\binherits\s*\(\s*)${NAME}`);
const ALTER = pattern(String.raw`^alter table (?:if exists )?(?:only )?${NAME} (.*)`);
const DROP_TABLES = pattern('^drop table (?:if exists )?(.*?)(?: cascade| restrict)?$');
const RENAME_TABLE = pattern(`^rename table ${NAME} to ${NAME}`);
const UNIQUE_INDEX = pattern(
  String.raw`^create unique index (?:concurrently )?(?:if not exists )?(?:${NAME} )?on (?:only )?${NAME}[^(]*\((.*)`,
);
const DROP_INDEX = pattern(`^drop index (?:concurrently )?(?:if exists )?${NAME}`);
const FUNCTION = pattern(`^create (?:or replace )?(?:function|procedure) ${NAME}`);
const RUNS_FUNCTION = pattern(String.raw`^(?:select|call) ${NAME}\s*\(`);
const CONSTRAINT = pattern(
  String.raw`^(?:constraint (\S+) )?(primary key|unique|foreign key)\b(?: (?:key|index))?\s*(\w+)?[^(]*\((.*)`,
);
const NOT_A_COLUMN = pattern(
  String.raw`^(?:constraint|check|exclude|like|fulltext|spatial|(?:key|index)(?: \w+)?\s*\(\s*\D+)\b`,
);
const REFERENCES = pattern(String.raw`\breferences ${NAME}(?:\s*\(([^)]*)\))?`);
const ADD = pattern('^add (?:column )?(?:if not exists )?(.*)');
const DROP_KEY = pattern(String.raw`^drop (?:constraint|index|(?:foreign )?key) (?:if exists )?(\w+)`);
const DROP = pattern(String.raw`^drop (?!foreign|primary|check)(?:column )?(?:if exists )?(\w+)`);
const RENAME = pattern(String.raw`^rename (?:column )?(?:(\w+) )?to ${NAME}`);
const CHANGE = pattern(String.raw`^change (?:column )?(\w+) (\w+)`);

export const DEFINES_TABLES = /\b(?:create|alter|drop)\s+(?:\w+\s+){0,2}(?:table|index|policy|function)\b/i;

/**
 * Reads the tables, columns and keys out of SQL definitions. A full parser would refuse most real
 * migrations for a dialect's column types or options, none of which matter here.
 */
export function readDefinitions(script: string, placeOf: (line: number) => Located): Change[] {
  return statementsOf(script).flatMap(({ text, line }) => changesOf(text, placeOf(line)));
}

function changesOf(text: string, at: Located): Change[] {
  const security = securityChange(text);
  if (security) return [security];
  const plain = text.replace(/'(?:[^']|'')*'/g, ' ').replace(/["`[\]]/g, '');
  const [, created, body = ''] = CREATE.exec(plain) ?? [];
  if (created && /^create\s+(?:\w+\s+)?temp(?:orary)?\b/i.test(plain))
    return [(tables) => void tables.temporary.add(fold(created))];
  if (created) return [(tables) => create(tables, created, body, at)];
  const [, altered, actions = ''] = ALTER.exec(plain) ?? [];
  if (altered) return splitList(actions).map((action) => alteration(altered, action, at));
  const [, dropped] = DROP_TABLES.exec(plain) ?? [];
  if (dropped) return splitList(dropped).map((name) => (tables) => tables.drop(name));
  const [, from, to] = RENAME_TABLE.exec(plain) ?? [];
  if (from && to) return [(tables) => tables.rename(from, to)];
  const [, index, indexed, list = ''] = UNIQUE_INDEX.exec(plain) ?? [];
  // A partial index leaves the other rows free to share a value. Few queries see the deleted ones.
  if (indexed && !/\)\s*where\b(?!\s*\(?\s*\w+\s+is\s+(?:not\s+)?null\s*\)?\s*$)/i.test(list))
    return [(tables) => tables.addKey(tables.alter(indexed, at), keyColumns(list), 'unique', index)];
  const [, removed] = DROP_INDEX.exec(plain) ?? [];
  if (removed) return [(tables) => tables.dropKey(removed)];
  const [, defined] = FUNCTION.exec(plain) ?? [];
  if (defined) return [(tables) => tables.defineFunction(defined, text)];
  const [, called] = RUNS_FUNCTION.exec(plain) ?? [];
  return called ? [(tables) => runFunction(tables, called, literalsIn(text), at)] : [];
}

/** `SELECT add_tenant_column('documents')`. */
function runFunction(tables: MigratedTables, name: string, args: string[], at: Located): void {
  for (const statement of inBlock(bodyOf(tables.functionText(name) ?? '') ?? '', args.slice(0, 1)))
    for (const change of changesOf(statement, at)) change(tables);
}

function create(tables: MigratedTables, name: string, body: string, at: Located): void {
  const items = body.startsWith('(') ? splitList(body.slice(1)) : [];
  const [, copied] = COPIES.exec(body) ?? [];
  const table = items.length > 0 || copied ? tables.create(name, at) : tables.alter(name, at);
  if (copied) table.copy(tables.alter(copied));
  for (const item of items) define(tables, table, item, at);
}

function alteration(name: string, action: string, at: Located): Change {
  const [, added] = ADD.exec(action) ?? [];
  const [, key] = DROP_KEY.exec(action) ?? [];
  const [, dropped] = DROP.exec(action) ?? [];
  const [, from, to] = RENAME.exec(action) ?? CHANGE.exec(action) ?? [];
  const items = added?.startsWith('(') ? splitList(added.slice(1)) : [added ?? ''];
  return (tables) => {
    if (added) for (const item of items) define(tables, tables.alter(name, at), item, at);
    else if (key) tables.dropKey(key);
    else if (dropped) tables.alter(name).dropColumn(dropped);
    else if (from && to) tables.alter(name).renameColumn(from, to);
    else if (to) tables.rename(name, to);
  };
}

function define(tables: MigratedTables, table: TableSchema, item: string, at: Located): void {
  const [, name, kind = '', index, list] = CONSTRAINT.exec(item) ?? [];
  if (!list && NOT_A_COLUMN.test(item)) return;
  const columns = list ? keyColumns(list) : [...(item.match(/^[\w$]+/) ?? [])];
  const [, target, referenced = ''] = REFERENCES.exec(item) ?? [];
  // Of a compound foreign key, the column that names the row.
  const column = columns[splitList(referenced).indexOf('id')] ?? columns.at(-1);
  if (!column) return;
  if (!list)
    table.addColumn(column, { at, required: /\bnot\s+null\b/i.test(item) && !/\bdefault\b/i.test(item) });
  if (target) tables.addForeignKey(table, { column, target }, name);
  const traits = list ? kind : item;
  if (/\bprimary\s+key\b/i.test(traits)) tables.addKey(table, columns, 'primary', name);
  else if (/\bunique\b/i.test(traits)) tables.addKey(table, columns, 'unique', name ?? index);
}

/** The columns of `(tenant_id, lower(slug) DESC)`, given the text after its first bracket. */
function keyColumns(list: string): string[] {
  return splitList(list).flatMap(
    (item) => /^\(*(?:\w+\s*\(+(?=\s*[a-z_]))?\s*([\w$]+)/i.exec(item)?.[1] ?? [],
  );
}

/** Splits at the commas outside parentheses, and stops at one that closes the list. */
export function splitList(text: string): string[] {
  const items: string[] = [];
  let [depth, start, at] = [0, 0, 0];
  for (; at < text.length && depth >= 0; at++) {
    if (text[at] === '(') depth++;
    else if (text[at] === ')') depth--;
    else if (text[at] === ',' && depth === 0) {
      items.push(text.slice(start, at).trim());
      start = at + 1;
    }
  }
  return [...items, text.slice(start, depth < 0 ? at - 1 : at).trim()];
}
