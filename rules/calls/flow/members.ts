import type { Assign, Class, Expr, Index, Member, Node, Property } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { gather, remember } from '../../support/collections.js';
import { ownMember } from '../../program/definitions.js';
import { thisClass, thisOwner, unitOf, unwrap } from '../../program/nodes.js';
import { present } from '../../program/types/type.js';
import type { Cell } from './cell.js';
import type { FlowGraph } from './flow-graph.js';
import type { Frame, Term } from './frame.js';
import { keysOf, type Keys } from './keys.js';
import { isCalled } from './places.js';
import type { Buckets } from './solver.js';
import { isOpaque, UNKNOWN, type InstanceValue, type Value, type ValueCell } from './value.js';

/** What a member of a value holds: methods, fields, exports, and whatever is assigned to it from outside. */
export class Members {
  readonly #cells = new Map<Value, Map<string, ValueCell>>();
  readonly #writes = new Map<string, Buckets<Node | string, Assign>>();

  constructor(private readonly graph: FlowGraph) {}

  read(cell: ValueCell, read: Member, frame: Frame | undefined): void {
    const { values, pool, locators, definitions } = this.graph;
    const { object, name } = read;
    if (locators.read(cell, read) || this.graph.relevance.isBuiltInMethod(read)) return;
    if (object.kind === 'super') {
      const base = thisClass(read)?.class.extends;
      const bases = base && definitions.lineage(thisClass(read)!.class).slice(1);
      const method = bases?.map((owner) => ownMember(owner, name, thisClass(read)!.static)).find(Boolean);
      return method ? this.#declared(cell, method, undefined) : cell.add(UNKNOWN);
    }
    const classes = this.#declaredClasses(object);
    const methods = classes.map((owner) => this.#finalMethod(owner, name));
    if (methods.length > 0 && methods.every(Boolean)) {
      return methods.forEach((method) => this.#declared(cell, method!, undefined));
    }
    values.of(object, frame).each((value) => {
      this.of(value, name).into(cell);
      if (!isOpaque(value)) return;
      for (const node of classes) this.of(pool.made({ kind: 'instance', node }), name).into(cell);
    });
  }

  /** A computed member of a known object may be any of its members. */
  readComputed(cell: ValueCell, read: Index, frame: Frame | undefined): void {
    const { object, key } = read;
    const keys = keysOf(this.graph.definitions, key, frame);
    this.graph.values.of(object, frame).each((value) => this.matching(cell, value, keys, isCalled(read)));
  }

  /** Where any member will do and none is called, only a table's members are followed: the rest is data. */
  matching(cell: ValueCell, value: Value, keys: Keys, isCall = false): void {
    if (value.kind === 'collection') return this.graph.collections.contentsInto(value, cell, keys);
    if (isOpaque(value)) return cell.add(this.graph.pool.from(value));
    const isTable =
      value.node?.kind === 'object' ? this.graph.relevance.isTable(value.node) : value.kind === 'module';
    if (keys.open) return isCall || isTable ? this.of(value, '').into(cell) : cell.add(UNKNOWN);
    for (const name of keys.known) this.of(value, typeof name === 'string' ? name : '').into(cell);
  }

  /** The empty name stands for every member. */
  of(value: Value, name: string): ValueCell {
    const cells = remember(this.#cells, value, () => new Map());
    return remember(cells, name, () =>
      this.graph.valueCell(value.node, (cell) => this.#fill(cell, value, name)),
    );
  }

  /** The initial values of a field, and what the class's own code assigns to it. */
  fieldTerms(instance: InstanceValue, name: string): Term[] {
    const { definitions, program } = this.graph;
    const lineage = definitions.lineage(instance.node);
    const nearest = definitions.classMember(instance.node, name);
    const isBelow = (other: Class): boolean =>
      !instance.frame && other !== instance.node && definitions.lineage(other).includes(instance.node);
    const overrides = this.#mayBeExtended(instance)
      ? program.properties(name).filter(({ parent }) => parent.kind === 'class' && isBelow(parent))
      : [];
    const terms = gather([...(nearest ? [nearest] : []), ...overrides], (property) =>
      propertyTerms(property, this.#constructorFrame(instance, property.parent as Class)),
    );
    const units = new Set([...lineage.map(unitOf), ...overrides.map(unitOf)]);
    for (const write of gather([...units], (unit) => unit.writes.get(name) ?? [])) {
      const self = isThisWrite(write) ? thisClass(write) : undefined;
      if (!self || self.static || !(lineage.includes(self.class) || isBelow(self.class))) continue;
      const inConstructor = thisOwner(write) === self.class.construct;
      terms.push({
        expr: write.value,
        frame: inConstructor ? this.#constructorFrame(instance, self.class) : undefined,
      });
    }
    return terms;
  }

  /** Assignments to a member through anything but a class's own `this`. */
  writesTo(value: Value, name: string): Cell<Assign> {
    const { solver, program, values, adapters, relevance } = this.graph;
    const keyOf = (target: Value): Node | string =>
      target.kind === 'library' ? target.name : (target.node ?? '');
    const fill = (bucket: Buckets<Node | string, Assign>): void => {
      for (const write of program.writes(name)) {
        if (isThisWrite(write) && thisClass(write)?.static === false) continue;
        if (!adapters.flagNames.has(name) && !relevance.isCode(write.value)) continue;
        values
          .of((write.target as Member).object)
          .each((target) => target !== UNKNOWN && bucket(keyOf(target)).add(write));
      }
    };
    return remember(this.#writes, name, () => solver.buckets(fill))(keyOf(value));
  }

  #fill(cell: ValueCell, value: Value, name: string): void {
    const { values, pool, definitions, collections } = this.graph;
    const include = ({ expr, frame }: Term): void => values.of(expr, frame).into(cell);
    const inherit = (expr: Expr, frame?: Frame): void =>
      values.of(expr, frame).each((source) => this.of(source, name).into(cell));
    const isIndex = /^\d+$/.test(name);
    if (name && !isIndex && value !== UNKNOWN && value.kind !== 'module') {
      if (this.graph.program.writes(name).length > 0)
        this.writesTo(value, name).each((write) => include({ expr: write.value }));
      this.graph.mixins.into(cell, value, name);
    }
    // A pair from `entries()` is taken for its value.
    if (name === '1' && value.kind !== 'collection' && !isOpaque(value)) cell.add(value);
    switch (value.kind) {
      case 'object':
        if (value.node.kind === 'function') return;
        collections.computedInto(value.node, cell, name ? { known: [name], open: false } : undefined);
        for (const property of value.node.properties.toReversed()) {
          if (property.kind !== 'property') inherit(property.value, value.frame);
          else if (!name || property.name === name || this.#mayBeNamed(property, name, value.frame)) {
            propertyTerms(property, value.frame).forEach(include);
            if (name && property.name === name && property.accessor !== 'set') break;
          }
        }
        return;
      case 'instance': {
        const lineage = definitions.lineage(value.node);
        if (!name) {
          const names = gather(lineage, ({ properties }) => properties.map((property) => property.name));
          return names.forEach((each) => each && this.of(value, each).into(cell));
        }
        const terms = this.fieldTerms(value, name);
        terms.forEach(include);
        for (const call of value.node.owner.unit.calls.get('assign') ?? []) {
          if (call.owner !== value.node.construct || call.args[0]?.kind !== 'this') continue;
          for (const source of call.args.slice(1)) inherit(source, value.frame);
        }
        const base = lineage.at(-1)!.extends;
        if (base && terms.length === 0)
          values.of(base).each((library) => isOpaque(library) && cell.add(pool.from(library)));
        return;
      }
      case 'class': {
        if (name === 'prototype') return cell.add(pool.made({ kind: 'instance', node: value.node }));
        const statics = name
          ? [definitions.classMember(value.node, name, true)]
          : value.node.properties.filter((property) => property.static);
        return statics.forEach((property) => property && this.#declared(cell, property, value.frame));
      }
      case 'function':
        return void (name === 'prototype' && cell.add(pool.made({ kind: 'object', node: value.node })));
      case 'module':
        return this.#exported(cell, value, value.node.unit, name);
      case 'collection':
        return void (
          (isIndex || !name) &&
          collections.positionInto(value, cell, name ? Number(name) : undefined)
        );
      default:
        return cell.add(pool.from(value));
    }
  }

  #exported(cell: ValueCell, namespace: Value, unit: SourceUnit, name: string): void {
    const { values, definitions } = this.graph;
    const own = name
      ? definitions.exported(unit, name)
      : [...unit.exports.values()].flat().map(({ value }) => value);
    for (const expr of own) values.of(expr).into(cell);
    if (name && own.length > 0) return;
    // CommonJS has no default export but the whole, and `export *` may lead to a package.
    if (name === 'default') cell.add(namespace);
    const wholes = unit.exports.get('=') ?? [];
    if (name === 'default') return wholes.forEach(({ value }) => values.of(value).into(cell));
    for (const { value } of [...wholes, ...(unit.exports.get('*') ?? [])]) {
      values.of(value).each((source) => this.of(source, name).into(cell));
    }
  }

  #declared(cell: ValueCell, property: Property, frame: Frame | undefined): void {
    for (const { expr } of propertyTerms(property, frame)) this.graph.values.of(expr, frame).into(cell);
  }

  #mayBeNamed({ key }: Property, name: string, frame: Frame | undefined): boolean {
    if (!key) return false;
    const { known, open } = keysOf(this.graph.definitions, key, frame);
    return open || known.includes(name);
  }

  /** The classes that an expression is declared as, if it is declared as nothing else. */
  #declaredClasses(expr: Expr): Class[] {
    const types = present(this.graph.types.of(expr));
    const classes = gather(types, (type) => (type.kind === 'object' && type.class ? [type.class] : []));
    return classes.length === types.length ? classes : [];
  }

  /** A method that no subclass overrides needs no value flow. */
  #finalMethod(owner: Class, name: string): Property | undefined {
    const { definitions, program } = this.graph;
    const method = definitions.classMember(owner, name);
    if (method?.value?.kind !== 'function' || method.accessor || method.value.bodiless) return undefined;
    if (unitOf(method).writes.has(name)) return undefined;
    if (!this.#mayBeExtended({ kind: 'instance', node: owner })) return method;
    const isOverride = ({ parent }: Property): boolean =>
      parent.kind === 'class' && parent !== owner && definitions.lineage(parent).includes(owner);
    return program.properties(name).some(isOverride) ? undefined : method;
  }

  #mayBeExtended({ node, frame }: InstanceValue): boolean {
    return !frame && this.graph.definitions.mayBeExtended(node);
  }

  /** The frame in which one class's constructor ran for an instance of it, or of a subclass. */
  #constructorFrame({ node, frame: start }: InstanceValue, target: Class): Frame | undefined {
    let frame = start;
    for (const base of this.graph.definitions.lineage(node).slice(1)) {
      if (!frame || frame.fn === target.construct) break;
      const { fn } = frame;
      const at = fn.unit.calls.get('super')?.find(({ owner }) => owner === fn);
      frame =
        at &&
        this.graph.frames.of(
          { fn: base.construct, at, args: at.args, receiver: at.callee },
          frame,
          undefined,
        );
    }
    return frame?.fn === target.construct ? frame : undefined;
  }
}

function isThisWrite({ target }: Assign): boolean {
  return unwrap((target as Member).object).kind === 'this';
}

function propertyTerms({ value, accessor }: Property, frame: Frame | undefined): Term[] {
  if (!value || accessor === 'set' || (value.kind === 'function' && value.bodiless)) return [];
  return (accessor && value.kind === 'function' ? value.returned : [value]).map((expr) => ({ expr, frame }));
}
