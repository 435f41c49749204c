// npm run bench -- [DIR] [--lines N] [--rounds N] [--files N] [--edits N] [--only project|growth]
import assert from 'node:assert/strict';
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { loadConfig } from '../../dist/rules/config/load-config.js';
import { existingFolder, loadProject } from '../../dist/rules/project/load-project.js';
import { InputError } from '../../dist/rules/support/input-error.js';
import { generateProject, LEAK_EVERY, writeFiles } from './analyser/generate.mjs';
import { census, editor, median, parse, watch } from './analyser/measure.mjs';
import { SHAPES } from './analyser/shapes.mjs';

const SHAPE_SIZE = 500;

const scratch = mkdtempSync(join(tmpdir(), 'tenant-audit-bench-'));
const newFolder = () => mkdtempSync(join(scratch, 'run-'));

// Ctrl-C ends the measured process. This one lives on to remove its copies.
process.on('SIGINT', () => undefined);

const count = (number) => Math.round(number).toLocaleString('en');
const row = (name, measured, ratio, limit = '') =>
  console.log(`  ${name.padEnd(46)}${measured.padStart(20)}${ratio.padStart(10)}   ${limit}`.trimEnd());
const bypassesIn = ({ findings }) => findings.filter(({ rule }) => rule === 'no-request-bypass').length;

/** The benchmark edits files, so it works on a copy. */
function copyOf(folder) {
  const copy = newFolder();
  const filter = (path) => !['node_modules', '.git'].includes(basename(path));
  cpSync(realpathSync(existingFolder(folder)), copy, { recursive: true, verbatimSymlinks: true, filter });
  return copy;
}

function generated(lines) {
  const root = newFolder();
  return { root, leaks: Math.ceil(generateProject(root, lines) / LEAK_EVERY) };
}

/** A data call in each of some files, evenly spread over those that have one. */
function placesToEdit({ sites }, files, amount) {
  const places = sites.length > 0 ? sites : files.map((file) => ({ file, line: 1 }));
  const byFile = [...new Map(places.map(({ file, line }) => [file, { file, line }])).values()];
  return byFile.filter((_, index) => index % Math.ceil(byFile.length / amount) === 0);
}

/** The baseline is measured before and after the rest, so that a busy moment slows both. */
function measureRound(root, files, round, editedFiles) {
  const cache = newFolder();
  const unit = () => parse(files.map((file) => join(root, file)));
  const before = unit();
  const cold = census(root, cache);
  const cached = census(root, cache);
  assert.deepEqual(cached.report, cold.report, 'The cached report differs from the cold one.');

  const places = placesToEdit(cold.report, files, editedFiles);
  const { file } = places[(round * 5 + 2) % places.length];
  const path = join(root, file);
  const text = readFileSync(path, 'utf8');
  const rerun = (changed) => (writeFileSync(path, changed), census(root, cache));
  const commented = rerun(text.replace(/\n|$/, '\n// A remark.\n'));
  const changed = rerun(`${text}\nconsole.log(${round});\n`);
  writeFileSync(path, text);

  const firstAnswer = () => ({ ms: editor({ root, opened: file }, cache).firstMs });
  const firstAlone = firstAnswer();
  census(root, cache, '--preset', 'strict');
  const first = firstAnswer();
  const unitMs = (before.ms + unit().ms) / 2;
  return { unitMs, lines: before.lines, cache, places, cold, cached, commented, changed, first, firstAlone };
}

function benchProject(root, { rounds, editedFiles, soakEdits }) {
  const files = [...loadProject(root, loadConfig(root), { cache: false }).files.keys()];
  if (files.length === 0) throw new InputError('The folder has no source files to measure.');
  const runs = Array.from({ length: rounds }, (_, round) => {
    console.error(`Round ${round + 1} of ${rounds}`);
    return measureRound(root, files, round, editedFiles);
  });
  console.error('An editing session');
  const { places, cache, lines, cold } = runs.at(-1);
  const session = editor({ root, opened: places[0].file, places, soakEdits }, cache);
  console.error('A session of check --watch');
  const savesMs = watch({ root, places }, cache);

  const unitMs = median(runs.map((run) => run.unitMs));
  const timed = (name, ms, ratio, limit) => row(name, `${count(ms)} ms`, `${ratio.toFixed(3)} P`, limit);
  const perRound = (name, key, limit) =>
    timed(
      name,
      median(runs.map((run) => run[key].ms)),
      median(runs.map((run) => run[key].ms / run.unitMs)),
      limit,
    );
  const inSession = (name, ms, limit) => timed(name, ms, ms / unitMs, limit);
  console.log(
    `\n${count(files.length)} files, ${count(lines)} lines, ${count(cold.report.sites.length)} sites, ` +
      `${count(cold.report.findings.length)} findings; median of ${rounds}`,
  );
  timed('P: one parse and walk, on one thread', unitMs, 1);
  perRound('Cold census', 'cold', 'at most 2.5 P');
  perRound('Cached, nothing changed', 'cached', 'at most 0.6 P');
  perRound('Cached, a comment added to one file', 'commented', 'at most 0.6 P');
  perRound('Cached, a call added to one file', 'changed', 'at most 1.2 P');
  inSession('Watch: from a save to its report, median', median(savesMs), 'at most 0.1 P');
  inSession('Watch: the slowest save', Math.max(...savesMs));
  perRound('Editor: first answer, after the command', 'first', 'at most 0.6 P');
  perRound('Editor: first answer, from summaries alone', 'firstAlone', 'at most 1 P');
  inSession('Editor: a call added in a new handler, median', median(session.newHandlerMs), 'at most 0.05 P');
  inSession('Editor: a call added beside a site, median', median(session.besideSiteMs), 'at most 0.05 P');
  inSession('Editor: the slowest edit', Math.max(...session.newHandlerMs, ...session.besideSiteMs));
  row(
    'Peak memory of the cold census',
    `${count(median(runs.map((run) => run.cold.peakMb)))} MB`,
    '',
    'at most 600 MB',
  );
  row('Peak memory of ESLint in the session', `${count(session.peakMb)} MB`, '', 'at most 1,200 MB');
  compare(`Editor: memory held, over ${soakEdits} edits`, session.beforeMb, session.afterMb, 'MB', 'flat');
}

function compare(name, before, after, unit, limit) {
  row(name, `${count(before)} to ${count(after)} ${unit}`, `${(after / before).toFixed(2)} x`, limit);
}

/** A fast run that missed the planted bypasses would measure nothing. */
function coldCensus({ root, leaks }) {
  const run = census(root, newFolder());
  assert.equal(bypassesIn(run.report), leaks, 'The census did not find exactly the planted bypasses.');
  return run;
}

function benchGrowth(lines) {
  console.log('\nGenerated projects, cold');
  const tiny = Array.from({ length: 5 }, () => coldCensus(generated(1100)));
  row(
    `A project of ${tiny[0].report.files} files, median of 5`,
    `${count(median(tiny.map(({ ms }) => ms)))} ms`,
    '',
    'at most 500 ms',
  );

  const [small, large] = [lines / 10, lines].map((size) => coldCensus(generated(size)));
  const sizes = `${count(lines / 10)} to ${count(lines)} lines`;
  compare(`${sizes}: time`, small.ms, large.ms, 'ms', 'at most 12 x');
  compare(`${sizes}: memory`, small.peakMb, large.peakMb, 'MB', 'at most 12 x');

  for (const [name, source] of Object.entries(SHAPES)) {
    const [few, many] = [SHAPE_SIZE, SHAPE_SIZE * 10].map((size) => {
      const root = newFolder();
      writeFiles(root, { 'app.ts': source(size) });
      return coldCensus({ root, leaks: 1 });
    });
    compare(
      `${name}, ${count(SHAPE_SIZE)} to ${count(SHAPE_SIZE * 10)}`,
      few.ms,
      many.ms,
      'ms',
      'at most 12 x',
    );
  }
}

function positive(name, text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InputError(`--${name} takes a whole number, not "${text}".`);
  return Number(text);
}

try {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      lines: { type: 'string', default: '300000' },
      rounds: { type: 'string', default: '3' },
      files: { type: 'string', default: '15' },
      edits: { type: 'string', default: '500' },
      only: { type: 'string' },
    },
  });
  const { only } = values;
  if (only && !['project', 'growth'].includes(only)) throw new InputError('--only takes project or growth.');
  const [lines, rounds, editedFiles, soakEdits] = ['lines', 'rounds', 'files', 'edits'].map((name) =>
    positive(name, values[name]),
  );
  const [folder] = positionals;

  console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.version}`);
  if (only !== 'growth')
    benchProject(folder ? copyOf(folder) : generated(lines).root, { rounds, editedFiles, soakEdits });
  if (only !== 'project') benchGrowth(lines);
} catch (error) {
  if (!(error instanceof InputError) && !error.code?.startsWith('ERR_PARSE_ARGS')) throw error;
  console.error(error.message);
  process.exitCode = 2;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
