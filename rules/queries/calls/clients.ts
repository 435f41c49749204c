import { DATA_LIBRARIES, LOOK_ALIKES } from '../../adapters/data/index.js';
import type { DataLibrary } from '../../adapters/data/library.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr } from '../../facts/syntax.js';
import type { TableServices } from '../../tables/services.js';
import { constantValue } from '../../program/definitions.js';
import { callGiven, chainNames, receiverOf, unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import type { Context } from '../context.js';
import { LIMITS } from '../../model/limits.js';

/**
 * Whose a client is. A value that comes from a web framework or a container is of `unknown` origin, since
 * those hand back whatever the project has put in.
 */
export function originOf({ services, library }: Context, client: Expr): 'own' | 'other' | 'unknown' {
  const lenders = library.lentBy ?? [];
  if (chainNames(services.definitions.of(client)).some((name) => lenders.includes(name))) return 'own';
  const packages = services.flow.packagesOf(client);
  if (packages.some((name) => matchesAny(library.packages, name))) return 'own';
  const isRival = (name: string): boolean =>
    matchesAny(LOOK_ALIKES, name) ||
    DATA_LIBRARIES.some((other) => other.builder && matchesAny(other.packages, name));
  return packages.some(isRival) ? 'other' : 'unknown';
}

export function isClientName({ library }: Context, name = ''): boolean {
  return !!library.clients && matchesAny(library.clients, name.toLowerCase());
}

/** The names of clients that have no wildcard, for finding the files that mention one. */
export function plainClientNames({ clients = [] }: DataLibrary): string[] {
  return clients.map((name) => name.replaceAll('*', ''));
}

/** Whether an expression is imported from the library, or is a member of something that is. */
export function isLibraryExport({ services, library }: Context, expr: Expr): boolean {
  let link = services.definitions.of(expr);
  while (link.kind === 'member') link = services.definitions.of(link.object);
  const target = link.kind === 'module' ? services.program.resolve(link) : undefined;
  return target?.kind === 'package' && matchesAny(library.packages, target.name);
}

/** Whether a call runs a function of the project's own, whose body then holds the site. */
export function isProjectCall({ services }: Context, call: Call, client: Expr): boolean {
  if (services.definitions.functionOf(call.callee)) return true;
  // Value flow is costly, and a declared type mostly settles it.
  if (services.types.of(client).some((type) => type.kind === 'library' && type.package)) return false;
  return services.flow.callees({ expr: call }).length > 0;
}

/** The name under which a setting lists a client, or the client that its transaction was opened on. */
export function listedClient(
  services: TableServices,
  patterns: readonly string[],
  client: Expr,
): string | undefined {
  let expr: Expr | undefined = client;
  for (let aliases = 0; expr && patterns.length > 0 && aliases < LIMITS.clientAliases; aliases++) {
    const names = [
      ...chainNames(expr),
      ...services.types.of(expr).flatMap((type) => ('name' in type ? type.name : [])),
    ];
    const dotted = names.slice(1).map((holder, at) => `${holder}.${names[at]}`);
    const found = [...names, ...dotted].find((name) => matchesAny(patterns, name));
    if (found) return found;
    expr = behind(expr);
  }
  return undefined;
}

/** What the first link of a chain was made from. */
function behind(chain: Expr): Expr | undefined {
  let link = unwrap(chain);
  while (link.kind === 'call' || link.kind === 'member') {
    if (link.kind === 'member' && link.object.kind === 'this') {
      return (
        link.owner.unit.writes.get(nameOf(link))?.[0]?.value ??
        link.owner.unit.properties.get(link.name)?.[0]?.value
      );
    }
    link = unwrap(link.kind === 'call' ? link.callee : link.object);
  }
  if (link.kind !== 'ref') return undefined;
  const opened = link.variable.parameter && callGiven(link.variable.owner);
  return opened ? receiverOf(opened) : constantValue(link.variable);
}
