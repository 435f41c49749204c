import type { Change } from './migrated-tables.js';
import type { TableSchema } from './table-schema.js';

const NAME = String.raw`((?:[\w$]+\.)*[\w$]+)`;
const pattern = (source: string): RegExp => new RegExp(source.replaceAll(' ', String.raw`\s+`), 'is');

const NOISE = /--.*|\/\*[\s\S]*?\*\/|'(?:[^']|'')*'/g;
const DOWN_SECTION = /^\s*--\s*(?:migrate:down|\+(?:goose|migrate) down|down migration)[\s\S]*/im;
const CREATE = pattern(String.raw`\bcreate (?:\w+ )?table (?:if not exists )?${NAME}\s*\((.*)`);
const ALTER = pattern(String.raw`\balter table (?:if exists )?(?:only )?${NAME} (.*)`);
const DROP_TABLE = pattern(String.raw`\bdrop table (?:if exists )?${NAME}`);
const UNIQUE_INDEX = pattern(String.raw`\bcreate unique index .*? on ${NAME}[^(]*\(\s*(\w+)\s*\)\s*$`);
const CONSTRAINT = pattern(String.raw`^(?:constraint \S+ )?(primary key|unique|foreign key)\b[^(]*\(([^)]*)`);
const NOT_A_COLUMN = pattern(String.raw`^(?:constraint|check|exclude|like|(?:key|index) \w+\s*\(\s*\D)\b`);
const REFERENCES = pattern(String.raw`\breferences ${NAME}`);
const ADD = pattern('^add (?:column )?(?:if not exists )?(.*)');
const DROP = pattern(String.raw`^drop column (?:if exists )?(\w+)`);
const RENAME = pattern(String.raw`^rename (?:column )?(?:(\w+) )?to ${NAME}`);

export const DEFINES_TABLES = /\b(?:create|alter|drop)\s+(?:\w+\s+)?table\b/i;

/**
 * Reads the tables, columns and keys out of SQL definitions. A full parser would refuse most real
 * migrations for a dialect's column types or options, none of which matter here.
 */
export function readDefinitions(text: string): Change[] {
  const plain = text
    .replace(DOWN_SECTION, '')
    .replace(NOISE, ' ')
    .replace(/["`[\]]/g, '');
  return plain.split(/;|(?=\bcreate\s+table\b)/i).flatMap((statement): Change[] => {
    const [, created, body = ''] = CREATE.exec(statement) ?? [];
    if (created) {
      const items = splitList(body);
      return [(tables) => items.forEach((item) => define(tables.create(created), item))];
    }
    const [, altered, actions = ''] = ALTER.exec(statement) ?? [];
    if (altered) return splitList(actions).map((action) => alteration(altered, action));
    const [, dropped] = DROP_TABLE.exec(statement) ?? [];
    if (dropped) return [(tables) => tables.drop(dropped)];
    const [, indexed, column] = UNIQUE_INDEX.exec(statement) ?? [];
    return indexed && column ? [(tables) => tables.alter(indexed).addColumn(column, { unique: true })] : [];
  });
}

function alteration(name: string, action: string): Change {
  const [, added] = ADD.exec(action) ?? [];
  const [, dropped] = DROP.exec(action) ?? [];
  const [, from, to] = RENAME.exec(action) ?? [];
  return (tables) => {
    if (added) define(tables.alter(name), added);
    else if (dropped) tables.alter(name).dropColumn(dropped);
    else if (from && to) tables.alter(name).renameColumn(from, to);
    else if (to) tables.rename(name, to);
  };
}

function define(table: TableSchema, item: string): void {
  const [, constraint, list] = CONSTRAINT.exec(item) ?? [];
  if (!constraint && NOT_A_COLUMN.test(item)) return;
  const columns = (list ?? item).match(list ? /[\w$]+/g : /^[\w$]+/) ?? [];
  const column = columns.at(-1);
  if (!column) return;
  const target = REFERENCES.exec(item)?.[1];
  if (target) table.relate({ column, target });
  if (columns.length > 1) return;
  table.addColumn(column, {
    primary: /\bprimary\s+key\b/i.test(item),
    unique: /\bunique\b/i.test(item),
    required: /\bnot\s+null\b/i.test(item) && !/\bdefault\b/i.test(item),
  });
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
