import type { Finding, Place, Site, Table } from './report.js';

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${number(amount)} ${amount === 1 ? one : many}`;
}

/** Not `toLocaleString`, whose first call loads locale data and slows a cached run. */
export function number(amount: number): string {
  return String(amount).replace(/\B(?=(?:\d{3})+$)/g, ',');
}

export function placeOf({ file, line }: Place): string {
  return `${file}:${line}`;
}

/** The first few items, and how many were left out. */
export function someOf(items: string[], shown: number): string {
  const rest = items.length - shown;
  return items.slice(0, shown).join(', ') + (rest > 0 ? ` and ${number(rest)} more` : '');
}

/** What a finding says is wrong, without what to do about it. */
export function problemOf({ message, advice }: Finding): string {
  return advice && message.endsWith(advice) ? message.slice(0, -advice.length).trimEnd() : message;
}

export function callOf({ operation, table }: Pick<Site | Finding, 'operation' | 'table'>): string {
  return `${operation ?? 'call'} ${table ?? '(unknown table)'}`;
}

/** A table's evidence, with its row-level security where it has or could have any. */
export function evidenceOf({ evidence, rowSecurity }: Table): string {
  if (!rowSecurity) return evidence;
  const { enabled, forced, policies, confines } = rowSecurity;
  const held = confines.length === 0 ? 'no policy on its tenant' : `confines ${confines.join(', ')}`;
  const state = `${forced ? 'forced' : 'on'}, ${policies === 0 ? 'no policy' : held}`;
  return `${evidence}; row-level security ${enabled ? state : 'off'}`;
}
