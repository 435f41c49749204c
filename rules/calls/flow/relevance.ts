import { Mention } from '../../facts/keys.js';
import type { ArrayLiteral, Call, Expr, Fn, Member, ObjectLiteral } from '../../facts/syntax.js';
import { derive } from '../../support/tracking/derive.js';
import { constantValue, type Definitions } from '../../program/definitions.js';
import { callGiven, callOf, chainNames, isModule, receiverOf, rewrap, unwrap } from '../../program/nodes.js';
import { present, type Type } from '../../program/types/type.js';
import { COMMON_METHODS, ITEM_METHODS } from '../../program/built-ins.js';
import { LIMITS } from '../../model/limits.js';
import type { FlowGraph } from './flow-graph.js';
import { isCalled } from './places.js';
import { isDataType, isKnownGlobal } from './data-types.js';

export const CODE_WORD =
  /fn|func|handle|callback|cb$|listener|action|impl|run|exec|hook|job|task|method|resolve|middleware|step|work/i;
export const TABLE_WORD = /(?:object|table|entity|collection|model|resource)(?:_?name)?$/i;

/**
 * Keeps rows, filters and text out of value flow, which is after functions. Most of a program is such data,
 * and following it would cost many times what the call graph does.
 */
export class Relevance {
  constructor(private readonly graph: FlowGraph) {}

  /** A read of `map`, `get` or `push` that cannot be one of the project's own methods. */
  isBuiltInMethod({ object, name }: Member): boolean {
    if (!COMMON_METHODS.has(name)) return false;
    const { program, types, definitions } = this.graph;
    if (unwrap(object).kind === 'module' || definitions.of(object).kind === 'module') return false;
    return (
      isBuiltIn(types.of(object)) ||
      (this.#ownMethods(name).length === 0 && program.writes(name).length === 0)
    );
  }

  /** Whether a call that looks like `list.map(callback)` may be of a method of the project that takes a function. */
  mayTakeCallback(call: Call): boolean {
    const first = unwrap(call.args[0] ?? call);
    const isWritten = first.kind === 'function' || first.kind === 'global';
    return !isWritten || !receiverOf(call) || this.#hasTaker(call.name);
  }

  readonly #hasTaker = derive((name: string): boolean =>
    this.#ownMethods(name).some(
      ({ parameters: [taken], unit }) =>
        taken !== undefined &&
        (this.graph.types.resolve(taken.type, unit).some(({ kind }) => kind === 'function') ||
          (!taken.type && CODE_WORD.test(taken.name)) ||
          unit.variable(taken.slot)!.reads.some(callOf)),
    ),
  );

  /** An engine's own `update(object, patch, options)`: it is given data, by very many callers. */
  isDataMethod({ name, parent, parameters }: Fn): boolean {
    return (
      parent.kind === 'property' &&
      this.graph.adapters.dataCalls.has(name) &&
      TABLE_WORD.test(parameters[0]?.name ?? '')
    );
  }

  /** A call of such a method, as far as its own text shows. */
  isDataCall(call: Call): boolean {
    const { adapters, definitions } = this.graph;
    const [table] = call.args;
    if (!table || !receiverOf(call) || !adapters.dataCalls.has(call.name)) return false;
    const named = unwrap(table);
    const name = named.kind === 'ref' ? named.variable.name : named.kind === 'member' ? named.name : '';
    return TABLE_WORD.test(name) || /^\w+$/.test(definitions.textOf(table) ?? '');
  }

  /** Whether a call looks like `app.post('/path', handler)`. That is an entry, so the handler is not followed into the router. */
  isRoute(call: Call): boolean {
    const path = call.args[0] && unwrap(call.args[0]);
    const text =
      path?.kind === 'template' ? path.parts.join('') : path && this.graph.definitions.textOf(path);
    return (
      /^(?:get|post|put|patch|delete|all)$/.test(call.name) &&
      receiverOf(call) !== undefined &&
      text?.startsWith('/') === true
    );
  }

  /** An object or a list that is written with nothing but scalars, and that is not added to. */
  isPlainData(literal: Expr): boolean {
    const { parent } = rewrap(literal);
    const isKept =
      parent.kind === 'assign' ||
      parent.kind === 'export' ||
      (parent.kind === 'property' && parent.parent.kind === 'class');
    return !isKept && this.#isScalarTree(literal);
  }

  /** An object or a list with no function written in it, nor in the objects and lists that are. */
  isPlain(given: Expr): boolean {
    const expr = unwrap(given);
    if (expr.kind === 'object' || expr.kind === 'array') return this.#hasPlainParts(expr);
    const found = expr.kind === 'ref' ? this.graph.definitions.of(expr) : expr;
    return (
      found.kind !== 'function' && found.kind !== 'class' && !(found.kind === 'call' && found.name === 'bind')
    );
  }

  readonly #hasPlainParts = derive((literal: ObjectLiteral | ArrayLiteral): boolean => {
    const parts = literal.kind === 'object' ? literal.properties.map(({ value }) => value!) : literal.items;
    return parts.every((part) => this.isPlain(part) && !this.#isInstance(part));
  });

  /** An object whose members are all of a kind, as a table of handlers or of routes is. */
  readonly isTable = derive((literal: ObjectLiteral): boolean => {
    const { parent } = rewrap(literal);
    const isCode = ({ kind, value }: ObjectLiteral['properties'][number]): boolean => {
      const found = this.graph.definitions.of(value!);
      return (
        kind === 'property' &&
        (!this.isPlain(found) ||
          (found.kind === 'call' && (found.form === 'new' || found.args.some((arg) => !this.isPlain(arg)))))
      );
    };
    const { properties } = literal;
    if (properties.length > 0) return properties.filter(isCode).length * 2 > properties.length;
    // An empty one is filled by computed keys: a registry if it outlives the call, and else a copy of some data.
    const variable =
      parent.kind === 'assign' && parent.target.kind === 'ref' ? parent.target.variable : undefined;
    return (
      !variable ||
      isModule(variable.owner) ||
      variable.reads.some(({ owner }) => owner !== variable.owner && owner.name)
    );
  });

  /** The package that a chain such as `z.string().optional()` starts from. Its links need no evaluating. */
  packageOfChain(expr: Expr): string | undefined {
    let link = unwrap(expr);
    while (link.kind === 'call' || link.kind === 'member') {
      if (
        link.kind === 'call' &&
        (this.graph.adapters.lookups.has(link.name) ||
          (this.graph.wrappers.mayWrap(link) &&
            link.args.some((arg) => !this.isPlain(arg) && unwrap(arg).kind !== 'object')))
      )
        return undefined;
      if (link.kind === 'member' && unwrap(link.object).kind !== 'call' && !callOf(link)) return undefined;
      link = unwrap(link.kind === 'call' ? link.callee : link.object);
    }
    const source = link.kind === 'ref' ? constantValue(link.variable) : undefined;
    const module = source?.kind === 'member' ? source.object : source;
    const target = module?.kind === 'module' ? this.graph.program.resolve(module) : undefined;
    return target?.kind === 'package' ? target.name : undefined;
  }

  /** The reads of a name that may give a function. A popular name is looked for only where a service may be. */
  readonly codeReads = derive((name: string): Member[] => {
    const reads = this.graph.program.reads(name);
    const isPopular = reads.length > LIMITS.everydayReads;
    return reads.filter((read) => (!isPopular || this.#isServiceUse(read)) && this.#mayBeCode(read));
  });

  /** Whether a declared type has no place for a function, at any depth. */
  isData(types: Type[]): boolean {
    const known = present(types);
    return known.length > 0 && known.every(this.#isDataType);
  }

  readonly #isDataType = derive(isDataType, { weak: true });

  /** Whether an assigned value shows that it is a function, or an object that has some. */
  readonly isCode = derive((value: Expr): boolean => {
    const found = this.graph.definitions.of(value);
    if (!this.isPlain(found) || found.kind === 'this') return true;
    if (found.kind === 'call' && (found.form === 'new' || found.args.some((arg) => !this.isPlain(arg))))
      return !COMMON_METHODS.has(found.name);
    return this.graph.types
      .of(value)
      .some((type) => type.kind === 'function' || (type.kind === 'object' && type.class));
  });

  #isInstance(expr: Expr): boolean {
    const { definitions } = this.graph;
    const found = definitions.of(expr);
    return found.kind === 'call' && found.form === 'new' && definitions.of(found.callee).kind === 'class';
  }

  #isServiceUse(read: Member): boolean {
    const object = unwrap(read.object);
    if (object.kind === 'module' || object.kind === 'this' || object.kind === 'super') return true;
    const declared = present(this.graph.types.of(read.object));
    if (declared.length > 0 && declared.every((type) => type.kind === 'object' && !type.open)) {
      const members = this.graph.types.memberTypes(declared, read.name);
      if (members.some(({ kind }) => kind === 'function')) return true;
      if (
        members.length > 0 &&
        members.every(({ kind }) => kind !== 'any' && kind !== 'other' && kind !== 'library')
      )
        return false;
    }
    const given = callGiven(read);
    if (isCalled(read) || (given && this.#callsArgument(given, rewrap(read))))
      return !this.#isFromData(object, 0);
    const found = this.graph.definitions.of(object);
    return found.kind === 'module' || (found.kind === 'object' && !this.isPlain(found));
  }

  #callsArgument(call: Call, argument: Expr): boolean {
    const position = call.args.indexOf(argument);
    if (position === 0 && this.graph.calls.runsCallbacks(call)) return true;
    const fn = this.graph.definitions.functionOf(call.callee);
    return fn?.unit.variable(fn.parameters[position]?.slot)?.reads.some((read) => isCalled(read)) ?? false;
  }

  /** A row, a text or a list, or a member of one. */
  #isFromData(given: Expr, depth: number): boolean {
    const expr = unwrap(given);
    if (depth > LIMITS.dataMemberDepth) return false;
    switch (expr.kind) {
      case 'ref': {
        const value = constantValue(expr.variable);
        return value !== undefined && !isModule(expr.variable.owner) && this.#isFromData(value, depth + 1);
      }
      case 'member':
      case 'index':
        return this.#isFromData(expr.object, depth + 1);
      case 'call':
        return this.isDataCall(expr) || (COMMON_METHODS.has(expr.name) && !ITEM_METHODS.has(expr.name));
      case 'operation':
        return expr.operands.some(
          (operand) =>
            operand.kind === 'array' || (operand.kind === 'literal' && typeof operand.value === 'string'),
        );
      default:
        return expr.kind === 'array' || expr.kind === 'literal' || expr.kind === 'template';
    }
  }

  #mayBeCode(read: Member): boolean {
    const call = callOf(read);
    if (call && isBuiltInByArgument(call, this.graph.definitions)) return false;
    if (call && this.graph.calls.runsCallbacks(call) && !this.mayTakeCallback(call)) return false;
    const { types } = this.graph;
    const { parent } = rewrap(read);
    if (
      parent.kind === 'template' ||
      parent.kind === 'index' ||
      parent.kind === 'arm' ||
      parent.kind === 'element'
    )
      return false;
    if (parent.kind === 'operation' && /^(?:other|!|==|!=|<|delete)$/.test(parent.operator)) return false;
    if (parent.kind === 'member' && !/^(?:call|apply|bind)$/.test(parent.name)) return false;
    if (this.packageOfChain(read)) return false;
    const holders = present(types.of(read.object));
    if (
      isBuiltIn(holders) ||
      (holders.length > 0 &&
        holders.every((type) => type.kind === 'library' && !type.package && isKnownGlobal(type.name)))
    )
      return false;
    return !isScalar(types.memberTypes(holders, read.name));
  }

  #isScalarTree(given: Expr): boolean {
    const expr = unwrap(given);
    if (expr.kind === 'object') {
      return (
        expr.properties.length > 0 &&
        expr.properties.every((item) => item.kind === 'property' && this.#isScalarTree(item.value!))
      );
    }
    if (expr.kind === 'array')
      return expr.items.length > 0 && expr.items.every((item) => this.#isScalarTree(item));
    return expr.kind === 'literal' || expr.kind === 'template' || isScalar(this.graph.types.of(expr));
  }

  /** An export is a method too, of its module's namespace. */
  readonly #ownMethods = derive((name: string): Fn[] => {
    const { program, definitions } = this.graph;
    const exported = program
      .unitsWith(Mention.export, name)
      .flatMap(({ exports }) => exports.get(name) ?? []);
    return [...program.properties(name), ...exported].flatMap(
      ({ value }) => (value && definitions.functionOf(value)) ?? [],
    );
  });
}

export function isScalar(types: Type[]): boolean {
  const known = present(types);
  return known.length > 0 && known.every(({ kind }) => kind === 'primitive' || kind === 'text');
}

function isBuiltIn(types: Type[]): boolean {
  const known = present(types);
  return (
    known.length > 0 && known.every((type) => (type.kind === 'collection' ? !type.record : isScalar([type])))
  );
}

/** `method.bind(this)` and `text.match(/pattern/)`, whatever the project's own `bind` and `match` are. */
function isBuiltInByArgument(call: Call, definitions: Definitions): boolean {
  const first = call.args[0] && definitions.of(call.args[0]);
  if (first?.kind === 'operation' && first.operands.length === 0) return COMMON_METHODS.has(call.name);
  const method = call.name === 'bind' ? unwrap(receiverOf(call)!) : undefined;
  return (
    method?.kind === 'member' &&
    call.args[0] !== undefined &&
    chainNames(method.object).join() === chainNames(call.args[0]).join()
  );
}
