import { append, grown, NO_ITEMS } from '../support/collections.js';
import { forEachChild } from './children.js';
import { nameOf } from './names.js';
import type {
  Assign,
  Call,
  Class,
  Export,
  Fn,
  Global,
  Index,
  Member,
  ModuleRef,
  Node,
  Property,
  Ref,
} from './syntax.js';
import type { Binding, FunctionNode } from './unpack.js';
import type { SourceUnit } from './unit.js';

/** Gives each node of a file its parent, and finds where every name is. A second linking makes every list anew. */
export class Links {
  readonly functions: Fn[] = [];
  readonly classes: Class[] = [];
  readonly modules: ModuleRef[] = [];
  readonly computedReads: Index[] = [];
  readonly reads = new Map<string, Member[]>();
  readonly writes = new Map<string, Assign[]>();
  readonly globals = new Map<string, Global[]>();
  readonly calls = new Map<string, Call[]>();
  readonly properties = new Map<string, Property[]>();
  readonly exports = new Map<string, Export[]>();
  readonly topLevel = new Map<string, Binding>();
  /** A call that stayed through an edit goes by another name now, as when an import is renamed. */
  hasRenamedCall = false;
  #parent: Node;
  #owner: Fn;
  readonly #calls: Call[] = [];

  constructor(
    private readonly unit: SourceUnit,
    private readonly variables: readonly Binding[],
  ) {
    this.#parent = this.#owner = unit.main;
    this.#visit(unit.main);
    for (const call of this.#calls.splice(0)) {
      const name = nameOf(call.callee);
      this.hasRenamedCall ||= (call.name ?? name) !== name;
      append(this.calls, (call.name = name), call);
    }
  }

  readonly #visit = (node: Node): void => {
    const parent = (node.parent = this.#parent);
    const owner = (node.owner = this.#owner);
    switch (node.kind) {
      case 'literal':
        return;
      case 'ref':
        return this.#use(node, parent);
      case 'global':
        return append(this.globals, node.name, node);
      case 'member':
        if (isTarget(node, parent)) append(this.writes, node.name, parent);
        else append(this.reads, node.name, node);
        break;
      case 'call':
        this.#calls.push(node);
        break;
      case 'property':
        append(this.properties, node.name, node);
        // An instance field is initialised by the constructor.
        if (parent.kind === 'class' && !node.static) this.#owner = parent.construct;
        break;
      case 'index':
        if (isTarget(node, parent)) append(this.writes, '', parent);
        else this.computedReads.push(node);
        break;
      case 'function':
        this.#enter(node);
        break;
      case 'return':
      case 'yield': {
        const fn = owner as Fn & FunctionNode;
        if (node.value) fn.results = grown(fn.results, node.value);
        break;
      }
      case 'class':
        this.classes.push(node);
        break;
      case 'module':
        this.modules.push(node);
        break;
      case 'export':
        append(this.exports, node.name, node);
    }
    this.#parent = node;
    forEachChild(node, this.#visit);
    this.#parent = parent;
    this.#owner = owner;
  };

  #use(ref: Ref, parent: Node): void {
    const variable = (ref.variable = this.variables[ref.slot]!);
    if (!isTarget(ref, parent)) return void (variable.uses = grown(variable.uses, ref));
    variable.assignments = grown(variable.assignments, parent);
    if (!parent.declares) return;
    variable.owner = this.#owner;
    if (parent.parent === this.unit.main) this.topLevel.set(variable.name, variable);
  }

  #enter(fn: Fn): void {
    fn.unit = this.unit;
    (fn as Fn & FunctionNode).results = NO_ITEMS;
    this.#owner = fn;
    this.functions.push(fn);
    for (const parameter of fn.parameters) {
      const variable = parameter.slot === undefined ? undefined : this.variables[parameter.slot];
      if (!variable) continue;
      variable.owner = fn;
      variable.parameter = parameter;
      variable.type = parameter.type;
    }
    const ownName = fn.selfSlot === undefined ? undefined : this.variables[fn.selfSlot];
    if (ownName && !ownName.parameter) ownName.owner = ownName.self = fn;
  }
}

function isTarget(node: Node, parent: Node): parent is Assign {
  return parent.kind === 'assign' && parent.target === node;
}
