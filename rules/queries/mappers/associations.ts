import type { AssociationVerb } from '../../adapters/data/mapper.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import type { Call } from '../../facts/syntax.js';
import { derive } from '../../support/tracking/derive.js';
import { fold, tableNamesFor } from '../../support/names.js';
import type { Relation } from '../../tables/table-schema.js';
import { textsOf } from '../../values/texts.js';
import { meaningOf, type Context } from '../context.js';

/** A call such as `hive.getFrames()` or `hive.$add('frames', id)`, taken apart. */
export interface Association {
  verb: AssociationVerb;
  relation: Relation;
  /** The table at the other end. */
  table: string;
  isMany: boolean;
  /** The arguments after the association's name. */
  args: Term[];
}

const SPELLING = /^(?:\$([a-z]+)|([a-z]+)([A-Z]\w*))$/;

/** The association that a call on a row of `table` goes through. */
export function associationOf(
  { services, library }: Context,
  call: Call,
  frame: Frame | undefined,
  table: string | null,
): Association | undefined {
  const [, generic, prefix = generic, spelt] = SPELLING.exec(call.name) ?? [];
  const verb = prefix && meaningOf(library.mapper!.associations, prefix);
  const args = call.args.map((expr) => ({ expr, frame }));
  const name = spelt ?? (verb && args[0] && textsOf(services, args.shift()!)?.[0]);
  if (!verb || !name) return undefined;
  // `addFrame` and `addFrames` both belong to `frames`.
  const spellings = tableNamesFor(fold(name));
  const relation = services.catalogue
    .schemaOf(table)
    ?.relations.find((one) => one.name && spellings.includes(fold(one.name)));
  const target = services.catalogue.schemaOf(relation?.target);
  if (!relation || !target) return undefined;
  return { verb, relation, table: target.name, isMany: !relation.column && /s$/.test(relation.name!), args };
}

/** Every name by which the project's associations may be called. */
export const associationNames = derive(
  ({ services: { catalogue }, library }: Context): ReadonlySet<string> => {
    const verbs = Object.keys(library.mapper!.associations ?? {});
    const fields = (verbs.length > 0 ? catalogue.list([]) : [])
      .flatMap(({ name }) => catalogue.schemaOf(name)?.relations ?? [])
      .flatMap(({ name }) => (name ? [name, name.replace(/ies$/, 'y').replace(/s$/, '')] : []))
      .map((name) => name[0]!.toUpperCase() + name.slice(1));
    return new Set(verbs.flatMap((verb) => [`$${verb}`, ...fields.map((field) => verb + field)]));
  },
  { weak: true },
);
