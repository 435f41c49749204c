import type { ProgramServices } from '../../program/services.js';
import { TableSchema } from '../table-schema.js';
import { Mention } from '../../facts/keys.js';
import type { Call, Class, Expr, Property } from '../../facts/syntax.js';
import { option, resultOf, textOption } from './syntax.js';

const ENTITY = /^(?:View|Child)?Entity$/;
const RELATION = /^(?:One|Many)To(?:One|Many)$/;

function decorator({ decorators }: Class | Property, pattern: RegExp): Call | undefined {
  return decorators?.find((item): item is Call => item.kind === 'call' && pattern.test(item.name));
}

/** An entity is known by the name that its decorator gives it, or else by its class's. */
export function entityTableOf(
  definition: Expr,
  { definitions }: ProgramServices,
): { table: string } | undefined {
  const mark = definition.kind === 'class' && decorator(definition, ENTITY);
  if (!mark) return undefined;
  const [first] = mark.args;
  const name = first && (definitions.textOf(first) ?? textOption(definitions, first, 'name'));
  return { table: name ?? textOption(definitions, first, 'tableName') ?? definition.name };
}

export function entityTables(services: ProgramServices): TableSchema[] {
  const { program, definitions } = services;
  const units = program.unitsWithAny(Mention.decorator, ['Entity', 'ViewEntity', 'ChildEntity']);
  return units
    .flatMap((unit) => unit.classes)
    .flatMap((entity) => {
      const name = entityTableOf(entity, services)?.table;
      if (!name) return [];
      const table = new TableSchema(name, 'entity');
      table.aliases.push(entity.name);
      for (const property of definitions.lineage(entity).flatMap(({ properties }) => properties)) {
        if (property.decorators) readProperty(table, property, services);
      }
      return [table];
    });
}

function readProperty(table: TableSchema, property: Property, services: ProgramServices): void {
  const { definitions } = services;
  const { name } = property;
  const relation = decorator(property, RELATION);
  if (!relation) {
    const options = decorator(property, /Column$|^Property$|^PrimaryKey$/)?.args.at(-1);
    const unique = option(definitions, options, 'unique');
    return table.addColumn(name, {
      stored: textOption(definitions, options, 'name'),
      primary: decorator(property, /^Primary/) !== undefined,
      unique: unique?.kind === 'literal' && unique.value === true,
    });
  }
  const other = relation.args[0] && resultOf(definitions, relation.args[0]);
  const target = other && (entityTableOf(other, services)?.table ?? definitions.textOf(other));
  const join = decorator(property, /^JoinColumn$/);
  const holdsKey = relation.name === 'ManyToOne' || (relation.name === 'OneToOne' && join);
  const column = holdsKey ? (textOption(definitions, join?.args[0], 'name') ?? `${name}Id`) : undefined;
  if (column) table.addColumn(column, { unique: relation.name === 'OneToOne' });
  if (target) table.relate({ name, target, column });
}
