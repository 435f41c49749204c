import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { census } from '../../rules/census/index.js';
import { loadConfig } from '../../rules/config/load-config.js';

const RUNTIME = fileURLToPath(new URL('../../runtime', import.meta.url));

describe('the census of the runtime', () => {
  const report = census(RUNTIME, { preset: 'strict', cache: false });

  it('has no finding and no gap, with only the engine and the driver left out', () => {
    expect(report.findings).toEqual([]);
    expect(report.gaps).toEqual([]);
    expect(loadConfig(RUNTIME, {}).implementations).toEqual(['engine/**', 'driver/**']);
  });

  it('classifies every data call', () => {
    const classes: Record<string, string[]> = {};
    for (const site of report.sites) {
      (classes[`${site.scope} ${site.reach}`] ??= []).push(
        `${site.function.split('.').at(-1)} ${site.operation} ${site.table}`,
      );
    }
    const inBothOutboxes = (...calls: string[]) =>
      calls.flatMap((call) => [`${call} sys_http_delivery`, `${call} sys_notification_delivery`]);
    expect(classes).toEqual({
      'bypass background': [
        ...inBothOutboxes('keysAfter find', 'readShares find'),
        'completeDigests find sys_notification_delivery',
        'completeDigests find sys_notification_delivery',
        ...inBothOutboxes('stats aggregate', 'stats aggregate', 'prune delete'),
        ...inBothOutboxes(
          'settle update',
          'refund update',
          'confirmAttempt update',
          'reap find',
          'reap update',
        ),
        ...inBothOutboxes('promote update', 'adopt update', 'lease update'),
      ],
      'tenant request': [
        'redeliver findOne sys_http_delivery',
        'redeliver update sys_http_delivery',
        'redeliverAll find sys_http_delivery',
        'redeliverAll update sys_http_delivery',
        ...inBothOutboxes('get findOne', 'list find', 'stats aggregate', 'stats aggregate'),
        ...inBothOutboxes('cancel update', 'insertNew insert', 'insertNew find'),
        'createFile insert sys_file',
        'updateFile update sys_file',
        'deleteFile delete sys_file',
        'createSession insert sys_upload_session',
        'updateSession update sys_upload_session',
        'deleteSession delete sys_upload_session',
      ],
      // Waived where they stand: their routes authorize from the row.
      'none request': ['getFile findOne sys_file', 'getSession findOne sys_upload_session'],
    });
  });
});
