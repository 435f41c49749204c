import { isEngineTenantOption } from '../../program/tenancy.js';
import { ENGINE_NAME, PLAIN_CLIENT_NAME } from '../../adapters/data/client-names.js';
import type { DataCallPattern } from '../../adapters/adapter.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr } from '../../facts/syntax.js';
import type { Signature } from '../../facts/type-syntax.js';
import { words } from '../../support/collections.js';
import type { TableServices } from '../../tables/services.js';
import { isScalar, TABLE_WORD } from '../../calls/flow/relevance.js';
import { chainNames, isModule, receiverOf, unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { present } from '../../program/types/type.js';
import { LIMITS } from '../../model/limits.js';

const TABLE_NAME = /^[A-Za-z_][\w.-]*$/;
export const ID_WORD = /(?:^_?id|[a-z]I[dD]|_id|[kK]ey|[pP]ath|[uU]rl|[tT]oken)$/;
const QUERY_OPTIONS = words('where filter filters multi fields limit orderBy context transaction');

/** Tells `engine.update(object, patch, options)` from the many other things called `update`. */
export function enginePatternOf(services: TableServices, call: Call): DataCallPattern | undefined {
  if (call.form) return undefined;
  return services.adapters.dataCalls.get(call.name)?.find((pattern) => {
    const receiver = receiverOf(call);
    if (!call.args[pattern.table]) return false;
    if (pattern.receivers)
      return receiver !== undefined && matchesAny(pattern.receivers, chainNames(receiver)[0] ?? '');
    if (services.config.adapters.some(({ dataCalls }) => dataCalls?.includes(pattern))) return true;
    return receiver !== undefined && isEngineForm(services, call, receiver, pattern);
  });
}

function isEngineForm(
  services: TableServices,
  call: Call,
  receiver: Expr,
  pattern: DataCallPattern,
): boolean {
  const table = tableEvidence(services, call.args[pattern.table]!);
  if (!table) return false;
  const options = optionEvidence(services, call, pattern);
  if (options === 'audited' && table !== 'vague') return true;

  const isEngineNamed = [receiver, services.definitions.of(receiver)].some((expr) =>
    ENGINE_NAME.test(nameOf(expr)),
  );
  if (table !== 'vague' && options === 'query' && /engine$|ql$/i.test(nameOf(receiver))) return true;
  if (isBuiltIn(services, receiver)) return false;
  const packages = services.flow.packagesOf(receiver);
  if (packages.length > 0) {
    const isLibrary = packages.some((name) =>
      services.adapters.libraries.some((library) => name.includes(library.name)),
    );
    if (isLibrary || table === 'vague' || options === 'foreign') return false;
    return options === 'query' || (isEngineNamed && !PLAIN_CLIENT_NAME.test(nameOf(receiver)));
  }
  const firsts = signaturesOf(services, call).map(({ parameters }) => parameters[pattern.table]?.name ?? '');
  if (firsts.some((name) => TABLE_WORD.test(name))) return true;
  if (firsts.length > 0 && firsts.every((name) => ID_WORD.test(name))) return false;
  if (table === 'vague')
    return isEngineNamed && options !== 'foreign' && call.args.length > 1 && firsts.length === 0;
  if (isEngineNamed || options === 'query') return true;
  if (table !== 'literal' || options === 'foreign') return false;
  const second = call.args[pattern.table + 1];
  return (
    second !== undefined &&
    !isScalar(services.types.of(second)) &&
    (pattern.payload !== undefined ||
      services.types.of(receiver).length === 0 ||
      firsts.length > 0 ||
      options === 'empty')
  );
}

/** How much the first argument looks like the name of a table. Nothing if it cannot be one. */
function tableEvidence(services: TableServices, expr: Expr): 'literal' | 'named' | 'vague' | undefined {
  const { kind } = services.definitions.of(expr);
  if (kind === 'function' || kind === 'object' || kind === 'array' || kind === 'class' || kind === 'spread')
    return undefined;
  // A library's table object, as a schema builder makes one.
  if (
    kind === 'call' &&
    isModule(services.definitions.of(expr).owner) &&
    services.flow.packagesOf(expr).length > 0
  )
    return undefined;
  const { known, open } = services.flow.keys({ expr });
  if (known.length > 0)
    return known.every((key) => typeof key === 'string' && TABLE_NAME.test(key)) ? 'literal' : undefined;
  const types = present(services.types.of(expr));
  if (!open || types.some((type) => /^(?:object|collection|function|class|library)$/.test(type.kind)))
    return undefined;
  const name = nameOf(unwrap(expr));
  if (
    TABLE_WORD.test(name) ||
    /^[A-Z][A-Z_]+$/.test(name) ||
    chainNames(expr).some((link) => TABLE_WORD.test(link) && name === 'name')
  )
    return 'named';
  return ID_WORD.test(name) ? undefined : 'vague';
}

function isBuiltIn(services: TableServices, receiver: Expr): boolean {
  const types = present(services.types.of(receiver));
  const isGlobal = (type: (typeof types)[number]): boolean =>
    type.kind === 'library'
      ? !type.package && /^(?:Headers|URLSearchParams|FormData|Buffer|Cache)$/.test(type.name)
      : /^(?:collection|primitive|text)$/.test(type.kind);
  if (types.length > 0 && !types.some(({ kind }) => kind === 'any' || kind === 'unknown'))
    return types.every(isGlobal);
  const values = services.flow.values({ expr: receiver });
  return values.length > 0 && values.every(({ kind }) => kind === 'collection');
}

/** What the keys that are written out after the table say. */
function optionEvidence(
  services: TableServices,
  call: Call,
  pattern: DataCallPattern,
): 'audited' | 'query' | 'foreign' | 'empty' | undefined {
  const { tenancy } = services;
  const isPayload = (position: number): boolean => position === pattern.payload;
  const literals = call.args.flatMap((arg, position) =>
    position > pattern.table && !isPayload(position) ? (keysIn(services, arg, 0) ?? []).concat('') : [],
  );
  const keys = literals.filter(Boolean);
  if (keys.some((key) => tenancy.isBypassFlag(key) || isEngineTenantOption(key))) return 'audited';
  if (keys.some((key) => QUERY_OPTIONS.has(key))) return 'query';
  if (keys.length > 0) return 'foreign';
  return literals.length > 0 ? 'empty' : undefined;
}

/** The keys of an object literal, or of one that a helper returns, without reading any value. */
function keysIn(services: TableServices, given: Expr, depth: number): string[] | undefined {
  const { definitions } = services;
  const expr = definitions.of(given);
  const among = (exprs: Expr[]): string[] =>
    depth > LIMITS.optionKeyDepth ? [] : exprs.flatMap((inner) => keysIn(services, inner, depth + 1) ?? []);
  if (expr.kind === 'object')
    return expr.properties.flatMap((item) => (item.kind === 'property' ? [item.name] : among([item.value])));
  if (expr.kind === 'choice') return among([expr.then, expr.else]);
  return expr.kind === 'call' ? among(definitions.functionOf(expr.callee)?.returned ?? []) : undefined;
}

/** The signatures that a call may be of: the declared one, or else those that value flow finds. */
function signaturesOf(services: TableServices, call: Call): Signature[] {
  const declared = services.types
    .of(call.callee)
    .flatMap((type) => (type.kind === 'function' ? [type.signature] : []));
  return declared.length > 0 ? declared : services.flow.targets(call).map(({ invocation }) => invocation.fn);
}

/** A method such as `update(object, patch, options)` that hands its table on: its callers are the sites. */
export function isRelay(services: TableServices, call: Call, pattern: DataCallPattern): boolean {
  const table = unwrap(call.args[pattern.table]!);
  const fn = table.kind === 'ref' && table.variable.parameter ? table.variable.owner : undefined;
  if (!fn || fn.parameters[0] !== (table as Expr & { kind: 'ref' }).variable.parameter) return false;
  return (
    fn.parent.kind === 'property' &&
    (services.adapters.dataCalls.has(fn.name) || isOwnCall(call)) &&
    (fn.name === call.name || TABLE_WORD.test(fn.parameters[0]!.name))
  );
}

/** An engine's `bulkUpdate(object, rows)` that calls its own `update`. */
function isOwnCall(call: Call): boolean {
  const receiver = receiverOf(call);
  return receiver !== undefined && unwrap(receiver).kind === 'this';
}
