import type { Adapter } from '../adapter.js';

const MCP = ['@modelcontextprotocol/*'];

/** Servers of the Model Context Protocol. */
export const mcp: Adapter = {
  name: 'mcp',
  packages: MCP,
  entries: [
    {
      kind: 'request',
      calls: ['tool', 'registerTool'],
      from: MCP,
      label: 'MCP tool',
      parameters: ['input', 'request'],
    },
    {
      kind: 'request',
      calls: ['resource', 'registerResource', 'prompt', 'registerPrompt', 'setRequestHandler'],
      from: MCP,
      label: 'MCP',
      parameters: ['input', 'request'],
    },
  ],
};
