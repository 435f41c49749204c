import type { Gap, Report, Site } from '../model/report.js';
import type { Config } from '../config/config.js';
import { InputError } from '../support/input-error.js';
import { count, placeOf } from '../model/wording.js';
import { matchesAny } from '../program/wildcards.js';
import { unreadIn } from './outcome.js';

/** A file that was not read may hold the very route that reaches a sweep. */
export function requireEveryFile(unreadable: Gap[]): void {
  const [first, ...rest] = unreadable;
  if (!first) return;
  const others =
    rest.length > 0 ? ` "tenant-audit census" lists ${count(rest.length, 'more such file')}.` : '';
  throw new InputError(
    `${placeOf(first)}: ${first.reason.replace(/\.$/, '')}. No verdict holds without this file: ` +
      `fix it, or list it under "ignore" in the config.${others}`,
  );
}

/** The question that failed may be the one that would have found a leak. */
export function requireNoFault({ gaps }: Report): void {
  const [first, ...rest] = gaps.filter(({ kind }) => kind === 'internal-error');
  if (!first) return;
  const others =
    rest.length > 0 ? ` "tenant-audit census" lists ${count(rest.length, 'more such place')}.` : '';
  throw new InputError(
    `${placeOf(first)}: ${first.reason.replace(/\.$/, '')}. This is a fault in tenant-audit, and no verdict holds ` +
      `without this place. Run again with TENANT_AUDIT_DEBUG=1 and --no-cache for a stack trace to report.${others}`,
  );
}

/** A pass says nothing of a library that was not read. Where that matters most, the user must say that they know. */
export function requireUnreadAcknowledged(report: Report, { unread, preset }: Config): void {
  const names = unreadIn(report).filter((name) => !matchesAny(unread, name));
  if (names.length === 0 || (preset !== 'strict' && report.sites.length > 0)) return;
  const why = report.sites.length === 0 ? 'no data call was read at all' : 'the preset is strict';
  throw new InputError(
    `No adapter reads ${names.join(', ')}, and ${why}. Describe it under "adapters" in the config, ` +
      `or accept that it is not checked with "unread": ${JSON.stringify([...unread, ...names])}.`,
  );
}

/** With the wrong tenant key every table is exempt, and the gate would be green for ever. */
export function requireTenantTable(report: Report, config: Config): void {
  if (lacksTenantTable(report)) throw new InputError(noTenantTable(report, config));
}

/** The reasons why a clean result would mean less than it seems to. */
export function warningsAbout(report: Report, config: Config): string[] {
  const warnings = [];
  if (!report.entries.some(({ kind }) => kind === 'request')) {
    warnings.push(
      `No ${report.entries.length > 0 ? 'request ' : ''}entry point found, so nothing was checked against ` +
        'a request. Analyse the folder that holds the routes, or mark a handler with ' +
        '"// tenant-audit: entry request -- reason".',
    );
  }
  if (report.sites.length === 0) {
    warnings.push(
      'No data call found, so no read or write was checked. Analyse the folder that holds the queries, ' +
        'or describe your data layer under "adapters" in the config.',
    );
  }
  if (lacksTenantTable(report)) warnings.push(noTenantTable(report, config));
  return warnings;
}

/** A bypass is judged whatever its table, so only other calls depend on the tenant key. */
function lacksTenantTable({ sites, tables }: Report): boolean {
  // These act on a tenant's table that the report cannot list.
  const impliesOne = ({ form, table }: Site): boolean =>
    form === 'package' || (form === 'engine' && table === null);
  return (
    sites.some(({ scope }) => scope !== 'bypass') &&
    !tables.some(({ tenant }) => tenant) &&
    !sites.some(impliesOne)
  );
}

function noTenantTable({ sites }: Report, { tenantKeys }: Config): string {
  return (
    `Found ${count(sites.length, 'data call')} but no tenant table, looking for ${tenantKeys.join(', ')}. ` +
    'Run "tenant-audit init" to detect the tenant key, give it with --tenant-key, ' +
    'or list the tables under "tables.tenant" in the config.'
  );
}
