import { descendants } from '../../facts/children.js';
import type { Assign, Call, Expr, Fn, Member, Node, Variable } from '../../facts/syntax.js';
import { contains, isModule, spanOf, unitOf, unwrap } from '../../program/nodes.js';
import { accessPathOf, isInputPath, isSessionPath, spellingOf } from '../../provenance/access-paths.js';
import type { SiteServices } from '../../provenance/services.js';
import { unique } from '../../support/collections.js';
import { tenantInScope } from './given-tenant.js';

/** The ways in which a call could write the session's tenant: as the config or the rest of its file does. */
export function sessionTenantsAt(services: SiteServices, call: Call): string[] {
  const { config, tenancy } = services;
  const { sources, declared } = services.provenance.services;
  const parameters = functionsAround(call).flatMap((fn) => fn.parameters.map(({ name }) => name));
  const isTenant = (member: Member): boolean => {
    const path = accessPathOf(member);
    const isIdOfTenant = member.name === 'id' && tenancy.speaksOfTenant(path.names.at(-2) ?? '');
    return (
      (tenancy.isTenantKey(member.name) || isIdOfTenant) &&
      (isSessionPath(sources, path) || declared.holdsSession(member))
    );
  };
  const isAtHand = (member: Member): boolean => {
    const root = rootOf(member);
    return root?.parameter
      ? parameters.includes(root.name)
      : root?.writes.some((write) => isDeclaredFor(write, call)) === true;
  };
  const written = descendants(unitOf(call).main, (node): node is Member => node.kind === 'member')
    .filter((member) => isTenant(member) && isAtHand(member))
    .flatMap((member) => spellingOf(member) ?? []);
  const configured = config.session.tenant.filter(
    (path) => /^[\w$.]+$/.test(path) && parameters.includes(path.split('.')[0]!),
  );
  return unique([...configured, ...written]);
}

/** The same, after a variable that is named as a tenant and is not plainly the client's. */
export function tenantsAt(services: SiteServices, call: Call): string[] {
  const named = tenantInScope(services, call);
  const isFromClient = descendants(
    functionsAround(call).at(-1) ?? call,
    (node): node is Assign => node.kind === 'assign',
  ).some(
    ({ target, value }) =>
      spellingOf(target) === named && isInputPath(services.provenance.services.sources, accessPathOf(value)),
  );
  return [...(named && !isFromClient ? [named] : []), ...sessionTenantsAt(services, call)];
}

function functionsAround(node: Node): Fn[] {
  return isModule(node.owner) ? [] : [node.owner, ...functionsAround(node.owner)];
}

function rootOf(expr: Expr): Variable | undefined {
  const inner = unwrap(expr);
  return inner.kind === 'member' ? rootOf(inner.object) : inner.kind === 'ref' ? inner.variable : undefined;
}

function isDeclaredFor(write: Assign, call: Call): boolean {
  for (let at: Node = call; at.parent !== at; at = at.parent) {
    if (at.parent === write.parent) return write.start < call.start && !contains(spanOf(write), call);
  }
  return false;
}
