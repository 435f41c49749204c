import { expect, it } from 'vitest';
import { census } from '../../rules/census/index.js';
import { tree } from '../support/tree.js';

const write = (table: string) => `engine.update('${table}', {}, {});`;

function sitesOf(name: string, lines: string[], lineEnd = '\n') {
  const { sites, gaps } = census(tree({ [name]: lines.join(lineEnd) }), { cache: false });
  return [
    ...sites.map(({ table, line }) => `${table}:${line}`),
    ...gaps.map(({ kind, line }) => `${kind}:${line}`),
  ];
}

it.each(['\n', '\r\n'])(
  'reads both scripts of a Vue file at their own lines, with the line end %j',
  (lineEnd) => {
    const lines = [
      '<template><p>No script here</p></template>',
      `<!-- <script>${write('comment')}</script> -->`,
      `<script>${write('plain')} export default {}</script>`,
      '<script setup lang="tsx" generic="T extends Map<string, number>">',
      `const row = <b />; ${write('setup')}`,
      '</script>',
      '<style>p { color: red }</style>',
    ];
    expect(sitesOf('Note.vue', lines, lineEnd)).toEqual(['plain:3', 'setup:5']);
  },
);

it('leaves out the scripts that a Svelte file writes into the page', () => {
  const lines = [
    `<script lang="ts">$: ${write('reactive')}</script>`,
    `<svelte:head>\n<script>${write('head')}</script>\n</svelte:head>`,
    '<script type="application/ld+json">{ "a": 1, "b": 2 }</script>',
    '{@html `<script>${broken(}</script>`}',
  ];
  expect(sitesOf('Note.svelte', lines)).toEqual(['reactive:1']);
});

it("reads only an Astro file's frontmatter, and takes no later rule for one", () => {
  expect(
    sitesOf('a.astro', ['\uFEFF---', write('front'), '---', `<script>${write('browser')}</script>`]),
  ).toEqual(['front:2']);
  expect(sitesOf('a.astro', ['<pre>', '---', 'not (code', '---', '</pre>'])).toEqual([]);
});

it('names the line of a script that does not parse', () => {
  expect(sitesOf('Note.vue', ['<template />', '<script setup>', 'const = 1;', '</script>'])).toEqual([
    'unreadable-file:3',
  ]);
});

it('checks a signature whose type only the compiler could read', () => {
  const script =
    '<script setup lang="ts">\nfunction redeliver(job: Parameters<(job: { id: string }) => void>[0]) {}\n</script>\n<template><p>It\'s {{ 1 }}</p></template>';
  const { findings } = census(tree({ 'Note.vue': script }), { cache: false });
  expect(findings.map(({ rule, line }) => `${rule}:${line}`)).toEqual(['require-tenant-param:2']);
});
