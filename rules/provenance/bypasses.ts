import type { Call, Node } from '../facts/syntax.js';
import type { SiteServices } from './services.js';
import { isModule } from '../program/nodes.js';
import { matchesAny } from '../program/wildcards.js';
import type { Case, Verdict } from '../queries/data-site.js';
import { listedClient } from '../queries/calls/clients.js';
import type { DataCall } from '../queries/query.js';
import { locate } from '../values/locate.js';
import { callsNamed } from '../queries/filters/trusted.js';
import { onEveryPath, wrappersOf } from './every-path.js';

/** The bypass that a call states itself: a `sweep` directive over it, or a flag among its options. */
export function statedBypass(services: SiteServices, { call, queries }: DataCall): Verdict | undefined {
  const { directives, tenancy, reader } = services;
  if (directives.covering(call, 'sweep').length > 0)
    return { scope: 'bypass', reason: 'a sweep directive', flags: [call] };
  for (const option of queries.flatMap(({ options }) => options ?? [])) {
    const { root } = locate(option);
    if (root.kind === 'call' && tenancy.isBypassFlag(root.name))
      return { scope: 'bypass', reason: root.name, flags: [root] };
    if (root.kind === 'literal' || root.kind === 'function' || !mentionsFlag(services)) continue;
    for (const [name, field] of reader
      .readBriefly(option)
      .flatMap((reading) => (reading.kind === 'bag' ? [...reading.fields] : []))) {
      const isSet = tenancy.isBypassFlag(name) && field.terms.some((term) => reader.truth(term) !== false);
      if (isSet) return { scope: 'bypass', reason: name, flags: [field.at] };
    }
  }
  return undefined;
}

/** Most projects have no flag, and their options need not be read for one. */
function mentionsFlag({ config, program }: SiteServices): boolean {
  return config.bypassFlags.some((flag) => program.properties(flag).length + program.writes(flag).length > 0);
}

/** The bypass that the config makes of a call: by its client, or by a wrapper that it always runs in. */
export function configuredBypass(services: SiteServices, { call, client }: DataCall): Verdict | undefined {
  const name = listedClient(services, services.config.unscopedClients, client);
  return name
    ? { scope: 'bypass', reason: `${name} is an unscoped client`, flags: [call] }
    : wrapped(services, call);
}

/** Where only some callers run inside a bypass wrapper, the others keep their verdicts. */
export function withWrappedCallers(services: SiteServices, { call }: DataCall, cases: Case[]): Case[] {
  const hops = services.config.bypassWrappers.length > 0 ? services.graph.callers(call.owner).hops : [];
  const bypasses = hops.map(({ at }) => wrapped(services, at));
  if (!bypasses.some(Boolean)) return cases;
  return hops.flatMap((hop, position) => {
    const bypass = bypasses[position];
    if (bypass) return [{ ...bypass, hops: [hop] }];
    const own = cases.filter(({ hops: [first] }) => !first || first.at === hop.at);
    return own.map((one) => (one.hops.length > 0 ? one : { ...one, hops: [hop] }));
  });
}

/** The verdict on a call that always runs inside one of the config's `scopedWrappers`. */
export function scopedByWrapper(services: SiteServices, { call }: DataCall): Verdict | undefined {
  const wrapper = wrapperAround(services, services.config.scopedWrappers, call);
  return wrapper && { scope: 'tenant', reason: `${wrapper.name} scopes it` };
}

function wrapped(services: SiteServices, node: Node): Verdict | undefined {
  const wrapper = wrapperAround(services, services.config.bypassWrappers, node);
  return wrapper && { scope: 'bypass', reason: `inside ${wrapper.name}`, flags: [wrapper] };
}

/** The call of one of these wrappers that a node always runs inside. */
function wrapperAround(services: SiteServices, names: readonly string[], node: Node): Call | undefined {
  if (names.length === 0) return undefined;
  const before = (at: Node): Call | undefined => {
    const given = at.parent.kind === 'call' ? [at.parent] : [];
    const around = [...given, ...wrappersOf(at)].find(
      (call) => call.callee !== at && callsNamed(services, names, call),
    );
    if (around ?? at.kind !== 'call') return around;
    // The wrapper is analysed, and this is where it runs the function that it was given.
    let fn = at.owner;
    while (!isModule(fn) && !matchesAny(names, fn.name)) fn = fn.owner;
    return !isModule(fn) && at !== node && at.callee.kind === 'ref' && at.callee.variable.parameter
      ? at
      : undefined;
  };
  return onEveryPath(services, node, before);
}
