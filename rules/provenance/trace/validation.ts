import { SCHEMAS } from '../../adapters/origins/vocabulary.js';
import type { Call } from '../../facts/syntax.js';
import { choice, mapOptions, optionsOf } from '../origins/choices.js';
import { asList, listWith, struct, structWith } from '../origins/containers.js';
import { REQUEST, TRUE, UNDEFINED, unknown, type Origin } from '../origins/origin.js';
import { isTracked } from '../origins/traits.js';
import type { Activation } from './activation.js';
import type { Made } from './calls.js';
import { member } from './members.js';
import type { Shape } from './validators.js';

/** `schema.parse(value)`, `schema.safeParse(value)` and `v.parse(schema, value)`. */
export function validatedCall(run: Activation, { at, args, receiver }: Made): Origin | undefined {
  if (at.name === SCHEMAS.checkedFields && args[0] === REQUEST) {
    const fields = run.trace.input(at.name);
    run.trace.filtered.add(fields);
    return fields;
  }
  const isSafe = SCHEMAS.safeParsers.has(at.name);
  if (!isSafe && !SCHEMAS.parsers.has(at.name)) return undefined;
  const [schema, value] = args[0] && isTracked(args[0]) ? [receiver, args[0]] : args;
  if (!value || !isTracked(value)) return undefined;
  const shape = shapeOf(run, schema);
  const options = args[args.indexOf(value) + 1];
  const strips = options?.kind === 'struct' && options.fields.get(SCHEMAS.stripping) === TRUE;
  const result = validated(run, value, strips ? { ...shape, keepsAllBut: undefined } : shape);
  const made = schema?.kind === 'unknown' && schema.at?.kind === 'call' ? schema.at : undefined;
  const from = made ? run.services.validators.packageOf(made) : '';
  if (!isSafe && !(at.name === 'validate' && SCHEMAS.strictPackages.has(from))) return result;
  return struct(
    [
      ['data', result],
      ['output', result],
      ['value', result],
    ],
    [unknown(at)],
  );
}

/** A schema is an object, so `if (schema)` has one outcome. */
export function schemaMadeBy({ services }: Activation, at: Call): string | undefined {
  const isSchema =
    SCHEMAS.objects.has(at.name) ||
    (SCHEMAS.extending.has(at.name) && !!services.validators.shapeOf(at).fields);
  return isSchema && at.args.length > 0 ? 'Schema' : undefined;
}

export function shapeOf({ services }: Activation, schema: Origin | undefined): Shape {
  const expr =
    schema?.kind === 'unknown' && !schema.holder
      ? schema.at
      : schema?.kind === 'definition'
        ? schema.expr
        : undefined;
  return expr?.kind === 'call' || expr?.kind === 'object'
    ? services.validators.shapeOf(expr)
    : { fields: new Map(), isPartial: true };
}

/** Validation leaves input the client's. It fixes the keys, and rules out an operator in place of a value. */
export function validated(run: Activation, given: Origin, shape: Shape): Origin {
  return mapOptions(withoutRefused(given, shape), (value): Origin => {
    const isClients =
      value.kind === 'input' ||
      (value.kind === 'struct' && value.spreads.some(({ kind }) => kind === 'input'));
    if (!isClients && value.kind !== 'struct' && value.kind !== 'list') return value;
    if (value.kind === 'input') value.validated = shape.isOptional ? 'optional' : 'required';
    if (shape.item) {
      const items = asList(value);
      return listWith(items, { items: items.items.map((item) => validated(run, item, shape.item!)) });
    }
    const sources = value.kind === 'struct' ? value.spreads : [value];
    if (shape.isPartial === true || (shape.isStrict && !shape.keepsAllBut))
      for (const source of sources) run.trace.filtered.add(source);
    if (!shape.fields || value.kind === 'list' || (shape.isPartial && shape.fields.size === 0)) return value;

    const isOpen = shape.isPartial === true || shape.keepsAllBut !== undefined;
    const own = value.kind === 'struct' ? value.fields : new Map<string, Origin>();
    const fields = [...shape.fields].map(([name, field]): [string, Origin] => [
      name,
      validated(run, member(run, value, name), field),
    ]);
    const dropped = (shape.keepsAllBut ?? []).map((name): [string, Origin] => [name, UNDEFINED]);
    const isCopied = (name: string): boolean =>
      !own.has(name) || (value.kind === 'struct' && !!value.copied?.has(name));
    return structWith(struct([...(isOpen ? own : []), ...dropped, ...fields], isOpen ? sources : []), {
      copied: new Set([...shape.fields.keys()].filter(isCopied)),
    });
  });
}

/** In `schema.parse(params ?? {})` the empty object does not get past a required field. */
function withoutRefused(given: Origin, { fields }: Shape): Origin {
  if (given.kind !== 'choice' || ![...(fields?.values() ?? [])].some(({ isOptional }) => !isOptional))
    return given;
  const filled = optionsOf(given).filter(
    ({ origin }) => origin.kind !== 'struct' || origin.fields.size + origin.spreads.length > 0,
  );
  return filled.length > 0 ? choice(filled) : given;
}
