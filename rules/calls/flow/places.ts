import { Mention, Trait } from '../../facts/keys.js';
import type { Call, Class, Export, Expr, Index, Member, Property } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { remember } from '../../support/collections.js';
import { derive, deriveOnce } from '../../support/tracking/derive.js';
import { constantValue } from '../../program/definitions.js';
import { callOf, chainNames, globalName, rewrap, thisClass, unitOf, unwrap } from '../../program/nodes.js';
import { present, type Type } from '../../program/types/type.js';
import { LIMITS } from '../../model/limits.js';
import type { Cell } from './cell.js';
import type { FlowGraph } from './flow-graph.js';
import { keysOf, type Keys } from './keys.js';
import { exprOf, type Place } from './place.js';
import type { Buckets } from './solver.js';
import { Trail } from './trail.js';

/** Forward flow: where a function, a class, an object or a collection goes. */
export class Places {
  readonly #cells = new Map<Expr, Cell<Place>>();
  readonly #nearby = new Map<Expr, Cell<Place>>();
  readonly #groups = new Map<unknown, Buckets<Expr, Place>>();

  constructor(private readonly graph: FlowGraph) {}

  /** `subject` is the expression that makes the thing. */
  of(subject: Expr): Cell<Place> {
    return remember(this.#cells, subject, () =>
      this.graph.solver.cell((cell) => new Trail(this.graph, subject, cell, false).start(), exprOf),
    );
  }

  /** The places close to where a collection is made, which is where things are put into it. */
  nearby(subject: Expr): Cell<Place> {
    return remember(this.#nearby, subject, () =>
      this.graph.solver.cell((cell) => new Trail(this.graph, subject, cell, true).start(), exprOf),
    );
  }

  /** The reads of a member that give the subject. It was stored under that name at `store`. */
  reads(name: string, subject: Expr, store: Expr): Cell<Place> {
    const { program, relevance, types, definitions, solver } = this.graph;
    if (subject.kind === 'function') {
      return this.#among(`(${name}`, subject, () => relevance.codeReads(name));
    }
    if (subject.kind === 'class') return this.#among(name, subject, () => program.reads(name));
    // An object is followed by what is written alone: it is the same field if it is spelt the same.
    const spelling = chainNames(store.kind === 'member' ? store.object : store).join();
    const self = thisClass(store)?.class;
    const isOwnField = self && (store.kind !== 'member' || unwrap(store.object).kind === 'this');
    const isSame = ({ object }: Member): boolean => {
      if (!isOwnField) return chainNames(object).join() === spelling;
      return types
        .of(object)
        .some(
          (type) =>
            (type.kind === 'object' || type.kind === 'class') &&
            type.class &&
            definitions.lineage(type.class).includes(self),
        );
    };
    const isFew = program.filesWith(Mention.read, name).length <= LIMITS.objectReaders;
    const cell = solver.cell<Place>();
    for (const expr of isFew ? program.reads(name) : (unitOf(store).reads.get(name) ?? []))
      if (isSame(expr)) cell.add({ expr });
    return cell;
  }

  /** The computed members that are called, and that give the subject, which is exported or is this member of a class. */
  computedCalls(subject: Expr, member?: Property): Cell<Place>[] {
    const reads =
      !member && this.#isPassedWhole(unitOf(subject))
        ? this.#untypedCallees()
        : this.#computedReadsOf(member);
    return reads.map((read) => this.#among(read, subject, () => [read]));
  }

  readonly #computedReadsOf = derive((member: Property | undefined): Index[] =>
    this.computedCallees().filter((read) => this.#mayRead(read, member)),
  );

  /** Whether a module's namespace is spread, stored or passed on, so that any object may have its exports. */
  readonly #isPassedWhole = derive((start: SourceUnit): boolean => {
    const { program } = this.graph;
    const units = new Set([start]);
    for (const unit of units) {
      for (const importer of program.importers(unit)) {
        for (const module of importer.modules.filter((each) => program.imported(each) === unit)) {
          if (module.parent.kind === 'export' && module.parent.name === '*') units.add(importer);
          else if (isUsedWhole(module)) return true;
        }
      }
    }
    return false;
  });

  /** The computed callees whose object is declared as nothing that rules out a namespace. */
  readonly #untypedCallees = deriveOnce((): Index[] =>
    this.computedCallees().filter(({ object }) =>
      present(this.graph.types.of(object)).every((type) =>
        type.kind === 'collection' ? type.record : type.kind !== 'object' || !type.class,
      ),
    ),
  );

  readonly #keysOf = derive((key: Expr): Keys => keysOf(this.graph.definitions, key));

  /** Finding out what an object is can take in much of the program, so its key and its type are asked first. */
  #mayRead({ object, key }: Index, member: Property | undefined): boolean {
    const { definitions, types } = this.graph;
    const { kind } = definitions.of(object);
    if (!member || kind === 'module') return !member && kind === 'module';
    if (kind === 'object' || kind === 'array' || (member.private && unitOf(member) !== unitOf(object)))
      return false;
    const keys = this.#keysOf(key);
    if (member.name && !keys.open && !keys.known.includes(member.name)) return false;
    const own = types.instanceOf(member.parent as Class);
    const mayBeOwn = (type: Type): boolean => {
      if (type.kind === 'library') return own.libraries.some(({ name }) => name === type.name);
      if (type.kind !== 'object')
        return type.kind !== 'collection' || (type.record === true && object.kind === 'cast');
      if (type.class) return own.declarations.includes(type.class) || type.declarations.includes(own.class!);
      return (
        definitions.mayBeExtended(own.class!) ||
        [...type.members].every(([name, { optional }]) => optional || own.members.has(name))
      );
    };
    const declared = present(types.of(unwrap(object)));
    return declared.length === 0 || declared.some(mayBeOwn);
  }

  /** The calls of `Object.values` or `Object.entries` that list an export among the rest of its module. */
  listings(exported: Export): Call[] {
    return this.#listings().flatMap(({ call, unit }) =>
      this.graph.definitions.exported(unit, exported.name).includes(exported.value) ? [call] : [],
    );
  }

  readonly #listings = deriveOnce((): { call: Call; unit: SourceUnit }[] => {
    const { program, definitions } = this.graph;
    const spreadIn = (expr: Expr): Expr[] =>
      expr.kind === 'object'
        ? expr.properties.flatMap((item) => (item.kind === 'spread' ? [definitions.of(item.value)] : []))
        : [expr];
    const listed = ({ args: [first], callee }: Call): SourceUnit[] =>
      first && globalName(callee)?.startsWith('Object.')
        ? spreadIn(definitions.of(first)).flatMap(
            (part) => (part.kind === 'module' && program.imported(part)) || [],
          )
        : [];
    return program
      .unitsWith(Mention.trait, Trait.listing)
      .flatMap(({ calls }) => ['values', 'entries'].flatMap((name) => calls.get(name) ?? []))
      .flatMap((call) => listed(call).map((unit) => ({ call, unit })));
  });

  readonly computedCallees = deriveOnce((): Index[] =>
    this.graph.program
      .unitsWith(Mention.trait, Trait.computedCall)
      .flatMap(({ computedReads }) => computedReads.filter((read) => isCalled(read))),
  );

  /** The imports that give the subject. */
  imports(exported: Export, subject: Expr): Cell<Place> {
    const { program } = this.graph;
    const { name } = exported;
    const unit = unitOf(exported);
    if (name === '=' || name === 'default') {
      return this.#among(exported, subject, () =>
        program
          .importers(unit)
          .flatMap(({ modules, reads }) => [
            ...(name === '=' ? modules.filter((module) => program.imported(module) === unit) : []),
            ...(reads.get('default') ?? []).filter(
              ({ object }) => object.kind !== 'module' || program.imported(object) === unit,
            ),
          ]),
      );
    }
    if (subject.kind === 'function' || subject.kind === 'class') return this.reads(name, subject, subject);
    return this.#among(`>${name}`, subject, () => program.reads(name).filter(isImport));
  }

  /** The candidates that give the subject. Each is evaluated once, for all subjects. */
  #among(group: unknown, subject: Expr, candidates: () => Expr[]): Cell<Place> {
    const { solver, values } = this.graph;
    const fill = (bucket: Buckets<Expr, Place>): void => {
      for (const expr of candidates()) {
        const plain: Place = { expr };
        values.of(expr).each((value) => {
          const node = value.kind === 'instance' ? value.frame?.at : value.node;
          const bound = value.kind === 'function' ? value.bound : undefined;
          if (node) bucket(node).add(bound ? { expr, bound } : plain);
        });
      }
    };
    return remember(this.#groups, group, () => solver.buckets(fill, exprOf))(subject);
  }
}

function isUsedWhole(namespace: Expr): boolean {
  const { parent } = rewrap(namespace);
  if (parent.kind === 'assign' && parent.target.kind === 'ref' && namespace.kind === 'module')
    return parent.target.variable.reads.some(isUsedWhole);
  return /^(?:spread|property|array|assign|return|call|choice|operation)$/.test(parent.kind);
}

function isImport(read: Member): boolean {
  const object = unwrap(read.object);
  const source = object.kind === 'ref' ? constantValue(object.variable) : object;
  return source !== undefined && unwrap(source).kind === 'module';
}

/** Whether a value is called where it stands, through `call`, `apply` or `bind`, or from a variable. */
export function isCalled(expr: Expr, depth = 0): boolean {
  const outer = rewrap(expr);
  const { parent } = outer;
  if (callOf(outer)) return true;
  if (parent.kind === 'member') return /^(?:call|apply|bind)$/.test(parent.name);
  if (depth > 2) return false;
  if (parent.kind === 'operation') return isCalled(parent, depth + 1);
  if (parent.kind !== 'assign' || parent.target.kind !== 'ref') return false;
  return parent.target.variable.reads.some((read) => isCalled(read, depth + 1));
}
