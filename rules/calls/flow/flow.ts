import type { Call, Class, Expr, Fn, Index, Member } from '../../facts/syntax.js';
import { append, unique } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import { compareNodes, unitOf, unwrap } from '../../program/nodes.js';
import { present, type ObjectType, type Type } from '../../program/types/type.js';
import { calleesOf, invocationOf, type Target } from './calls.js';
import type { FlowGraph } from './flow-graph.js';
import type { Frame, Frames, Term } from './frame.js';
import type { Sighting } from './invocations.js';
import { inputsOf } from './inputs.js';
import { keysOf, type Keys } from './keys.js';
import type { Place } from './place.js';
import { isOpaque, type Value } from './value.js';

type Declaration = ObjectType['declarations'][number];

/** Value flow, solved: what an expression holds, where a value goes, and what a call runs. */
export class Flow {
  constructor(private readonly graph: FlowGraph) {}

  get frames(): Frames {
    return this.graph.frames;
  }

  values({ expr, frame }: Term): readonly Value[] {
    return this.graph.solver.solve(this.graph.values.of(expr, frame));
  }

  /** Where the function, class, object or collection that an expression makes may go. */
  places(subject: Expr): readonly Place[] {
    return this.graph.solver.solve(this.graph.places.of(subject));
  }

  sightings(fn: Fn): readonly Sighting[] {
    return this.graph.solver.solve(this.graph.invocations.of(fn));
  }

  keys({ expr, frame }: Term): Keys {
    return keysOf(this.graph.definitions, expr, frame);
  }

  /** What a call runs by value flow alone. */
  targets(call: Call, frame?: Frame): readonly Target[] {
    const { solver, calls } = this.graph;
    const all = solver.solve(calls.targets(call));
    // No caller can narrow a call that runs one function, and closes over nothing.
    return !frame || (all.length === 1 && !all[0]!.outer && !mayBeMissing(call))
      ? all
      : solver.solve(calls.targets(call, frame));
  }

  /** The analysed functions that a call runs, each as a frame that binds its parameters. */
  callees({ expr, frame }: Term): Frame[] {
    const call = unwrap(expr);
    if (call.kind !== 'call') return [];
    let targets = this.targets(call, frame);
    const callee = unwrap(call.callee);
    if (targets.length === 0 && callee.kind === 'member') {
      targets = this.implementations(callee).map((fn) => ({
        invocation: invocationOf(fn, call, callee),
        outer: undefined,
      }));
    }
    const frames = targets.map(({ invocation, outer }) => this.frames.of(invocation, frame, outer));
    return unique(frames).sort((a, b) => compareNodes(a.fn, b.fn));
  }

  /** Whether all that a call may run is analysed and known. */
  isSettled(call: Call, frame?: Frame): boolean {
    const isKnown = (within?: Frame): boolean =>
      !calleesOf(call).some((expr) => this.values({ expr, frame: within }).some(isOpaque));
    return this.targets(call, frame).length > 0 && (isKnown() || (frame !== undefined && isKnown(frame)));
  }

  /** The classes of the messages for which a bus runs a method. */
  messagesOf(fn: Fn): Class[] {
    return this.graph.buses.messagesOf(fn);
  }

  /** The reads of a member that may give a function. */
  codeReads(name: string): Member[] {
    return this.graph.relevance.codeReads(name);
  }

  /** An engine's own method, whose callers are the sites. */
  isDataMethod(fn: Fn): boolean {
    return this.graph.relevance.isDataMethod(fn);
  }

  runsCallbacks(call: Call): boolean {
    return this.graph.calls.runsCallbacks(call);
  }

  /** The methods that implement or override a member of the receiver's declared type. */
  implementations(read: Member): Fn[] {
    const declared = this.objectTypes(read.object).filter(({ members }) => members.has(read.name));
    if (declared.length === 0) return [];
    const byDeclaration = this.#implementers(read.name);
    const hasMember = (item: Declaration): boolean =>
      'members' in item && item.members.some(({ name }) => name === read.name);
    // An intersection has no name of its own, and is implemented by whatever implements the part with the member.
    const wanted = declared.flatMap(({ name, declarations }) => [
      declarations[0],
      ...(name ? [] : [declarations.find(hasMember)]),
    ]);
    return unique(wanted.flatMap((declaration) => (declaration && byDeclaration.get(declaration)) ?? []));
  }

  /** The methods of one name, under each type that their class or object is declared to be. */
  readonly #implementers = derive((name: string): Map<Declaration, Fn[]> => {
    const { program, definitions, types } = this.graph;

    const found = new Map<Declaration, Fn[]>();
    for (const { value, parent } of program.properties(name)) {
      const fn = value && definitions.functionOf(value);
      if (!fn || fn.bodiless) continue;
      const own = parent.kind === 'class' ? [types.instanceOf(parent)] : this.expectedTypes(parent as Expr);
      for (const item of own.flatMap((type) => (type.kind === 'object' ? type.declarations : [])))
        append(found, item, fn);
    }
    return found;
  });

  objectTypes(expr: Expr): ObjectType[] {
    return this.graph.types.of(expr).filter((type) => type.kind === 'object');
  }

  /** The type that the position of an expression declares for it. */
  expectedTypes(expr: Expr): Type[] {
    const { types } = this.graph;
    const unit = unitOf(expr);
    const { parent } = expr;
    if (parent.kind === 'cast') return types.resolve(parent.type, unit);
    if (parent.kind === 'return') return types.resolve(expr.owner.returns, unit);
    if (parent.kind === 'property') return types.resolve(parent.type, unit);
    const target = parent.kind === 'assign' ? parent.target : undefined;
    return target && (target.kind !== 'ref' || target.variable.type) ? types.of(target) : [];
  }

  /** The packages that a value comes from, by its declared type or else by value flow. */
  packagesOf(expr: Expr, frame?: Frame): string[] {
    const declared = this.#declaredPackages(expr);
    if (declared.length > 0) return unique(declared).sort();
    const found = this.values({ expr, frame }).flatMap((value) => {
      if (value.kind === 'instance') return packagesIn(this.graph.types.instanceOf(value.node));
      return value.kind === 'library' && !value.global ? [value.name] : [];
    });
    return unique(found).sort();
  }

  /** What an instance's field was given. Nothing, unless the receiver is surely an instance of the project's classes. */
  fieldTerms(read: Member, frame: Frame | undefined): Term[] | undefined {
    const { members, solver, pool } = this.graph;
    const values = this.values({ expr: read.object, frame });
    const declared =
      values.length > 0 ? [] : this.objectTypes(read.object).flatMap((type) => type.class ?? []);
    const holders = [...values, ...declared.map((node) => pool.made({ kind: 'instance', node }))];
    if (holders.length === 0 || holders.some(({ kind }) => kind !== 'instance')) return undefined;
    const terms = holders.flatMap((value) => [
      ...(value.kind === 'instance' ? members.fieldTerms(value, read.name) : []),
      ...solver
        .solve(members.writesTo(value, read.name))
        .map((write) => ({ expr: write.value, frame: undefined })),
    ]);
    return terms.sort((a, b) => compareNodes(a.expr, b.expr));
  }

  /** Where a file's steps ran out. */
  cutShort(): Expr[] {
    return this.graph.allowances.spent();
  }

  /** The computed members that are called anywhere. */
  computedCallees(): Index[] {
    return this.graph.places.computedCallees();
  }

  /** A library's type is anywhere along the chain: `knex: Knex` makes `knex('t').where()` its own. */
  #declaredPackages(start: Expr): string[] {
    for (let expr: Expr | undefined = start; expr;) {
      const types = present(this.graph.types.of(expr));
      const packages = types.flatMap(packagesIn);
      if (packages.length > 0 || types.some(({ kind }) => kind === 'object')) return packages;
      const inner: Expr = unwrap(expr);
      expr = inner.kind === 'call' ? inner.callee : inner.kind === 'member' ? inner.object : undefined;
    }
    return [];
  }
}

/** A callback that only some callers pass. */
function mayBeMissing({ callee }: Call): boolean {
  return unwrap(callee).kind === 'ref' && inputsOf(callee).length > 0;
}

function packagesIn(type: Type): string[] {
  const libraries = type.kind === 'library' ? [type] : type.kind === 'object' ? type.libraries : [];
  return libraries.flatMap((library) => library.package ?? []);
}
