import { Mention } from '../facts/keys.js';
import type { Fn } from '../facts/syntax.js';
import { deriveOnce } from '../support/tracking/derive.js';
import type { QueryServices } from './services.js';
import { describePlace, isModule } from '../program/nodes.js';
import type { Table } from '../model/report.js';
import { fold } from '../tables/names.js';
import type { DataCalls } from './calls/data-calls.js';
import { leavesOf } from './predicate.js';
import type { DataCall, Query, Source } from './query.js';
import { SYSTEM_TABLE } from './sources.js';

/** Whether a table that no schema describes is a tenant's, by how the project uses it. */
export class Usage {
  constructor(
    private readonly services: QueryServices,
    private readonly calls: DataCalls,
  ) {}

  standingOf(name: string, call: DataCall): Table {
    if (SYSTEM_TABLE.test(name)) return { name, tenant: false, evidence: 'a system table' };
    const declared = this.services.catalogue.tableOf(name);
    if (declared) return declared;
    const own = call.queries
      .flatMap((query) => this.#evidenceIn(query, call))
      .find(([table]) => table === fold(name));
    const evidence = own?.[1] ?? this.#all().get(fold(name));
    if (evidence) return { name, tenant: true, evidence };
    const given = tenantGivenTo(this.services, call.call.owner);
    if (given) return { name, tenant: true, evidence: `usage: a function that is given ${given} uses it` };
    return {
      name,
      tenant: false,
      evidence: 'usage: no schema describes it, and no query filters it by a tenant',
    };
  }

  readonly #all = deriveOnce((): Map<string, string> => {
    const units = this.services.program.unitsWithAny(Mention.call, this.calls.names);
    const calls = units.flatMap((unit) => this.calls.in(unit));
    const found = calls.flatMap((call) => call.queries.flatMap((query) => this.#evidenceIn(query, call)));
    return new Map(found.reverse());
  });

  #evidenceIn({ sources, where, row }: Query, { call }: DataCall): [table: string, evidence: string][] {
    const { tenancy } = this.services;
    const keys = [where, ...(row ? [row] : [])]
      .flatMap(leavesOf)
      .flatMap((leaf) =>
        leaf.kind === 'equals' && tenancy.isTenantKey(leaf.column.name) ? leaf.column : [],
      );
    return sources.flatMap(({ table, alias, rowType }: Source, position): [string, string][] => {
      if (!table) return [];
      const member = rowType
        ?.flatMap((type) => (type.kind === 'object' ? [...type.members.keys()] : []))
        .find((name) => tenancy.isTenantKey(name));
      if (member) return [[fold(table), `row type: column ${member}`]];
      const key = keys.find(({ of }) =>
        of === undefined ? position === 0 : of === alias || fold(of) === fold(table),
      );
      return key ? [[fold(table), `usage: ${key.name} at ${describePlace(call)}`]] : [];
    });
  }
}

/** The tenant that a function, or one around it, has as a parameter or as a member of one. */
function tenantGivenTo({ tenancy, types }: QueryServices, start: Fn): string | undefined {
  for (let fn = start; !isModule(fn); fn = fn.owner) {
    for (const { name, type, slot } of fn.parameters) {
      const read =
        fn.unit
          .variable(slot)
          ?.reads.flatMap(({ parent }) => (parent.kind === 'member' ? parent.name : [])) ?? [];
      const members = types
        .resolve(type, fn.unit)
        .flatMap((one) => (one.kind === 'object' ? [...one.members.keys()] : []));
      const key = [name, ...read, ...members].find((other) => tenancy.isTenantKey(other));
      if (key) return key;
    }
  }
  return undefined;
}
