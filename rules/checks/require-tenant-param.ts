import type { SiteServices } from '../provenance/services.js';
import { pathOf } from '../calls/paths.js';
import { unitOf, unwrap } from '../program/nodes.js';
import type { Suggestion } from '../model/report.js';
import { shapeOf } from '../program/shape.js';
import type { Call } from '../facts/syntax.js';
import type { SourceUnit } from '../facts/unit.js';
import { derivePair } from '../support/tracking/derive.js';
import { atCall, type Problem } from './problem.js';
import { declarationsIn, tenantSlot, type Declaration } from './signatures/declarations.js';
import { omissionAt } from './signatures/hidden-calls.js';
import { isNamedAlways } from './signatures/names.js';
import { hasRedeliverName, isRedeliverLike } from './signatures/redeliver-like.js';
import { preferredKey, signatureEdits } from './signatures/signature-edits.js';
import type { Slot } from './signatures/tenant-slot.js';
import { tenantInScope } from './support/given-tenant.js';
import { setProperty } from './support/text-edits.js';
import { actor } from './support/wording.js';

const rule = 'require-tenant-param';

export function tenantParamProblemsIn(services: SiteServices, unit: SourceUnit): Problem[] {
  const { declarations: named, calls } = namedIn(services, unit);
  const declarations = named.filter((each) => isRedeliverLike(services, each));
  return [
    ...declarations.flatMap((declaration) => checkSignature(services, declaration) ?? []),
    ...calls.flatMap((call) => checkCall(services, call) ?? []),
  ];
}

/** What has the name of a redelivery in a file. */
const namedIn = derivePair(
  (services: SiteServices, unit: SourceUnit): { declarations: Declaration[]; calls: Call[] } => {
    unit.version.observe();
    const isNamed = (name: string): boolean => hasRedeliverName(services, name);
    return {
      declarations: declarationsIn(services, unit, isNamed),
      calls: [...unit.calls].filter(([name]) => isNamed(name)).flatMap(([, found]) => found),
    };
  },
  { weak: true },
);

function checkSignature(services: SiteServices, declaration: Declaration): Problem | undefined {
  const slot = tenantSlot(services, declaration);
  if (slot && !slot.flaw) return undefined;
  const { name, title, unit, home, nameStart: start, signature, fn } = declaration;
  const tight = { start, end: start + name.length };
  const isInPlace = home === unit && signature.parametersEnd > tight.end && (fn?.name ?? name) === name;
  const [fault, advice] = describe(services, slot);
  const isForWriting = fn !== undefined && !isNamedAlways(services, name);
  return {
    rule,
    unit,
    span: isInPlace ? { start, end: signature.parametersEnd } : tight,
    tight,
    function: title,
    path: isForWriting ? pathOf(services.reach.of(fn).route, fn) : [],
    shape: shapeOf(`${name}(${signature.parameters.map((parameter) => parameter.name).join()})`),
    fault: `${title} ${isForWriting ? "writes a tenant's table for a request, and " : ''}${fault}.`,
    advice,
    suggest: () => signatureEdits(services, declaration, slot),
  };
}

function describe(services: SiteServices, slot: Slot | undefined): [fault: string, advice: string] {
  const add = `Add a required ${preferredKey(services)}: string | undefined, so that a caller with no tenant has to say so.`;
  if (!slot) return ['takes no tenant', add];
  const { parameter, member, position } = slot;
  const holder = parameter.name || `parameter ${position + 1}`;
  const tenant = member === undefined ? holder : parameter.name ? `${holder}.${member}` : member;
  switch (slot.flaw) {
    case 'optional':
    case 'optional member':
      return [
        `lets callers leave out ${tenant}`,
        'Make it required. Typed string | undefined, it still admits a caller with no tenant, who then has to say so.',
      ];
    case 'optional bag':
      return [`lets callers leave out ${holder}, and ${member} with it`, `Make ${holder} required.`];
    case 'untyped':
      return [
        `has no type for ${tenant} that would refuse a wrong value`,
        'Type it as an id, such as string | undefined.',
      ];
    case 'union':
      return [
        `takes a form of ${holder} that has no ${member}`,
        `Require ${member} in every member of the union.`,
      ];
    case 'loose bag':
      return [`takes no tenant that the compiler can require: ${holder} accepts anything`, add];
    default:
      return [
        `may take no tenant: the type of ${tenant} could not be read`,
        `Declare a required ${member ?? preferredKey(services)} in the signature itself, or install the package that the type comes from.`,
      ];
  }
}

function checkCall(services: SiteServices, call: Call): Problem | undefined {
  const omission = omissionAt(services, call);
  if (!omission) return undefined;
  const { callee, slot, certain } = omission;
  const tenant = slot.member ?? slot.parameter.name;
  const how = certain ? `without ${tenant}` : `with an argument that may lack ${tenant}`;
  const suggest = (): Suggestion[] => {
    const given = call.args[slot.position];
    const bag = given && unwrap(given);
    const spelling = tenantInScope(services, call);
    if (bag?.kind !== 'object' || !spelling) return [];
    const text = services.project.text(unitOf(call).file);
    const edit = setProperty(text, bag, tenant, spelling === tenant ? tenant : `${tenant}: ${spelling}`);
    return [{ description: `Pass ${spelling} as the tenant`, edits: [edit] }];
  };
  return {
    ...atCall(call),
    rule,
    fault: `${actor(call.owner)} calls ${callee.title} ${how}, where the compiler cannot check the call.`,
    advice: `Pass the caller's tenant as ${tenant}, and remove the any or the cast.`,
    suggest,
  };
}
