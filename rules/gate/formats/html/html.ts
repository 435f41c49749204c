import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Outcome } from '../../outcome.js';
import { ownPackage } from '../../../support/own-package.js';
import type { Context } from '../index.js';
import { CONTROLS, unicodeEscape } from '../../../support/printable.js';
import { modelOf } from './model.js';
import { paletteOf } from '../text/palette.js';
import { routesText } from '../text/routes.js';

/** Each comes after those that it imports. Without their imports and exports, they join into one script. */
const MODULES = ['dom', 'data', 'address', 'header', 'filters', 'list', 'source', 'pane', 'page'];
const MODULE_SYNTAX = /^import [^;]*;\n|^export /gm;

/**
 * One page that needs nothing else. The project's text is in it as JSON, which the script puts into text nodes,
 * and escaped, for a viewer that runs no script. Its policy lets no other script run and nothing load.
 */
export function html(outcome: Outcome, context: Context): string {
  const style = ['page.css', 'list.css', 'pane.css', 'related.css', 'narrow.css'].map(asset).join('\n');
  const script = MODULES.map((name) => asset(`${name}.js`).replace(MODULE_SYNTAX, '')).join('\n');
  const model = JSON.stringify(modelOf(outcome, context))
    .replace(/[<#]/g, unicodeEscape)
    .replace(CONTROLS, unicodeEscape);
  const plain = routesText(outcome, { ...context, palette: paletteOf(false) })
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;');
  const policy = `default-src 'none'; style-src ${hashOf(style)}; script-src ${hashOf(script)}; img-src data:`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Tenant audit</title>
<style>${style}</style>
</head>
<body>
<noscript><p>This viewer runs no scripts, so here are only the routes. Download the page for the rest.</p>
<pre>${plain}</pre></noscript>
<script type="application/json" id="model">${model}</script>
<script type="module">${script}</script>
</body>
</html>
`;
}

/** A browser hashes a script after turning its line ends into line feeds. */
function asset(name: string): string {
  const path = join(ownPackage().folder, 'rules/gate/formats/html/assets', name);
  return readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
}

function hashOf(content: string): string {
  return `'sha256-${createHash('sha256').update(content).digest('base64')}'`;
}
