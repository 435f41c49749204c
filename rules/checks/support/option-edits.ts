import type { SiteServices } from '../../provenance/services.js';
import { unitOf, unwrap } from '../../program/nodes.js';
import type { Suggestion } from '../../model/report.js';
import type { DataSite } from '../../queries/data-site.js';
import type { Call, ObjectLiteral } from '../../facts/syntax.js';
import type { Subject } from '../problem.js';
import { tenantInScope } from './given-tenant.js';

type Edit = Suggestion['edits'][number];

export function insertion(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

/** Sets one option of an engine call. Nothing where its options are made elsewhere, since others may share them. */
export function setOption(
  services: SiteServices,
  { call, form, options }: DataSite,
  name: string,
  value: string,
  description: string,
): Suggestion[] {
  if (form !== 'engine') return [];
  const text = services.project.text(unitOf(call).file);
  const property = name === value ? name : `${name}: ${value}`;
  const literal = options && unwrap(options);
  const edit = !literal
    ? addOptions(services, text, call, property)
    : literal.kind === 'object' && setProperty(text, literal, name, property);
  return edit ? [{ description, edits: [edit] }] : [];
}

export function passTenant(
  services: SiteServices,
  { site, blamed }: Subject,
  spelling: string,
): Suggestion[] {
  const option = /s$/i.test(spelling) ? 'tenantIds' : 'tenantId';
  return blamed ? [] : setOption(services, site, option, spelling, `Pass ${spelling} as the tenant`);
}

export function passTenantInScope(services: SiteServices, subject: Subject): Suggestion[] {
  const spelling = tenantInScope(services, subject.site.call);
  return spelling ? passTenant(services, subject, spelling) : [];
}

export function setProperty(text: string, literal: ObjectLiteral, name: string, property: string): Edit {
  const existing = literal.properties.findLast((item) => item.kind === 'property' && item.name === name);
  if (existing?.kind === 'property') return { start: existing.start, end: existing.end, text: property };
  const last = literal.properties.at(-1);
  if (!last) {
    const isBlank = text.slice(literal.start + 1, literal.end - 1).trim() === '';
    return {
      start: literal.start + 1,
      end: isBlank ? literal.end - 1 : literal.start + 1,
      text: ` ${property} `,
    };
  }
  // It goes last where it can, so that no spread overrides it.
  const end = last.kind === 'property' ? last.end : endOfLastItem(text, literal.end - 1);
  if (end === undefined) return insertion(literal.start + 1, ` ${property},`);
  const lineStart = text.lastIndexOf('\n', end - 1);
  const ownLine =
    lineStart > literal.start &&
    /^\r?\n[ \t]*/.exec(text.slice(lineStart - +(text[lineStart - 1] === '\r'), end));
  return insertion(end, `,${ownLine ? ownLine[0] : ' '}${property}`);
}

function addOptions(
  { adapters }: SiteServices,
  text: string,
  call: Call,
  property: string,
): Edit | undefined {
  const isNext = adapters.dataCalls.get(call.name)?.some(({ options }) => options === call.args.length);
  const end = isNext ? endOfLastItem(text, call.end - 1) : undefined;
  return end === undefined ? undefined : insertion(end, `, { ${property} }`);
}

/** Where the last item before a closing bracket ends. Nothing if a comment may be in the way. */
function endOfLastItem(text: string, bracket: number): number | undefined {
  let end = bracket;
  while (/[\s,]/.test(text[end - 1]!)) end--;
  const line = text.slice(text.lastIndexOf('\n', end - 1) + 1, end);
  const isOpenComment = line.includes('//') && text.slice(end, bracket).includes('\n');
  return isOpenComment || line.endsWith('*/') ? undefined : end;
}
