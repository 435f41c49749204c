import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { census } from '../../rules/census/index.js';
import { tree } from '../support/tree.js';

/** A file of runtime/, a piece of its text, and what to put in its place. */
type Edit = [file: string, from: string | RegExp, to: string];

const OUTBOX = 'outbox/http-outbox.ts';
const OPTIONS = 'outbox/sweep-options.ts';
const STORE = 'storage/metadata-store.ts';
const ROUTE = 'http/webhook-app.ts';

/** Each finding in a mutated copy of runtime/, as its rule, its function and its operation. */
function findingsAfter(edits: Edit[]) {
  const root = tree({ 'package.json': { dependencies: { hono: '*', knex: '*' } } });
  cpSync('runtime', root, { recursive: true });
  for (const [file, from, to] of edits) {
    const text = readFileSync(join(root, file), 'utf8');
    const mutated = text.replace(from, to);
    expect(mutated, `${file} no longer holds ${from}`).not.toBe(text);
    writeFileSync(join(root, file), mutated);
  }
  const { findings, gaps } = census(root, { cache: false, preset: 'strict' });
  expect(gaps).toEqual([]);
  return findings
    .map(({ rule, function: name, operation }) => [rule, name, operation ?? []].flat().join(' '))
    .sort();
}

it('finds nothing in the runtime as it is', () => {
  expect(findingsAfter([])).toEqual([]);
});

it.each<[string, Edit[], string[]]>([
  [
    'a bypass in redeliver',
    [[OUTBOX, 'bypassTenantAudit: false', 'bypassTenantAudit: true']],
    ['no-request-bypass HttpOutbox.redeliver update'],
  ],
  [
    'redeliver calls ack',
    [[OUTBOX, 'return this.toView(reset);', 'await this.ack([]);\n$&']],
    ['no-request-bypass QueueSweeper.settle update'],
  ],
  [
    'the route calls tick',
    [
      [ROUTE, 'import { loadPeers }', "import type { Runtime } from '../open-runtime.js';\n$&"],
      [ROUTE, 'messaging: MessagingService;', '$&\nrt: Runtime;'],
      [
        ROUTE,
        'return c.json({ success: true',
        'await options.rt.httpDispatcher.tick();\nawait options.rt.notificationDispatcher.tick();\n$&',
      ],
    ],
    [
      'FairPicker.readShares find',
      'NotificationOutbox.completeDigests find',
      'NotificationOutbox.completeDigests find',
      'QueueSweeper.adopt update',
      'QueueSweeper.confirmAttempt update',
      'QueueSweeper.lease update',
      'QueueSweeper.promote update',
      'QueueSweeper.reap find',
      'QueueSweeper.reap update',
      'QueueSweeper.refund update',
      'QueueSweeper.settle update',
      'keysAfter find',
    ].map((site) => `no-request-bypass ${site}`),
  ],
  [
    'the tenant turns optional',
    [[OUTBOX, 'tenantId: string | undefined;', 'tenantId?: string | undefined;']],
    ['require-tenant-param HttpOutbox.redeliver', 'require-tenant-param HttpOutbox.redeliverAll'],
  ],
  [
    'the write drops the tenant',
    [[OUTBOX, /(multi: true,\s+)tenantId: options.tenantId,/, '$1']],
    ['no-dropped-tenant HttpOutbox.redeliver update'],
  ],
  [
    'the deciding read drops the tenant',
    [[OUTBOX, /(where: \{ id \},\s+)tenantId: options.tenantId,/, '$1']],
    ['no-dropped-tenant HttpOutbox.redeliver findOne'],
  ],
  [
    "the store's write drops the tenant",
    [
      [
        STORE,
        /(SYS_FILE, ownerless\(patch, options\), \{\s*where: \{ id \},\s*)\.\.\.systemWrite\(options\)/,
        '$1context: { isSystem: true }',
      ],
    ],
    ['no-dropped-tenant StorageMetadataStore.updateFile update'],
  ],
  [
    'the explicit false is removed',
    [[OUTBOX, 'bypassTenantAudit: false,', '']],
    ['no-implicit-bypass HttpOutbox.redeliver update'],
  ],
  [
    'the merged row is sent',
    [
      [
        STORE,
        /\(\) =>(\s+this.engine.update<FileRecord>\(SYS_FILE,) ownerless\(patch, options\)/,
        'async () =>$1 { ...(await this.getFile(id)), ...patch }',
      ],
    ],
    ['no-readback-payload StorageMetadataStore.updateFile update'],
  ],
  [
    'ack is scoped by its own row, in place of the flag and the warrant',
    [
      [OPTIONS, /\/\/ tenant-audit: sweep -- settles.*\n/, ''],
      [
        OPTIONS,
        /return \{ where: \{ status: 'in_flight'.*/,
        'const row = receipts[0];\nreturn { where: { id: row.id, claim_token: row.token }, multi: true, tenantId: row.tenantId };',
      ],
      ['outbox/outbox.ts', 'token: row.claim_token as string,', '$&\ntenantId: row.organization_id,'],
    ],
    [
      'no-row-derived-tenant QueueSweeper.confirmAttempt update',
      'no-row-derived-tenant QueueSweeper.refund update',
      'no-row-derived-tenant QueueSweeper.settle update',
    ],
  ],
  [
    'the guard moves to the by-id path',
    [[OUTBOX, 'multi: true,', '']],
    ['no-inert-predicate HttpOutbox.redeliver update'],
  ],
  [
    "a sweep's flag and warrant are removed",
    [
      [OPTIONS, /\/\/ tenant-audit: sweep -- settles.*\n/, ''],
      [OPTIONS, /(\$or: claims \}, multi: true), bypassTenantAudit: true/, '$1'],
    ],
    [
      'require-tenant-classification QueueSweeper.confirmAttempt update',
      'require-tenant-classification QueueSweeper.refund update',
      'require-tenant-classification QueueSweeper.settle update',
    ],
  ],
  [
    'a warrant alone is removed',
    [[OPTIONS, /\/\/ tenant-audit: sweep -- one dispatcher.*\n/, '']],
    ['require-sweep-warrant dispatcherSweepOptions'],
  ],
  [
    'a builder skips the scope',
    [['driver/sql-driver.ts', 'this.applyTenantScope(builder, object, query);', '']],
    ['require-scope-chokepoint SqlDriver.matching'],
  ],
])('goes red, there and nowhere else, when %s', (_, edits, expected) => {
  expect(findingsAfter(edits)).toEqual(expected);
});
