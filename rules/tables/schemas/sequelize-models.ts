import { Mention } from '../../facts/keys.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Class, Expr, Property } from '../../facts/syntax.js';
import { receiverOf, thisClass, unwrap } from '../../program/nodes.js';
import type { ProgramServices } from '../../program/services.js';
import { fold, tableNamesFor } from '../../support/names.js';
import { TableSchema } from '../table-schema.js';
import { decoratorCalls, isDecorated } from './decorators.js';
import { addSequelizeScopes } from './sequelize-scopes.js';
import { flagOption, membersOf, option, resultOf, textOption } from './syntax.js';

const ASSOCIATIONS = ['belongsTo', 'hasOne', 'hasMany', 'belongsToMany'];
const ASSOCIATION_DECORATOR = /^(?:BelongsTo|HasOne|HasMany|BelongsToMany)$/;

export interface SequelizeModel {
  table: TableSchema;
  definition: Expr;
  options: Expr | undefined;
}

/** A model is what `sequelize.define` gives, or a class that has `@Table` or is given to `init`. */
export function sequelizeTableOf(definition: Expr, services: ProgramServices): { table: string } | undefined {
  if (definition.kind === 'class')
    return isModelClass(definition, services) ? { table: definition.name } : undefined;
  if (definition.kind !== 'call' || definition.name !== 'define') return undefined;
  const { definitions } = services;
  const [name, attributes] = definition.args;
  const table = name && attributes && definitions.textOf(name);
  const isModel =
    table &&
    (definitions.of(attributes).kind === 'object' ||
      /sequelize/i.test(nameOf(receiverOf(definition) ?? definition)));
  return isModel ? { table } : undefined;
}

function isModelClass(node: Class, services: ProgramServices): boolean {
  const isDerived = services.types
    .instanceOf(node)
    .libraries.some((type) => type.package?.includes('sequelize'));
  if (isDecorated(node, /^Table$/)) return true;
  return isDerived && (initOf(node, services) !== undefined || node.properties.some(isAttribute));
}

/** Sequelize 7 needs no `@Table`. */
function isAttribute(property: Property): boolean {
  return isDecorated(property, /^Attribute$/);
}

function initOf(node: Class, services: ProgramServices): Call | undefined {
  return services.program
    .calls('init')
    .find((call) => call.args.length > 1 && modelCalled(call, services) === node);
}

/** What `Hive.method()` is called on, or `this.method()` in a static member. */
export function modelCalled(call: Call, { definitions }: ProgramServices): Expr | undefined {
  const receiver = receiverOf(call);
  const found = receiver && definitions.of(receiver);
  return found?.kind === 'this' || found?.kind === 'super' ? thisClass(found)?.class : found;
}

export function sequelizeModels(services: ProgramServices): TableSchema[] {
  const { program, definitions } = services;
  const candidates = new Set([
    ...program.calls('define'),
    ...program.calls('init').flatMap((call) => modelCalled(call, services) ?? []),
    ...program.unitsWithAny(Mention.decorator, ['Table', 'Attribute']).flatMap(({ classes }) => classes),
  ]);
  const models = [...candidates].flatMap((definition): SequelizeModel[] => {
    const name = sequelizeTableOf(definition, services)?.table;
    if (!name) return [];
    const table = new TableSchema(name, 'Sequelize model', definition);
    const node = definition.kind === 'class' ? definition : undefined;
    const [attributes, given] = node
      ? (initOf(node, services)?.args ?? [])
      : (definition as Call).args.slice(1);
    const options = given ?? (node && decoratorCalls(node, /^Table$/)[0]?.args[0]);
    if (attributes) readAttributes(table, attributes, services);
    for (const { properties } of node ? definitions.lineage(node) : [])
      for (const property of properties) readProperty(table, property, services);
    if (!table.columns.some(({ primary }) => primary)) table.addColumn('id', { primary: true });
    const stored =
      textOption(definitions, options, 'tableName') ?? name.replace(/y$/, 'ie').replace(/s?$/, 's');
    table.aliases.push(stored, ...[textOption(definitions, options, 'modelName') ?? []].flat());
    return [{ table, definition, options }];
  });
  for (const call of ASSOCIATIONS.flatMap((name) => program.calls(name))) associate(models, call, services);
  addSequelizeScopes(models, services);
  return models.map(({ table }) => table);
}

function readAttributes(table: TableSchema, attributes: Expr, services: ProgramServices): void {
  for (const member of membersOf(services.definitions, attributes)) {
    if (!member?.name) table.partial = true;
    else readColumn(table, member, member.value, services);
  }
}

function readColumn(
  table: TableSchema,
  at: Property,
  options: Expr | undefined,
  services: ProgramServices,
): void {
  const { definitions } = services;
  const { name } = at;
  table.addColumn(name, {
    at,
    stored: textOption(definitions, options, 'field'),
    primary: flagOption(definitions, options, 'primaryKey'),
    unique: flagOption(definitions, options, 'unique'),
    required:
      flagOption(definitions, options, 'allowNull') === false &&
      !option(definitions, options, 'defaultValue'),
  });
  const references = option(definitions, options, 'references');
  const model = option(definitions, references, 'model') ?? option(definitions, references, 'table');
  if (model) table.relate({ column: name, target: modelName(model, services) });
}

function readProperty(table: TableSchema, property: Property, services: ProgramServices): void {
  const { name } = property;
  const [association] = decoratorCalls(property, ASSOCIATION_DECORATOR);
  if (association?.args[0]) {
    const column = association.name === 'BelongsTo' ? foreignKeyIn(association.args[1], services) : undefined;
    return table.relate({ name, target: modelName(association.args[0], services), column });
  }
  if (!isDecorated(property, /^(?:Column|Attribute|ForeignKey)$/)) return;
  readColumn(table, property, decoratorCalls(property, /^(?:Column|Attribute)$/)[0]?.args[0], services);
  table.addColumn(name, { primary: isDecorated(property, /^PrimaryKey$/) });
  // `@Unique('pair')` is one column of a compound key.
  if (decoratorCalls(property, /^Unique$/).length === 0)
    table.addColumn(name, { unique: isDecorated(property, /^Unique$/) });
  const target = decoratorCalls(property, /^ForeignKey$/)[0]?.args[0];
  if (target) table.relate({ column: name, target: modelName(target, services) });
}

/** `Hive`, `() => Hive`, `'hives'` or `models.Hive`. */
function modelName(expr: Expr, services: ProgramServices): string {
  const { definitions } = services;
  const found = resultOf(definitions, expr);
  return sequelizeTableOf(found, services)?.table ?? definitions.textOf(found) ?? nameOf(found);
}

function foreignKeyIn(options: Expr | undefined, { definitions }: ProgramServices): string | undefined {
  const key = option(definitions, options, 'foreignKey') ?? options;
  return key && (definitions.textOf(key) ?? textOption(definitions, key, 'name'));
}

/** The model that a definition, or a name such as `db.Hive`, stands for. */
export function modelFor(models: SequelizeModel[], expr: Expr | undefined): SequelizeModel | undefined {
  const name = expr && fold(nameOf(unwrap(expr)));
  return (
    models.find(({ definition }) => definition === expr) ??
    models.find(({ table }) => [table.name, ...table.aliases].some((other) => fold(other) === name))
  );
}

/** An association adds its foreign key to whichever model holds it, named after the other unless it says otherwise. */
function associate(models: SequelizeModel[], call: Call, services: ProgramServices): void {
  const { definitions } = services;
  const [first, options] = call.args;
  const source = modelFor(models, modelCalled(call, services))?.table;
  const target = first && modelFor(models, definitions.of(first))?.table;
  if (!source || !target) return;
  const alias = textOption(definitions, options, 'as');
  const key = foreignKeyIn(options, services);
  if (call.name === 'belongsTo') {
    const name = alias ?? target.name;
    return source.relate({ name, target: target.name, column: key ?? `${name}Id` });
  }
  const plural = target.aliases.find((other) => tableNamesFor(fold(target.name)).includes(fold(other)));
  source.relate({ name: alias ?? (call.name === 'hasOne' ? target.name : plural), target: target.name });
  const through = option(definitions, options, 'through');
  const link =
    through && modelFor(models, definitions.of(option(definitions, through, 'model') ?? through))?.table;
  const holder = call.name === 'belongsToMany' ? link : target;
  holder?.relate({ target: source.name, column: key ?? `${source.name}Id` });
  link?.relate({
    target: target.name,
    column: textOption(definitions, options, 'otherKey') ?? `${target.name}Id`,
  });
}
