import { splitList } from '../../tables/sql-schema.js';
import { IGNORES, REPLACES } from './markers.js';

type Rewrite = [from: RegExp, to: string | ((...groups: string[]) => string)];

const TABLE = String.raw`[\w."]+(?:\s+(?:as\s+)?(?!set\b|(?:inner|left|right|cross|join)\b)[\w"]+)?`;
const JOINED_UPDATE = new RegExp(
  String.raw`^\s*update\s+(${TABLE})\s*((?:,|(?:inner|left|right|cross|join)\b)[^]*?)\bset\b([^]*)`,
  'i',
);

/** What MySQL and SQLite write in their own way, as PostgreSQL that touches the same rows. */
const REWRITES: Rewrite[] = [
  [/\b(insert|replace|update|delete)\s+(?:(?:low_priority|high_priority|delayed|quick)\s+)+/gi, '$1 '],
  [/\b(?:insert\s+or\s+)?replace\s+into\s+/gi, `insert into ${REPLACES}.`],
  [/\binsert\s+(?:or\s+)?ignore\s+into\s+/gi, `insert into ${IGNORES}.`],
  [/\b(insert|update|delete)\s+(?:or\s+(?:abort|fail|ignore|replace|rollback)|ignore)\s+/gi, '$1 '],
  [/\b(from|join|update|into)\s+(user|order|group)\b/gi, '$1 "$2"'],
  [/(?<![\w"])(user|order|group)\./gi, '"$1".'],
  [/\b(?:use|force|ignore)\s+(?:index|key)\s*\([^)]*\)|\bindexed\s+by\s+\w+|\bnot\s+indexed\b/gi, ''],
  [/\block\s+in\s+share\s+mode\b/gi, ''],
  [/\bbinary\s+(?=[\w"$'])/gi, ''],
  [/\bstraight_join\b/gi, 'join'],
  [/(?<=[\w")]\s+)(?:not\s+)?(?:regexp|rlike|glob|match)\s+(?=[$'])/gi, '~ '],
  [/\bis\s+(not\s+)?(?=\$\d)/gi, (_, not) => (not ? '<> ' : '= ')],
  [
    /(?<!::)\binterval\s+(\$\d+|\d+|\([^()]*\))(?:\s+(?:second|minute|hour|day|week|month|quarter|year)s?\b)?/gi,
    '$1',
  ],
  [/\b(in|values)\s+(\$\d+)/gi, '$1 ($2)'],
  [/^\s*delete\s+([\w."]+)(?:\.\*)?\s+from\b/i, 'delete from $1 using'],
  [/^(\s*insert\s+into\s+[\w."]+)\s+set\b([^]*?)(?=\bon\s+duplicate\b|$)/i, assignmentsAsValues],
  [/(?:\bas\s+(\w+)\s+)?\bon\s+duplicate\s+key\s+update\b([^]*)/i, duplicateAsConflict],
  [JOINED_UPDATE, joinsAsFrom],
];

/** `text` has only `$n` placeholders, empty strings and double quotes. */
export function asPostgres(text: string): string {
  return REWRITES.reduce((sql, [from, to]) => sql.replace(from, to as string), text);
}

function assignmentsAsValues(_: string, head: string, assignments: string): string {
  const pairs = splitList(assignments).map((item) => item.split(/=([^]*)/));
  return `${head} (${pairs.map(([column]) => column).join()}) values (${pairs.map(([, value]) => value).join()}) `;
}

function duplicateAsConflict(_: string, alias: string | undefined, assignments: string): string {
  const newRow = new RegExp(
    String.raw`\bvalues\s*\(\s*([\w"]+)\s*\)|\b${alias ?? 'excluded'}\.([\w"]+)`,
    'gi',
  );
  return `on conflict do update set ${assignments.replace(newRow, 'excluded.$1$2')}`;
}

/** The joins of `UPDATE a JOIN b ON … SET …` go behind the assignments, where a row of nothing stands for `a`. */
function joinsAsFrom(_: string, table: string, joins: string, rest: string): string {
  let [depth, end] = [0, rest.length];
  for (const { 0: token, index } of rest.matchAll(/[()]|\bwhere\b/gi)) {
    depth += Number(token === '(') - Number(token === ')');
    if (depth === 0 && token.length > 1) end = Math.min(end, index);
  }
  return `update ${table} set ${rest.slice(0, end)} from (select) as nothing ${joins} ${rest.slice(end)}`;
}
