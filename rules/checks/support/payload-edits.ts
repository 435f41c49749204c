import type { Expr } from '../../facts/syntax.js';
import type { Suggestion } from '../../model/report.js';
import { contains, spanOf, unitOf, unwrap } from '../../program/nodes.js';
import { spellingOf } from '../../provenance/access-paths.js';
import type { SiteServices } from '../../provenance/services.js';
import type { DataSite } from '../../queries/data-site.js';
import { unique } from '../../support/collections.js';
import { isIdName, words } from '../../support/names.js';

/** Replaces the one object that a call stores whole with the table's plain columns, each read from that object. */
export function nameFields(services: SiteServices, site: DataSite): Suggestion[] {
  const stored = storedBy(services, site);
  const wholes = unique(
    stored.flatMap((value): Expr[] =>
      value.kind === 'object' ? value.properties.filter((item) => item.kind !== 'property') : [value],
    ),
  );
  const [whole] = wholes;
  if (!whole || wholes.length > 1) return [];
  const name = spellingOf(whole.kind === 'spread' ? whole.value : whole);
  const given = stored.flatMap((value) =>
    value.kind === 'object'
      ? value.properties.flatMap((item) => (item.kind === 'property' ? item.name : []))
      : [],
  );
  const columns = plainColumnsOf(services, site.table).filter((column) => !given.includes(column));
  if (!name || columns.length === 0) return [];

  const fields = columns.map((column) => `${column}: ${name}.${column}`).join(', ');
  const around = spanOf(whole.parent);
  const source = services.project.text(unitOf(site.call).file).slice(around.start, around.end);
  const description = `Store only ${columns.join(', ')}`;
  if (whole.parent.kind === 'property' && source === name)
    return [
      { description, edits: [{ start: around.start, end: around.end, text: `${name}: { ${fields} }` }] },
    ];

  // A name has no place of its own in a summary, so it is found in the text around it.
  const written = `${whole.kind === 'spread' ? '...' : ''}${name}`.replace(/[.?$]/g, '\\$&');
  const matches = [...source.matchAll(new RegExp(String.raw`(?<![\w$.])${written}(?=\s*(?:[,)}]|$))`, 'g'))];
  if (matches.length !== 1) return [];
  const start = around.start + matches[0]!.index;
  return [
    {
      description,
      edits: [
        {
          start,
          end: start + matches[0]![0].length,
          text: whole.kind === 'spread' ? fields : `{ ${fields} }`,
        },
      ],
    },
  ];
}

/** The objects that are written out in the call as what it stores. */
function storedBy({ dataCalls }: SiteServices, { call }: DataSite): Expr[] {
  const queries = dataCalls.at(call)?.queries ?? [];
  return queries
    .flatMap(({ written = [] }) => written)
    .flatMap((part) => (part.kind === 'object' ? (valueAt(part.value.expr, part.path ?? []) ?? []) : []))
    .filter((value) => value.owner === call.owner && contains(call, spanOf(value)));
}

function valueAt(expr: Expr, [key, ...rest]: readonly string[]): Expr | undefined {
  const inner = unwrap(expr);
  if (key === undefined) return inner;
  const held =
    inner.kind === 'object' &&
    inner.properties.findLast((item) => item.kind === 'property' && item.name === key);
  return held && held.value ? valueAt(held.value, rest) : undefined;
}

/** Not keys, references or timestamps, which no client should set unchecked. */
function plainColumnsOf({ catalogue }: SiteServices, table: string | null): string[] {
  const schema = catalogue.schemaOf(table);
  const isPlain = (name: string): boolean =>
    /^[a-z_]\w*$/i.test(name) &&
    !isIdName(name) &&
    !/^(?:created|updated|deleted)$/.test(words(name)[0] ?? '') &&
    !catalogue.isKey(table, name) &&
    !schema!.isPrimary(name) &&
    !schema!.foreignKey(name) &&
    !schema!.relations.some((relation) => relation.name === name);
  return schema?.columns.map(({ name }) => name).filter(isPlain) ?? [];
}
