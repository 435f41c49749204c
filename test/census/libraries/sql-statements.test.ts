import { describe } from 'vitest';
import { lowered } from './lowered.js';
import { sql } from './stacks.js';

const mysql = {
  files: {
    ...sql.files,
    'package.json': { dependencies: { mysql2: '*' } },
    'src/db.ts': `import mysql from 'mysql2/promise'; export const pool = mysql.createPool({});`,
  },
  imports: `import { pool } from './db';`,
};

describe('what a statement compares', () => {
  lowered(sql, [
    [
      'every column with a bound value',
      `await pool.query('SELECT * FROM docs WHERE user_id = $1 AND lower(slug) = lower($2) AND $3::uuid = id', [input.user, input.slug, id]);`,
      'where all(user_id = input.user, slug = input.slug, id = id)',
    ],
    [
      'rows, item by item',
      `await pool.query('DELETE FROM docs WHERE (tenant_id, id) = ($1, $2)', [tenantId, id]);`,
      'where all(tenant_id = tenantId, id = id)',
    ],
    [
      'a list in each of its spellings',
      `await pool.query('DELETE FROM docs WHERE id = ANY($1) AND slug IN (SELECT unnest($2::text[])) AND title IN ($3, $4)', [input.ids, input.slugs, id, maybe]);`,
      'where all(id in input.ids, slug in input.slugs, any(title = id, title = maybe))',
    ],
    [
      'a list of placeholders is the list that it is mapped from',
      `lite.prepare(\`DELETE FROM docs WHERE id IN (\${input.ids.map(() => '?').join(',')}) AND tenant_id = ?\`).run(...input.ids, tenantId);`,
      'where all(id in input.ids, tenant_id = tenantId)',
    ],
    [
      'a list that the tag spells out',
      'await sql`delete from docs where id in ${sql(input.ids)}`;',
      'where id in input.ids',
    ],
    [
      'rows that the statement lists',
      `await pool.query('UPDATE docs SET title = v.title FROM (VALUES ($1, $2)) AS v (id, title) WHERE docs.id = v.id', [id, maybe]);`,
      'where docs.id = id',
      'written title = maybe',
    ],
    [
      'a column of an earlier result is a value',
      'const [doc] = await sql`select * from docs where id = ${id}`; await sql`delete from folders where id = ${doc.slug}`;',
      'where id = id',
      'where id = doc.slug',
    ],
    [
      'names keep their case',
      `await pool.query('DELETE FROM Docs WHERE tenantId = $1', [tenantId]);`,
      'query delete Docs',
      'where tenantId = tenantId',
    ],
    [
      'an operator of JSON is no placeholder',
      `await pool.query("DELETE FROM docs WHERE title::jsonb ? 'a' AND id = $1", [id]);`,
      'where id = id',
    ],
    [
      'an arm that is never true adds no rows',
      `await pool.query(\`DELETE FROM docs WHERE \${flag ? 'tenant_id = $1' : '1 = 0'}\`, [tenantId]);`,
      'where tenant_id = tenantId',
    ],
    [
      'a count has a row even where EXISTS asks',
      `await pool.query('DELETE FROM notes WHERE EXISTS (SELECT count(*) FROM docs WHERE tenant_id = $1)', [tenantId]);`,
      'where all()',
    ],
  ]);
});

describe('what a statement stores', () => {
  lowered(sql, [
    [
      'an update',
      `await pool.query('UPDATE docs SET title = COALESCE($1, title), (slug, user_id) = ($2, now())', [maybe, id]);`,
      'written title = maybe',
      'written slug = id',
      'written user_id = computed',
    ],
    [
      'both halves of an upsert',
      `await pool.query('INSERT INTO docs (id, tenant_id) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET tenant_id = EXCLUDED.tenant_id WHERE docs.tenant_id = EXCLUDED.tenant_id', [id, tenantId]);`,
      'where docs.tenant_id = tenantId',
      'written id = id',
      'written tenant_id = tenantId',
      'written tenant_id = tenantId on conflict',
      'conflict id',
    ],
    [
      'an ignored conflict',
      `await pool.query('INSERT INTO docs (id) VALUES ($1) ON CONFLICT DO NOTHING', [id]); lite.prepare('INSERT OR IGNORE INTO docs (id) VALUES (?)').run(id); await pool.query('INSERT INTO docs (id) VALUES ($1)', [id]);`,
      'conflict ignored',
      'conflict ignored',
      'conflict fails',
    ],
    [
      'a replace overwrites',
      `lite.prepare('INSERT OR REPLACE INTO docs (id) VALUES (?)').run(id);`,
      'query save docs',
    ],
    [
      'columns that are not named come from the schema',
      `await pool.query('INSERT INTO folders VALUES ($1, $2)', [id, tenantId]);`,
      'row all(id = id, tenant_id = tenantId)',
    ],
    [
      'a copy reads its source too',
      `await pool.query('INSERT INTO notes (doc_id, body) SELECT id, $2 FROM docs WHERE slug = $1', [id, maybe]);`,
      'query insert notes',
      'row all(doc_id of docs[slug = id], body = maybe)',
      'query read docs',
    ],
    [
      'an object that the tag spells out',
      "await sql`update docs set ${sql(input)}`; await sql`update docs set ${sql({ title: id, slug: maybe }, 'title')}`;",
      'written input',
      'written title = id',
    ],
    [
      'columns that are mapped from the keys of an object',
      `lite.prepare(\`UPDATE docs SET \${Object.keys(input).map((key) => \`\${key} = ?\`).join(', ')} WHERE id = ?\`).run(...Object.values(input), id);`,
      'where id = id',
      'written input',
    ],
    [
      'each clause of a merge',
      `await pool.query('MERGE INTO docs d USING (VALUES ($1, $2)) s (id, tenant_id) ON d.id = s.id WHEN MATCHED THEN UPDATE SET title = $3 WHEN NOT MATCHED THEN INSERT (id, tenant_id) VALUES (s.id, s.tenant_id) WHEN NOT MATCHED BY SOURCE THEN DELETE', [id, tenantId, maybe]);`,
      'query update docs',
      'where d.id = id',
      'query insert docs',
      'where all()',
      'row all(id = id, tenant_id = tenantId)',
      'query delete docs',
      'where all()',
    ],
    [
      'a write in a common table expression',
      `await pool.query('WITH gone AS (DELETE FROM notes WHERE id = $1 RETURNING doc_id) UPDATE docs SET title = NULL WHERE tenant_id = $2', [id, tenantId]);`,
      'query update docs',
      'where tenant_id = tenantId',
      'query delete notes',
      'where id = id',
    ],
    [
      'a statement after another',
      `await pool.query('BEGIN; DELETE FROM docs; COMMIT');`,
      'query delete docs',
    ],
  ]);
});

describe('what a statement gives', () => {
  lowered(sql, [
    [
      'rows are counted, and a summary is not',
      `await pool.query('SELECT 1 FROM docs'); await pool.query('SELECT count(*) FROM docs');`,
      'beside rowCount',
      'beside nothing',
    ],
    [
      'all the rows of a subquery are that query',
      `await pool.query('WITH found AS (SELECT * FROM docs WHERE id = $1) SELECT * FROM found', [id]);`,
      'query read docs',
      'where id = id',
    ],
    [
      'the rows of each driver',
      "await pool.query('SELECT * FROM docs'); await sql`select * from docs`; lite.prepare('SELECT * FROM docs').get();",
      'gives many under rows',
      'gives many',
      'gives one or undefined',
    ],
    [
      'the count of each driver',
      "await pool.query('DELETE FROM docs'); await sql`delete from docs`; lite.prepare('DELETE FROM docs').run();",
      'gives count under rowCount',
      'gives count under count',
      'gives count under changes',
    ],
    ['the rows of a write', `await pool.query('DELETE FROM docs RETURNING id');`, 'gives many under rows'],
    [
      'an aggregate, unless it is of groups',
      `await pool.query('SELECT count(*) FROM docs'); await pool.query('SELECT EXISTS (SELECT 1 FROM docs)'); await pool.query('SELECT count(*) FROM docs GROUP BY slug');`,
      'gives summary under rows',
      'gives summary under rows',
      'gives many under rows',
    ],
    [
      'renamed and joined fields',
      `await pool.query('SELECT n.*, d.tenant_id AS "ownerId" FROM notes n JOIN docs d ON d.id = n.doc_id');`,
      'field *: n.*',
      'field ownerId: d.tenant_id',
    ],
  ]);
});

describe('MySQL', () => {
  lowered(mysql, [
    [
      'a modifier is no table',
      `await pool.query('UPDATE LOW_PRIORITY IGNORE docs SET title = ? WHERE id = ? ORDER BY id LIMIT 1', [maybe, id]);`,
      'query update docs',
      'where id = id',
      'written title = maybe',
    ],
    [
      'an update writes the table whose columns it sets',
      `await pool.query('UPDATE docs d JOIN notes n ON n.doc_id = d.id SET n.body = ? WHERE d.tenant_id = ?', [maybe, tenantId]);`,
      'query update notes docs',
      'where all(n.doc_id ~ d.id, d.tenant_id = tenantId)',
      'written body = maybe',
    ],
    [
      'a delete names its table by an alias',
      `await pool.query('DELETE n FROM docs d JOIN notes n ON n.doc_id = d.id WHERE d.id <=> ?', [id]);`,
      'query delete notes docs',
      'where all(n.doc_id ~ d.id, d.id = id)',
    ],
    [
      'an upsert meets the primary key',
      `await pool.query('INSERT INTO docs SET id = ?, title = ? ON DUPLICATE KEY UPDATE title = VALUES(title)', [id, maybe]);`,
      'written id = id',
      'written title = maybe',
      'written title = maybe on conflict',
      'conflict id',
    ],
    [
      'functions of its own are passed over',
      'await pool.query("SELECT GROUP_CONCAT(title SEPARATOR \', \') FROM `docs` FORCE INDEX (a) WHERE tenant_id = ? AND slug > CONVERT(? USING utf8) AND title > NOW() - INTERVAL 1 DAY LIMIT 1, 2", [tenantId, id]);',
      'where tenant_id = tenantId',
      'gives summary under 0',
    ],
    [
      'a name may be bound',
      `await pool.query('DELETE FROM ?? WHERE id = ?', ['docs', id]);`,
      'query delete docs',
      'where id = id',
    ],
  ]);
});
