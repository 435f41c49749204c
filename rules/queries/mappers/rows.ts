import type { Frame, Term } from '../../calls/flow/frame.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { ITEM_METHODS, SAME_ITEMS } from '../../program/built-ins.js';
import { receiverOf, thisClass, unwrap } from '../../program/nodes.js';
import { uniqueBy } from '../../support/collections.js';
import { calleesOf } from '../../values/callees.js';
import { isPosition, locate } from '../../values/place.js';
import { itemsOf } from '../calls/options.js';
import { meaningOf, type Context } from '../context.js';
import type { Source } from '../query.js';
import { definedSource } from '../sources.js';
import { alternativesOf } from './alternatives.js';
import { modelsBehind, namedModel, ownModel, receiverIn, tableOfType } from './models.js';
import { targetsOf } from './targets.js';

/** One of the mapper's rows, by how it came to be. */
export interface Row {
  source: Source;
  /** The `new`, or the maker, that made it in sight. Without one it was loaded. */
  made?: { call: Call; frame: Frame | undefined };
  /** A method that is a data call itself has made it, and answers for storing it. */
  isDeferred?: boolean;
  /** It is only a reference to the row with this id. */
  id?: Term;
}

/** Each row that a value, or an item of a list, may be. */
export function rowsBehind(context: Context, term: Term): Row[] {
  const traced = trace(context, term, 0);
  const declared = traced.some(({ source }) => source.table)
    ? undefined
    : tableOfType(context, context.services.types.of(term.expr));
  const rows = declared ? [{ ...traced[0], source: declared }] : traced;
  return uniqueBy(rows, (row) => row.made?.call ?? row.id?.expr ?? `${row.isDeferred} ${row.source.table}`);
}

/** A row that reached this point by a way that cannot be followed, as `req.user` does, is known by its name. */
export function rowsNamed(context: Context, expr: Expr): Row[] {
  const isUntyped = context.services.types.of(expr).every(({ kind }) => kind === 'any');
  const source = isUntyped ? namedModel(context, nameOf(expr)) : undefined;
  return source ? [{ source }] : [];
}

function trace(context: Context, term: Term, depth: number): Row[] {
  if (depth > LIMITS.entityDepth) return [];
  const { root, path, frame } = locate(term);
  const rows = traceRoot(context, { expr: root, frame }, depth + 1);
  const fields = path.filter((name) => !isPosition(name) && !/^(?:rows|items)$/.test(name));
  if (fields.length === 0) return rows;
  const related = rows.flatMap(
    ({ source }) =>
      fields.reduce<string | null | undefined>((table, name) => {
        const schema = context.services.catalogue.schemaOf(table);
        return context.services.catalogue.schemaOf(
          (schema?.relation(name) ?? schema?.foreignKey(name))?.target,
        )?.name;
      }, source.table) ?? [],
  );
  return related.map((table) => ({ source: { table } }));
}

function traceRoot(context: Context, term: Term, depth: number): Row[] {
  const { expr, frame } = term;
  const inner = (other: Term): Row[] => trace(context, other, depth);
  if (expr.kind === 'call') return traceCall(context, expr, frame, depth);
  if (expr.kind === 'this' || expr.kind === 'super') {
    if (thisClass(expr)?.static) return [];
    const given = receiverIn(expr, frame);
    const rows = given ? rowsBehindOrDeclared(context, given, depth) : [];
    return rows.length > 0 ? rows : ownModel(context, expr);
  }
  const isList =
    expr.kind === 'array' ||
    (expr.kind === 'ref' && unwrap(expr.variable.writes[0]?.value ?? expr).kind === 'array');
  const items = isList ? itemsOf(context, term).filter((item) => item !== term) : [];
  const spreads =
    expr.kind === 'array'
      ? expr.items.flatMap((item) => (item.kind === 'spread' ? { expr: item.value, frame } : []))
      : [];
  const rows = [...items, ...spreads, ...alternativesOf(term)].flatMap(inner);
  if (rows.length > 0 || expr.kind !== 'ref') return rows;
  const declared = tableOfType(context, context.services.types.of(expr));
  return declared ? [{ source: declared }] : [];
}

function rowsBehindOrDeclared(context: Context, term: Term, depth: number): Row[] {
  const declared = tableOfType(context, context.services.types.of(term.expr));
  const rows = trace(context, term, depth);
  return rows.length > 0 || !declared ? rows : [{ source: declared }];
}

function traceCall(context: Context, call: Call, frame: Frame | undefined, depth: number): Row[] {
  const { services, library } = context;
  const { methods, rowMethods, makers, references, steps, assigners } = library.mapper!;
  const inner = (expr: Expr | undefined, within = frame): Row[] =>
    expr ? trace(context, { expr, frame: within }, depth) : [];
  const receiver = receiverOf(call);
  const maker = call.form === 'new' ? call.callee : makers?.includes(call.name) ? receiver : undefined;
  if (maker)
    return modelsBehind(context, { expr: maker, frame }).map(({ source }) => ({
      source,
      made: { call, frame },
    }));
  const [first, second] = call.args.map((expr) => ({ expr, frame }));
  if (references?.includes(call.name) && first) {
    const source = second
      ? definedSource(context, first)
      : receiver && modelsBehind(context, { expr: receiver, frame })[0]?.source;
    return source ? [{ source, id: second ?? first }] : inner(first.expr);
  }
  const method = meaningOf(methods, call.name);
  const targets = method ? targetsOf(context, call, frame) : [];
  if (targets.length > 0) return targets.map(({ source }) => ({ source, isDeferred: method!.deferred }));
  // What a row's own write gives is the row as it is now stored.
  if (meaningOf(rowMethods, call.name) && !services.definitions.functionOf(call.callee))
    return inner(receiver).map(({ source }) => ({ source }));
  const keepsRows =
    !!(meaningOf(steps, call.name) ?? assigners?.includes(call.name)) ||
    ITEM_METHODS.has(call.name) ||
    SAME_ITEMS.has(call.name) ||
    call.name === 'getItems';
  const kept = keepsRows ? inner(receiver) : [];
  if (kept.length > 0) return kept;
  if (call.name === 'assign' || call.name === 'wrap') return inner(first?.expr);
  if (call.name === 'map' && first?.expr.kind === 'function')
    return first.expr.returned.flatMap((expr) => inner(expr));
  return calleesOf(services, call, frame).flatMap((callee) => {
    const declared = tableOfType(context, services.types.resolve(callee.fn.returns, callee.fn.unit));
    const rows = callee.fn.returned.flatMap((expr) => inner(expr, callee));
    return rows.length > 0 || !declared ? rows : [{ source: declared }];
  });
}
