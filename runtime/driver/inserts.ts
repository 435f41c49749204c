import { chunks } from '../collections.js';
import type { Connections } from './connections.js';
import { fieldOf, type ObjectDefinition } from './objects.js';
import type { Row } from './query.js';
import { compileOperand, encodeValue } from './values.js';

/** Knex writes a SQLite insert as a union of selects, and SQLite joins at most 500. */
const ROWS_PER_INSERT = 250;

/** Under SQLite's limit on the values of one statement, which is the lower of the two. */
const VALUES_PER_INSERT = 32_000;

/** Encodes rows, in order, into the batches that one statement each can insert. */
export function insertBatches(
  connections: Connections,
  object: ObjectDefinition,
  rows: readonly Row[],
): Row[][] {
  // SQLite cannot ask for a column's default in a batch. The runtime's own defaults are known, and filled in.
  const runs = object.isOwn ? runsOfOneShape(rows) : [rows];
  return runs.flatMap((run) => {
    const names = [...new Set(run.flatMap((row) => Object.keys(row)))];
    const encoded = run.map((row) => encodeRow(connections, object, names, row));
    const size =
      names.length === 0 ? 1 : Math.min(ROWS_PER_INSERT, Math.floor(VALUES_PER_INSERT / names.length));
    return [...chunks(encoded, size)];
  });
}

function runsOfOneShape(rows: readonly Row[]): Row[][] {
  const runs: Row[][] = [];
  let lastShape: string | undefined;
  for (const row of rows) {
    const shape = Object.keys(row).sort().join();
    if (shape === lastShape) runs.at(-1)?.push(row);
    else runs.push([row]);
    lastShape = shape;
  }
  return runs;
}

function encodeRow(connections: Connections, object: ObjectDefinition, names: string[], row: Row): Row {
  const encoded: Row = {};
  for (const name of names) {
    const { type, form, fallback = null } = fieldOf(object, name);
    const value = row[name] ?? fallback;
    encoded[name] =
      form || (type === 'time' && value !== null)
        ? connections.raw(compileOperand(connections.dialect, object, name, value))
        : encodeValue(object, name, value);
  }
  return encoded;
}
