import type { Call, Expr, Fn, Member, ObjectLiteral, Variable } from '../../facts/syntax.js';
import { gather } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import { ITEM_METHODS, ITERATORS, SAME_ITEMS } from '../built-ins.js';
import { constantValue } from '../definitions.js';
import { callGiven, receiverOf, thisClass, unitOf, unwrap } from '../nodes.js';
import { LIMITS } from '../../model/limits.js';
import { DeclaredTypes } from './declared-types.js';
import { emptyObject, isNullish, present, type ObjectType, type Type, type TypeMember } from './type.js';
import { utilityType } from './utility-types.js';

const PRIMITIVE: Type[] = [{ kind: 'primitive' }];

/** The declared type of an expression, and what follows from declarations without any inference. */
export class Types extends DeclaredTypes {
  #steps = 0;
  #depth = 0;

  of(expr: Expr): Type[] {
    if (this.#depth > 0) return this.#within(expr);
    return this.#known(expr.kind === 'ref' ? expr.variable : expr);
  }

  readonly #known = derive((subject: Expr | Variable): Type[] => {
    // Checking an answer after an edit may come here in the middle of another question.
    const [steps, depth] = [this.#steps, this.#depth];
    [this.#steps, this.#depth] = [1, 1];
    try {
      return 'kind' in subject ? this.#of(subject) : this.#ofVariable(subject);
    } finally {
      [this.#steps, this.#depth] = [steps, depth];
    }
  });

  #within(expr: Expr): Type[] {
    if (this.#steps++ > LIMITS.typeSteps) return [];
    this.#depth++;
    try {
      return this.#of(expr);
    } finally {
      this.#depth--;
    }
  }

  member(type: Type, name: string): TypeMember | undefined {
    if (type.kind === 'object') return type.members.get(name);
    if (type.kind === 'collection' && (type.record ?? /^\d+$/.test(name))) {
      return { optional: true, types: type.items };
    }
    const property = type.kind === 'class' ? this.definitions.classMember(type.class, name, true) : undefined;
    return property && { optional: false, types: () => this.ofProperty(property) };
  }

  /** What a call of a function, or `new` of a class, gives. */
  returned(type: Type): Type[] {
    if (type.kind === 'class') return [this.instanceOf(type.class)];
    if (type.kind !== 'function') return [];
    const { returns, returned } = type.signature as Partial<Fn>;
    return returns ? this.resolve(returns, type.unit, type.bindings) : this.#ofEither(returned ?? []);
  }

  /** Only a declaration or a `?.` says so. A type that could not be resolved is no evidence. */
  mayBeUndefined(expr: Expr): boolean {
    if (expr.kind === 'cast') return this.of(expr).some(({ kind }) => kind === 'undefined');
    if (expr.kind === 'operation' && /^(?:\?\?|\|\||default)$/.test(expr.operator)) {
      return this.mayBeUndefined(expr.operands.at(-1)!);
    }
    if (expr.kind === 'member') {
      for (let link: Expr = expr; link.kind === 'member'; link = link.object) if (link.optional) return true;
      if (
        this.of(expr.object).some((type) => type.kind === 'object' && type.members.get(expr.name)?.optional)
      )
        return true;
    }
    if (expr.kind === 'ref') {
      const { parameter, type } = expr.variable;
      if (parameter?.optional) return !parameter.default;
      const value = type ? undefined : constantValue(expr.variable);
      if (value && value.kind !== 'ref') return this.mayBeUndefined(value);
    }
    return this.of(expr).some(({ kind }) => kind === 'undefined');
  }

  #of(expr: Expr): Type[] {
    switch (expr.kind) {
      case 'ref':
        return this.#ofVariable(expr.variable);
      case 'member':
        return this.#ofMember(expr);
      case 'call':
        return this.#ofCall(expr);
      case 'await':
      case 'assign':
        return this.of(expr.value);
      case 'cast':
        // `value!` is lowered to a `NonNullable` with no argument.
        if (expr.type.kind === 'name' && expr.type.name === 'NonNullable' && !expr.type.args) {
          return present(this.of(expr.value));
        }
        return this.resolve(expr.type, unitOf(expr));
      case 'this': {
        const self = thisClass(expr);
        if (!self) return [];
        return [self.static ? { kind: 'class', class: self.class } : this.instanceOf(self.class)];
      }
      case 'element':
      case 'index':
        return itemsOf(this.of(expr.kind === 'index' ? expr.object : expr.value));
      case 'choice':
        return this.#ofEither([expr.then, expr.else]);
      case 'operation': {
        if (!/^(?:\?\?|\|\||default)$/.test(expr.operator)) return [];
        const types = this.#ofEither(expr.operands);
        return this.of(expr.operands.at(-1)!).some(isNullish) ? types : present(types);
      }
      case 'global': {
        const imported = this.definitions.autoImports.definitionOf(expr);
        return imported ? this.of(imported) : [];
      }
      case 'function':
        return [{ kind: 'function', signature: expr, unit: expr.unit }];
      case 'class':
        return [{ kind: 'class', class: expr }];
      case 'object':
        return [this.#ofLiteral(expr)];
      case 'array':
        return [{ kind: 'collection', items: () => this.#ofEither(expr.items) }];
      case 'template':
        return PRIMITIVE;
      case 'literal':
        return expr.value == null ? [{ kind: expr.value === null ? 'null' : 'undefined' }] : PRIMITIVE;
      default:
        return [];
    }
  }

  #ofEither(choices: Expr[]): Type[] {
    const types = choices.map((choice) => this.of(choice));
    return types.some(({ length }) => length === 0) ? [] : types.flat();
  }

  #ofVariable(variable: Variable): Type[] {
    const { type, owner, parameter, self } = variable;
    if (type) return this.resolve(type, owner.unit);
    if (parameter)
      return parameter.default ? [] : this.#contextual(owner, owner.parameters.indexOf(parameter));
    const value = self ?? constantValue(variable);
    return value ? this.of(value) : [];
  }

  /** The type that a callback's parameter gets from the call that it is written in. */
  #contextual(fn: Fn, position: number): Type[] {
    const call = callGiven(fn);
    if (!call) return [];
    const receiver = receiverOf(call);
    if (receiver && ITERATORS.get(call.name) === position) return itemsOf(this.of(receiver));
    const parameterTypes = (type: Type, at: number): Type[] =>
      type.kind === 'function'
        ? this.resolve(type.signature.parameters[at]?.type, type.unit, type.bindings)
        : [];
    return this.of(call.callee)
      .flatMap((callee) => parameterTypes(callee, call.args.indexOf(fn)))
      .flatMap((callback) => parameterTypes(callback, position));
  }

  #ofMember(expr: Member): Type[] {
    const object = unwrap(expr.object);
    const isImport = (object.kind === 'ref' ? constantValue(object.variable) : object)?.kind === 'module';
    const imported = isImport ? this.definitions.step(expr) : undefined;
    return imported ? this.of(imported) : this.memberTypes(this.of(expr.object), expr.name);
  }

  #ofCall(call: Call): Type[] {
    const argument = (at: number): Type[] => this.resolve(call.typeArgs?.[at], unitOf(call));
    const callee = unwrap(call.callee);
    if (callee.kind === 'global' && call.form === 'new') {
      if (callee.name === 'Proxy') return call.args[0] ? this.of(call.args[0]) : [];
      return utilityType(callee.name, argument) ?? [{ kind: 'library', name: callee.name, args: () => [] }];
    }
    let callees: Type[];
    if (callee.kind === 'member') {
      const receiver = this.of(callee.object);
      const lists = receiver.filter((type) => type.kind === 'collection' && !type.record);
      if (lists.length > 0)
        return ITEM_METHODS.has(call.name) ? itemsOf(lists) : SAME_ITEMS.has(call.name) ? lists : [];
      callees = receiver.length > 0 ? this.memberTypes(receiver, callee.name) : this.#imported(callee);
    } else callees = this.of(call.callee);
    const types = gather(callees, (type) => this.returned(type));
    // `get<Service>(key)`: the one type argument of a call that says nothing else is its result.
    const isVague = present(types).every(({ kind }) => kind === 'unknown' || kind === 'any');
    return isVague && call.typeArgs?.length === 1 && call.form !== 'new' && callees.length > 0
      ? argument(0)
      : types;
  }

  #imported(callee: Member): Type[] {
    const found = this.definitions.step(callee);
    return found ? this.of(found) : [];
  }

  #ofLiteral(literal: ObjectLiteral): ObjectType {
    const members = new Map<string, TypeMember>();
    for (const property of literal.properties) {
      if (property.kind !== 'property') members.clear();
      else members.set(property.name, { optional: false, types: () => this.ofProperty(property) });
    }
    const open = literal.properties.some(({ kind }) => kind !== 'property');
    return { ...emptyObject(), declarations: [literal], members, open };
  }
}

function itemsOf(types: Type[]): Type[] {
  return gather(types, (type) => (type.kind === 'collection' ? type.items() : []));
}
