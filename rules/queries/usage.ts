import { Mention } from '../facts/keys.js';
import type { Call, Fn } from '../facts/syntax.js';
import { groupBy } from '../support/collections.js';
import { deriveOnce, derivePair } from '../support/tracking/derive.js';
import { ifAlike } from '../support/tracking/sameness.js';
import type { TableServices } from '../tables/services.js';
import { describePlace, isModule, placeOf } from '../program/nodes.js';
import type { Table } from '../model/report.js';
import { fold } from '../support/names.js';
import type { DataCalls } from './calls/data-calls.js';
import { leavesOf } from './predicate.js';
import type { DataCall } from './query.js';
import { SYSTEM_TABLE } from './sources.js';

/** A query that treats a table as a tenant's. */
interface Sign {
  table: string;
  evidence: string;
  call: Call;
  /** The column can be no other table's. */
  isCertain: boolean;
}

/** Whether a table is a tenant's, by its schema and by how the project uses it. */
export class Usage {
  constructor(
    private readonly services: TableServices,
    private readonly calls: DataCalls,
  ) {}

  /** An exempt table silences every rule, so whatever speaks against that decides. */
  readonly standingOf = derivePair(
    (name: string, call: DataCall): Table => {
      const { catalogue } = this.services;
      if (SYSTEM_TABLE.test(name)) return { name, tenant: false, evidence: 'a system table' };
      const declared = catalogue.tableOf(name);
      // Migrations may do what is not read, while a schema that the code is compiled against has every column.
      const isDoubtful = declared?.tenant === false && declared.evidence.startsWith('migration');
      if (declared && !isDoubtful) return declared;
      const isAbout = ({ table, isCertain }: Sign): boolean =>
        table === fold(name) && (isCertain || !declared);
      const sign = this.#signsIn(call).find(isAbout) ?? this.#all().signs.get(fold(name))?.find(isAbout);
      if (sign)
        return { name: declared?.name ?? name, tenant: true, evidence: sign.evidence, ...placeOf(sign.call) };
      return declared ?? this.#undescribed(name, call);
    },
    { reuse: ifAlike },
  );

  #undescribed(name: string, { call, queries }: DataCall): Table {
    const { services } = this;
    const standing = (tenant: boolean, evidence: string): Table => ({
      name,
      tenant,
      evidence,
      ...placeOf(call),
    });
    const given = tenantGivenTo(services, call.owner);
    if (given) return standing(true, `usage: a function that is given ${given} uses it`);
    const isTyped = queries.some(({ sources }) =>
      sources.some(
        ({ table, rowType }) =>
          table === name && rowType?.some((type) => type.kind === 'object' && !type.open),
      ),
    );
    if (isTyped) return standing(false, 'row type: no tenant column');
    if (services.catalogue.hasSchema) return standing(true, "usage: it is in none of the project's schemas");
    if (this.#all().firstUses.get(fold(name)) === call)
      services.gap(
        call,
        'undescribed-table',
        `no schema describes ${name}, so its calls are taken for exempt`,
      );
    return standing(false, 'usage: no schema describes it, and no query filters it by a tenant');
  }

  readonly #all = deriveOnce((): { signs: Map<string, Sign[]>; firstUses: Map<string, Call> } => {
    const units = this.services.program.unitsWithAny(Mention.call, this.calls.names);
    const calls = units.flatMap((unit) => this.calls.in(unit));
    const uses = calls.flatMap(({ call, queries }) =>
      queries.flatMap(({ sources: [first] }): [string, Call][] =>
        first?.table ? [[fold(first.table), call]] : [],
      ),
    );
    const signs = groupBy(
      calls.flatMap((call) => this.#signsIn(call)),
      ({ table }) => table,
    );
    return { signs, firstUses: new Map(uses.reverse()) };
  });

  #signsIn({ queries, call }: DataCall): Sign[] {
    const { tenancy } = this.services;
    return queries.flatMap(({ sources, where, row }) => {
      const keys = [where, ...(row ? [row] : [])]
        .flatMap(leavesOf)
        .flatMap((leaf) =>
          leaf.kind === 'equals' && tenancy.isTenantKey(leaf.column.name) ? leaf.column : [],
        );
      return sources.flatMap(({ table, alias, rowType }, position): Sign[] => {
        if (!table) return [];
        const member = rowType
          ?.flatMap((type) => (type.kind === 'object' ? [...type.members.keys()] : []))
          .find((name) => tenancy.isTenantKey(name));
        const key = keys.find(({ of }) =>
          of === undefined ? position === 0 : of === alias || fold(of) === fold(table),
        );
        const evidence = member
          ? `row type: column ${member}`
          : key && `usage: ${key.name} at ${describePlace(call)}`;
        const isCertain = key !== undefined && (key.of !== undefined || sources.length === 1);
        return evidence ? [{ table: fold(table), evidence, call, isCertain }] : [];
      });
    });
  }
}

/** The tenant that a function, or one around it, has as a parameter or as a member of one. */
function tenantGivenTo({ tenancy, types }: TableServices, start: Fn): string | undefined {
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
