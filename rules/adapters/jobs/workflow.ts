import type { Adapter } from '../adapter.js';

/** Vercel's Workflow DevKit. `start` queues a workflow, which runs its steps apart from the request. */
export const workflow: Adapter = {
  name: 'workflow',
  packages: ['workflow'],
  entries: [{ kind: 'background', calls: ['start'], from: ['workflow'], label: 'workflow' }],
};
