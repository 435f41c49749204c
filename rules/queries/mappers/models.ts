import { MODEL_REGISTRY_NAME } from '../../adapters/data/client-names.js';
import { frameOf, type Frame, type Term } from '../../calls/flow/frame.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { callGiven, chainNames, receiverOf, thisClass, thisOwner, unwrap } from '../../program/nodes.js';
import type { Type } from '../../program/types/type.js';
import { matchesAny } from '../../program/wildcards.js';
import { fold } from '../../support/names.js';
import { locate } from '../../values/locate.js';
import { entityBehind } from '../calls/entities.js';
import { meaningOf, type Context } from '../context.js';
import type { Source } from '../query.js';
import { alternativesOf } from './alternatives.js';

/** A model as one call has it. */
export interface Model {
  source: Source;
  /** The call, such as `scope('open')` or `unscoped()`, that names its scopes in place of the default one. */
  scopedBy?: { call: Call; frame: Frame | undefined };
  /** It is the driver's own collection, for which no hook runs. */
  isBare?: boolean;
}

/** Each model that a value may be. None, if it is not one of this library's. */
export function modelsBehind(context: Context, term: Term, depth = 0): Model[] {
  if (depth > LIMITS.entityDepth) return [];
  const { services, library, schema } = context;
  const { expr: written, frame } = locate(term).source;
  const expr = services.definitions.of(written);
  const inner = (other: Term): Model[] => modelsBehind(context, other, depth + 1);
  const defined = schema.tableOf?.(expr, services);
  if (defined) return [{ source: defined }];
  const alternatives = alternativesOf({ expr, frame });
  const some = alternatives.flatMap(inner);
  if (some.length > 0) return some;
  if (expr.kind === 'call') {
    const receiver = receiverOf(expr);
    const variant = receiver && meaningOf(library.mapper!.variants, expr.name);
    if (variant) {
      const models = inner({ expr: receiver, frame });
      return variant === 'same'
        ? models
        : models.map(({ source }) => ({ source, scopedBy: { call: expr, frame } }));
    }
    const fn = expr.form ? undefined : services.definitions.functionOf(expr.callee);
    const bound =
      fn && services.flow.frames.of({ fn, at: expr, args: expr.args, receiver }, frame, undefined);
    const returned = fn?.returned.flatMap((result) => inner({ expr: result, frame: bound })) ?? [];
    if (returned.length > 0) return returned;
  }
  if (expr.kind === 'member' && meaningOf(library.mapper!.variants, expr.name) === 'bare')
    return inner({ expr: expr.object, frame }).map(({ source }) => ({ source, isBare: true }));
  if (expr.kind === 'this' || expr.kind === 'super') {
    const given = thisClass(expr)?.static ? receiverIn(expr, frame) : undefined;
    const models = given ? inner(given) : [];
    if (models.length > 0) return models;
    if (thisClass(expr)?.static) return ownModel(context, expr);
    const self = schema.selfOf?.(thisOwner(expr), services);
    if (self?.is === 'model') return [{ source: { table: self.table } }];
  }
  if (expr.kind === 'member' && expr.name === 'constructor' && unwrap(expr.object).kind === 'this')
    return ownModel(context, unwrap(expr.object));
  const source = declaredModel(context, term.expr) ?? registeredModel(context, expr);
  const found = source ?? entityBehind(context, term);
  const isDeclared = !found?.table || !library.schema || services.catalogue.schemaOf(found.table);
  return found && isDeclared ? [{ source: found }] : [];
}

/** What `this` is for one caller. */
export function receiverIn(self: Expr, frame: Frame | undefined): Term | undefined {
  const bound = frameOf(thisOwner(self), frame);
  return bound?.receiver && { expr: bound.receiver, frame: bound.caller };
}

/** The model whose class, or whose rows' method, a node is written in. In a base class of models, the caller decides which. */
export function ownModel({ services, library, schema }: Context, self: Expr): Model[] {
  const node = thisClass(self)?.class;
  if (!node) {
    const holder = schema.selfOf?.(thisOwner(self), services);
    return holder?.is === 'row' ? [{ source: { table: holder.table } }] : [];
  }
  const defined = schema.tableOf?.(node, services);
  if (defined) return [{ source: defined }];
  const { libraries } = services.types.instanceOf(node);
  const isBase = libraries.some(
    (type) => type.name === 'Model' && matchesAny(library.packages, type.package ?? ''),
  );
  return isBase ? [{ source: { table: null } }] : [];
}

/** `typeof Hive`, or `Model<Row>` where `Row` leads to a table. */
function declaredModel(context: Context, expr: Expr): Source | undefined {
  const { services, library, schema } = context;
  const isModel = (type: Type): boolean =>
    type.kind === 'library' &&
    !!library.mapper!.types?.includes(type.name) &&
    matchesAny(library.packages, type.package ?? '');
  for (const type of services.types.of(expr)) {
    const found =
      type.kind === 'class'
        ? schema.tableOf?.(type.class, services)
        : type.kind === 'library' && isModel(type)
          ? tableOfType(context, type.args()[0] ?? [])
          : undefined;
    if (found) return found;
  }
  return undefined;
}

/** The table whose row, or list of rows, a declared type is. */
export function tableOfType(context: Context, types: Type[], depth = 0): Source | undefined {
  const { services, library, schema } = context;
  const inner = (others: Type[] = []): Source | undefined =>
    depth < LIMITS.entityDepth ? tableOfType(context, others, depth + 1) : undefined;
  const tableOf = (type: Type): Source | undefined => {
    if (type.kind === 'collection') return type.record ? undefined : inner(type.items());
    if (type.kind === 'library') {
      const isRow = matchesAny(library.packages, type.package ?? '') && /Document$|^Loaded$/.test(type.name);
      return isRow ? inner(type.args()[0]) : undefined;
    }
    if (type.kind !== 'object') return undefined;
    const classes = type.declarations.filter((declaration) => 'construct' in declaration);
    const defined = classes.map((node) => schema.tableOf?.(node, services)).find(Boolean);
    // `model<IClimb>('Climb', schema)` ties an interface to its model by nothing but their names.
    const name = classes.length === 0 && type.name.replace(/^I(?=[A-Z])|(?:Document|Doc|Type)$/g, '');
    return defined ?? (name ? namedModel(context, name) : undefined);
  };
  return types.map(tableOf).find(Boolean);
}

/** Models are often gathered by a loop, and then reached as `db.Hive` or `const { Hive } = require('./models')`. */
function registeredModel(context: Context, expr: Expr): Source | undefined {
  if (expr.kind !== 'member' && !(expr.kind === 'ref' && expr.variable.parameter)) return undefined;
  if (context.library.mapper!.client) return undefined;
  const name = nameOf(expr);
  const isListed = expr.kind === 'member' && MODEL_REGISTRY_NAME.test(nameOf(expr.object));
  return isListed || /^[A-Z]|Model$/.test(name)
    ? namedModel(context, name.replace(/(?<=.)Model$/, ''))
    : undefined;
}

/** The table of that name, if this library's own schema declares it. */
export function namedModel({ services, library }: Context, name: string): Source | undefined {
  const table = services.catalogue.schemaOf(name);
  // The plural under which it is stored names other things, such as the `Users` of an API client.
  const isNamed = table && (fold(table.name) === fold(name) || !!library.mapper!.client);
  return isNamed && table.library === library.name ? { table: table.name } : undefined;
}

/** Whether a value is the library's client: by its type, its name, or the client that opened its transaction. */
export function isClient(context: Context, term: Term, depth = 0): boolean {
  const { names = [], flushes = [], rowMethods } = context.library.mapper!.client ?? {};
  const types = context.services.types.of(term.expr);
  if (types.some((type) => type.kind === 'library' && matchesAny(names, type.name))) return true;
  if (types.some(({ kind }) => kind === 'collection')) return false;
  const { expr, frame } = locate(term).source;
  if ([term.expr, expr].some((one) => matchesAny(names, chainNames(one)[0] ?? ''))) return true;
  const opened = expr.kind === 'ref' && expr.variable.parameter ? callGiven(expr.variable.owner) : undefined;
  const call = opened ?? expr;
  if (call.kind !== 'call' || depth > LIMITS.clientAliases) return false;
  const isSame = opened
    ? flushes.includes(call.name)
    : call.name === 'fork' || !!meaningOf(rowMethods, call.name);
  const receiver = isSame ? receiverOf(call) : undefined;
  return !!receiver && isClient(context, { expr: receiver, frame }, depth + 1);
}
