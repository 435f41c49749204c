import { uniqueBy } from '../support/collections.js';
import type { Term } from '../calls/flow/frame.js';
import { locate } from '../values/locate.js';
import { textsOf } from '../values/texts.js';
import type { Context } from './context.js';
import type { Source } from './query.js';

/** The database's own catalogue. These keep their schema, since a project may have `columns` too. */
export const SYSTEM_TABLE = /^(?:(?:information_schema|sys)\.|pg_|sqlite_)/i;

/** The table that a value stands for, in a library whose tables are values. */
export function definedSource({ services, schema }: Context, term: Term): Source | undefined {
  return schema.tableOf?.(services.definitions.of(locate(term).source.expr), services);
}

/** Reads `documents`, `public.documents` and `documents as d`. */
export function namedSource(text: string): Source {
  const [name = '', ...rest] = text.replace(/["`]/g, '').trim().split(/\s+/);
  return {
    table: SYSTEM_TABLE.test(name) ? name : name.slice(name.lastIndexOf('.') + 1),
    alias: rest.at(-1),
  };
}

/** The table that an argument names. */
export function sourceOf(context: Context, term: Term): Source {
  const { services, library, schema } = context;
  const defined = definedSource(context, term);
  if (defined) return defined;
  const { expr, frame } = locate(term).source;
  const [aliased] = expr.kind === 'object' ? expr.properties : [];
  if (aliased?.kind === 'property' && aliased.value) {
    return { ...sourceOf(context, { expr: aliased.value, frame }), alias: aliased.name };
  }
  const isAliased = expr.kind === 'call' && expr.name === 'as' && !!library.builder;
  if (isAliased || expr.kind === 'function' || context.starts.beneath(expr))
    return {
      table: null,
      alias: isAliased && expr.args[0] ? textsOf(services, { expr: expr.args[0], frame })?.[0] : undefined,
      derived: [],
    };

  const named = textsOf(services, term)?.map(namedSource);
  if (named?.length) return oneOf(named);
  const alias = expr.kind === 'template' ? /\sas\s+(\w+)$/i.exec(expr.parts.at(-1)!)?.[1] : undefined;
  const readings = schema.tableOf ? services.reader.readLocally(term) : [];
  const found = readings.flatMap(({ node }) => schema.tableOf?.(node, services) ?? []);
  return found.length > 0 && found.length === readings.length ? oneOf(found) : { table: null, alias };
}

function oneOf(sources: Source[]): Source {
  const [first, ...others] = uniqueBy(sources, ({ table }) => table);
  if (others.length === 0) return first!;
  return { table: null, alias: first!.alias, candidates: [first!, ...others].map(({ table }) => table!) };
}
