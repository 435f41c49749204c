import { Mention } from '../../facts/keys.js';
import { nameOf } from '../../facts/names.js';
import type { Class, Expr } from '../../facts/syntax.js';
import type { ProgramServices } from '../../program/services.js';
import { TableSchema } from '../table-schema.js';
import { decoratorCalls } from './decorators.js';
import { SchemaCalls } from './mongoose-hooks.js';
import { flagOption, listedIn, membersOf, option, resultOf, textOption } from './syntax.js';

const FIELD_DECORATOR = /^[Pp]rop$/;

/** A model is `model(name, schema)`, or a class with `@Schema`, by itself or as `Class.name`. */
export function mongooseTableOf(definition: Expr, services: ProgramServices): { table: string } | undefined {
  const { definitions } = services;
  switch (definition.kind) {
    case 'class':
      return isSchemaClass(definition) ? { table: definition.name } : undefined;
    case 'member': {
      const holder = definition.name === 'name' ? definitions.of(definition.object) : undefined;
      return holder?.kind === 'class' ? mongooseTableOf(holder, services) : undefined;
    }
    // `models.Climb || model('Climb', schema)` survives a reload in development.
    case 'operation':
      return definition.operands.map((side) => madeBy(definitions.of(side), services)).find(Boolean);
    default:
      return madeBy(definition, services);
  }
}

function madeBy(expr: Expr, services: ProgramServices): { table: string } | undefined {
  const table =
    expr.kind === 'call' && expr.name === 'model' && expr.args[1] && modelName(expr.args[0], services);
  return table ? { table } : undefined;
}

function isSchemaClass(node: Class): boolean {
  const hasFields = node.properties.some((property) => decoratorCalls(property, /^prop$/).length > 0);
  return hasFields || decoratorCalls(node, /^Schema$/).length > 0;
}

/** `'Climb'`, `Climb.name`, `Climb` or `() => Climb`. */
function modelName(expr: Expr | undefined, services: ProgramServices): string | undefined {
  const found = expr && resultOf(services.definitions, expr);
  return found && (services.definitions.textOf(found) ?? mongooseTableOf(found, services)?.table);
}

export function mongooseModels(services: ProgramServices): TableSchema[] {
  const { program, definitions } = services;
  const calls = new SchemaCalls(services);
  const named = (name: Expr | undefined, schema: Expr | undefined): [string | undefined, Expr][] =>
    schema ? [[modelName(name, services), definitions.of(schema)]] : [];
  const classes = program.unitsWithAny(Mention.decorator, ['Schema', 'prop']).flatMap((unit) => unit.classes);
  const factories = program.calls('createForClass');
  const schemas = [
    ...program.calls('model').flatMap(({ args: [name, schema] }) => named(name, schema)),
    // `MongooseModule.forFeature([{ name, schema }])`
    ...program
      .calls('forFeature')
      .flatMap(({ args }) => listedIn(definitions, args[0]))
      .flatMap((entry) => named(option(definitions, entry, 'name'), option(definitions, entry, 'schema'))),
    ...classes
      .filter(isSchemaClass)
      .map((node): [string, Expr] => [
        node.name,
        factories.find(({ args }) => args[0] && definitions.of(args[0]) === node) ?? node,
      ]),
  ];
  return schemas.flatMap(([name, schema]) => {
    if (!name) return [];
    const table = new TableSchema(name, 'Mongoose schema', schema);
    table.addColumn('_id', { primary: true });
    const { made, uses, isWhole } = calls.of(schema);
    table.partial = !isWhole;
    readSchema(table, made, services);
    for (const { name: method, args } of uses)
      if (method === 'add' && args[0]) readFields(table, args[0], services);
    table.scopes.push(...calls.scopesIn(uses));
    return [table];
  });
}

function readSchema(table: TableSchema, made: Expr, services: ProgramServices): void {
  const { definitions } = services;
  const [first, options] = made.kind === 'call' ? made.args : [made];
  const fields = first && definitions.of(first);
  const stored = textOption(definitions, options, 'collection');
  if (stored) table.aliases.push(stored);
  if (fields?.kind === 'class') {
    for (const property of definitions.lineage(fields).flatMap(({ properties }) => properties))
      for (const { args } of decoratorCalls(property, FIELD_DECORATOR))
        readField(table, property.name, args[0], services);
  } else if (fields && made.kind === 'call' && made.name === 'Schema') readFields(table, fields, services);
  else table.partial = true;
}

function readFields(table: TableSchema, fields: Expr, services: ProgramServices): void {
  for (const member of membersOf(services.definitions, fields)) {
    if (member?.name) readField(table, member.name, member.value, services);
    else table.partial = true;
  }
}

function readField(
  table: TableSchema,
  name: string,
  given: Expr | undefined,
  services: ProgramServices,
): void {
  const { definitions } = services;
  table.addColumn(name, {
    unique: flagOption(definitions, given, 'unique'),
    required: flagOption(definitions, given, 'required') && !option(definitions, given, 'default'),
  });
  // `{ ref }`, `[{ ref }]` and `{ type: [{ ref }] }` all point at the other model.
  const ref = [given, option(definitions, given, 'type')]
    .flatMap((expr) => listedIn(definitions, expr))
    .flatMap((options) => option(definitions, options, 'ref') ?? [])[0];
  const target = ref && (modelName(ref, services) ?? nameOf(resultOf(definitions, ref)));
  if (target) table.relate({ column: name, target });
}
