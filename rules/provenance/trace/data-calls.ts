import { descendants } from '../../facts/children.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr, Node } from '../../facts/syntax.js';
import { isIdName } from '../../support/names.js';
import { LIMITS } from '../../model/limits.js';
import type { Table } from '../../model/report.js';
import { rewrap } from '../../program/nodes.js';
import { listedClient } from '../../queries/calls/clients.js';
import { always, either, leavesOf, type ColumnRef } from '../../queries/predicate.js';
import { hasUnreadPart, type DataCall, type Query, type Source } from '../../queries/query.js';
import { once, unique } from '../../support/collections.js';
import { derivePair } from '../../support/tracking/derive.js';
import { awaited } from './promises.js';
import { primaryKeyOf } from '../../tables/column-roles.js';
import { optionsOf } from '../origins/choices.js';
import { truthOf } from '../origins/conditions.js';
import { row } from '../origins/containers.js';
import { all, ALWAYS, type Fact } from '../origins/fact.js';
import { carries, isTracked, Trait } from '../origins/traits.js';
import {
  ingredientsOf,
  pending,
  UNDEFINED,
  unknown,
  type Origin,
  type Row,
  type RowGroup,
} from '../origins/origin.js';
import type { Activation } from './activation.js';
import type { Made } from './calls.js';
import type { Statement, Stored, Use } from './contract.js';
import { Filter, optionalLinkOf } from './filters.js';
import { member } from './members.js';
import { Payload } from './payloads.js';
import { resultOf } from './rows.js';
import type { TraceServices } from './trace.js';
import { runCallbacks } from './unread-calls.js';
import type { View } from './views.js';

/** The variables and members in a call that are named like ids, other than the tenant's. */
const idsReadBy = derivePair(
  ({ tenancy }: TraceServices, { call, results }: DataCall): Expr[] => {
    const isId = (node: Node): node is Expr =>
      (node.kind === 'ref' || node.kind === 'member') &&
      isIdName(nameOf(node).replace(/s$/, '')) &&
      !tenancy.isTenantKey(nameOf(node));
    return unique([call, ...results].flatMap((each) => descendants(each, isId)));
  },
  { weak: true },
);

/** Records a call of a data library, and gives its result. Nothing, for any other call. */
export function dataCall(run: Activation, made: Made, ordinary: () => Origin): Origin | undefined {
  const { at } = made;
  const call = run.link.isStatic ? undefined : run.services.dataCalls.at(at);
  if (!call) return undefined;
  const own = call.isAfter ? awaited(run, ordinary()) : void runCallbacks(run, made);
  if (own && run.isDead) return own;
  run.trace.stepsAtQuery = run.trace.steps;
  const queries = queriesOf(run, call);
  const scopedBy = listedClient(run.services, run.services.config.scopedClients, call.client);
  const use: Use = { kind: 'use', path: run.path, call, statements: [], scopedBy };
  const readers = queries.map((query) => new StatementReader(run, at, query));
  const finish = once(() => {
    // A builder that is run later has the facts of that point.
    if (!own && !run.isDead && isStillBuilt) use.path = longer(use.path, run);
    use.statements = readers.map((reader) => reader.read(call, use));
    run.events.push(use);
  });
  if (own) {
    finish();
    return own;
  }
  const { parent } = rewrap(at);
  const isStillBuilt = rewrap(at).kind !== 'await' && at.parent.kind !== 'await' && parent.kind === 'assign';
  if (isStillBuilt) run.unfinished.push(finish);
  else finish();
  const first = readers.find(({ query }) => !query.nested) ?? readers[0]!;
  const { value, ensures } = first.result();
  if (!first.query.immediate) return pending(value, ensures, finish);
  finish();
  run.assume(ensures);
  return value;
}

function longer(path: Use['path'], run: Activation): Use['path'] {
  for (let link = run.path; link; link = link.before) if (link === path) return run.path;
  return path ?? run.path;
}

/** What a call runs for this caller. Alternatives that differ only in their filter are one query. */
function queriesOf(run: Activation, call: DataCall): Query[] {
  const dependsOnCaller = call.queries.some(
    (query) => hasUnreadPart(query) || query.sources.some(({ table, derived }) => !table && !derived),
  );
  const all = run.services.dataCalls.queries(
    call,
    dependsOnCaller ? run.frame(LIMITS.queryCallers) : undefined,
  );
  const [first, ...others] = all;
  const isAlike = ({ action, sources, row: made, nested }: Query): boolean =>
    action === first!.action &&
    !made &&
    !nested &&
    sources.length === first!.sources.length &&
    sources.every(({ table }, at) => table === first!.sources[at]!.table);
  if (others.length === 0 || !all.every(isAlike)) return all;
  return [
    {
      ...first!,
      where: either(all.map(({ where }) => where)),
      written: unique(all.flatMap(({ written = [] }) => written)),
    },
  ];
}

/** The table that a query answers for: its own, or else the first that it joins and that may be a tenant's. */
function targetOf({ catalogue }: TraceServices, { sources, action }: Query): Source {
  const mayBeTenants = ({ table }: Source): boolean => !table || catalogue.tableOf(table)?.tenant !== false;
  return (action === 'read' ? sources.find(mayBeTenants) : undefined) ?? sources[0]!;
}

/** None, for a query that reads only subqueries which are sites themselves. */
export function tablesOf(
  services: TraceServices,
  call: DataCall,
  queries: readonly Query[],
): (Table | null)[] {
  const under = (query: Query): Source[] => {
    const target = targetOf(services, query);
    return target.derived?.flatMap(under) ?? [target];
  };
  const names = unique(queries.flatMap(under).flatMap(({ table, candidates }) => candidates ?? [table]));
  return names.map((name) => (name === null ? null : services.usage.standingOf(name, call)));
}

/** Puts one query in terms of origins. Its result is needed at once, and its filter only when it has run. */
class StatementReader {
  readonly #group: RowGroup;
  readonly #filter: Filter;
  readonly #view: View;

  constructor(
    private readonly run: Activation,
    private readonly at: Call,
    readonly query: Query,
  ) {
    const { action, outcome, result, sources, where, conflict } = query;
    const schema = run.services.catalogue.schemaOf(sources[0]!.table);
    const isUnique = (name: string): boolean =>
      (schema?.column(name)?.unique ?? false) || name === primaryKeyOf(schema);
    const isByKey = always(
      where,
      (leaf) => leaf.kind === 'equals' && !leaf.many && isUnique(leaf.column.name),
    );
    const isNew = action === 'insert' || action === 'save' || (action === 'upsert' && conflict !== undefined);
    this.#group = {
      at,
      where: ALWAYS,
      isSingle: outcome !== 'many' || isByKey || isNew,
      isNew,
      missing: result?.missing,
    };
    this.#filter = new Filter(run, at, this.#group, query);
    this.#view = this.#filter.viewOf(sources);
    const [first, ...joined] = this.#view.map((each) => each.row);
    Object.assign(first!, { included: result?.included, joined });
    this.#group.filterOf = (included, related) =>
      included &&
      new Filter(run, at, related.group, query).predicate(included.where, [
        { source: { table: related.table }, row: related },
      ]);
  }

  result(): { value: Origin; ensures: Fact } {
    const { outcome, result = {}, action, ignoresConflicts } = this.query;
    const found = this.#view[0]!.row;
    const resolve = (ref: ColumnRef): Origin => this.#filter.resolve(ref, this.#view);
    const isCertain = (outcome === 'throws' && !result.shape) || (action === 'insert' && !ignoresConflicts);
    return {
      value: resultOf(found, outcome, result, resolve),
      ensures: isCertain ? truthOf(found, true) : ALWAYS,
    };
  }

  read(call: DataCall, use: Use): Statement {
    const { run, query, at } = this;
    const { action, sources, conflict, references = [] } = query;
    const target = targetOf(run.services, query);
    const table = sources[0]!.table;
    const payload = new Payload(run, at, query, table, this.#filter);
    const statement: Statement = {
      query,
      tables: tablesOf(run.services, call, [query]),
      row: undefined,
      made: undefined,
      stored: payload.stored(),
    };
    const keys = [primaryKeyOf(run.services.catalogue.schemaOf(table))];
    if (!this.#group.isNew) {
      this.#group.where = this.#filter.of(query, this.#view);
      statement.row = this.#view.find(({ source }) => source === target)!.row;
      this.#group.hasOtherIds = this.#hasOtherIds(call, payload.values);
      statement.tenant = this.#tenantOf(statement.row);
    } else if (action !== 'insert') {
      const met = row(table, { at, where: ALWAYS, isSingle: true });
      const meeting = payload.meeting(met, conflict?.length ? conflict : keys);
      met.group.where = all([
        meeting?.where ?? ALWAYS,
        new Filter(run, at, met.group, query).predicate(query.where, [{ source: target, row: met }]),
      ]);
      if (meeting) Object.assign(statement, { row: met, isKeyCopied: meeting.isCopied });
    } else if (!query.ignoresConflicts) {
      // An insert that has succeeded shows that its key was free.
      this.#group.where = payload.meeting(this.#view[0]!.row, keys)?.where ?? ALWAYS;
    }
    if (query.row) statement.made = this.#apart(table, query.row, true);
    for (const { table: other, where, field } of references) {
      const role: Stored['role'] = run.services.catalogue.isRoot(other) ? 'tenant' : 'reference';
      if (run.services.catalogue.tableOf(other)?.tenant)
        statement.stored.push({ field, role, target: this.#apart(other, where), isCopied: false });
    }
    if (action !== 'read') {
      for (const value of payload.values)
        run.events.push({ kind: 'exposure', path: use.path, value, steers: at, isStored: true });
      for (const value of this.#filter.operands)
        run.events.push({ kind: 'exposure', path: use.path, value, steers: at });
    }
    return statement;
  }

  #hasOtherIds(call: DataCall, stored: Origin[]): boolean {
    const { run } = this;
    const { operands } = this.#filter;
    if (operands.some((operand) => carries(operand, Trait.data | Trait.session))) return false;
    const used = once(() => ingredientsOf([...operands, ...stored]));
    return idsReadBy(run.services, call).some((expr) => {
      const value = run.values.get(expr);
      return !!value && isTracked(value) && !used().has(value);
    });
  }

  #tenantOf(target: Row): Statement['tenant'] {
    const { where } = this.query;
    for (const leaf of hasUnreadPart(this.query) ? [] : leavesOf(where)) {
      if (leaf.kind !== 'equals' || !leaf.value || leaf.many) continue;
      const column = this.#filter.resolve(leaf.column, this.#view);
      const isKey =
        column.kind === 'column' &&
        column.row === target &&
        this.run.services.catalogue.roleOf(target.table, column.name).isKey;
      if (!isKey || !always(where, (other) => other === leaf)) continue;
      const value = this.#filter.originOf(leaf.value);
      const mayDrop =
        leaf.drops?.length &&
        (optionalLinkOf(leaf.value.expr) !== undefined ||
          optionsOf(value).some(({ origin }) => origin.kind !== 'session' && origin.kind !== 'column'));
      if (!mayDrop) return { column: column.name, value };
    }
    return undefined;
  }

  /** A row that is no part of the query's result, with what a predicate says of it. */
  #apart(table: string | null, predicate: Query['where'], isDraft = false): Row {
    const group: RowGroup = { at: this.at, where: ALWAYS, isSingle: true, isDraft };
    const filter = new Filter(this.run, this.at, group, { ...this.query, unique: true });
    const view = filter.viewOf([{ ...this.query.sources[0]!, table }, ...this.query.sources.slice(1)]);
    group.where = filter.predicate(predicate, view);
    return view[0]!.row;
  }
}

/** An engine audits its options, so only the tenant in them is judged here. Its rows are not followed. */
export function engineCall(run: Activation, { at, args }: Made): Origin | undefined {
  const { engineSites, tenancy } = run.services;
  if (run.link.isStatic || !engineSites.isEngineCall(at)) return undefined;
  const site = engineSites.outlineAt(at);
  const options = site?.options && run.values.get(site.options);
  const tenantIn = (holder: Origin | undefined): Origin | undefined => {
    const fields = holder?.kind === 'struct' ? [...holder.fields] : [];
    return fields.find(([name]) => tenancy.isTenantOption(name))?.[1];
  };
  const tenant = tenantIn(options) ?? (options && tenantIn(member(run, options, 'context'))) ?? UNDEFINED;
  if (site) run.events.push({ kind: 'engine', path: run.path, call: at, tenant });
  const mayCheck =
    site?.access === 'read' &&
    args.filter((arg) => arg.kind === 'struct').map((arg) => member(run, arg, 'where'));
  const doubt: Fact = { kind: 'doubt', of: mayCheck || [], reason: 'an engine call may have checked it', at };
  return pending(unknown(at), mayCheck ? doubt : ALWAYS);
}
