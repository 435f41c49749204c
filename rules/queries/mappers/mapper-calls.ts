import type { MapperMethod, MapperStyle } from '../../adapters/data/mapper.js';
import type { Frame } from '../../calls/flow/frame.js';
import type { Call, Expr } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { receiverOf, rewrap, unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { locate } from '../../values/place.js';
import { attempted } from '../calls/attempt.js';
import { isProjectCall } from '../calls/clients.js';
import { meaningOf, type Context } from '../context.js';
import { unknownName } from '../predicate.js';
import type { DataCall, Query, Written } from '../query.js';
import { definedSource } from '../sources.js';
import { linksAfter, readChain, type Link } from './chain.js';
import { changesBefore } from './changes.js';
import { flushCalls } from './flushes.js';
import { mapperQueries } from './mapper-query.js';
import { isClient, modelsBehind } from './models.js';
import { rowQueries } from './row-queries.js';
import { rowsBehind, rowsNamed, type Row } from './rows.js';
import { targetsOf } from './targets.js';

/** A file that calls none of these has no call of the mapper's. */
export function mapperNames({ methods, rowMethods, client }: MapperStyle): string[] {
  return [...Object.keys({ ...methods, ...rowMethods, ...client?.rowMethods }), ...(client?.flushes ?? [])];
}

/** The calls in a file that are made on a mapper's models, its client or its rows. */
export function mapperCalls(context: Context, unit: SourceUnit): DataCall[] {
  const { mapper } = context.library;
  if (!mapper) return [];
  const each = (
    methods: Record<string, MapperMethod> = {},
    read: (context: Context, call: Call, method: MapperMethod, receiver: Expr) => DataCall | undefined,
  ): DataCall[] =>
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
    ...flushCalls(context, unit),
    ...unknownCalls(context, unit),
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
): DataCall | undefined {
  const queries = read();
  const [first] = results;
  // The site is the whole expression, so a comment above any of its lines covers it.
  const call = results.findLast(({ start }) => start === first!.start)!;
  return queries.length > 0
    ? { call, form: context.library.name, client, results, queries, read }
    : undefined;
}

function onModel(context: Context, call: Call, first: MapperMethod, receiver: Expr): DataCall | undefined {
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

function onRow(context: Context, call: Call, method: MapperMethod, receiver: Expr): DataCall | undefined {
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

function givenRow(context: Context, call: Call, method: MapperMethod, receiver: Expr): DataCall | undefined {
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

/** A method that a plugin has given a model may do anything. */
function unknownCalls(context: Context, unit: SourceUnit): DataCall[] {
  const { services, library } = context;
  const { methods, variants, makers = [], sources = [], harmless = [], client } = library.mapper!;
  if (client) return [];
  const isKnown = (name: string): boolean =>
    !!(meaningOf(methods, name) ?? meaningOf(variants, name)) ||
    matchesAny([...makers, ...sources, ...harmless, 'bind', 'call', 'apply'], name);
  // `schema.statics.name = ...` is the project's own code, whose body holds the sites.
  const isOwn = (name: string): boolean =>
    [...services.program.writes(name), ...services.program.properties(name)].some(
      ({ value }) => value && services.definitions.functionOf(value),
    );
  return [...unit.calls].flatMap(([name, calls]) =>
    calls.flatMap((call) => {
      const receiver = call.form || !name ? undefined : receiverOf(call);
      const isNamed = receiver?.kind === 'ref' && /^[A-Z]|Model$/.test(receiver.variable.name);
      const [model] = isNamed && !isKnown(name) ? modelsBehind(context, { expr: receiver }) : [];
      if (!model || isOwn(name) || isProjectCall(context, call, receiver!)) return [];
      const query: Query = {
        operation: name,
        action: 'update',
        outcome: 'many',
        sources: [model.source],
        where: unknownName(call, 'method', name),
      };
      return dataCall(context, [call], receiver!, () => [query]) ?? [];
    }),
  );
}
