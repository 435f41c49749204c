import type { DataLibrary, Operator } from '../../adapters/data/library.js';
import type { Call, Expr, ObjectLiteral, Property } from '../../facts/syntax.js';
import type { Suggestion } from '../../model/report.js';
import { receiverOf, unitOf, unwrap } from '../../program/nodes.js';
import { spellingOf } from '../../provenance/access-paths.js';
import type { SiteServices } from '../../provenance/services.js';
import type { DataSite } from '../../queries/data-site.js';
import { fold, stemOf } from '../../support/names.js';
import { type Edit, endOfLastItem, insertion, setProperty } from './text-edits.js';

/** The condition to add, and the file that it goes into. */
interface Addition {
  text: string;
  library: DataLibrary;
  call: Call;
  column: string;
  tenant: string;
}

/** Adds a tenant to the filter or the new row of a library's call. Nothing where that is made elsewhere. */
export function addTenantToQuery(services: SiteServices, site: DataSite, tenants: string[]): Suggestion[] {
  const { call, form, table } = site;
  const library = services.adapters.libraries.find(({ name }) => name === form);
  const [match] = tenants.flatMap((tenant) =>
    columnsFor(services, table, tenant).map((column) => ({ tenant, column })),
  );
  if (!library || !match) return [];
  const addition = { text: services.project.text(unitOf(call).file), library, call, ...match };
  const edits = inOptions(addition, site.operation) ?? inChain(addition);
  return edits ? [{ description: `Set ${match.column} to ${match.tenant} in this query`, edits }] : [];
}

/** Where a project has several keys, a workspace's id is no value for an organisation's column. */
function columnsFor({ catalogue, config }: SiteServices, table: string | null, tenant: string): string[] {
  const stem = fold(tenant.replace(/\.id$/, '')).replace(/id$/, '');
  const isOfKind = (column: string): boolean => {
    const own = stemOf(column) ?? '';
    return config.tenantKeys.length === 1 || stem === 'tenant' || own.startsWith(stem) || stem.includes(own);
  };
  const columns = catalogue.schemaOf(table)?.columns.map(({ name }) => name) ?? [];
  return columns.filter(
    (column) => catalogue.isKey(table, column) && !catalogue.isOwnKey(table, column) && isOfKind(column),
  );
}

/** `model.update({ where: { id } })` and the like. */
function inOptions(addition: Addition, operation: string): Edit[] | undefined {
  const { text, library, column, tenant } = addition;
  const call = linksOf(addition.call).find(({ name }) => name === operation);
  const method = (library.models ?? library.repositories ?? library.mapper)?.methods[operation];
  const [position, key] = (method?.action === 'insert' ? method.rows : method?.where) ?? [];
  if (!call || position === undefined) return undefined;
  const property = column === tenant ? column : `${column}: ${tenant}`;
  const options = call.args[position] && unwrap(call.args[position]);
  if (!options) {
    const isBare = call.args.length === 0 && position === 0;
    return isBare
      ? [insertion(call.end - 1, key ? `{ ${key}: { ${property} } }` : `{ ${property} }`)]
      : undefined;
  }
  if (options.kind !== 'object') return undefined;
  if (!key) return [setProperty(text, options, column, property)];

  const held = propertyOf(options, key);
  const filter = held?.value && unwrap(held.value);
  if (filter?.kind === 'object') return [setProperty(text, filter, column, property)];
  if (library.builder?.conditions === 'expression')
    return filter?.kind === 'call' ? conjoin(addition, filter, tableIn(filter)) : undefined;
  const isAbsent = !held && options.properties.every(({ kind }) => kind === 'property');
  return isAbsent ? [setProperty(text, options, key, `${key}: { ${property} }`)] : undefined;
}

/** `db('invoice').where({ id })` and the like. With a join or an OR, one more step would not be certain to hold. */
function inChain(addition: Addition): Edit[] | undefined {
  const { library, column, tenant } = addition;
  const { builder } = library;
  if (!builder || builder.conditions === 'text') return undefined;
  const steps = linksOf(addition.call).map((link) => ({ link, ...builder.steps[link.name] }));
  if (
    steps.some(
      ({ join, filter, rows, embeds, table }) => join ?? rows ?? (filter === 'or' || (embeds && !table)),
    )
  )
    return undefined;
  const where = Object.entries(builder.steps).find(
    ([, step]) => step.filter && !step.table && !step.test,
  )?.[0];
  const filter = steps.find((step) => step.filter)?.link;
  const start = steps.find((step) => step.table)?.link;
  if (builder.conditions === 'columns') {
    const after = filter ?? start ?? steps.at(-1)!.link;
    return [insertion(after.end, `.${where}('${column}', '=', ${tenant})`)];
  }
  const table = start?.args[0] && spellingOf(start.args[0]);
  if (filter) {
    const condition = filter.args[0] && unwrap(filter.args[0]);
    return condition?.kind === 'call' ? conjoin(addition, condition, table) : undefined;
  }
  const after = steps.find((step) => step.writes)?.link ?? start;
  const equal = functionFor(library, 'equal');
  const imports = importing(addition, [equal]);
  return after && table && imports
    ? [...imports, insertion(after.end, `.${where}(${equal}(${table}.${column}, ${tenant}))`)]
    : undefined;
}

/** Makes `and(condition, eq(table.column, tenant))`. */
function conjoin(addition: Addition, condition: Call, table: string | undefined): Edit[] | undefined {
  const { text, library, column, tenant } = addition;
  const [and, equal] = [functionFor(library, 'and'), functionFor(library, 'equal')];
  const imports = importing(addition, [and, equal]);
  if (!table || !imports) return undefined;
  const added = `, ${equal}(${table}.${column}, ${tenant})`;
  const end =
    condition.name === and && condition.args.length > 0 ? endOfLastItem(text, condition.end - 1) : undefined;
  return end === undefined
    ? [...imports, insertion(condition.start, `${and}(`), insertion(condition.end, `${added})`)]
    : [...imports, insertion(end, added)];
}

/** The table of `eq(invoices.id, id)`, or of the first such condition inside. */
function tableIn({ args: [first] }: Call): string | undefined {
  const operand = first && unwrap(first);
  return operand?.kind === 'call'
    ? tableIn(operand)
    : operand?.kind === 'member'
      ? spellingOf(operand.object)
      : undefined;
}

/** Joins the import that has the library's other operators. Nothing if the file has none. */
function importing({ text, library }: Addition, names: string[]): Edit[] | undefined {
  const imports = [...text.matchAll(/^import \{\s*([^}]*)\}/dgm)].map((match) => ({
    at: match.indices![1]![0],
    names: match[1]!.split(/\s*,\s*/).map((name) => name.trim()),
  }));
  const missing = names.filter((name) => !imports.some((each) => each.names.includes(name)));
  if (missing.length === 0) return [];
  const home = imports.find((each) =>
    each.names.some((name) => library.filters?.functions?.[name] === 'equal'),
  );
  return home && [insertion(home.at, `${missing.join(', ')}, `)];
}

function functionFor({ filters }: DataLibrary, operator: Operator): string {
  return (
    Object.entries(filters?.functions ?? {}).find(([, meaning]) => meaning === operator)?.[0] ?? operator
  );
}

/** The calls of a chain, the last first. */
function linksOf(call: Call): Call[] {
  const receiver: Expr | undefined = receiverOf(call);
  const inner = receiver && unwrap(receiver);
  return inner?.kind === 'call' ? [call, ...linksOf(inner)] : [call];
}

function propertyOf({ properties }: ObjectLiteral, name: string): Property | undefined {
  return properties.findLast((item): item is Property => item.kind === 'property' && item.name === name);
}
