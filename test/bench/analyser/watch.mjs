// A session of `check --watch`: saves files, and times each save until the report of it is printed.
import { spawn } from 'node:child_process';
import { on } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../../../dist/rules/gate/bin.js', import.meta.url));
const { root, places } = JSON.parse(readFileSync(0, 'utf8'));

const child = spawn(process.execPath, [BIN, 'check', root, '--watch', '--no-baseline'], {
  env: { ...process.env, NO_COLOR: '1' },
});
// In this mode the command outlives a refusal, and no report would come.
createInterface(child.stderr).on('line', (line) => {
  if (line.startsWith('tenant-audit:')) throw new Error(line);
});
process.on('exit', () => child.kill());
const lines = on(createInterface(child.stdout), 'line', { close: ['close'] });

/** A report ends with a count of what was looked at. */
async function nextReport() {
  for (let report = ''; ;) {
    const { done, value } = await lines.next();
    if (done) throw new Error('check --watch ended before its report.');
    report += `${value[0]}\n`;
    if (/^[\d,]+ files?, /.test(value[0])) return report;
  }
}

async function save(file, text) {
  const started = performance.now();
  writeFileSync(join(root, file), text);
  const report = await nextReport();
  return { report, ms: performance.now() - started };
}

await nextReport();
const savesMs = [];
for (const { file } of places) {
  const text = readFileSync(join(root, file), 'utf8');
  const added = await save(
    file,
    `${text}
// tenant-audit: entry request -- added by the benchmark
function addedHandler(engine) {
  return engine.update('added', { done: true }, { multi: true, bypassTenantAudit: true });
}`,
  );
  const removed = await save(file, text);
  if (
    !/^New$[^]*no-request-bypass/m.test(added.report) ||
    !/^Gone$[^]*no-request-bypass/m.test(removed.report)
  )
    throw new Error(`The bypass added to ${file} was not reported as it came and went.`);
  savesMs.push(added.ms, removed.ms);
}
console.log(JSON.stringify(savesMs));
child.kill();
