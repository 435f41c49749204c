import Database from 'better-sqlite3';
import { Kysely, sql, SqliteDialect } from 'kysely';
import { kysely as stack } from '../stacks.js';
import { built, code, nested, oneOf, SCHEMA, several, TENANT, type Subject } from './grammar.js';

const operands = oneOf(
  code`'docs.tenant_id', '${oneOf('=', '=', '=', '!=', '>=')}', ${TENANT}`,
  code`'docs.tenant_id', '${oneOf('in', 'not in')}', [${TENANT}]`,
  code`'docs.tenant_id', '=', ${oneOf('sql.val(tenantId)', `sql.ref('docs.tenant_id')`, 'sql`docs.tenant_id`')}`,
  oneOf(`'docs.id', '=', id`, `'slug', 'is not', null`),
);
const text = oneOf(
  'sql`docs.tenant_id = ${tenantId}`',
  "sql`docs.tenant_id = ${tenantId} or slug = 'same'`",
  "sql`slug > 'z' or title > ''`",
);
const expression = nested(
  oneOf(
    code`eb(${operands})`,
    code`eb(${operands})`,
    text,
    code`eb.${oneOf('and', 'or')}({ 'docs.tenant_id': ${TENANT}, slug: 'same' })`,
  ),
  (inner) =>
    oneOf(
      code`eb.${oneOf('and', 'and', 'or')}([${several(inner, 3, ', ')}])`,
      code`eb.${oneOf('not', 'parens')}(${inner})`,
      code`eb(${operands}).${oneOf('and', 'or')}(${oneOf(operands, inner)})`,
      code`(flag ? ${inner} : ${inner})`,
    ),
);
const step = nested(
  oneOf(
    code`.where(${operands})`,
    code`.where((eb) => ${expression})`,
    code`.where((eb) => ${expression})`,
    code`.where(${text})`,
    '.clearWhere()',
  ),
  (inner) => code`${oneOf('.$if(flag, ', '.$call(')}(same) => same${inner})`,
);
const on = oneOf(
  `'docs.id', 'notes.doc_id'`,
  code`(join) => join.onRef('docs.id', '${oneOf('=', '=', '!=')}', 'notes.doc_id').on(${operands})`,
);
const set = `.doUpdateSet({ title: 'changed' })`;
const insert = oneOf(
  '.orReplace()',
  '.orIgnore()',
  code`.onConflict((oc) => oc.column('id')${oneOf('.doNothing()', set, code`${set}.where(${operands})`)})`,
  `.onConflict((oc) => oc.column('id').where('tenant_id', '=', tenantId)${set})`,
);

export const kysely: Subject = {
  stack,
  bodies: oneOf(
    built(oneOf(`db.selectFrom('docs').select('docs.id')`), step, oneOf('.execute()'), false),
    built(
      oneOf(`db.deleteFrom('docs')`, `db.updateTable('docs').set({ title: 'changed' })`),
      step,
      oneOf('.execute()'),
      false,
    ),
    code`return await db.selectFrom('notes').${oneOf('innerJoin', 'leftJoin')}('docs', ${on}).select('notes.id')${several(step, 2, '', 0)}.execute();`,
    code`return await db.deleteFrom('notes').where('doc_id', '${oneOf('in', 'in', 'not in')}', db.selectFrom('docs').select('id')${several(step, 2)}).execute();`,
    code`return await db.insertInto('docs').values({ id, tenant_id: tenantId })${insert}.execute();`,
  ),
  open() {
    const sqlite = new Database(':memory:').exec(SCHEMA);
    const db = new Kysely({ dialect: new SqliteDialect({ database: sqlite }) });
    return Promise.resolve({ scope: { db, sql }, sqlite, close: () => sqlite.close() });
  },
};
