import type { Report, Scope, Site, Sweep } from '../../../model/report.js';
import { groupBy } from '../../../support/collections.js';
import { callOf, count, evidenceOf, number, placeOf, someOf } from '../../../model/wording.js';
import { REACHES, totalsOf } from '../summary.js';
import type { Cell, Page } from './page.js';
import type { Paint, Palette } from './palette.js';

const ENTRIES_SHOWN = 8;

export function addCensus(page: Page, report: Report): void {
  const { dim } = page.palette;
  for (const [file, sites] of groupBy(report.sites, (site) => site.file)) {
    page.section(
      file,
      sites.map((site) => siteRow(site, page.palette)),
    );
  }

  if (report.sweeps.length > 0) page.heading('Sweeps');
  for (const sweeps of groupBy(report.sweeps, ({ warrant }) => (warrant ? placeOf(warrant) : '')).values())
    addSweeps(page, sweeps);

  if (report.waivers.length > 0) page.heading('Waivers');
  for (const waiver of report.waivers) {
    page.line(
      1,
      [placeOf(waiver), dim],
      `allow ${waiver.rule}`,
      `waives ${count(waiver.findings.length, 'finding')}`,
    );
    page.line(2, `reason: ${waiver.reason}`);
    const labels = new Set(waiver.findings.flatMap(({ entries = [] }) => entries.map(({ label }) => label)));
    if (labels.size > 0) page.line(2, `reached from: ${someOf([...labels], ENTRIES_SHOWN)}`);
  }

  const tables = (tenant: boolean): Cell[][] =>
    report.tables
      .filter((table) => table.tenant === tenant)
      .map((table) => [table.name, [evidenceOf(table), dim]]);
  page.section('Tenant tables', tables(true)).section('Exempt tables', tables(false));

  if (report.sites.length === 0) return;
  const totals = totalsOf(report.sites).map(([scope, amounts]): Cell[] => [
    [scope, paintOf(scope, page.palette)],
    ...amounts.map((amount, column) => number(amount).padStart(Math.max(REACHES[column]!.length, 6))),
  ]);
  page.section('Sites by scope and reach', [
    ['', ...REACHES.map((reach): Cell => [reach.padStart(6), dim])],
    ...totals,
  ]);
}

function siteRow(site: Site, palette: Palette): Cell[] {
  const from = site.path[0] ? `from ${site.path[0].function}` : '';
  return [
    [String(site.line).padStart(4), palette.dim],
    site.access,
    [site.scope, paintOf(site.scope, palette)],
    site.reach,
    callOf(site),
    site.function,
    [[site.reason, from].filter(Boolean).join('; '), palette.dim],
  ];
}

/** Sweeps that share a warrant, as those that take their flag from one helper do. */
function addSweeps(page: Page, sweeps: Sweep[]): void {
  const { dim, red, yellow } = page.palette;
  const { warrant } = sweeps[0]!;
  page.line(1, warrant ? `Warrant: ${warrant.reason} (${placeOf(warrant)})` : ['No warrant', yellow]);
  for (const sweep of sweeps) {
    const { entries, reach, table } = sweep;
    const paint = reach === 'request' ? red : reach === 'possible' ? yellow : String;
    const labels = entries.map((entry) => `${entry.label} (${placeOf(entry)})`);
    page.line(2, [placeOf(sweep), dim], sweep.function, table ?? '(unknown table)', [
      `reach: ${reach}`,
      paint,
    ]);
    page.line(3, `entries: ${someOf(labels, ENTRIES_SHOWN) || 'none'}`);
  }
}

function paintOf(scope: Scope, { red, yellow, cyan, green, dim }: Palette): Paint {
  return {
    none: red,
    unknown: yellow,
    system: yellow,
    bypass: cyan,
    guarded: green,
    tenant: green,
    exempt: dim,
  }[scope];
}
