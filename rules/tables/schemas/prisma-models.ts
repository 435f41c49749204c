import type { ProgramServices } from '../../program/services.js';
import { TableSchema } from '../table-schema.js';

const COMMENT_OR_STRING = /("(?:[^"\\\n]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const MODEL = /^\s*(?:model|view)\s+(\w+)\s*\{((?:"(?:[^"\\\n]|\\.)*"|[^}"])*)\}/gm;
const FIELD = /^\s*(\w+)\s+(\w+)(\[\]|\?)?(.*)/;
const COMPOUND = /@@(id|unique)\s*\([^[]*\[([^\]]*)\]/;

function schemaTexts({ project }: ProgramServices): string[] {
  return [...project.schemas].flatMap(([file, text]) =>
    file.endsWith('.prisma') ? [text.replace(COMMENT_OR_STRING, '$1')] : [],
  );
}

export function hasStrictUndefinedChecks(services: ProgramServices): boolean {
  return schemaTexts(services).some((text) => /previewFeatures\s*=[^\]]*"strictUndefinedChecks"/.test(text));
}

/** Reads the models of a schema, which may be split over several files. */
export function prismaModels(services: ProgramServices): TableSchema[] {
  const models = schemaTexts(services).flatMap((text) => [...text.matchAll(MODEL)]);
  return tablesOfModels(
    models.map(([, name = '', body = '']) => [name, body]),
    'Prisma schema',
  );
}

export function tablesOfModels(models: [name: string, body: string][], origin: string): TableSchema[] {
  const names = new Set(models.map(([name]) => name));
  return models.map(([name, body]) => {
    const table = new TableSchema(name, origin);
    for (const line of body.split('\n')) {
      const [, field, type = '', modifier, attributes = ''] = FIELD.exec(line) ?? [];
      if (!field) readBlockAttribute(table, line);
      else if (names.has(type)) {
        table.relate({
          name: field,
          target: type,
          column: keyColumn(attributes),
        });
      } else {
        table.addColumn(field, {
          stored: mappedName(attributes),
          primary: /@id\b/.test(attributes),
          unique: /@unique\b/.test(attributes),
          required: !modifier && !attributes.includes('@default'),
        });
      }
    }
    return table;
  });
}

function readBlockAttribute(table: TableSchema, line: string): void {
  const stored = line.includes('@@map') && mappedName(line);
  if (stored) table.aliases.push(stored);
  const [, kind, list = ''] = COMPOUND.exec(line) ?? [];
  table.addKey(listed(/(.*)/, list.replace(/\([^)]*\)/g, '')), kind === 'id' ? 'primary' : 'unique');
}

/** Of a compound foreign key, the column that names the row. */
function keyColumn(attributes: string): string | undefined {
  const fields = listed(/fields:\s*\[([^\]]*)/, attributes);
  return fields[listed(/references:\s*\[([^\]]*)/, attributes).indexOf('id')] ?? fields.at(-1);
}

function mappedName(attributes: string): string | undefined {
  return /@map\s*\(\s*(?:name:\s*)?"([^"]*)"/.exec(attributes)?.[1];
}

function listed(pattern: RegExp, text: string): string[] {
  return pattern.exec(text)?.[1]?.match(/\w+/g) ?? [];
}
