import { describe, expect, it } from 'vitest';
import { always, leavesOf } from '../../../rules/queries/predicate.js';
import { auditOf } from '../../support/audit.js';
import { cases, PARAMETERS } from './cases.js';
import { lowered, queriesOf } from './lowered.js';
import { sql } from './stacks.js';

const times = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => line(at)).join('\n');

describe('optional parts of a statement', () => {
  lowered(sql, [
    [
      'a condition may be absent, and has the value that is pushed beside it',
      `let text = 'DELETE FROM docs WHERE tenant_id = $1';
       const values = [tenantId];
       if (flag) { values.push(id); text += \` AND id = $\${values.length}\`; }
       if (maybe) text += \` AND slug = $\${values.push(maybe)}\`;
       await pool.query(text, values);`,
      'where all(tenant_id = tenantId, either(id = id, all()), either(slug = maybe, all()))',
    ],
    [
      'so has a question mark',
      `const conditions = ['tenant_id = ?'];
       const values = [tenantId];
       if (flag) { conditions.push('id = ?'); values.push(id); }
       lite.prepare('DELETE FROM docs WHERE ' + conditions.join(' AND ')).run(...values);`,
      'where all(tenant_id = tenantId, either(id = id, all()))',
    ],
    [
      'so may the whole WHERE',
      'await sql`select * from docs ${flag ? sql`where id = ${id}` : sql``} order by ${flag ? sql`id` : sql`slug`}`;',
      'where either(id = id, all())',
    ],
    [
      'two choices that each have the tenant on one side are kept apart',
      `await pool.query(\`DELETE FROM docs WHERE \${flag ? 'tenant_id = $1' : 'id = $2'} AND \${maybe ? 'tenant_id = $1' : 'slug = $2'}\`, [tenantId, id]);`,
      'where all(either(tenant_id = tenantId, id = id), either(tenant_id = tenantId, slug = id))',
    ],
    [
      'a join is read as absent and as present',
      `await pool.query(\`SELECT * FROM notes n \${flag ? 'JOIN docs d ON d.id = n.doc_id' : ''}\`);`,
      'query read notes',
      'query read notes docs',
    ],
    [
      'a column that is sometimes set is seen',
      `await pool.query(\`UPDATE docs SET title = $1 \${flag ? ', tenant_id = $2' : ''}\`, [id, maybe]);`,
      'written title = id',
      'written title = id',
      'written tenant_id = maybe',
    ],
    [
      'a choice of tables makes two statements',
      `await pool.query(\`DELETE FROM \${flag ? 'docs' : 'folders'}\`);`,
      'query delete docs',
      'query delete folders',
    ],
  ]);

  const SHAPES: Record<string, (count: number) => string> = {
    'appended text': (count) => `let text = 'DELETE FROM docs WHERE tenant_id = $1';
      ${times(count, (at) => `if (input.a${at}) text += ' AND c${at} = $2';`)}
      await pool.query(text, [tenantId, id]);`,
    'a fragment that helpers extend in a loop': (
      count,
    ) => `${times(count, (at) => `const by${at} = (base: any) => flag ? sql\`\${base} AND c${at} > \${id}\` : sql\`\${base} AND c${at} = \${id}\`;`)}
      let filter = sql\`WHERE tenant_id = \${tenantId}\`;
      for (const wish of input) { ${times(count, (at) => `if (wish.a${at}) filter = by${at}(filter);`)} }
      await sql\`DELETE FROM docs \${filter}\`;`,
    'holes in one template': (count) => `await sql\`DELETE FROM docs WHERE tenant_id = \${tenantId}
      ${times(count, (at) => `\${input.a${at} ? sql\`AND c${at} = \${id}\` : sql\`\`}`)}\`;`,
    'a list of conditions': (count) => `const conditions = ['tenant_id = $1'];
      ${times(count, (at) => `if (input.a${at}) conditions.push('c${at} = $2');`)}
      await pool.query('DELETE FROM docs WHERE ' + conditions.join(' AND '), [tenantId, id]);`,
  };

  it.each(Object.entries(SHAPES))(
    '%s stays one statement, with 4 clauses and with 40',
    { timeout: 60_000 },
    (_, body) => {
      const found = queriesOf(sql, [body(4), body(40)]).map(({ queries }) =>
        queries.map(({ where }) => where),
      );
      for (const [only, ...others] of found) {
        expect(others).toEqual([]);
        expect(always(only!, (leaf) => leaf.kind === 'equals' && leaf.column.name === 'tenant_id')).toBe(
          true,
        );
      }
      expect(leavesOf(found[1]![0]!).filter(({ kind }) => kind === 'equals').length).toBeGreaterThan(40);
    },
  );

  it(
    'text that doubles at each step meets a limit, and the next call is still judged',
    { timeout: 60_000 },
    () => {
      const source = `${sql.imports}
      export async function run(${PARAMETERS}) {
        let filter = 'id = $1';
        ${times(30, (at) => `if (input.a${at}) filter = \`(\${filter}) AND (\${filter})\`;`).replaceAll('\n', ' ')}
        await pool.query('DELETE FROM docs WHERE tenant_id = $2 AND ' + filter, [id, tenantId]);
        await pool.query('DELETE FROM docs WHERE tenant_id = $1', [tenantId]);
      }`;
      const { sites, gaps } = auditOf({ ...sql.files, 'src/run.ts': source });
      expect(sites.map(({ scope, table }) => `${scope} ${table}`)).toEqual(['unknown docs', 'tenant docs']);
      expect(gaps).toMatchObject([{ kind: 'limit', line: 5 }]);
    },
  );
});

describe('SQL that is far from its call', () => {
  it('the rows of a template reach the call that they are handed to', { timeout: 60_000 }, () => {
    const route = (filter: string) =>
      `app.get('/docs/:id', async (req, res) => res.json(await sql\`select * from docs where id = \${req.params.id}${filter}\`));`;
    const source = [
      sql.imports,
      "import express from 'express'; const app = express();",
      route(''),
      route(' and tenant_id = ${req.user.tenantId}'),
    ];
    const { findings } = auditOf({ ...sql.files, 'src/app.ts': source.join('\n') });
    expect(findings.map(({ line, rule }) => `${line} ${rule}`)).toEqual(['3 no-unchecked-read']);
  });

  const LONG = times(30, (at) => `c${at} = 1 and`).replaceAll('\n', ' ');
  cases(sql, [
    [
      'a mapped list of arms escapes the tenant, unless it has brackets',
      'none tenant',
      `const arms = input.map((_: string, at: number) => \`slug = $\${at + 2}\`).join(' OR ');
       await pool.query(\`DELETE FROM docs WHERE tenant_id = $1 AND \${arms}\`, [tenantId, ...input]);
       await pool.query(\`DELETE FROM docs WHERE tenant_id = $1 AND (\${arms})\`, [tenantId, ...input]);`,
    ],
    [
      'a long condition is read to its end',
      'none tenant',
      `await pool.query('DELETE FROM docs WHERE ' + OPEN, [tenantId]); await pool.query('DELETE FROM docs WHERE ' + CLOSED, [tenantId]);`,
      `const OPEN = 'tenant_id = $1 and ${LONG} true or true'; const CLOSED = '${LONG} tenant_id = $1';`,
    ],
    [
      'a fragment is followed out of the object that a helper returns',
      'tenant',
      'const { filter } = parts(tenantId); await sql`delete from docs where ${filter}`;',
      'const parts = (owner: string) => ({ filter: sql`tenant_id = ${owner}` });',
    ],
    [
      'a recursive query is scoped by its first arm',
      'tenant none',
      `await pool.query('WITH RECURSIVE up AS (SELECT * FROM docs WHERE tenant_id = $1 UNION ALL SELECT d.* FROM docs d JOIN up ON up.id = d.id) SELECT * FROM up', [tenantId]);
       await pool.query('WITH RECURSIVE up AS (SELECT * FROM docs WHERE tenant_id = $1 UNION ALL SELECT d.* FROM docs d, up) SELECT * FROM up', [tenantId]);`,
    ],
  ]);

  it(
    'a prepared statement is a site wherever it runs, with the values of that run',
    { timeout: 60_000 },
    () => {
      const { sites } = auditOf({
        ...sql.files,
        'src/statements.ts': `${sql.imports}
        export const remove = lite.prepare('DELETE FROM docs WHERE id = ?');
        export const unused = lite.prepare('DELETE FROM folders');
        export class Notes {
          #all: any;
          constructor() { this.#all = { wipe: lite.prepare('DELETE FROM notes') }; }
          wipe() { this.#all.wipe.run(); }
        }`,
        'src/app.ts': `import express from 'express';
        import { remove } from './statements';
        express().delete('/docs/:id', (req) => remove.run(req.params.id));`,
      });
      expect(
        sites.map(({ file, line, table, reach }) => `${file}:${line} ${table} ${reach === 'request'}`),
      ).toEqual([
        'src/app.ts:3 docs true',
        'src/statements.ts:3 folders false',
        'src/statements.ts:7 notes false',
      ]);
    },
  );
});
