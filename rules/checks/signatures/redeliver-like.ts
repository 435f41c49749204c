import { REQUEST_TYPE } from '../../adapters/http/vocabulary.js';
import type { SiteServices } from '../../provenance/services.js';
import { callGiven, contains, isInside, unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { descendants } from '../../facts/children.js';
import type { Call, Fn, Node } from '../../facts/syntax.js';
import type { Parameter } from '../../facts/type-syntax.js';
import { LIMITS } from '../../model/limits.js';
import type { Declaration } from './declarations.js';
import { isNamedAlways, isNamedWhenWriting } from './names.js';

export function hasRedeliverName(services: SiteServices, name: string): boolean {
  return isNamedAlways(services, name) || isNamedWhenWriting(services, name);
}

export function isRedeliverLike(services: SiteServices, declaration: Declaration): boolean {
  const { name, fn } = declaration;
  if (isHandler(services, declaration) || (fn && isComponent(fn))) return false;
  if (isNamedAlways(services, name)) return true;
  return (
    fn !== undefined &&
    writes(services, fn, LIMITS.redeliveryDepth) &&
    services.reach.of(fn).reach === 'request'
  );
}

/** A framework decides what a handler is passed, and a tenant among its parameters would be the client's word. */
function isHandler(services: SiteServices, { signature, home, fn }: Declaration): boolean {
  const takesRequest = ({ type, decorators }: Parameter, position: number): boolean =>
    (position === 0 || decorators !== undefined) &&
    services.types
      .resolve(type, home)
      .flatMap((found) => (found.kind === 'object' ? found.libraries : found.kind === 'library' ? found : []))
      .some(
        ({ name, package: from = '' }) =>
          REQUEST_TYPE.test(name) || (name.endsWith('Context') && isFramework(services, from)),
      );
  const [first, second] = signature.parameters.map(({ name }) => name.replace(/^_/, ''));
  if (signature.parameters.some(takesRequest)) return true;
  if (/^req(?:uest)?$/.test(first ?? '') && /^(?:res|response|reply)$/.test(second ?? '')) return true;
  if (!fn || services.directives.on(fn, 'entry').length > 0) return false;
  return services.entries.of(fn).some(({ kind }) => kind === 'request') || isWrappedHandler(services, fn);
}

/** Many packages have a `Context`, and only a framework's stands for a request. */
function isFramework({ adapters }: SiteServices, name: string): boolean {
  return adapters.active.some(({ packages, entries }) => packages && entries && matchesAny(packages, name));
}

/** In `authenticated(async (user) => ...)`, the registered function is one that the wrapper makes. */
function isWrappedHandler({ definitions, reach }: SiteServices, fn: Fn): boolean {
  const call = callGiven(fn);
  const wrapper = call && definitions.functionOf(call.callee);
  const start = wrapper && reach.of(fn).route?.start;
  return start !== undefined && reach.of(fn).reach !== 'background' && isInside(start, wrapper!);
}

export function isComponent(fn: Fn): boolean {
  const isJsx = (node: Node): node is Node =>
    (node.kind === 'call' && node.form === 'jsx') || (node.kind === 'operation' && node.operator === 'jsx');
  return /^[A-Z]/.test(fn.name) && descendants(fn, isJsx).length > 0;
}

/** A wrapper such as `retry(work)` does not write what its callback writes. */
function writes(services: SiteServices, fn: Fn, depth: number): boolean {
  const own = services.sites.in(fn.unit).filter(({ call }) => contains(fn, call));
  if (own.some((site) => site.access === 'write' && services.sites.scopeOf(site) !== 'exempt')) return true;
  if (depth === 0) return false;
  return descendants(fn, (node): node is Call => node.kind === 'call')
    .filter((call) => {
      const callee = unwrap(call.callee);
      return !(callee.kind === 'ref' && callee.variable.parameter) && !own.some((site) => site.call === call);
    })
    .some((call) =>
      services.flow.callees({ expr: call }).some((callee) => writes(services, callee.fn, depth - 1)),
    );
}
