import { basename, dirname } from 'node:path';
import { relativePosix, repositoryRoot } from '../../support/paths.js';
import { Analysis } from '../analysis.js';
import type { Invocation } from '../arguments.js';
import { Baseline } from '../../baseline/baseline.js';
import { isStale } from '../../baseline/update.js';
import { type Context, loadReporter, type Reporter } from '../formats/index.js';
import { overflowOf, verdictOf } from '../formats/summary.js';
import { judge, openFindings } from '../judge.js';
import { errorsIn, type Outcome } from '../outcome.js';
import { requireUnreadAcknowledged, warningsAbout } from '../preconditions.js';
import { findRevision } from '../since/checkout.js';
import { changesSince } from '../since/since.js';
import type { Terminal } from '../terminal.js';

const NAMES_NO_ROUTES =
  'The baseline has version 1 records, which let a new route into an accepted site pass. ' +
  'Run "tenant-audit baseline --prune" to upgrade it.';

export async function check(invocation: Invocation, terminal: Terminal): Promise<number> {
  return errorsIn(await survey('check', invocation, terminal)) > 0 ? 1 : 0;
}

export async function census(invocation: Invocation, terminal: Terminal): Promise<number> {
  await survey('census', invocation, terminal);
  return 0;
}

export async function routes(invocation: Invocation, terminal: Terminal): Promise<number> {
  await survey('routes', invocation, terminal);
  return 0;
}

/** The three commands report the same facts. Only `check` gives a verdict, so only it needs grounds for one. */
export async function survey(
  command: Context['command'],
  invocation: Invocation,
  terminal: Terminal,
  given?: { analysis: Analysis; reporter: Reporter },
): Promise<Outcome> {
  const { format, output, since } = invocation;
  const reporter = given?.reporter ?? (await loadReporter(format, command));
  const analysis = given?.analysis ?? Analysis.of(invocation, terminal);
  const { root, config } = analysis;
  const baseline = baselineOf(root, invocation);
  const revision = since === undefined ? undefined : findRevision(root, since);
  const analysed = await (command === 'check' ? analysis.verdict() : analysis.report());
  const { report, outline, inputs } = analysed;

  const judgement = await judge(baseline, analysis, analysed);
  const { accepted, unmatched } = judgement;
  // A part of a project, analysed alone, lacks findings that the whole still has.
  const isPart = !invocation.baseline && dirname(Baseline.find(root) ?? '') !== root;
  const outcome: Outcome = {
    ...report,
    findings: await openFindings(judgement, analysis, inputs),
    accepted,
    stale: isPart ? [] : unmatched.filter((record) => isStale(record, config)),
    warnings: warningsAbout(report, config),
    changes: revision && (await changesSince(revision, analysis, { ...analysed, baseline }, invocation)),
  };

  const prefix = relativePosix(repositoryRoot(root) ?? root, root);
  const context: Context = {
    command,
    all: invocation.all,
    name: basename(root),
    prefix: prefix && `${prefix}/`,
    palette: terminal.palette(output),
    source: (file) => outline.text(file),
    waysTo: format === 'html' ? await analysis.waysTo('page', report.sites, inputs) : () => [],
  };
  terminal.print(reporter(outcome, context), output);
  if (output) terminal.note(`${verdictOf(outcome)}. Wrote ${output}`);
  for (const warning of outcome.warnings) terminal.warn(warning);
  if (baseline.records.some((record) => !record.entries && isStale(record, config)))
    terminal.note(NAMES_NO_ROUTES);
  const overflow = format === 'sarif' && overflowOf(outcome);
  if (overflow) terminal.warn(overflow);
  // What was read is still worth showing, so this comes last.
  if (command === 'check') requireUnreadAcknowledged(report, config);
  return outcome;
}

export function baselineOf(root: string, { baseline }: Invocation): Baseline {
  if (baseline === false) return new Baseline(root);
  return baseline ? Baseline.readFile(root, baseline) : Baseline.read(root);
}
