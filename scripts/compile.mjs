import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { node, ROOT, TO_STDERR } from './run.mjs';

const DIST = join(ROOT, 'dist');
const RECEIPT = join(ROOT, 'node_modules/.cache/tenant-audit-build');
const COMMAND = join(DIST, 'rules/gate/bin.js');

/** Compiles rules/ and runtime/ into dist/. */
export async function compile({ checkTypes }) {
  const sources = digestSources();
  node([join(ROOT, 'node_modules/typescript/bin/tsc'), ...(checkTypes ? [] : ['--noCheck'])], TO_STDERR);
  removeOrphans();
  // Not at the top: on a fresh clone this file is loaded before anything is installed.
  const { bundle } = await import('./bundle.mjs');
  await bundle(join(DIST, 'rules/gate/main.js'));
  if (existsSync(COMMAND)) chmodSync(COMMAND, 0o755);
  mkdirSync(dirname(RECEIPT), { recursive: true });
  writeFileSync(RECEIPT, sources);
}

export function isCompiled() {
  return existsSync(COMMAND) && existsSync(RECEIPT) && readFileSync(RECEIPT, 'utf8') === digestSources();
}

function digestSources() {
  const sources = ['rules', 'runtime'].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true })
      .filter((name) => name.endsWith('.ts'))
      .map((name) => join(folder, name)),
  );
  const hash = createHash('sha1');
  for (const file of ['tsconfig.json', ...sources.sort()]) {
    hash.update(file).update(readFileSync(join(ROOT, file)));
  }
  return hash.digest('hex');
}

/** The compiler leaves the output of a deleted source behind, and it would be published. */
function removeOrphans() {
  for (const name of readdirSync(DIST, { recursive: true })) {
    const source = name.replace(/\.(?:js|d\.ts)$/, '.ts');
    if (source !== name && !existsSync(join(ROOT, source))) rmSync(join(DIST, name));
  }
}
