import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

function run(args, { input, cache }) {
  const started = performance.now();
  const { status, output, error } = spawnSync(process.execPath, ['-r', beside('peak-memory.cjs'), ...args], {
    input: JSON.stringify(input ?? null),
    env: { ...process.env, TENANT_AUDIT_CACHE_DIR: cache },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    maxBuffer: Infinity,
  });
  const ms = performance.now() - started;
  if (status !== 0) throw error ?? new Error(`${args.join(' ')} failed:\n${output[2]}`);
  return { ms, peakMb: Number(output[3]), printed: JSON.parse(output[1]) };
}

/** The whole command, from starting Node to its exit. `cache` is a folder. */
export function census(root, cache, ...flags) {
  const { printed, ...cost } = run(
    [beside('../../../dist/rules/gate/bin.js'), 'census', root, '--format', 'json', ...flags],
    { cache },
  );
  return { ...cost, report: printed };
}

export function parse(paths) {
  return run([beside('parse.mjs')], { input: paths }).printed;
}

/** The time from each save to its report. */
export function watch(session, cache) {
  return run([beside('watch.mjs')], { input: session, cache }).printed;
}

export function editor(session, cache) {
  const { printed, peakMb } = run(['--expose-gc', beside('editor.mjs')], { input: session, cache });
  return { ...printed, peakMb };
}
