import type { SourceUnit } from '../../facts/unit.js';
import type { TableServices } from '../../tables/services.js';
import { chainNames, receiverOf } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import type { DataSite } from '../data-site.js';

const EVERYDAY = /^(?:start|stop|close)$/;

/** Calls of an installed package's methods that bypass the audit inside it, where nothing is analysed. */
export function packageSweepsIn(services: TableServices, unit: SourceUnit): DataSite[] {
  const { adapters, flow, definitions, types } = services;
  return [...adapters.sweeps].flatMap(([name, patterns]) =>
    (unit.calls.get(name) ?? []).flatMap((call): DataSite[] => {
      const receiver = receiverOf(call);
      if (!receiver) return [];
      const packages = flow.packagesOf(receiver);
      const declared = types
        .of(receiver)
        .flatMap((type) => (type.kind === 'library' ? [type] : type.kind === 'object' ? type.libraries : []));
      const [nearest = ''] = chainNames(receiver);
      const names = [
        nearest,
        chainNames(definitions.of(receiver))[0] ?? '',
        ...declared.map((type) => type.name),
      ];
      const own = patterns.filter(({ from }) => packages.some((each) => matchesAny(from, each)));
      const named = own.find(({ receivers }) => names.some((each) => matchesAny(receivers, each)));
      // A receiver that was renamed on the way still counts, unless the method's name is an everyday one.
      if (!named && (own.length === 0 || EVERYDAY.test(name))) return [];
      const reason = `${name}() bypasses the audit inside ${packages[0]}`;
      const cases = [{ scope: 'bypass' as const, reason, flags: [], hops: [] }];
      return [
        { call, form: 'package', operation: name, access: 'write', table: named?.table ?? null, cases },
      ];
    }),
  );
}
