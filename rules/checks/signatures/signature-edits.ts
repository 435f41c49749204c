import type { SiteServices } from '../../provenance/services.js';
import { contains } from '../../program/nodes.js';
import type { Suggestion } from '../../model/report.js';
import type { Parameter, Shape } from '../../facts/type-syntax.js';
import { insertion } from '../support/text-edits.js';
import { isJavaScript, type Declaration } from './declarations.js';
import type { Slot } from './tenant-slot.js';

type Edit = Suggestion['edits'][number];

/** The name to give a tenant that is added to a signature. */
export function preferredKey({ config }: SiteServices): string {
  const [key = 'tenantId'] = config.tenantKeys;
  return key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}

/** Edits stay inside the file, so a type that is declared elsewhere gets no suggestion. */
export function signatureEdits(
  services: SiteServices,
  declaration: Declaration,
  slot: Slot | undefined,
): Suggestion[] {
  if (declaration.home !== declaration.unit) return [];
  const text = services.project.text(declaration.unit.file);
  const key = preferredKey(services);
  if (!slot || slot.flaw === 'loose bag') {
    return [{ description: `Add a required ${key}`, edits: [addTenant(declaration, text, key)] }];
  }
  const edits = makeRequired(services, declaration, text, slot);
  return edits ? [{ description: `Make ${slot.member ?? slot.parameter.name} required`, edits }] : [];
}

function addTenant({ signature, unit }: Declaration, text: string, key: string): Edit {
  const { parameters, parametersEnd } = signature;
  const added = isJavaScript(unit) ? key : `${key}: string | undefined`;
  const last = parameters.at(-1);
  if (!last) return insertion(parametersEnd, added);
  const bag = last.type?.kind === 'shape' && !last.optional ? unit.shape(last.type.slot) : undefined;
  if (bag) return insertion(bag.start, bag.members.length > 0 ? ` ${added};` : ` ${added} `);
  const loose = parameters.find(({ optional, rest }) => optional ?? rest);
  if (loose) return insertion(loose.rest ? text.lastIndexOf('...', loose.start) : loose.start, `${added}, `);
  const isBareArrow = parameters.length === 1 && /^\s*=>/.test(text.slice(last.end, last.end + 40));
  return isBareArrow
    ? { start: last.start, end: last.end, text: `(${last.name}, ${added})` }
    : insertion(parametersEnd, `, ${added}`);
}

function makeRequired(
  services: SiteServices,
  declaration: Declaration,
  text: string,
  slot: Slot,
): Edit[] | undefined {
  const { parameters } = declaration.signature;
  const parameter = parameters[slot.position];
  // A required parameter cannot follow an optional one.
  if (!parameter || parameter.rest || parameters.slice(0, slot.position).some(({ optional }) => optional))
    return undefined;
  if (slot.flaw === 'optional') return required(text, parameter, true);
  const outer = parameter.optional ? required(text, parameter, false) : [];
  if (slot.flaw === 'optional bag') return outer?.length ? outer : undefined;
  if (slot.flaw !== 'optional member') return undefined;
  const { unit } = declaration;
  const shapes = services.types
    .resolve(parameter.type, unit)
    .flatMap((type) => (type.kind === 'object' ? type.declarations : []))
    .filter((shape): shape is Shape => unit.shapes.includes(shape as Shape));
  const member = shapes
    .flatMap(({ members }) => members)
    .find(({ name, optional }) => name === slot.member && optional);
  const inner = member && required(text, member, true);
  const isApart = inner?.every((edit) => outer?.every((other) => !contains(other, edit)));
  return inner && outer && isApart ? [...outer, ...inner].sort((a, b) => a.start - b.start) : undefined;
}

/** Takes away a `?` or a default. A tenant keeps `undefined`, which a caller then has to spell out. */
function required(
  text: string,
  { start, end, name }: Pick<Parameter, 'start' | 'end' | 'name'>,
  keepsUndefined: boolean,
): Edit[] | undefined {
  const written = text.slice(start, end).replace(/[;,]$/, '');
  const mark = /^\s*\?/.exec(written.slice(name.length));
  const fallback = /\s*=\s*(?:\{\s*\}|[\w.]+|'[^']*'|"[^"]*")$/.exec(written);
  const rest = fallback ? written.slice(0, fallback.index) : written;
  const widened = keepsUndefined && rest.includes(':') && !/\bundefined\b/.test(rest) ? ' | undefined' : '';
  const tail = { start: start + rest.length, end: start + written.length, text: widened };
  if (!mark) return fallback ? [tail] : undefined;
  const at = start + name.length + mark[0].length;
  return [{ start: at - 1, end: at, text: '' }, ...(widened ? [tail] : [])];
}
