import type { Place } from '../model/report.js';
import { placeOf } from '../program/nodes.js';
import type { ProgramServices } from '../program/services.js';
import type { Column, TableSchema } from './table-schema.js';

/** Where a table is defined or, if that is known, the column that makes it a tenant's. */
export function evidencePlace(
  { project }: ProgramServices,
  table: TableSchema,
  column?: Column,
): Place | undefined {
  const at = column?.at ?? table.at;
  if (at) return 'kind' in at ? placeOf(at) : at;
  if (!/^\w+$/.test(table.name)) return undefined;
  const model = new RegExp(String.raw`^[ \t]*(?:model|view)\s+${table.name}\b`, 'm');
  for (const [file, text] of project.schemas) {
    const offset = file.endsWith('.sql') ? -1 : text.search(model);
    if (offset >= 0) return { file, line: text.slice(0, offset).split('\n').length };
  }
  return undefined;
}
