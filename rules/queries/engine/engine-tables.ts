import type { ObjectLiteral, Property } from '../../facts/syntax.js';
import { unique } from '../../support/collections.js';
import { derive, deriveOnce } from '../../support/tracking/derive.js';
import type { TableServices } from '../../tables/services.js';
import { describePlace, rewrap } from '../../program/nodes.js';
import type { Table } from '../../model/report.js';
import type { DataSite } from '../data-site.js';

/** In the engine form an object is a tenant's, unless its definition or the config says otherwise. */
export class EngineTables {
  constructor(private readonly services: TableServices) {}

  /** What says that a table belongs to no tenant. */
  readonly exemption = derive((table: string): string | undefined => {
    const known = this.services.catalogue.tableOf(table);
    if (known?.evidence.startsWith('config')) return known.tenant ? undefined : known.evidence;
    return this.#defined().get(table);
  });

  list(sites: DataSite[]): Table[] {
    const names = unique(
      sites.flatMap(({ form, table, tables }) => (form === 'engine' ? (tables ?? table ?? []) : [])),
    );
    return names.map((name) => {
      const exemption = this.exemption(name);
      return { name, tenant: !exemption, evidence: exemption ?? 'an engine object, and nothing exempts it' };
    });
  }

  readonly #defined = deriveOnce((): Map<string, string> => {
    const { adapters, program, definitions } = this.services;
    const exempt = new Map<string, string>();
    const member = (holder: ObjectLiteral, name: string): Property | undefined =>
      holder.properties.findLast((item): item is Property => item.kind === 'property' && item.name === name);
    for (const { name, tenancy } of adapters.objects) {
      for (const path of tenancy) {
        const [first, ...rest] = path.split('.');
        for (const top of program.properties(first!)) {
          const setting = rest.reduce<Property | undefined>((outer, key) => {
            const inner = outer?.value && definitions.of(outer.value);
            return inner?.kind === 'object' ? member(inner, key) : undefined;
          }, top);
          const value = setting?.value && definitions.of(setting.value);
          if (value?.kind !== 'literal' || value.value !== false || top.parent.kind !== 'object') continue;
          const named = member(top.parent, name)?.value;
          const key = rewrap(top.parent).parent;
          const table = named ? definitions.textOf(named) : key.kind === 'property' ? key.name : undefined;
          if (table) exempt.set(table, `its definition sets ${path} to false (${describePlace(setting!)})`);
        }
      }
    }
    return exempt;
  });
}
