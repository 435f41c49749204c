import { mikroOrm } from '../../adapters/data/mikro-orm.js';
import type { ProgramServices } from '../../program/services.js';
import { TableSchema } from '../table-schema.js';
import { Mention } from '../../facts/keys.js';
import { nameOf } from '../../facts/names.js';
import { LIMITS } from '../../model/limits.js';
import type { Call, Class, Expr, Property } from '../../facts/syntax.js';
import { entitySchemas, schemaTableOf } from './entity-schemas.js';
import { isImportedFrom, option, resultOf, textOption } from './syntax.js';

const ENTITY = /^(?:View|Child)?Entity$/;
const RELATION = /^(?:One|Many)To(?:One|Many)$/;

function decorator({ decorators }: Class | Property, pattern: RegExp): Call | undefined {
  return decorators?.find((item): item is Call => item.kind === 'call' && pattern.test(item.name));
}

/** An entity is known by the name that its decorator gives it, or else by its class's. */
export function entityTableOf(definition: Expr, services: ProgramServices): { table: string } | undefined {
  const { definitions } = services;
  const mark = definition.kind === 'class' && decorator(definition, ENTITY);
  if (!mark) return schemaTableOf(definition, definitions);
  if (isImportedFrom(services, mark, mikroOrm.packages)) return undefined;
  const [first] = mark.args;
  const name = first && (definitions.textOf(first) ?? textOption(definitions, first, 'name'));
  return { table: name ?? textOption(definitions, first, 'tableName') ?? definition.name };
}

export function entityTables(services: ProgramServices): TableSchema[] {
  const { program } = services;
  const units = program.unitsWithAny(Mention.decorator, ['Entity', 'ViewEntity', 'ChildEntity']);
  const decorated = units
    .flatMap((unit) => unit.classes)
    .flatMap((entity) => {
      const name = entityTableOf(entity, services)?.table;
      if (!name) return [];
      const table = new TableSchema(name, 'entity', entity);
      table.aliases.push(entity.name);
      readClass(table, entity, services, 0);
      return [table];
    });
  return [...decorated, ...entitySchemas(services)];
}

function readClass(table: TableSchema, entity: Class, services: ProgramServices, depth: number): void {
  const { definitions } = services;
  for (const owner of definitions.lineage(entity)) {
    const base = owner.extends && definitions.of(owner.extends);
    // A base class that is not in sight may bring the tenant column.
    const isUnread =
      base && base.kind !== 'class' && !(base.kind === 'call' && definitions.functionOf(base.callee));
    if (isUnread && nameOf(base) !== 'BaseEntity' && !(base.kind === 'ref' && base.variable.parameter))
      table.partial = true;
    for (const property of owner.properties) {
      const [type] = decorator(property, /^Column$/)?.args ?? [];
      const embedded = type?.kind === 'function' ? resultOf(definitions, type) : undefined;
      if (embedded?.kind === 'class' && depth < LIMITS.columnSpreads)
        readClass(table, embedded, services, depth + 1);
      else if (property.decorators) readProperty(table, property, services);
    }
    for (const mark of owner.decorators ?? []) {
      const list =
        mark.kind === 'call' && isUnique(mark, services) && mark.args.find(({ kind }) => kind === 'array');
      const names = list && list.kind === 'array' ? list.items.map((item) => definitions.textOf(item)) : [];
      if (names.every((name) => name !== undefined))
        table.addKey(
          names.map((name) => table.relation(name)?.column ?? name),
          'unique',
        );
    }
  }
}

/** `@Unique(…)`, or a column or an index with `unique: true` and no condition. */
function isUnique({ name, args }: Call, { definitions }: ProgramServices): boolean {
  const flag = option(definitions, args.at(-1), 'unique');
  const isSet = flag?.kind === 'literal' && flag.value === true;
  return name === 'Unique' || (isSet && !option(definitions, args.at(-1), 'where'));
}

function readProperty(table: TableSchema, property: Property, services: ProgramServices): void {
  const { definitions } = services;
  const { name } = property;
  const relation = decorator(property, RELATION);
  if (!relation) {
    const options = decorator(property, /Column$|^Property$|^PrimaryKey$/)?.args.at(-1);
    return table.addColumn(name, {
      at: property,
      stored: textOption(definitions, options, 'name'),
      primary: decorator(property, /^Primary/) !== undefined,
      unique: property.decorators?.some((mark) => mark.kind === 'call' && isUnique(mark, services)),
    });
  }
  const other = relation.args[0] && resultOf(definitions, relation.args[0]);
  const target = other && (entityTableOf(other, services)?.table ?? definitions.textOf(other));
  const join = decorator(property, /^JoinColumn$/);
  const holdsKey = relation.name === 'ManyToOne' || (relation.name === 'OneToOne' && join);
  const column = holdsKey ? (textOption(definitions, join?.args[0], 'name') ?? `${name}Id`) : undefined;
  if (column) table.addColumn(column, { at: property, unique: relation.name === 'OneToOne' });
  if (target) table.relate({ name, target, column });
}
