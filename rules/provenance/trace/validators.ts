import { SCHEMAS } from '../../adapters/origins/vocabulary.js';
import type { Call, Class, Expr } from '../../facts/syntax.js';
import type { ProgramServices } from '../../program/services.js';
import { chainNames, receiverOf } from '../../program/nodes.js';
import { derive, deriveOnce } from '../../support/tracking/derive.js';

/** What a validation schema lets through. */
export interface Shape {
  /** Missing for a value that is no object. */
  fields?: ReadonlyMap<string, Shape> | undefined;
  /** It keeps keys that `fields` does not list, but for these. */
  keepsAllBut?: readonly string[] | undefined;
  /** It has further fields that could not be read. */
  isPartial?: boolean | undefined;
  /** It refuses unknown keys, where others drop them. */
  isStrict?: boolean | undefined;
  item?: Shape | undefined;
  isOptional?: boolean | undefined;
}

const SCALAR: Shape = {};
const UNREAD: Shape = { fields: new Map(), isPartial: true };

/** Reads the schemas of validation libraries, and the classes that stand for them. */
export class Validators {
  constructor(private readonly services: ProgramServices) {}

  readonly shapeOf: (expr: Expr) => Shape = derive(
    (given: Expr): Shape => {
      const expr = this.services.definitions.of(given);
      if (expr.kind === 'object') return this.#object(expr);
      if (expr.kind === 'call') return this.#call(expr);
      if (expr.kind !== 'member') return UNREAD;
      const holder = this.shapeOf(expr.object);
      return expr.name === 'shape' || expr.name === 'entries'
        ? holder
        : (holder.fields?.get(expr.name) ?? UNREAD);
    },
    { inCycle: () => UNREAD },
  );

  /** A class of class-validator. Its other keys pass unless the application says `whitelist`. */
  readonly shapeOfClass = derive((dto: Class): Shape => {
    const lineage = this.services.definitions.lineage(dto);
    const base = lineage.at(-1)!.extends;
    const properties = lineage
      .flatMap((each) => each.properties)
      .filter(({ value }) => value?.kind !== 'function');
    const fields = new Map(
      properties.map(({ name, optional }) => [name, { ...UNREAD, isOptional: optional }]),
    );
    return {
      fields,
      isPartial: base !== undefined,
      keepsAllBut: (base ?? this.#stripsUnknownKeys()) ? undefined : [],
    };
  });

  readonly #stripsUnknownKeys = deriveOnce((): boolean =>
    this.services.program
      .properties(SCHEMAS.whitelist)
      .some(({ value }) => value?.kind !== 'literal' || value.value !== false),
  );

  #object({ properties }: Expr & { kind: 'object' }): Shape {
    return properties.reduce<Shape>(
      (shape, property) => {
        if (property.kind === 'property' && property.key) return merged(shape, UNREAD);
        const inner = property.value ? this.shapeOf(property.value) : UNREAD;
        return merged(
          shape,
          property.kind === 'property' ? { fields: new Map([[property.name, inner]]) } : inner,
        );
      },
      { fields: new Map() },
    );
  }

  #call(call: Call): Shape {
    const { definitions } = this.services;
    const { name, args } = call;
    const returned = definitions.functionOf(call.callee)?.returned;
    if (returned) return returned.length === 1 ? this.shapeOf(returned[0]!) : UNREAD;
    // `schema.optional()` and `v.optional(schema)` are the same.
    const receiver = receiverOf(call);
    const isChained = receiver !== undefined && !isNamespace(definitions.of(receiver), this.services);
    const [subject, operand] = isChained ? [receiver, args[0]] : args;
    const base = (): Shape => (subject ? this.shapeOf(subject) : SCALAR);
    const keys = (): string[] | undefined => (operand ? this.#keys(operand) : undefined);
    if (SCHEMAS.objects.has(name)) {
      const shape = args[0] ? this.shapeOf(args[0]) : UNREAD;
      const from = this.packageOf(call);
      if (SCHEMAS.lenientPackages.has(from) && !chainNames(call).some((link) => SCHEMAS.closing.has(link)))
        return { ...shape, keepsAllBut: [] };
      return { ...shape, isStrict: SCHEMAS.refusing.has(name) || SCHEMAS.strictPackages.has(from) };
    }
    if (isChained && SCHEMAS.refusing.has(name)) return { ...base(), isStrict: true };
    if (isChained && SCHEMAS.closing.has(name)) return { ...base(), keepsAllBut: undefined };
    if (SCHEMAS.openObjects.has(name) || (isChained && SCHEMAS.opening.has(name)))
      return { ...base(), keepsAllBut: [] };
    if (SCHEMAS.tableSchemas.has(name)) return { fields: new Map(), keepsAllBut: [] };
    if (SCHEMAS.arrays.has(name)) return { item: base() };
    if (SCHEMAS.optionals.has(name)) return { ...base(), isOptional: true };
    if (SCHEMAS.extending.has(name) && operand) return merged(base(), this.shapeOf(operand));
    if (name === 'pick')
      return keys()
        ? { fields: new Map(keys()!.map((key) => [key, base().fields?.get(key) ?? SCALAR])) }
        : UNREAD;
    if (name === 'omit') return keys() ? without(base(), keys()!) : UNREAD;
    if (name === 'partial')
      return {
        ...base(),
        fields: new Map(
          [...(base().fields ?? [])].map(([key, field]) => [key, { ...field, isOptional: true }]),
        ),
      };
    if (isChained) return SCHEMAS.transforms.has(name) && base().fields ? UNREAD : base();
    if (name === 'pipe' || name === 'nullable') return base();
    return /^(?:string|number|int|boolean|date|enum|nativeEnum|literal|uuid|email|url|cuid2?|bigint|picklist)$/i.test(
      name,
    )
      ? SCALAR
      : UNREAD;
  }

  /** The package that a schema's chain starts at. */
  packageOf(schema: Expr): string {
    const seen = new Set<Expr>();
    let link = schema;
    while ((link.kind === 'call' || link.kind === 'member') && !seen.has(link)) {
      seen.add(link);
      link = this.services.definitions.of(link.kind === 'call' ? link.callee : link.object);
    }
    return link.kind === 'module' ? (link.specifier ?? '') : '';
  }

  /** `{ a: true }` or `['a']`. */
  #keys(given: Expr): string[] | undefined {
    const { definitions } = this.services;
    const expr = definitions.of(given);
    const keys =
      expr.kind === 'object'
        ? expr.properties.map((item) => (item.kind === 'property' ? item.name : undefined))
        : expr.kind === 'array'
          ? expr.items.map((item) => definitions.textOf(item))
          : [undefined];
    return keys.every((key) => key !== undefined) ? keys : undefined;
  }
}

/** `z`, `v` or `z.coerce`, as opposed to a schema. */
function isNamespace(expr: Expr, services: ProgramServices): boolean {
  if (expr.kind === 'module') return !services.program.imported(expr);
  const isShort = expr.kind === 'member' && /^(?:z|v|t|coerce|default|Type|Joi|yup)$/.test(expr.name);
  return isShort || (expr.kind === 'call' && expr.name === 'require');
}

function merged(one: Shape, other: Shape): Shape {
  const added = [...(other.fields?.keys() ?? [])];
  return {
    fields: new Map([...(one.fields ?? []), ...(other.fields ?? [])]),
    keepsAllBut: (one.keepsAllBut ?? other.keepsAllBut)?.filter((key) => !added.includes(key)),
    isPartial: one.isPartial ?? other.isPartial,
  };
}

function without(shape: Shape, keys: string[]): Shape {
  return {
    ...shape,
    fields: new Map([...(shape.fields ?? [])].filter(([key]) => !keys.includes(key))),
    keepsAllBut: shape.keepsAllBut && [...shape.keepsAllBut, ...keys],
  };
}
