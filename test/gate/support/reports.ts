import type { Finding, ListedEntry, Report, Site } from '../../../rules/model/report.js';
import { recordsOf } from '../../../rules/baseline/record.js';
import { type Context, type Format, loadReporter } from '../../../rules/gate/formats/index.js';
import { paletteOf } from '../../../rules/gate/formats/text/palette.js';
import type { Outcome } from '../../../rules/gate/outcome.js';
import { routesOf } from '../../../rules/gate/routes.js';

export const entry = (label: string, more: Partial<ListedEntry> = {}): ListedEntry => ({
  kind: 'request',
  label,
  file: 'src/routes.ts',
  line: 12,
  ...more,
});

const PATH = [
  { file: 'src/routes.ts', line: 12, function: 'POST /redeliver' },
  { file: 'src/service.ts', line: 30, function: 'Service.redeliver', note: 'through a service key' },
  { file: 'src/outbox.ts', line: 41, function: 'Outbox.ack' },
];

const CALL = {
  file: 'src/outbox.ts',
  line: 41,
  endLine: 43,
  column: 11,
  function: 'Outbox.ack',
  operation: 'update',
  table: 'delivery',
  shape: 'a1',
  path: PATH,
};

export const site = (more: Partial<Site> = {}): Site => ({
  ...CALL,
  form: 'engine',
  access: 'write',
  scope: 'bypass',
  reach: 'request',
  reason: 'flag set at src/sweep.ts:8',
  ...more,
});

export const finding = (more: Partial<Finding> = {}): Finding => ({
  ...CALL,
  rule: 'no-request-bypass',
  severity: 'error',
  message: 'Outbox.ack bypasses the tenant audit, and a request reaches it. Pass the tenant.',
  advice: 'Pass the tenant.',
  entries: [entry('POST /redeliver')],
  ...more,
});

export const recordOf = (found: Finding) => recordsOf([found])[0]!;

export const report = (more: Partial<Report> = {}): Report => ({
  version: 1,
  files: 3,
  entries: [entry('POST /redeliver')],
  sites: [],
  findings: [],
  gaps: [],
  sweeps: [],
  waivers: [],
  tables: [],
  ...more,
});

export const outcome = (more: Partial<Outcome> = {}): Outcome => ({
  ...report(),
  accepted: [],
  stale: [],
  warnings: [],
  ...more,
});

export async function render(format: Format, shown: Outcome, more: Partial<Context> = {}) {
  const source = (file: string) =>
    Array.from({ length: 60 }, (_, line) => `line ${line + 1} of ${file}`).join('\n');
  const context: Context = {
    command: 'check',
    name: 'shop',
    prefix: '',
    palette: paletteOf(false),
    source,
    all: false,
    waysTo: () => [],
    ...more,
  };
  return (await loadReporter(format, context.command))(shown, context);
}

/** Text that means something to a browser, a Markdown renderer, a CI runner or a terminal. */
export const MARKUP =
  '::error </script><b>x</b> <!-- | `a` *b* [c](d) \\| $x$ @team #12 &amp; ##[error] 100%0A';
export const CONTROLS = '\x1b[31m\x9b2J\u202e\n::warning::forged';

/** An outcome with this text wherever the analysed project can put any. */
export function outcomeSaying(text: string): Outcome {
  const place = { file: text, line: 1 };
  const path = [0, 1].map(() => ({ ...place, function: text, note: text }));
  const checks = [{ ...place, text }];
  const reached = [{ ...place, column: 11, scope: 'bypass' as const }];
  const entries = [entry(text, { ...place, sites: reached, tenant: 'session', checks })];
  const call = { ...place, endLine: 1, function: text, table: text, operation: text, path };
  const found = finding({ ...call, message: `${text} ${text}`, advice: text, entries, input: checks[0] });
  const sites = [site({ ...call, reason: text })];
  const gaps = [{ ...place, kind: 'limit' as const, reason: text }];
  const waivers = [{ ...place, rule: found.rule, reason: text, findings: [found] }];
  const records = [{ file: text, rule: text, function: text, table: text, operation: text, shape: text }];
  const changed = [
    { site: sites[0]!, before: { scope: 'bypass', reach: 'background' } as const, fileChanged: false },
  ];
  const [route] = routesOf(report({ entries, sites, findings: [found] }));
  return outcome({
    entries,
    sites,
    findings: [found],
    gaps,
    sweeps: [{ ...call, reach: 'request', warrant: { ...place, reason: text }, entries }],
    waivers,
    tables: [{ name: text, tenant: true, evidence: text }],
    stale: records,
    warnings: [text],
    changes: {
      ref: text,
      commit: '0123456789abcdef',
      newRoutes: [route!],
      changedRoutes: [{ route: route!, before: route!, weakened: true, differences: [text] }],
      exposedSweeps: changed,
      reclassified: changed,
      newSites: sites,
      removedSites: sites,
      newWaivedRoutes: [{ finding: found, entries }],
      newWaivers: waivers,
      newBaselineRecords: records,
      newGaps: gaps,
      lostEntries: entries,
      changedSettings: [],
    },
  });
}
