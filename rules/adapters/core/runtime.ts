import type { Adapter } from '../adapter.js';

const from = ['eslint-plugin-tenant-audit'];

const OUTBOX_SWEEPS = ['claim', 'ack', 'confirmAttempt', 'refund', 'prune', 'statsOfAllTenants'];
const DISPATCHER_SWEEPS = ['tick', 'start', 'stop'];

/** This package's own runtime. Once installed it is not analysed, so its sweeps are listed here. */
export const runtime: Adapter = {
  name: 'runtime',
  packages: from,
  sweeps: [
    { from, receivers: ['httpOutbox', 'HttpOutbox'], calls: OUTBOX_SWEEPS, table: 'sys_http_delivery' },
    {
      from,
      receivers: ['notificationOutbox', 'NotificationOutbox'],
      calls: [...OUTBOX_SWEEPS, 'claimDigest'],
      table: 'sys_notification_delivery',
    },
    {
      from,
      receivers: ['httpDispatcher', 'HttpDispatcher'],
      calls: DISPATCHER_SWEEPS,
      table: 'sys_http_delivery',
    },
    {
      from,
      receivers: ['notificationDispatcher', 'NotificationDispatcher'],
      calls: DISPATCHER_SWEEPS,
      table: 'sys_notification_delivery',
    },
    { from, receivers: ['*utbox'], calls: [...OUTBOX_SWEEPS, 'claimDigest'] },
    { from, receivers: ['*ispatcher'], calls: DISPATCHER_SWEEPS },
    { from, receivers: ['openRuntime', 'Runtime'], calls: ['close'] },
  ],
  inventory: ['sys_file', 'sys_upload_session'],
};
