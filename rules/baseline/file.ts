import { readFileSync } from 'node:fs';
import { groupBy } from '../support/collections.js';
import { decode } from '../support/decode.js';
import { digest } from '../support/digest.js';
import { describeError, InputError } from '../support/input-error.js';
import { parseJson, refuseNewer } from '../support/json.js';
import { compareText } from '../support/paths.js';
import { listOf, objectOf, problemWith, type Schema } from '../support/schema.js';
import { Pairing } from './pairing.js';
import type { BaselineRecord } from './record.js';

export const BASELINE_FILE = 'tenant-audit.baseline.json';

export const BASELINE_VERSION = 2;
const ABOUT = 'Written by "tenant-audit baseline". The "//" lines keep files apart, so that branches merge.';

/**
 * Git refuses two insertions at one place, which is where a plain sorted list puts neighbouring files.
 * So the list has fixed dividers, and a hash of its path says between which two a file goes.
 */
const SECTIONS = 128;

type StoredRecord = Omit<BaselineRecord, 'file'>;

interface Document {
  version: 1 | typeof BASELINE_VERSION;
  about?: string;
  accepted: Record<string, StoredRecord[]>;
}

const STRING: Schema = { type: 'string' };
const NULLABLE: Schema = { anyOf: [STRING, { type: 'null' }] };
const RECORD = objectOf<StoredRecord>(
  {
    rule: STRING,
    function: STRING,
    table: NULLABLE,
    operation: NULLABLE,
    shape: STRING,
    field: STRING,
    entries: listOf(STRING),
  },
  ...(['rule', 'function', 'table', 'operation', 'shape'] as const),
);
const DOCUMENT = objectOf<Document>(
  {
    version: { enum: [1, BASELINE_VERSION] },
    about: STRING,
    accepted: { type: 'object', additionalProperties: listOf(RECORD) },
  },
  'version',
  'accepted',
);

const CONFLICT = /^<{7}.*\r?\n([^]*?)(?:^\|{7}[^]*?)?^={7}\r?\n([^]*?)^>{7}.*\r?\n/gm;
const REPAIR = 'Restore it from git, or delete it and run "tenant-audit baseline".';

export function formatBaseline(records: readonly BaselineRecord[]): string {
  const sorted = records.toSorted((a, b) => compareText(sortKey(a), sortKey(b)));
  const sections = groupBy(
    groupBy(sorted, ({ file }) => file),
    ([file]) => divider(parseInt(digest(file).slice(0, 4), 16) % SECTIONS),
  );
  const accepted: Document['accepted'] = {};
  for (let section = 0; section < SECTIONS; section++) {
    for (const [file, group] of sections.get(divider(section)) ?? []) accepted[file] = group.map(stored);
    // It closes the section, so that adding a file never adds a comma to another line.
    accepted[divider(section)] = [];
  }
  return `${JSON.stringify({ version: BASELINE_VERSION, about: ABOUT, accepted } satisfies Document, null, 2)}\n`;
}

export function parseBaseline(text: string, source: string): BaselineRecord[] {
  if (text.search(CONFLICT) >= 0) {
    throw new InputError(
      `${source} has a merge conflict. Run "tenant-audit baseline --prune" to resolve it.`,
    );
  }
  const { value, problem } = parseJson(text);
  if (problem)
    throw new InputError(`${source}:${problem.line} is not valid JSON: ${problem.reason}. ${REPAIR}`);
  refuseNewer(value, BASELINE_VERSION, source);
  const fault = problemWith(value, DOCUMENT);
  if (fault) throw new InputError(`${source} is not a valid baseline: ${fault} ${REPAIR}`);
  return Object.entries((value as Document).accepted).flatMap(([file, group]) =>
    group.map((record) => ({ file, ...stored(record) })),
  );
}

/** Also reads a file in which git has marked conflicts, as all that either side accepts. */
export function parseBothSides(text: string, source: string): BaselineRecord[] {
  const ours = parseBaseline(text.replace(CONFLICT, '$1'), source);
  const theirs = parseBaseline(text.replace(CONFLICT, '$2'), source);
  return [...ours, ...new Pairing(ours, theirs).by((record) => [sortKey(record)]).added];
}

/** Of a text that `parseBothSides` has read. */
export function versionOf(text: string): number {
  return (parseJson(text.replace(CONFLICT, '$1')).value as Document).version;
}

export function readBaselineText(path: string): string {
  try {
    return decode(readFileSync(path));
  } catch (error) {
    throw new InputError(
      `Cannot read the baseline ${path}: ${describeError(error)}. Check the path, or run "tenant-audit baseline".`,
    );
  }
}

function divider(section: number): string {
  return `//${section.toString(16).padStart(2, '0')}`;
}

function stored({ rule, table, operation, shape, field, entries, ...rest }: StoredRecord): StoredRecord {
  return {
    function: rest.function,
    rule,
    table,
    operation,
    shape,
    ...(field && { field }),
    ...(entries && { entries }),
  };
}

function sortKey(record: BaselineRecord): string {
  return `${record.file}\0${JSON.stringify(stored(record))}`;
}
