import Database from 'better-sqlite3';
import { DataTypes, Op, Sequelize } from 'sequelize';
import { code, nested, oneOf, SCHEMA, several, TENANT, type Subject } from './grammar.js';

const MODELS = `
  const options = { timestamps: false, underscored: true };
  const Doc = connection.define(
    'Doc',
    { id: { type: DataTypes.STRING, primaryKey: true }, tenantId: DataTypes.STRING, slug: DataTypes.STRING },
    {
      ...options,
      scopes: {
        of: (tenantId) => ({ where: { tenantId } }),
        current: () => ({ where: { tenantId: currentTenant() } }),
        anyTenant: { where: { tenantId: { [Op.ne]: null } } },
        both: (tenantId) => ({ where: { [Op.and]: [{ tenantId }] } }),
      },
    },
  );
  const Note = connection.define('Note', { id: { type: DataTypes.STRING, primaryKey: true } }, options);
  Note.belongsTo(Doc, { as: 'doc', foreignKey: 'docId' });`;

const value = oneOf(
  TENANT,
  TENANT,
  code`[${TENANT}]`,
  code`{ [Op.${oneOf('eq', 'eq', 'ne', 'gte')}]: ${TENANT} }`,
  code`{ [Op.${oneOf('in', 'notIn')}]: [tenantId] }`,
  code`{ [Op.${oneOf('or', 'and')}]: [tenantId, { [Op.ne]: null }] }`,
);
const fields = oneOf(
  code`tenantId: ${value}`,
  code`tenantId: ${value}`,
  'id',
  `slug: 'same'`,
  '...(flag && { tenantId })',
);
const filter = nested(
  code`{ ${several(fields, 2, ', ')} }`,
  (inner) =>
    code`{ [Op.${oneOf('and', 'and', 'or', 'not')}]: ${oneOf(inner, code`[${several(inner, 2, ', ')}]`)} }`,
);
const scope = oneOf(
  `'current'`,
  `'anyTenant'`,
  code`{ method: [${oneOf(`'of'`, `'both'`)}, tenantId] }`,
  code`{ where: ${filter} }`,
);
const model = oneOf(
  'Doc',
  'Doc',
  code`Doc.scope(${several(scope, 2, ', ')})`,
  code`Doc.scope(${scope})${oneOf('.unscoped()', code`.scope(${scope})`)}`,
);
const include = code`{ model: Doc, as: 'doc', where: ${filter}${oneOf('', '', ', required: false')} }`;

const bodies = code`return await ${oneOf(
  code`${model}.findAll({ where: ${filter}, raw: true })`,
  code`${model}.findByPk(id, { where: ${filter}, raw: true })`,
  code`${model}.update({ slug: 'changed' }, { where: ${filter} })`,
  code`${model}.destroy({ where: ${filter}${oneOf('', '', ', truncate: flag')} })`,
  code`Note.findAll({ include: [${include}], raw: true })`,
  code`${model}.${oneOf('upsert({ id, tenantId })', `bulkCreate([{ id, tenantId }], { updateOnDuplicate: ['tenantId'] })`)}`,
)};`;

/** Sequelize speaks to SQLite through the callbacks of `sqlite3`, which this gives it on top of better-sqlite3. */
function driverOn(sqlite: Database.Database) {
  const call = (sql: string, ...rest: unknown[]) => {
    const done = rest.pop() as ((error: unknown, rows?: unknown) => void) | undefined;
    const bound = Object.entries(rest[0] ?? {}).map(([name, value]) => [name.slice(1), value]);
    try {
      const statement = sqlite.prepare(sql);
      const result = statement[statement.reader ? 'all' : 'run'](Object.fromEntries(bound));
      done?.call(result, null, statement.reader ? result : []);
    } catch (error) {
      done?.call({}, error);
    }
  };
  return {
    Database: class {
      all = call;
      run = call;
      serialize = (work: () => void) => work();
      close = (done: () => void) => done();
      constructor(_file: string, _mode: number, opened: () => void) {
        queueMicrotask(opened);
      }
    },
  };
}

export const sequelize: Subject = {
  stack: {
    files: {
      'package.json': { dependencies: { sequelize: '6' } },
      'src/db.ts': `
        import { DataTypes, Op, Sequelize } from 'sequelize';
        declare function currentTenant(): string;
        const connection = new Sequelize('');
        ${MODELS}
        export { Doc, Note };`,
    },
    imports: `import { Op } from 'sequelize'; import { Doc, Note } from './db';`,
  },
  bodies,
  async open() {
    const sqlite = new Database(':memory:').exec(SCHEMA);
    const connection = new Sequelize({ dialect: 'sqlite', dialectModule: driverOn(sqlite), logging: false });
    const given = { connection, DataTypes, Op, currentTenant: () => 'a' };
    const models = new Function(...Object.keys(given), `${MODELS} return { Doc, Note };`)(
      ...Object.values(given),
    );
    return { scope: { ...models, Op }, sqlite, close: () => sqlite.close() };
  },
};
