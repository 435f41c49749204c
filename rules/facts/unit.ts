import { NO_ITEMS } from '../support/collections.js';
import { Dependency, runIn } from '../support/tracking/dependency.js';
import { isSame } from '../support/tracking/sameness.js';
import { Watch } from '../support/tracking/watch.js';
import type { DirectiveComment } from './directives.js';
import { graft, type Grafted } from './graft.js';
import { Lines } from './lines.js';
import { Links } from './link.js';
import { NameIndex } from './name-index.js';
import type { PackedFacts } from './packed.js';
import type { Summary } from './summarise.js';
import type { Class, Fn, Index, ModuleRef, Variable } from './syntax.js';
import type { Shape, TypeDeclaration } from './type-syntax.js';
import { Binding, unpack, type FunctionNode, type ListHolder } from './unpack.js';

interface Contents extends Pick<Links, 'functions' | 'classes' | 'modules' | 'computedReads'> {
  shapes: Shape[];
  types: TypeDeclaration[];
  directives: DirectiveComment[];
}

/** One file's summary, unpacked: every node knows its parent, and every name is indexed. */
export class SourceUnit {
  /** The file's top-level code, as a function. */
  readonly main: Fn;
  /** Changes with every edit, as positions do. */
  readonly version = new Dependency();
  readonly reads = new NameIndex(() => this.#links.reads, this.version);
  /** Assignments to a member, by its name; computed ones under the empty name. */
  readonly writes = new NameIndex(() => this.#links.writes, this.version);
  readonly globals = new NameIndex(() => this.#links.globals, this.version);
  readonly calls = new NameIndex(() => this.#links.calls, this.version);
  readonly properties = new NameIndex(() => this.#links.properties, this.version);
  readonly exports = new NameIndex(() => this.#links.exports, this.version);
  readonly topLevel = new NameIndex<Variable>(() => this.#links.topLevel, this.version);
  readonly watches = {
    lists: new Watch((holder: ListHolder) => holder.list),
    returned: new Watch((fn: FunctionNode) => fn.results),
    reads: new Watch((variable: Binding) => variable.uses),
    writes: new Watch((variable: Binding) => variable.assignments),
    contents: new Watch((name: keyof Contents) => this.#contents[name]),
  };

  /** How many nodes edits have brought in. */
  added = 0;

  readonly #variables: Binding[];
  readonly #shapes: Shape[];
  #links!: Links;
  #contents!: Contents;
  #lines!: Lines;

  constructor(
    readonly file: string,
    facts: PackedFacts,
  ) {
    const summary = unpack(facts);
    const { main, shapes, types } = summary;
    this.main = main;
    this.#variables = summary.variables.map(({ name, type }) => new Binding(name, type));
    this.#shapes = [...shapes];
    this.#link(summary, { variables: this.#variables, shapes, types });
  }

  get functions(): Fn[] {
    return this.#read('functions');
  }

  get classes(): Class[] {
    return this.#read('classes');
  }

  get modules(): ModuleRef[] {
    return this.#read('modules');
  }

  get computedReads(): Index[] {
    return this.#read('computedReads');
  }

  get shapes(): Shape[] {
    return this.#read('shapes');
  }

  get types(): TypeDeclaration[] {
    return this.#read('types');
  }

  get directives(): DirectiveComment[] {
    return this.#read('directives');
  }

  variable(slot: number | undefined): Variable | undefined {
    return slot === undefined ? undefined : this.#variables[slot];
  }

  shape(slot: number): Shape {
    return this.#shapes[slot]!;
  }

  lineAt(offset: number): number {
    this.version.observe();
    return this.#lines.lineAt(offset);
  }

  columnAt(offset: number): number {
    this.version.observe();
    return this.#lines.columnAt(offset);
  }

  /**
   * Moves on to another version of the file, and tells whatever read a part that is now different. False if a node
   * that stays has changed in a way that nothing watches, which leaves the unit of no further use.
   */
  update(facts: PackedFacts): boolean {
    const summary = unpack(facts);
    const stock = {
      main: this.main,
      variables: this.#variables,
      shapes: this.#shapes,
      types: this.#contents.types,
    };
    const grafted = graft(stock, summary);
    if (!grafted) return false;
    this.added += grafted.added;
    const kept = grafted.variables.filter(({ owner }) => owner !== undefined);
    const before = kept.map(declarationOf);
    this.#link(summary, grafted);
    if (
      this.#links.hasRenamedCall ||
      kept.some((variable, at) => !isSame(declarationOf(variable), before[at]))
    )
      return false;

    this.version.change();
    const { reads, writes, globals, calls, properties, exports, topLevel, watches } = this;
    for (const part of [
      reads,
      writes,
      globals,
      calls,
      properties,
      exports,
      topLevel,
      ...Object.values(watches),
    ])
      part.check();
    return true;
  }

  #link({ directives, lineLengths }: Summary, { variables, shapes, types }: Grafted): void {
    for (const variable of variables) {
      variable.owner = this.main;
      variable.parameter = variable.self = undefined;
      variable.uses = variable.assignments = NO_ITEMS;
    }
    // What asks for a file does not thereby depend on all of it.
    this.#links = runIn(undefined, () => new Links(this, this.#variables));
    const { functions, classes, modules, computedReads } = this.#links;
    this.#contents = { functions, classes, modules, computedReads, shapes, types, directives };
    this.#lines = new Lines(lineLengths);
  }

  #read<Name extends keyof Contents>(name: Name): Contents[Name] {
    this.watches.contents.observe(name);
    return this.#contents[name];
  }
}

function declarationOf({ owner, parameter, self, type }: Binding): unknown[] {
  return [owner, parameter, self, type];
}
