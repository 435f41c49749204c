import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { foldKey } from '../../program/tenancy.js';
import type { Report } from '../../model/report.js';
import type { Config } from '../../config/config.js';
import { CONFIG_FILE, loadConfig, resolveConfig } from '../../config/load-config.js';
import { CONFIG_VERSION, type Settings } from '../../config/settings.js';
import type { LoadedProject } from '../../project/assemble.js';
import { findUpward, relativePosix } from '../../support/paths.js';
import { writeAtomically } from '../../support/write-atomically.js';
import { Analysis, rootOf } from '../analysis.js';
import type { Invocation } from '../arguments.js';
import { type Cell, Page } from '../formats/text/page.js';
import { configText, evidenceFor, knownRows, shortlistOf } from '../init/proposals.js';
import { ciSnippet, commandLine, ESLINT_SNIPPET } from '../init/snippets.js';
import { type Candidate, type Detection, detectTenantKeys } from '../init/tenant-keys.js';
import { errorsIn, unreadIn } from '../outcome.js';
import { PACKAGE_NAME } from '../../support/own-package.js';
import { warningsAbout } from '../preconditions.js';
import type { Terminal } from '../terminal.js';
import { count, number, placeOf, someOf } from '../../model/wording.js';

export async function init(invocation: Invocation, terminal: Terminal): Promise<number> {
  const { overrides, cache, cwd } = invocation;
  const root = rootOf(invocation, terminal);
  const file = overrides.configFile ?? findUpward(root, CONFIG_FILE) ?? join(root, CONFIG_FILE);
  const existed = existsSync(file);
  const given = existed ? loadConfig(root, overrides) : resolveConfig({});

  const project = new Analysis(root, given, { cache }, terminal).project();
  terminal.progress('Looking for the tenant key');
  const detection = detectTenantKeys(project);
  const detected = detection.chosen.map(({ key }) => key);
  const settings: Settings = {
    $schema: schemaPath(file),
    version: CONFIG_VERSION,
    tenantKeys: overrides.tenantKeys ?? (detected.length > 0 ? detected : given.tenantKeys),
    preset: overrides.preset ?? given.preset,
  };
  const config = existed ? given : { ...resolveConfig(settings), file };
  const analysis = new Analysis(root, config, { cache, reuse: project.sources }, terminal);
  const audit = await analysis.audit();
  const { report } = await analysis.report();
  const proposals = audit.proposals(report);
  const shortlist = shortlistOf(proposals);
  if (!existed) writeAtomically(file, configText(settings, shortlist, config.staffFlags));

  const page = new Page(terminal.palette());
  const doubts = doubtsAbout(project, report, config, detection);
  page.section('Found', [...facts(report, config, detection, audit.adapters), ...knownRows(proposals)]);
  page.section(
    `Proposed. Each vouches for code, so read that first, then ${existed ? 'add it to' : 'uncomment it in'} the config.`,
    shortlist.map((each) => [each.setting, each.name, [evidenceFor(each), page.palette.dim]]),
  );
  page.section(
    'To check',
    doubts.map((doubt) => [[doubt, page.palette.yellow]]),
  );
  const name = relative(cwd, file);
  page.blank().line(0, existed ? `${name} exists already, and was left as it is.` : `Wrote ${name}.`);
  addNextSteps(page, root, cwd);
  terminal.print(page.toString());
  return 0;
}

function facts(
  report: Report,
  { tenantKeys }: Config,
  { chosen, others }: Detection,
  adapters: string[],
): Cell[][] {
  const { files, entries, sites, tables, gaps } = report;
  const requests = entries.filter(({ kind }) => kind === 'request').length;
  const writes = sites.filter(({ access }) => access === 'write').length;
  const owned = tables.filter(({ tenant }) => tenant).length;
  const errors = errorsIn(report);
  const keys = tenantKeys.map((key) => {
    const candidate = chosen.find((each) => each.key === key);
    return candidate ? evidenceOf(candidate) : key;
  });
  const rest = others.filter(({ key }) => !tenantKeys.includes(key));
  return [
    ['Source', `${count(files, 'file')}, ${count(gaps.length, 'gap')}`],
    ['Stack', adapters.join(', ') || 'no framework or data library with an adapter'],
    ['Tenant key', keys.join(', ')],
    ...(rest.length > 0 ? [['Not chosen', rest.map(evidenceOf).join(', ')]] : []),
    ['Entries', `${number(requests)} request, ${number(entries.length - requests)} background`],
    ['Data calls', `${count(writes, 'write')}, ${count(sites.length - writes, 'read')}`],
    ['Tables', `${number(owned)} of a tenant, ${number(tables.length - owned)} exempt`],
    ['Findings', `${count(errors, 'error')}, ${count(report.findings.length - errors, 'warning')}`],
  ];
}

function doubtsAbout(
  project: LoadedProject,
  report: Report,
  config: Config,
  { chosen }: Detection,
): string[] {
  const unread = unreadIn(report);
  const missed = chosen.filter(({ key }) => !config.tenantKeys.map(foldKey).includes(foldKey(key)));
  const plumbing = plumbingIn(report);
  const doubts = [
    plumbing.length > 0 &&
      `Most routes reach a bypass in ${someOf(plumbing, 3)}, so each new route would fail the gate. ` +
        'List the files of your own engine or driver under "implementations" in the config.',
    chosen.length === 0 &&
      'Could not detect the tenant key. Make sure that "tenantKeys" in the config names yours.',
    missed.length > 0 &&
      `"tenantKeys" lacks ${missed.map(evidenceOf).join(', ')}, which looks like a tenant key.`,
    unread.length > 0 &&
      `No adapter reads ${unread.join(', ')}, so what goes through it is not checked. ` +
        'Describe it under "adapters" in the config, or acknowledge it under "unread".',
    project.unreadable.length > 0 &&
      `"check" will refuse to run until these are fixed, or listed under "ignore": ${someOf(project.unreadable.map(placeOf), 5)}.`,
  ];
  return [...doubts.filter((doubt) => doubt !== false), ...warningsAbout(report, config)];
}

/** The files with a bypass that most requests pass, as they do the inside of a data layer. */
function plumbingIn({ findings, entries }: Report): string[] {
  const most = Math.max(entries.filter(({ kind }) => kind === 'request').length / 2, 10);
  return [
    ...new Set(findings.filter((finding) => (finding.entries?.length ?? 0) > most).map(({ file }) => file)),
  ];
}

function evidenceOf({ key, columns, files }: Candidate): string {
  return `${key} (${columns > 0 ? `${count(columns, 'column')}, ` : ''}used in ${count(files, 'file')})`;
}

function addNextSteps(page: Page, root: string, cwd: string): void {
  const step = (title: string, lines: string[]): void => {
    page.line(1, title);
    for (const line of lines) page.line(3, [line, page.palette.cyan]);
  };
  page.heading('Next');
  step('1. Read the report:', [commandLine('routes --output tenant-audit.html', root, cwd)]);
  step("2. Accept today's findings, so that only new ones fail, and commit the file:", [
    commandLine('baseline', root, cwd),
  ]);
  step('3. Add these steps to a GitHub Actions job:', ciSnippet(root));
  step(
    '4. For findings in the editor, with eslint and typescript-eslint installed, in eslint.config.mjs:',
    ESLINT_SNIPPET,
  );
}

/** Gives editors completion in the config. */
function schemaPath(configFile: string): string {
  const folder = dirname(configFile);
  const installed = `node_modules/${PACKAGE_NAME}/schema.json`;
  const path = relativePosix(folder, findUpward(folder, installed) ?? join(folder, installed));
  return path.startsWith('.') ? path : `./${path}`;
}
