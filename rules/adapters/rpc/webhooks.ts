import type { Adapter } from '../adapter.js';

/** Listeners that a library runs for the webhook which a route hands it. */
export const webhooks: Adapter = {
  name: 'webhooks',
  packages: ['octokit', '@octokit/app', '@octokit/webhooks', 'chat'],
  entries: [
    {
      kind: 'request',
      calls: ['on', 'onAny'],
      receivers: ['*ebhooks'],
      label: 'webhook',
      parameters: ['other'],
    },
    {
      kind: 'request',
      calls: ['onNewMention', 'onNewMessage', 'onSubscribedMessage', 'onSlashCommand'],
      label: 'chat',
    },
  ],
};
