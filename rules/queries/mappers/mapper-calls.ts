import type { MapperMethod } from '../../adapters/data/mapper.js';
import type { Frame } from '../../calls/flow/frame.js';
import type { Call, Expr } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { receiverOf, rewrap, unwrap } from '../../program/nodes.js';
import { locate } from '../../values/locate.js';
import { attempted } from '../calls/attempt.js';
import { isProjectCall } from '../calls/clients.js';
import { meaningOf, type Context } from '../context.js';
import type { FoundCall, Query, Written } from '../query.js';
import { definedSource } from '../sources.js';
import { associationQueries } from './association-queries.js';
import { associationNames, associationOf } from './associations.js';
import { linksAfter, readChain, type Link } from './chain.js';
import { changesBefore } from './changes.js';
import { flushCalls } from './flushes.js';
import { mapperQueries } from './mapper-query.js';
import { isClient } from './models.js';
import { rowQueries } from './row-queries.js';
import { rowsBehind, rowsNamed, type Row } from './rows.js';
import { targetsOf } from './targets.js';
import { unknownMethodCalls, unknownMethodNames } from './unknown-methods.js';

/** A file that calls none of these has no call of the mapper's. */
export function mapperNames(context: Context): string[] {
  if (!context.library.mapper) return [];
  const { methods, rowMethods, client } = context.library.mapper;
  return [
    ...Object.keys({ ...methods, ...rowMethods, ...client?.rowMethods }),
    ...(client?.flushes ?? []),
    ...associationNames(context),
    ...unknownMethodNames(context),
  ];
}

/** The calls in a file that are made on a mapper's models, its client or its rows. */
export function mapperCalls(context: Context, unit: SourceUnit): FoundCall[] {
  const { mapper } = context.library;
  if (!mapper) return [];
  const each = (
    methods: Record<string, MapperMethod> = {},
    read: (context: Context, call: Call, method: MapperMethod, receiver: Expr) => FoundCall | undefined,
  ): FoundCall[] =>
    Object.entries(methods).flatMap(([name, method]) =>
      (unit.calls.get(name) ?? []).flatMap(
        attempted(context, (call: Call) => {
          const receiver = call.form ? undefined : receiverOf(call);
          const found = receiver && read(context, call, method, receiver);
          return found && !runsProjectCode(context, call, receiver) ? found : [];
        }),
      ),
    );
  return [
    ...each(mapper.client?.rowMethods, givenRow),
    ...each(mapper.methods, onModel),
    ...each(mapper.rowMethods, onRow),
    ...associationCalls(context, unit),
    ...flushCalls(context, unit),
    ...unknownMethodCalls(context, unit),
  ];
}

/** `super.save()` inside an override is the library's own, whatever else has that name. */
function runsProjectCode(context: Context, call: Call, receiver: Expr): boolean {
  return receiver.kind === 'super'
    ? context.services.flow.callees({ expr: call }).length > 0
    : isProjectCall(context, call, receiver);
}

function dataCall(
  context: Context,
  results: Call[],
  client: Expr,
  read: (frame?: Frame) => Query[],
): FoundCall | undefined {
  const queries = read();
  const [first] = results;
  // The site is the whole expression, so a comment above any of its lines covers it.
  const call = results.findLast(({ start }) => start === first!.start)!;
  return queries.length > 0
    ? { call, form: context.library.name, client, results, queries, read }
    : undefined;
}

function onModel(context: Context, call: Call, first: MapperMethod, receiver: Expr): FoundCall | undefined {
  if (targetsOf(context, call, undefined).length === 0) return undefined;
  const { methods, steps } = context.library.mapper!;
  const links = linksAfter(context, call);
  // In `find(filter).deleteMany()`, the last method decides what is done, and the first only adds its filter.
  const isMethod = ({ call: { name } }: Link): boolean =>
    !!meaningOf(methods, name) && !meaningOf(steps, name);
  const last = first.pipeline === undefined ? links.findLast(isMethod)?.call : undefined;
  const method = last ? afterFilter(methods[last.name]!, last) : first;
  const namesColumn = !!meaningOf(steps, call.name) && call.args[0]?.kind === 'literal';
  const isStep = !!last || namesColumn;
  const others = [
    ...(isStep ? [{ call, optional: false }] : []),
    ...links.filter((link) => link.call !== last),
  ];
  const read = (frame?: Frame): Query[] =>
    targetsOf(context, call, frame).flatMap((target) => {
      const chained = steps && readChain(context, others, frame, target.source.table ?? undefined);
      const args = isStep ? (last?.args ?? []).map((expr) => ({ expr, frame })) : target.args;
      const assigned = method.deferred && laterChanges(context, call, frame);
      const { name } = last ?? call;
      return mapperQueries(context, { name, method, target: { ...target, args }, chained, assigned });
    });
  return dataCall(context, [call, ...links.map((link) => link.call)], receiver, read);
}

/** `where(filter).updateOne(changes)` leaves the filter out, so its only argument holds the changes. */
function afterFilter(method: MapperMethod, { args }: Call): MapperMethod {
  return method.changes && args.length === 1 ? { ...method, where: undefined, changes: [0] } : method;
}

function laterChanges(context: Context, call: Call, frame: Frame | undefined): Written[] {
  const { parent } = rewrap(call);
  return parent.kind === 'assign' ? changesBefore(context, { expr: parent.target, frame }) : [];
}

function onRow(context: Context, call: Call, method: MapperMethod, receiver: Expr): FoundCall | undefined {
  const rowsOf = (frame?: Frame): Row[] => {
    const rows = rowsBehind(context, { expr: receiver, frame });
    return rows.length > 0 || frame
      ? rows
      : [...rowsFromCallers(context, receiver), ...rowsNamed(context, receiver)].slice(0, 1);
  };
  const read = (frame?: Frame): Query[] => {
    const args = call.args.map((expr) => ({ expr, frame }));
    return rowsOf(frame).flatMap((row) =>
      rowQueries(context, call, method, { expr: receiver, frame }, row, args),
    );
  };
  return dataCall(context, [call], receiver, read);
}

function associationCalls(context: Context, unit: SourceUnit): FoundCall[] {
  const known = associationNames(context);
  const onRow = (call: Call): FoundCall | FoundCall[] => {
    const receiver = receiverOf(call);
    if (!receiver) return [];
    const read = (frame?: Frame): Query[] => {
      const holder = { expr: receiver, frame };
      const rows = rowsBehind(context, holder);
      return (rows.length > 0 ? rows : rowsNamed(context, receiver)).flatMap((row) => {
        const association = associationOf(context, call, frame, row.source.table);
        return association ? associationQueries(context, call.name, holder, row, association) : [];
      });
    };
    const found = dataCall(context, [call], receiver, read);
    return found && !isProjectCall(context, call, receiver) ? found : [];
  };
  return [...unit.calls].flatMap(([name, calls]) =>
    known.has(name) ? calls.flatMap(attempted(context, onRow)) : [],
  );
}

/** A parameter with no type is a row if a caller passes one. */
function rowsFromCallers(context: Context, expr: Expr): Row[] {
  const { root, path } = locate({ expr: unwrap(expr) });
  if (root.kind !== 'ref' || path.length > 0) return [];
  const { parameter, owner, type } = root.variable;
  if (!parameter || (type && type.kind !== 'keyword')) return [];
  return context.services.graph.callers(owner).hops.flatMap(({ args }) => {
    const given = args?.[owner.parameters.indexOf(parameter)];
    return given ? rowsBehind(context, { expr: given }).map(({ source }) => ({ source })) : [];
  });
}

function givenRow(context: Context, call: Call, method: MapperMethod, receiver: Expr): FoundCall | undefined {
  const [first] = call.args;
  if (!first || call.args.length > 1 || !isClient(context, { expr: receiver })) return undefined;
  if (definedSource(context, { expr: first })) return undefined;
  const read = (frame?: Frame): Query[] => {
    const holder = { expr: first, frame };
    const rows = rowsBehind(context, holder);
    return (rows.length > 0 ? rows : [{ source: { table: null } }]).flatMap((row) =>
      rowQueries(context, call, method, holder, row, []),
    );
  };
  return dataCall(context, [call], receiver, read);
}
