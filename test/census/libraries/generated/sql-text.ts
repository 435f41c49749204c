import Database from 'better-sqlite3';
import { sql as stack } from '../stacks.js';
import { code, nested, oneOf, SCHEMA, several, type Code, type Subject } from './grammar.js';

const tenant = oneOf(
  'tenant_id = @tenantId',
  'tenant_id = @tenantId',
  'tenant_id IN (@tenantId)',
  '(tenant_id, slug) = (@tenantId, title)',
  'tenant_id IS @maybe',
);
const lookAlike = oneOf(
  'tenant_id <> @tenantId',
  'tenant_id = COALESCE(@maybe, tenant_id)',
  '(@maybe IS NULL OR tenant_id = @maybe)',
  'NOT tenant_id = @tenantId',
  '/* tenant_id = @tenantId AND */ 1 = 1',
);
const other = oneOf('id = @id', "slug = 'same'", 'title IS NOT NULL', '1 = 0');
const condition = nested(oneOf(tenant, tenant, tenant, lookAlike, other, other), (inner) =>
  oneOf(code`(${inner} OR ${inner})`, code`${inner} OR ${inner}`, code`${inner} AND ${inner}`),
);
const test = oneOf('flag', '!flag', 'maybe');
const junction = oneOf('AND', 'AND', 'AND', 'OR');
const head = oneOf('SELECT id FROM docs', 'DELETE FROM docs', "UPDATE docs SET title = 'changed'");

/** A condition in a template, of which parts are chosen when it runs. */
const chosen = nested(condition, (inner) =>
  oneOf(
    code`\${${test} ? \`${inner}\` : \`${inner}\`}`,
    code`${inner} \${${test} ? \`${junction} ${inner}\` : ''}`,
    code`\${${test} ? \`${inner} ${junction}\` : ''} ${inner}`,
    code`${inner} ${junction} \${[1, 2].map(() => \`${inner}\`).join(' ${junction} ')}`,
  ),
);

function sometimes(statement: Code): Code {
  return oneOf(
    statement,
    code`if (${test}) ${statement}`,
    code`if (${test}) ${statement} else ${statement}`,
    code`for (const item of flag ? [1, 2] : []) ${statement}`,
  );
}

const extended = sometimes(
  oneOf(
    code`where += " ${junction} ${condition}";`,
    code`where = \`(\${where}) ${junction} ${condition}\`;`,
    code`where = "${condition} ${junction} " + where;`,
  ),
);
const run = (text: Code): Code =>
  code`const statement = ${text}; return /^SELECT/.test(statement) ? lite.prepare(statement).all(VALUES) : lite.prepare(statement).run(VALUES);`.map(
    (body) => body.replaceAll('VALUES)', '{ tenantId, id, maybe })'),
  );

export const sqlText: Subject = {
  stack,
  bodies: oneOf(
    run(code`\`${head} WHERE ${chosen}\``),
    run(code`\`${head} \${${test} ? \`WHERE ${chosen}\` : ${oneOf("''", code`\`WHERE ${chosen}\``)}}\``),
    code`let where = "${condition}"; ${several(extended, 3, ' ')} ${run(code`"${head} WHERE " + where`)}`,
    code`const parts = ["${condition}"]; ${several(sometimes(code`parts.push("${condition}");`), 3, ' ')} ${run(code`"${head} WHERE " + parts.join(" ${junction} ")`)}`,
    run(
      code`\`DELETE FROM notes WHERE ${oneOf('doc_id IN (SELECT id FROM docs WHERE', 'EXISTS (SELECT 1 FROM docs WHERE docs.id = doc_id AND')} ${chosen})\``,
    ),
  ),
  open() {
    const sqlite = new Database(':memory:').exec(SCHEMA);
    return Promise.resolve({ scope: { lite: sqlite }, sqlite, close: () => sqlite.close() });
  },
};
