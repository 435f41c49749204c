import type { Adapter } from '../adapter.js';

/** The AI SDK runs its tools and its streams' callbacks for whoever asked the model. */
export const ai: Adapter = {
  name: 'ai',
  packages: ['ai'],
  deferred: [{ from: ['ai'], calls: ['tool', 'dynamicTool'] }],
  callbacks: [
    'generateText',
    'generateObject',
    'streamText',
    'streamObject',
    'createUIMessageStream',
    'createDataStream',
    'createDataStreamResponse',
  ],
};
