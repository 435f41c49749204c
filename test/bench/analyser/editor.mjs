// An editor's session in a new process: real ESLint, all rules. Only the time inside the plugin is counted.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ESLint } from 'eslint';
import ts from 'typescript';
import tseslint from 'typescript-eslint';

const { root, opened, places = [], soakEdits } = JSON.parse(readFileSync(0, 'utf8'));

const beforeImport = performance.now();
const { default: plugin } = await import('eslint-plugin-tenant-audit');
const importMs = performance.now() - beforeImport;

const eslint = new ESLint({
  cwd: root,
  stats: true,
  allowInlineConfig: false,
  overrideConfigFile: true,
  overrideConfig: [
    plugin.configs.strict,
    { languageOptions: { parser: tseslint.parser }, settings: { 'tenant-audit': { root } } },
  ],
});

const textOf = (file) => readFileSync(join(root, file), 'utf8');

async function lint(file, text) {
  const [{ stats, messages }] = await eslint.lintText(text, { filePath: join(root, file) });
  const failure = messages.find(({ fatal, messageId }) => fatal || messageId === 'unchecked');
  if (failure) throw new Error(`${file}: ${failure.message}`);
  return {
    messages,
    ms: Object.values(stats.times.passes[0].rules).reduce((sum, { total }) => sum + total, 0),
  };
}

let edits = 0;

/** Lints a text that ends in a new bypass, and insists that the answer shows it. */
async function withBypass(file, textCalling, rule) {
  const name = `added${++edits}`;
  const text = textCalling(name);
  const { messages, ms } = await lint(
    file,
    `${text}
function ${name}(engine) {
  return engine.update('added', { done: true }, { multi: true, bypassTenantAudit: true });
}`,
  );
  const lines = text.split('\n').length;
  if (!messages.some(({ ruleId, line }) => rule.test(ruleId) && line > lines))
    throw new Error(`The bypass added to ${file} was not reported.`);
  return ms;
}

function addHandler({ file }) {
  const textCalling = (name) => `${textOf(file)}
// tenant-audit: entry request -- added by the benchmark
function addedHandler(engine) {
  return ${name}(engine);
}`;
  return withBypass(file, textCalling, /no-request-bypass/);
}

/** Calls the bypass from code that the rest of the program leads to. The verdict depends on who does. */
function addBesideSite({ file, line }) {
  const text = textOf(file);
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const lineEnd = source.getLineEndOfPosition(source.getPositionOfLineAndCharacter(line - 1, 0));
  let at = 0;
  const descend = (node) => {
    at = node.statements?.findLast((statement) => statement.getStart(source) < lineEnd)?.pos ?? at;
    node.forEachChild((child) => void (child.pos < lineEnd && lineEnd <= child.end && descend(child)));
  };
  descend(source);
  const textCalling = (name) => `${text.slice(0, at)};${name}(globalThis.engine);${text.slice(at)}`;
  return withBypass(file, textCalling, /no-(?:request|unproven)-bypass|require-sweep-warrant/);
}

function retainedMb() {
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 2 ** 20;
}

async function editingSession() {
  const [newHandlerMs, besideSiteMs] = [[], []];
  for (const place of places) {
    await lint(place.file, textOf(place.file));
    for (let round = 0; round < 3; round++) newHandlerMs.push(await addHandler(place));
    for (let round = 0; round < 3; round++) besideSiteMs.push(await addBesideSite(place));
  }

  // The smallest file, because ESLint's own parse is most of the wait.
  const [small] = places.toSorted((a, b) => textOf(a.file).length - textOf(b.file).length);
  const soak = async (count) => {
    for (let round = 0; round < count; round++) await (round % 2 ? addHandler : addBesideSite)(small);
    return retainedMb();
  };
  return { newHandlerMs, besideSiteMs, beforeMb: await soak(20), afterMb: await soak(soakEdits) };
}

const firstMs = importMs + (await lint(opened, textOf(opened))).ms;
console.log(JSON.stringify({ firstMs, ...(places.length > 0 && (await editingSession())) }));
