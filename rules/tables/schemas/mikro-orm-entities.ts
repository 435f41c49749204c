import { typeorm } from '../../adapters/data/typeorm.js';
import { Mention } from '../../facts/keys.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Class, Expr, Property } from '../../facts/syntax.js';
import type { TypeNode } from '../../facts/type-syntax.js';
import type { ProgramServices } from '../../program/services.js';
import { TableSchema } from '../table-schema.js';
import type { TableScope } from '../table-scope.js';
import { decoratorCalls } from './decorators.js';
import {
  chainOf,
  flagOption,
  isImportedFrom,
  listedIn,
  membersOf,
  option,
  resultOf,
  textOption,
} from './syntax.js';

const DEFINERS = ['EntitySchema', 'defineEntity'];
/** A relation's kind, as a decorator, a builder or the `kind` of a schema spells it. */
const RELATION = /^(?:(one|many)To(one|many)|([1m]):([1mn]))$/i;

interface Field {
  name: string;
  /** The decorator or the builder that declares it, or its `kind`. */
  kind: string;
  /** The first argument of that, which may name the other entity. */
  target?: Expr | undefined;
  options: Expr[];
  /** The modifiers of a builder, such as `primary`. */
  flags: string[];
  type?: TypeNode | undefined;
}

/** An entity is a class with `@Entity`, or what `EntitySchema` or `defineEntity` makes, or the class that one names. */
export function mikroTableOf(definition: Expr, services: ProgramServices): { table: string } | undefined {
  const { definitions } = services;
  const schema = definition.kind === 'class' ? schemaOfClass(definition, services) : definition;
  const mark = definition.kind === 'class' ? decoratorCalls(definition, /^Entity$/)[0] : undefined;
  const call = mark ?? (schema?.kind === 'call' && DEFINERS.includes(schema.name) ? schema : undefined);
  if (call && isImportedFrom(services, call, typeorm.packages)) return undefined;
  if (!call || flagOption(definitions, call.args[0], 'abstract')) return undefined;
  const [options] = call.args;
  // `@Entity('name')` is TypeORM's.
  if (options?.kind === 'literal') return undefined;
  const table =
    textOption(definitions, options, 'tableName') ??
    textOption(definitions, options, 'collection') ??
    entityName(definition, options, services);
  return table ? { table } : undefined;
}

function entityName(
  definition: Expr,
  options: Expr | undefined,
  { definitions }: ProgramServices,
): string | undefined {
  if (definition.kind === 'class') return definition.name;
  const named = option(definitions, options, 'class');
  return textOption(definitions, options, 'name') ?? (named && nameOf(named));
}

/** `new EntitySchema({ class: Kiln })`, or `class Kiln extends KilnSchema.class`. */
function schemaOfClass(node: Class, { program, definitions }: ProgramServices): Expr | undefined {
  if (node.extends?.kind === 'member' && node.extends.name === 'class')
    return definitions.of(node.extends.object);
  return DEFINERS.flatMap((name) => program.calls(name)).find(({ args }) => {
    const named = option(definitions, args[0], 'class');
    return named && definitions.of(named) === node;
  });
}

export function mikroEntities(services: ProgramServices): TableSchema[] {
  const { program, definitions } = services;
  const classes = program.unitsWith(Mention.decorator, 'Entity').flatMap((unit) => unit.classes);
  const tables = [...classes, ...DEFINERS.flatMap((name) => program.calls(name))].flatMap((definition) => {
    const name = mikroTableOf(definition, services)?.table;
    if (!name) return [];
    const table = new TableSchema(name, 'entity', definition);
    const options = definition.kind === 'call' ? definition.args[0] : undefined;
    table.aliases.push(entityName(definition, options, services) ?? name);
    if (definition.kind === 'class') readClass(table, definition, services);
    else readSchema(table, definition, services);
    return [table];
  });
  for (const { entities, ...scope } of globalFilters(services)) {
    const names = listedIn(definitions, entities).map((entity) => targetName(entity, services));
    for (const table of tables)
      if (!entities || [table.name, ...table.aliases].some((name) => names.includes(name)))
        table.scopes.push(scope);
  }
  return tables;
}

function readClass(table: TableSchema, entity: Class, services: ProgramServices): void {
  const { definitions } = services;
  for (const node of definitions.lineage(entity)) {
    for (const property of node.properties) readDecorated(table, property, services);
    for (const { args } of decoratorCalls(node, /^Filter$/))
      table.scopes.push(filterOf(textOption(definitions, args[0], 'name') ?? '', args[0], false, services));
  }
}

function readDecorated(table: TableSchema, property: Property, services: ProgramServices): void {
  const [mark] = decoratorCalls(property, /^(?:Property|Enum|PrimaryKey|(?:One|Many)To(?:One|Many))$/);
  if (!mark) return;
  const flags = [
    ...(decoratorCalls(property, /^PrimaryKey$/).length > 0 ? ['primary'] : []),
    ...(decoratorCalls(property, /^Unique$/).length > 0 ? ['unique'] : []),
  ];
  const { name, type } = property;
  addField(table, { name, kind: mark.name, target: mark.args[0], options: mark.args, flags, type }, services);
}

function readSchema(table: TableSchema, schema: Call, services: ProgramServices, seen: Call[] = []): void {
  const { definitions } = services;
  const [options] = schema.args;
  const extended = option(definitions, options, 'extends');
  const base = extended && definitions.of(extended);
  if (base?.kind === 'call' && !seen.includes(base)) readSchema(table, base, services, [...seen, schema]);
  else if (base) table.partial = true;
  for (const member of membersOf(definitions, option(definitions, options, 'properties') ?? schema)) {
    if (!member?.value) {
      table.partial = true;
      continue;
    }
    const value = resultOf(definitions, member.value);
    const [builder, ...modifiers] = chainOf(value);
    const kind =
      builder?.name ??
      textOption(definitions, value, 'kind') ??
      textOption(definitions, value, 'reference') ??
      '';
    const flags = modifiers.map(({ name }) => name);
    addField(table, { name: member.name, kind, target: builder?.args[0], options: [value], flags }, services);
  }
  const filters = option(definitions, options, 'filters');
  for (const member of filters ? membersOf(definitions, filters) : [])
    if (member) table.scopes.push(filterOf(member.name, member.value, false, services));
}

function addField(table: TableSchema, field: Field, services: ProgramServices): void {
  const { definitions } = services;
  const { name, flags } = field;
  const options = field.options.findLast((expr) => definitions.of(expr).kind === 'object');
  const has = (flag: string): boolean =>
    flags.includes(flag) || flagOption(definitions, options, flag) === true;
  const stored = ['fieldName', 'joinColumn', 'name']
    .map((key) => textOption(definitions, options, key))
    .find(Boolean);
  const traits = { stored, primary: has('primary'), unique: has('unique') };
  const [near, far] = RELATION.exec(field.kind)?.slice(1).filter(Boolean) ?? [];
  if (!near || !far) return table.addColumn(name, traits);
  const isOne = (side: string): boolean => /^(?:one|1)$/i.test(side);
  const isInverse = flags.includes('mappedBy') || !!option(definitions, options, 'mappedBy');
  // `@OneToOne(() => Lid, (lid) => lid.jar)` is the inverse side, unless it says that it is the owner.
  const holdsKey =
    isOne(far) &&
    !isInverse &&
    (!isOne(near) || has('owner') || field.options.length < 2 || field.options[1] === options);
  const column = holdsKey ? (/Id$/.test(name) ? name : `${name}Id`) : undefined;
  if (column) table.addColumn(column, { ...traits, unique: traits.unique || isOne(near) });
  const given =
    option(definitions, options, 'entity') ?? (field.target === options ? undefined : field.target);
  const target = given ? targetName(given, services) : typeName(field.type);
  if (target) table.relate({ name, target, column });
  else table.partial = true;
}

function targetName(expr: Expr, services: ProgramServices): string {
  const found = resultOf(services.definitions, expr);
  return mikroTableOf(found, services)?.table ?? services.definitions.textOf(found) ?? nameOf(found);
}

/** `Kiln`, `Ref<Kiln>` or `Kiln | null`. */
function typeName(type: TypeNode | undefined): string | undefined {
  if (type?.kind === 'union') return type.types.map(typeName).find(Boolean);
  return type?.kind === 'name' ? (typeName(type.args?.[0]) ?? type.name) : undefined;
}

function filterOf(
  name: string,
  options: Expr | undefined,
  isOn: boolean,
  { definitions }: ProgramServices,
): TableScope {
  return {
    name,
    label: `the filter ${name}`,
    isDefault: flagOption(definitions, options, 'default') ?? isOn,
    filter: option(definitions, options, 'cond'),
  };
}

/** The filters of the ORM's options and of `em.addFilter`, which are on unless they say otherwise. */
function globalFilters(services: ProgramServices): (TableScope & { entities: Expr | undefined })[] {
  const { program, definitions } = services;
  const declared = (
    name: string,
    options: Expr | undefined,
  ): TableScope & { entities: Expr | undefined } => ({
    ...filterOf(name, options, true, services),
    entities: option(definitions, options, 'entity'),
  });
  const configured = program
    .properties('filters')
    .filter(({ parent }) => parent.kind === 'object' && !option(definitions, parent, 'properties'))
    .flatMap(({ value }) => (value ? membersOf(definitions, value) : []))
    .flatMap((member) =>
      member && option(definitions, member.value, 'cond') ? declared(member.name, member.value) : [],
    );
  const added = program.calls('addFilter').map(({ args: [first, filter, entities, more] }) => {
    if (!filter) return declared(textOption(definitions, first, 'name') ?? '', first);
    const isOff = more?.kind === 'literal' && more.value === false;
    const isAll = !entities || (entities.kind === 'literal' && entities.value == null);
    return {
      ...filterOf(definitions.textOf(first!) ?? '', more, !isOff, services),
      filter,
      entities: isAll ? undefined : entities,
    };
  });
  return [...configured, ...added].filter(({ name, filter }) => name && filter);
}
