import { Mention } from '../../facts/keys.js';
import type { Class, Expr, Property } from '../../facts/syntax.js';
import type { Shape, TypeDeclaration, TypeNode } from '../../facts/type-syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { gather, groupBy, unique } from '../../support/collections.js';
import { derive, derivePair } from '../../support/tracking/derive.js';
import { constantValue, type Definitions } from '../definitions.js';
import { unitOf, unwrap } from '../nodes.js';
import type { Program } from '../program.js';
import { LIMITS } from '../../model/limits.js';
import { step } from '../../support/steps.js';
import { inferredType } from './inferred-types.js';
import type { Bindings, ObjectType, Type, TypeMember } from './type.js';
import { emptyObject, extend, OTHER } from './type.js';
import { intersect, utilityType } from './utility-types.js';

type Named = TypeNode & { kind: 'name' };
type Target =
  | { kind: 'declared'; unit: SourceUnit; declarations: TypeDeclaration[] }
  | { kind: 'module'; unit: SourceUnit }
  | { kind: 'value'; expr: Expr }
  | { kind: 'library'; package: string; name: string };

/** Gives a meaning to the types that are written down. `Types` adds those of expressions. */
export abstract class DeclaredTypes {
  #depth = 0;
  /** The parts of generic types that the outermost resolution has visited. Unlike the rest, they are not remembered. */
  #visited = 0;

  constructor(
    protected readonly program: Program,
    protected readonly definitions: Definitions,
  ) {}

  abstract of(expr: Expr): Type[];
  abstract member(type: Type, name: string): TypeMember | undefined;
  abstract returned(type: Type): Type[];

  resolve(node: TypeNode | undefined, unit: SourceUnit, bindings?: Bindings): Type[] {
    if (!node) return [];
    return bindings ? this.#deeper(node, unit, bindings) : this.#resolved(unit, node);
  }

  readonly #resolved = derivePair((unit: SourceUnit, node: TypeNode) => this.#deeper(node, unit, undefined), {
    inCycle: () => OTHER,
    isFinal: () => this.#depth < LIMITS.typeDepth,
  });

  #deeper(node: TypeNode, unit: SourceUnit, bindings: Bindings | undefined): Type[] {
    if (this.#depth === 0) this.#visited = 0;
    if (this.#depth >= LIMITS.typeDepth || (bindings && ++this.#visited > LIMITS.genericSteps)) return OTHER;
    step();
    this.#depth++;
    try {
      return this.#resolveNode(node, unit, bindings);
    } finally {
      this.#depth--;
    }
  }

  /** What a member is on every type of a union that has it. */
  memberTypes(types: Type[], name: string): Type[] {
    return gather(types, (type) => this.member(type, name)?.types() ?? []);
  }

  readonly instanceOf = derive((node: Class): ObjectType => this.#withBases(node), {
    inCycle: (node) => this.#withoutBases(node),
  });

  readonly #withoutBases = derive((node: Class): ObjectType => {
    const members = new Map<string, TypeMember>();
    for (const property of node.properties) {
      if (property.static || property.accessor === 'set') continue;
      members.set(property.name, {
        optional: property.optional ?? false,
        types: () => this.ofProperty(property),
      });
    }
    return { ...emptyObject(node.name), class: node, declarations: [node], members };
  });

  #withBases(node: Class): ObjectType {
    let type = this.#withoutBases(node);
    for (const base of this.definitions.lineage(node).slice(1, LIMITS.typeDepth)) {
      if (type.declarations.includes(base) || this.#depth >= LIMITS.typeDepth) continue;
      this.#depth++;
      try {
        type = extend(type, this.instanceOf(base));
      } finally {
        this.#depth--;
      }
    }
    for (const base of gather(node.heritage, (clause) => this.resolve(clause, unitOf(node)))) {
      if (base.kind !== 'object' || !type.declarations.includes(base.declarations[0]!))
        type = extend(type, base);
    }
    return type;
  }

  protected ofProperty(property: Property): Type[] {
    const { type, value, accessor, name, parent } = property;
    if (type) return this.resolve(type, unitOf(property));
    if (value) return accessor ? gather(this.of(value), (getter) => this.returned(getter)) : this.of(value);
    const writes = unitOf(property)
      .writes.get(name)
      ?.filter(({ owner }) => owner.parent === parent);
    return writes?.length === 1 ? this.of(writes[0]!.value) : [];
  }

  #resolveNode(node: TypeNode, unit: SourceUnit, bindings: Bindings | undefined): Type[] {
    const inner = (type: TypeNode): Type[] => this.resolve(type, unit, bindings);
    switch (node.kind) {
      case 'keyword':
        if (node.name === 'never') return [];
        return node.name === 'object' ? [{ ...emptyObject(), open: true }] : [{ kind: node.name }];
      case 'text':
        return [node];
      case 'union':
        return unique(gather(node.types, inner));
      case 'intersection':
        return node.types.map(inner).reduce(intersect);
      case 'array':
        return [{ kind: 'collection', items: () => inner(node.element) }];
      case 'signature':
        return [{ kind: 'function', signature: node, unit, bindings }];
      case 'shape':
        return [this.#ofShape(unit.shape(node.slot), unit, bindings)];
      case 'indexed':
        return orOther(this.memberTypes(inner(node.object), node.key));
      case 'typeof': {
        const [first = '', ...rest] = node.name.split('.');
        const read = unit.topLevel.get(first)?.writes[0]?.target;
        return orOther(
          rest.reduce((types, name) => this.memberTypes(types, name), read ? this.of(read) : []),
        );
      }
      case 'name':
        return (
          bindings?.get(node.name)?.() ??
          this.#ofName(node, unit, (at) => this.resolve(node.args?.[at], unit, bindings))
        );
      default:
        return OTHER;
    }
  }

  #ofShape(shape: Shape, unit: SourceUnit, bindings: Bindings | undefined): ObjectType {
    const members = new Map<string, TypeMember>();
    for (const { name, type, optional = false } of shape.members) {
      members.set(name, { optional, types: () => this.resolve(type, unit, bindings) });
    }
    const own = { ...emptyObject(shape.name), declarations: [shape], members, open: shape.open ?? false };
    return (shape.extends ?? []).flatMap((base) => this.resolve(base, unit, bindings)).reduce(extend, own);
  }

  #ofName(node: Named, unit: SourceUnit, argument: (position: number) => Type[]): Type[] {
    const args = (): Type[][] => node.args?.map((_, position) => argument(position)) ?? [];
    const target = this.#find(node, unit);
    switch (target?.kind) {
      case 'declared':
        return target.declarations
          .map(({ type, parameters }) => {
            const given = parameters?.map((name, at) => [name, () => orOther(argument(at))] as const);
            return this.resolve(type, target.unit, given && new Map(given));
          })
          .reduce(intersect);
      case 'library': {
        const [of] = /(?:^|\.)(?:infer|input|output)$/.test(target.name) ? (node.args ?? []) : [];
        const schema = of?.kind === 'typeof' ? unit.topLevel.get(of.name)?.writes[0]?.value : undefined;
        const inferred = schema ? inferredType(this.definitions, schema) : OTHER;
        return inferred.every(({ kind }) => kind !== 'other') ? inferred : [{ ...target, args }];
      }
      case 'value': {
        const value = this.definitions.of(target.expr);
        if (value.kind === 'class') return [this.instanceOf(value)];
        // An enum is the only object literal that is also a type.
        return value.kind === 'object' ? [{ kind: 'primitive' }] : OTHER;
      }
      case 'module':
        return OTHER;
    }
    if (node.from !== undefined || unit.topLevel.has(node.name.split('.')[0]!)) return OTHER;
    if (node.name === 'ReturnType' || node.name === 'InstanceType') {
      return orOther(gather(argument(0), (type) => this.returned(type)));
    }
    return utilityType(node.name, argument) ?? [{ kind: 'library', name: node.name, args }];
  }

  #find({ name, from }: Named, unit: SourceUnit): Target | undefined {
    const names = name.split('.');
    let target = from === undefined ? this.#local(unit, names.shift()!, 0) : this.#module(unit, from);
    for (const next of names) target = target && this.#inside(target, next, 0);
    // The types of a namespace are kept under their own names.
    return target ?? (names.length > 0 ? declaredIn(unit, names.at(-1)!) : undefined);
  }

  #local(unit: SourceUnit, name: string, depth: number): Target | undefined {
    const declared = declaredIn(unit, name);
    if (declared) return declared;
    const variable = unit.topLevel.get(name);
    const value = variable ? constantValue(variable) : unit.classes.find((item) => item.name === name);
    return value && this.#follow(value, depth);
  }

  #follow(given: Expr, depth: number): Target | undefined {
    const expr = unwrap(given);
    if (depth > LIMITS.typeDepth) return undefined;
    if (expr.kind === 'module') return this.#module(unitOf(expr), expr.specifier ?? '');
    if (expr.kind === 'ref') return this.#local(unitOf(expr), expr.variable.name, depth + 1);
    if (expr.kind === 'global') return declaredIn(unitOf(expr), expr.name);
    if (expr.kind !== 'member') return { kind: 'value', expr };
    const holder = this.#follow(expr.object, depth + 1);
    return holder && this.#inside(holder, expr.name, depth + 1);
  }

  #module(unit: SourceUnit, specifier: string): Target | undefined {
    const found = this.program.resolutions(unit.file).get(specifier);
    if (found?.kind === 'package') return { kind: 'library', package: found.name, name: '' };
    return found?.kind === 'file' ? { kind: 'module', unit: this.program.unit(found.file)! } : undefined;
  }

  #inside(holder: Target, name: string, depth: number): Target | undefined {
    if (holder.kind === 'library') return { ...holder, name: holder.name ? `${holder.name}.${name}` : name };
    if (holder.kind === 'value') return declaredIn(unitOf(holder.expr), name);
    const { unit } = holder;
    const declared = declaredIn(unit, name);
    if (declared ?? holder.kind === 'declared') return declared;
    const [starred] = unit.exports.has(name) ? [] : this.definitions.starredWith(unit, Mention.type, name);
    if (starred) return declaredIn(starred, name);
    const value = this.definitions.exported(unit, name)[0] ?? unit.exports.get('=')?.[0]?.value;
    if (value) return this.#follow(value, depth + 1);
    const library = unit.exports.get('*')?.map((star) => this.#follow(star.value, depth + 1));
    const found = library?.find((target) => target?.kind === 'library');
    return found && this.#inside(found, name, depth + 1);
  }
}

const declarationsIn = derive((unit: SourceUnit) => groupBy(unit.types, ({ name }) => name), { weak: true });

function declaredIn(unit: SourceUnit, name: string): Target | undefined {
  const declarations = declarationsIn(unit).get(name);
  return declarations && { kind: 'declared', unit, declarations };
}

function orOther(types: Type[]): Type[] {
  return types.length > 0 ? types : OTHER;
}
