import type { Adapter } from '../adapter.js';

const SCHEDULERS = ['node-cron', 'cron', 'croner', 'node-schedule', 'agenda', '@hokify/agenda'];

export const cron: Adapter = {
  name: 'cron',
  packages: SCHEDULERS,
  entries: [
    {
      kind: 'background',
      calls: ['schedule', 'createTask', 'scheduleJob', 'Cron', 'CronJob', 'from', 'define'],
      from: SCHEDULERS,
      handlers: ['onTick', 'onComplete'],
      triggers: ['fireOnTick', 'trigger', 'invoke', 'execute', 'now'],
      label: 'cron',
    },
  ],
};
