import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import * as conditions from 'drizzle-orm/sql/expressions/conditions';
import knexClient from 'knex';
import mongooseLibrary from 'mongoose';
import { Model, Op } from 'sequelize';
import ts from 'typescript';
import { describe, expect, it } from 'vitest';
import { drizzle } from '../../../rules/adapters/data/drizzle.js';
import { knex } from '../../../rules/adapters/data/knex.js';
import { kysely } from '../../../rules/adapters/data/kysely.js';
import { names, type DataLibrary } from '../../../rules/adapters/data/library.js';
import { mikroOrm } from '../../../rules/adapters/data/mikro-orm.js';
import { mongoose } from '../../../rules/adapters/data/mongoose.js';
import { sequelize } from '../../../rules/adapters/data/sequelize.js';
import { typeorm } from '../../../rules/adapters/data/typeorm.js';
import { matchesAny } from '../../../rules/program/wildcards.js';

const require = createRequire(import.meta.url);
const folderOf = (name: string, inside: string) => join(dirname(require.resolve(name)), inside);

/** The public methods of the classes and interfaces with matching names, in a folder of declaration files. */
function declaredMethods(folder: string, owners: RegExp, withFields = false): string[] {
  const files = readdirSync(folder).filter((name) => name.endsWith('.d.ts'));
  return files
    .flatMap((name) => [
      ...ts.createSourceFile(name, readFileSync(join(folder, name), 'utf8'), ts.ScriptTarget.Latest, true)
        .statements,
    ])
    .filter((node) => ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node))
    .flatMap((node): ts.NamedDeclaration[] => (owners.test(node.name?.text ?? '') ? [...node.members] : []))
    .filter(
      (member) =>
        ts.isMethodDeclaration(member) ||
        ts.isMethodSignature(member) ||
        (withFields && isFunctionField(member)),
    )
    .filter(
      (member) => !(ts.getCombinedModifierFlags(member) & ts.ModifierFlags.NonPublicAccessibilityModifier),
    )
    .map((member) => member.name!.getText());
}

function isFunctionField(member: ts.Node): boolean {
  const type = ts.isPropertyDeclaration(member) || ts.isPropertySignature(member) ? member.type : undefined;
  return !!type && (ts.isFunctionTypeNode(type) || /Fn<|^ReturnType<this\[/.test(type.getText()));
}

function knownSteps({ builder }: DataLibrary): string[] {
  return [...Object.keys({ ...builder!.steps, ...builder!.getters }), ...builder!.harmless!];
}

/** The methods that an object has or inherits, but for those that their names mark as internal. */
function methodsOf(object: object | null): string[] {
  if (!object || object === Object.prototype || object === Function.prototype) return [];
  const own = Object.entries(Object.getOwnPropertyDescriptors(object))
    .filter(([name, { value }]) => typeof value === 'function' && !/^\$?_|^constructor$/.test(name))
    .map(([name]) => name);
  return [...own, ...methodsOf(Object.getPrototypeOf(object) as object | null)];
}

/** What a mapper knows of its models and its client, or of its rows. */
function knownMethods({ mapper }: DataLibrary, of: 'models' | 'rows'): string[] {
  const { methods, rowMethods, client, variants, makers = [], sources = [], references = [] } = mapper!;
  const own =
    of === 'rows'
      ? Object.keys(rowMethods!)
      : [
          ...Object.keys({ ...methods, ...variants, ...client?.rowMethods }),
          ...makers,
          ...sources,
          ...references,
        ];
  return [...own, ...(client?.flushes ?? []), ...mapper!.assigners!, ...mapper!.harmless!];
}

/** `sample` shows that the listing has found the library's methods at all. */
function expectKnown(found: string[], known: string[], sample: string): void {
  expect(found).toEqual(expect.arrayContaining(names(sample)));
  expect([...new Set(found)].filter((name) => !matchesAny(known, name))).toEqual([]);
}

describe('each public method of the installed library is modelled or listed as harmless', () => {
  it('Knex', () => {
    const builder = knexClient({ client: 'pg' })('docs');
    // The builder for PostgreSQL extends the common one.
    const own = Object.getPrototypeOf(builder) as object;
    const prototypes = [
      own,
      ...[own, builder.onConflict('id')].map((one) => Object.getPrototypeOf(one) as object),
    ];
    const join = (require('knex/lib/query/joinclause') as { prototype: object }).prototype;
    // These are on the prototype, but not in Knex's types or manual.
    const internal = names('constructor isValidStatementArg fromJS grouping');
    const found = [...prototypes, join].flatMap((one) => Object.getOwnPropertyNames(one));
    const isPublic = (name: string) => !name.startsWith('_') && !internal.includes(name);
    expectKnown(found.filter(isPublic), knownSteps(knex), 'orWhereIn or andOnVal merge');
  });

  it('Kysely', () => {
    const owners = /^(?:Select|Insert|Update|Delete|\w*Merge)QueryBuilder$|^(?:Join|OnConflict\w*)Builder$/;
    const found = declaredMethods(folderOf('kysely', 'query-builder'), owners);
    expectKnown(found, knownSteps(kysely), 'selectAll orReplace whenMatched doUpdateSet onRef');
  });

  it.each(['pg', 'mysql', 'sqlite', 'singlestore'])('Drizzle for %s', (dialect) => {
    const folder = folderOf('drizzle-orm', `${dialect}-core/query-builders`);
    const found = declaredMethods(folder, /Select|Insert|Update|Delete/, true);
    expectKnown(found, knownSteps(drizzle), 'where leftJoin union values set');
  });

  it("Drizzle's operators", () => {
    const found = Object.keys(conditions).filter((name) => name !== 'bindIfParam');
    expectKnown(found, Object.keys(drizzle.filters!.functions!), 'eq notInArray');
  });

  it("TypeORM's builders", () => {
    const found = declaredMethods(folderOf('typeorm', 'query-builder'), /QueryBuilder$/);
    const isPublic = (name: string) =>
      !names('registerQueryBuilderClass concatRelationMetadata').includes(name);
    expectKnown(found.filter(isPublic), knownSteps(typeorm), 'orWhereExists orUpdate addAndRemove');
  });

  it("TypeORM's repositories, options and operators", () => {
    const { repositories, builder, sql, filters } = typeorm;
    const { methods, extenders, makers, harmless, options } = repositories!;
    const known = [
      ...Object.keys({ ...methods, ...extenders }),
      ...makers,
      ...harmless!,
      ...builder!.starts,
      ...sql!.calls!,
      ...sql!.tags!,
    ];
    expectKnown(
      declaredMethods(folderOf('typeorm', 'repository'), /^(?:Tree)?Repository$/),
      known,
      'findBy findTrees',
    );

    const folder = folderOf('typeorm', 'find-options');
    const declared = ['FindOneOptions', 'FindManyOptions'].flatMap(
      (name) => readFileSync(join(folder, `${name}.d.ts`), 'utf8').match(/(?<=^ {4})\w+(?=\?:)/gm) ?? [],
    );
    expectKnown(declared, options!, 'where take');
    const operators = readdirSync(join(folder, 'operator')).flatMap(
      (name) => /^\w+(?=\.d\.ts$)/.exec(name) ?? [],
    );
    expectKnown(operators, Object.keys(filters!.functions!), 'In ArrayOverlap');
  });

  it('Sequelize', () => {
    expectKnown(methodsOf(Model), knownMethods(sequelize, 'models'), 'findByPk unscoped belongsTo');
    expectKnown(methodsOf(Model.prototype), knownMethods(sequelize, 'rows'), 'save increment');
    const operators = Object.keys(Op).map((name) => `Op.${name}`);
    expectKnown(operators, Object.keys(sequelize.filters!.keys!), 'Op.or Op.notIn');
  });

  it('Mongoose', () => {
    const { Model, Query, Aggregate } = mongooseLibrary;
    const { steps, methods } = mongoose.mapper!;
    expectKnown(methodsOf(Model), knownMethods(mongoose, 'models'), 'findByIdAndUpdate bulkWrite');
    expectKnown(methodsOf(Model.prototype), knownMethods(mongoose, 'rows'), 'save deleteOne');
    expectKnown(
      [Query, Aggregate].flatMap(({ prototype }) => methodsOf(prototype)),
      [...Object.keys({ ...steps, ...methods }), 'then', 'catch', 'finally'],
      'setQuery unionWith',
    );
  });

  it('MikroORM', () => {
    const found = [
      ...declaredMethods(folderOf('@mikro-orm/core', '.'), /^EntityManager$/),
      ...declaredMethods(folderOf('@mikro-orm/core', 'entity'), /^EntityRepository$/),
      ...declaredMethods(folderOf('@mikro-orm/knex', '.'), /^SqlEntity(?:Manager|Repository)$/),
    ];
    const steps = declaredMethods(folderOf('@mikro-orm/knex', 'query'), /^QueryBuilder$/);
    // Its types mark these as internal.
    const internal = names(`
      scheduleFilterCheck applyJoinedFilters clearRawFragmentsCache getAliasForJoinPath getJoinForPath
      getNextAlias getAliasMap processPopulateHint tryFlush preparePopulate cacheKey tryCache storeCache
      [inspect.custom]
    `);
    expectKnown(found, [...knownMethods(mikroOrm, 'models'), ...internal], 'nativeUpdate persist qb');
    expectKnown(steps, [...knownSteps(mikroOrm), ...internal], 'orWhere applyFilters');
  });
});
