import { And, Brackets, DataSource, EntitySchema, Equal, In, IsNull, Not, NotBrackets, Or } from 'typeorm';
import { typeorm as base } from '../stacks.js';
import { built, code, nested, oneOf, SCHEMA, several, TENANT, type Sqlite, type Subject } from './grammar.js';

const Doc = new EntitySchema({
  name: 'docs',
  columns: {
    id: { type: String, primary: true },
    tenantId: { type: String, name: 'tenant_id' },
    slug: { type: String },
  },
});

const value = nested(oneOf(TENANT, TENANT, code`Equal(${TENANT})`, code`In([${TENANT}])`), (inner) =>
  oneOf(
    code`Not(${inner})`,
    code`${oneOf('And', 'Or')}(Equal(tenantId), ${oneOf('Not(IsNull())', 'IsNull()')})`,
  ),
);
const object = oneOf(
  code`{ tenantId: ${value} }`,
  code`{ id, tenantId: ${value} }`,
  code`{ slug: 'same', ...(flag && { tenantId }) }`,
  '{ id }',
);
const filter = oneOf(object, object, code`[${several(object, 2, ', ')}]`);
const where = oneOf('.where', '.andWhere', '.andWhere', '.andWhere', '.orWhere');
const step = nested(
  oneOf(
    code`${where}("tenantId = :tenant${oneOf('', '', ` or slug = 'same'`)}", { tenant: ${TENANT} })`,
    code`${where}('tenantId in (:...tenants)', { tenants: [tenantId] })`,
    code`${where}(${filter})`,
    code`${where}(${oneOf(`'id = :id', { id }`, `"slug > 'z' or slug > ''"`)})`,
    code`${where}InIds([id])`,
  ),
  (inner) =>
    code`${where}(new ${oneOf('Brackets', 'Brackets', 'NotBrackets')}((group) => { group${several(inner, 2)}; }))`,
);
const readStep = oneOf(
  step.map((text) => text.replace(/(?<=["'])tenantId/g, 'd.tenantId')),
  step.map((text) => text.replace(/(?<=["'])tenantId/g, 'd.tenantId')),
  code`.setFindOptions({ where: ${filter} })`,
  code`${where}Exists(docs.createQueryBuilder('other'))`,
);

const bodies = oneOf(
  built(oneOf(`docs.createQueryBuilder('d')`), readStep, oneOf('.getMany()'), true),
  built(
    oneOf(
      'docs.createQueryBuilder().delete()',
      `docs.createQueryBuilder().update().set({ slug: 'changed' })`,
    ),
    step,
    oneOf('.execute()'),
    true,
  ),
  code`return await docs.${oneOf(code`find({ where: ${filter} })`, code`findBy(${filter})`, code`delete(${filter})`, code`update(${filter}, { slug: 'changed' })`)};`,
  code`return await docs.${oneOf(code`${oneOf('remove', 'save', 'preload', 'insert')}({ id, tenantId })`, `upsert({ id, tenantId }, ['id'])`)};`,
);

/** What `undefined` does depends on a setting, which the analysed project has too. */
export function typeorm(invalidWhereValuesBehavior?: { undefined: 'ignore' }): Subject {
  const files = {
    ...base.files,
    'package.json': { dependencies: { typeorm: '^1.1.0' } },
    'src/options.ts': `export const options = ${JSON.stringify({ invalidWhereValuesBehavior })};`,
  };
  return {
    stack: { files, imports: `${base.imports}\nimport { And, NotBrackets, Or } from 'typeorm';` },
    bodies,
    async open() {
      const source = new DataSource({
        type: 'better-sqlite3',
        database: ':memory:',
        entities: [Doc],
        invalidWhereValuesBehavior,
      });
      await source.initialize();
      const { databaseConnection: sqlite } = source.driver as unknown as { databaseConnection: Sqlite };
      sqlite.exec(SCHEMA);
      const scope = {
        docs: source.getRepository(Doc),
        And,
        Brackets,
        Equal,
        In,
        IsNull,
        Not,
        NotBrackets,
        Or,
      };
      return { scope, sqlite, close: () => source.destroy() };
    },
  };
}
