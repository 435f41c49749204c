import type { Expr, Fn, ModuleRef, Node, Operation, Ref, This, Variable } from '../../facts/syntax.js';
import { remember } from '../../support/collections.js';
import {
  callGiven,
  globalName,
  holderOf,
  rewrap,
  thisClass,
  thisOwner,
  unwrap,
} from '../../program/nodes.js';
import type { FlowGraph } from './flow-graph.js';
import { argumentAt, frameOf, type Frame, type Invocation } from './frame.js';
import { trim } from './inputs.js';
import { isOpaque, UNKNOWN, type ValueCell } from './value.js';

/** Backward flow: the functions and objects that an expression may hold. */
export class Values {
  readonly #unframed = new Map<Expr | Variable, ValueCell>();
  readonly #framed = new Map<Frame, Map<Expr | Variable, ValueCell>>();
  readonly #arguments = new Map<Fn | Frame, Map<number, ValueCell>>();
  #nothing: ValueCell | undefined;

  constructor(private readonly graph: FlowGraph) {}

  of(given: Expr, givenFrame?: Frame): ValueCell {
    const expr = unwrap(given);
    if (expr.kind === 'literal' || expr.kind === 'template')
      return (this.#nothing ??= this.graph.valueCell(expr));
    const frame = trim(expr, givenFrame);
    const cells = frame ? remember(this.#framed, frame, () => new Map()) : this.#unframed;
    const key = expr.kind === 'ref' ? expr.variable : expr;
    let cell = cells.get(key);
    if (!cell) cells.set(key, (cell = this.graph.valueCell(expr, (made) => this.#fill(made, expr, frame))));
    return cell;
  }

  /** One argument of a function, in one frame or from every call. */
  argument(fn: Fn, position: number, frame: Frame | undefined): ValueCell {
    const cells = remember(this.#arguments, frame ?? fn, () => new Map());
    return remember(cells, position, () =>
      this.graph.valueCell(fn, (cell) => {
        if (this.graph.relevance.isDataMethod(fn)) return cell.add(UNKNOWN);
        if (frame) return this.#pass(cell, frame, position, frame.caller);
        this.graph.invocations.of(fn).each((invocation) => this.#pass(cell, invocation, position, undefined));
        this.graph.invocations.suppliers(fn).into(cell);
      }),
    );
  }

  #pass(cell: ValueCell, invocation: Invocation, position: number, caller: Frame | undefined): void {
    const { source, args } = invocation;
    if (source?.position === position) {
      const values = this.of(source.expr, caller);
      return source.items ? this.graph.collections.itemsInto(values, cell) : values.into(cell);
    }
    if (!args) return cell.add(UNKNOWN);
    const argument = argumentAt(args, position);
    if (argument.forwarded) {
      const { fn, position: at } = argument.forwarded;
      this.argument(fn, at, frameOf(fn, caller)).into(cell);
    } else for (const expr of argument.exprs) this.of(expr, caller).into(cell);
  }

  #fill(cell: ValueCell, expr: Expr, frame: Frame | undefined): void {
    const { pool, members, calls, collections, relevance } = this.graph;
    if (!cell.mayGrow()) return;
    if ((expr.kind === 'object' || expr.kind === 'array') && relevance.isPlainData(expr)) return;
    const imported = this.graph.definitions.autoImports.definitionOf(expr);
    if (imported) return this.of(imported).into(cell);
    const include = (inner: Expr): void => this.of(inner, frame).into(cell);
    switch (expr.kind) {
      case 'ref':
        return this.#variable(cell, expr, frame);
      case 'member':
        return members.read(cell, expr, frame);
      case 'index':
        return members.readComputed(cell, expr, frame);
      case 'call':
        return calls.result(cell, expr, frame);
      case 'function':
        return cell.add(pool.made({ kind: 'function', node: expr, frame }));
      case 'class':
        return cell.add(pool.made({ kind: 'class', node: expr, frame }));
      case 'object':
        return cell.add(pool.made({ kind: 'object', node: expr, frame, plain: relevance.isPlain(expr) }));
      case 'array':
        return cell.add(pool.made({ kind: 'collection', node: expr, frame, plain: relevance.isPlain(expr) }));
      case 'this':
      case 'super':
        return this.#self(cell, expr, frame);
      case 'element':
      case 'spread':
        return collections.itemsInto(this.of(expr.value, frame), cell);
      case 'choice':
        return [expr.then, expr.else].forEach(include);
      case 'operation': {
        const [first] = expr.operands as Node[];
        if (first?.kind === 'yield' && first.value) this.graph.locators.yielded(cell, first.value, frame);
        return resultOperands(expr).forEach(include);
      }
      case 'assign':
      case 'rest':
        return include(expr.value);
      case 'module':
        return this.#module(cell, expr);
      case 'global':
        return cell.add(pool.library(expr.name, true));
    }
  }

  #variable(cell: ValueCell, { variable }: Ref, frame: Frame | undefined): void {
    const { self, writes, parameter, owner } = variable;
    if (variable.type && this.graph.relevance.isData(this.graph.types.resolve(variable.type, owner.unit)))
      return;
    if (self) this.of(self, frame).into(cell);
    for (const { value } of writes) this.of(value, frame).into(cell);
    if (!parameter) return;
    const bound = frameOf(owner, frame);
    if (parameter.default) this.of(parameter.default, frame).into(cell);
    if (parameter.rest) {
      // An edit may have removed its last read.
      const [node] = variable.reads;
      return node && cell.add(this.graph.pool.made({ kind: 'collection', node, frame: bound }));
    }
    this.argument(owner, owner.parameters.indexOf(parameter), bound).into(cell);
    const proxied = parameter === owner.parameters[0] ? proxyTarget(owner) : undefined;
    if (proxied) this.of(proxied).into(cell);
    if (owner.parent.kind === 'class' && owner.parent.decorators) this.graph.locators.inject(cell, variable);
  }

  #module(cell: ValueCell, module: ModuleRef): void {
    const { program, pool } = this.graph;
    const target = program.resolve(module);
    if (target.kind !== 'file')
      return cell.add(target.kind === 'package' ? pool.library(target.name, false) : UNKNOWN);
    const unit = program.unit(target.file)!;
    cell.add(pool.made({ kind: 'module', node: unit.main }));
    for (const { value } of unit.exports.get('=') ?? []) this.of(value).into(cell);
  }

  #self(cell: ValueCell, expr: This, frame: Frame | undefined): void {
    const { pool, definitions } = this.graph;
    const fn = thisOwner(expr);
    const self = thisClass(expr);
    const bound = frameOf(fn, frame);
    if (self?.static) {
      if (bound?.receiver && bound.receiver.kind !== 'super')
        return this.of(bound.receiver, bound.caller).into(cell);
      return definitions.family(self.class).forEach((node) => cell.add(pool.made({ kind: 'class', node })));
    }
    const general = self && pool.made({ kind: 'instance', node: self.class });
    if (bound?.receiver) {
      return this.of(bound.receiver, bound.caller).each((value) => {
        if (!general) cell.add(value);
        else if (value.kind === 'instance' && definitions.lineage(value.node).includes(general.node))
          cell.add(value);
        else if (isOpaque(value) || (value.kind === 'instance' && !value.frame)) cell.add(general);
      });
    }
    if (general)
      return cell.add(
        bound && fn === general.node.construct ? pool.made({ ...general, frame: bound }) : general,
      );
    const holder = holderOf(fn);
    if (holder) return this.of(holder, frame).into(cell);
    const { parent } = rewrap(fn);
    if (parent.kind === 'assign' && parent.target.kind === 'member')
      this.of(parent.target.object, frame).into(cell);
    else cell.add(pool.made({ kind: 'object', node: fn }));
    this.graph.invocations.of(fn).each(({ receiver }) => receiver && this.of(receiver).into(cell));
  }
}

/** The operands that may be the result, where that is an object or a function. */
export function resultOperands({ operator, operands }: Operation): Expr[] {
  if (operator === '||' || operator === '??' || operator === 'default') return operands;
  return operator === '&&' || operator === ',' ? operands.slice(-1) : [];
}

/** The object that a function is a trap for, as in `new Proxy(target, { get(target) {} })`. */
function proxyTarget(fn: Fn): Expr | undefined {
  const holder = holderOf(fn);
  const call = holder && callGiven(holder);
  return call && globalName(call.callee) === 'Proxy' ? call.args[0] : undefined;
}
