import { LIMITS } from '../model/limits.js';
import type { TS } from './compiler.js';
import { Mention, Trait } from './keys.js';
import type { Assign, Expr, Global, Literal, Member, ModuleRef, Operation, Ref } from './syntax.js';
import { draft } from './syntax.js';
import type { Shape, TypeDeclaration, TypeNode } from './type-syntax.js';

const LINKS_IN_A_LEVEL = 3;

export class NestingError extends Error {
  constructor(readonly offset: number) {
    super(`code is nested more than ${LIMITS.syntaxDepth} levels deep`);
  }
}

interface LexicalScope {
  names: Map<string, number> | undefined;
  outer: LexicalScope | undefined;
  isFunction: boolean;
}

/** The state of lowering one file: its scopes, and the tables that its summary is made of. */
export class Lowering {
  readonly variables: { name: string; type?: TypeNode }[] = [];
  readonly shapes: Shape[] = [];
  readonly types: TypeDeclaration[] = [];
  readonly keys = new Set<string>();
  readonly specifiers = new Set<string>();
  /** The constraints of the type parameters in scope, which stand in for them. */
  typeParameters: ReadonlyMap<string, TypeNode> = new Map();
  private scope: LexicalScope = { names: undefined, outer: undefined, isFunction: true };
  private readonly unbound: { node: Ref; name: string; scope: LexicalScope }[] = [];
  private readonly computed = new Set<string | undefined>();
  private depth = 0;

  constructor(readonly source: TS.SourceFile) {}

  start(node: TS.Node): number {
    return node.getStart(this.source);
  }

  mention(how: Mention, name: string): void {
    this.keys.add(how + name);
  }

  /** A link of a flat chain, as in `app.get().post()`, takes less of the stack than a level of real nesting. */
  descend(node: TS.Node, isLink = false): void {
    this.depth += isLink ? 1 : LINKS_IN_A_LEVEL;
    if (this.depth > LIMITS.syntaxDepth * LINKS_IN_A_LEVEL) throw new NestingError(node.pos);
  }

  ascend(isLink = false): void {
    this.depth -= isLink ? 1 : LINKS_IN_A_LEVEL;
  }

  openScope(isFunction = false): void {
    this.scope = { names: undefined, outer: this.scope, isFunction };
  }

  closeScope(): void {
    this.scope = this.scope.outer ?? this.scope;
  }

  declare(name: string, type?: TypeNode, hoisted = false): number {
    let scope = this.scope;
    while (hoisted && !scope.isFunction && scope.outer) scope = scope.outer;
    const names = (scope.names ??= new Map<string, number>());
    const slot = names.get(name) ?? this.temporary(type, name);
    names.set(name, slot);
    return slot;
  }

  temporary(type?: TypeNode, name = ''): number {
    return this.variables.push({ name, type }) - 1;
  }

  /** A name may be used above its declaration, so it is bound once the whole file has been seen. */
  lookup(name: string): Ref {
    const node = ref(-1);
    this.unbound.push({ node, name, scope: this.scope });
    return node;
  }

  bindNames(): void {
    for (const { node, name, scope } of this.unbound) {
      let slot: number | undefined;
      for (let at: LexicalScope | undefined = scope; at && slot === undefined; at = at.outer) {
        slot = at.names?.get(name);
      }
      if (slot !== undefined) node.slot = slot;
      else {
        this.mention(Mention.global, name);
        Object.assign(node, { slot: undefined }, draft<Global>({ kind: 'global', name }));
      }
    }
  }

  member(object: Expr, name: string, end: number, optional?: true): Member {
    this.mention(Mention.read, name);
    return draft<Member>({ kind: 'member', object, name, end, optional });
  }

  module(specifier: string | undefined, node: TS.Node): ModuleRef {
    if (specifier === undefined) this.mention(Mention.trait, Trait.dynamic);
    else this.specifiers.add(specifier);
    return draft<ModuleRef>({ kind: 'module', specifier, start: this.start(node) });
  }

  /** Notes a call of `x[key]`, of `x[key].call`, or of a variable that holds `x[key]`. */
  noteCallee(callee: Expr, name: string | undefined): void {
    const viaMethod = callee.kind === 'member' && /^(?:call|apply|bind)$/.test(callee.name);
    if (
      viaMethod
        ? this.computed.size > 0 || isComputed(callee.object)
        : callee.kind === 'index' || this.computed.has(name)
    ) {
      this.mention(Mention.trait, Trait.computedCall);
    }
  }

  noteBinding(name: string, value: Expr): void {
    if (isComputed(value)) this.computed.add(name);
    const isWord =
      value.kind === 'literal' && typeof value.value === 'string' && /^\w{1,40}$/.test(value.value);
    if (isWord) this.mention(Mention.text, value.value as string);
  }

  assign(target: Expr, value: Expr, node: TS.Node, declares?: true): Assign {
    return draft<Assign>({ kind: 'assign', target, value, start: this.start(node), end: node.end, declares });
  }
}

function isComputed(expr: Expr): boolean {
  if (expr.kind === 'cast') return isComputed(expr.value);
  return expr.kind === 'index' || (expr.kind === 'operation' && expr.operands.some(isComputed));
}

export function ref(slot: number): Ref {
  return draft<Ref>({ kind: 'ref', slot });
}

export function literal(value?: Literal['value']): Literal {
  return draft<Literal>({ kind: 'literal', value });
}

export function operation(operator: Operation['operator'], ...operands: Expr[]): Operation {
  return draft<Operation>({ kind: 'operation', operator, operands });
}
