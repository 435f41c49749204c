import { Mention } from '../facts/keys.js';
import type { Class, Expr, Fn, Member, Property, Variable } from '../facts/syntax.js';
import type { SourceUnit } from '../facts/unit.js';
import { derive, derivePair } from '../support/tracking/derive.js';
import { LIMITS } from '../model/limits.js';
import { globalName, thisClass, unwrap } from './nodes.js';
import type { Program } from './program.js';
import { AutoImports } from './auto-imports.js';

/** Where a name is defined: through constants, imports and re-exports, with no value flow. */
export class Definitions {
  #steps = 0;
  #depth = 0;

  readonly autoImports: AutoImports;

  constructor(private readonly program: Program) {
    this.autoImports = new AutoImports(program);
  }

  /** The defining expression, or the last one that could be followed. */
  of(expr: Expr): Expr {
    const start = unwrap(expr);
    if (start.kind === 'ref') {
      const { variable } = start;
      return (variable.self ?? constantValue(variable)) ? this.#defined(variable) : start;
    }
    const mayStandFor =
      start.kind === 'member' ||
      start.kind === 'module' ||
      (start.kind === 'global' && this.autoImports.definitionOf(start) !== undefined) ||
      (start.kind === 'call' && start.name === 'freeze');
    return mayStandFor ? this.#defined(start) : start;
  }

  readonly #defined = derive(
    (start: Expr | Variable): Expr => {
      let current = 'kind' in start ? start : unwrap(start.self ?? constantValue(start)!);
      if (this.#depth++ === 0) this.#steps = 0;
      try {
        for (let next; this.#steps++ < LIMITS.aliasSteps && (next = this.step(current));)
          current = unwrap(next);
      } finally {
        this.#depth--;
      }
      return current;
    },
    { isFinal: () => this.#steps < LIMITS.aliasSteps },
  );

  /** The expression that this one certainly stands for. */
  step(expr: Expr): Expr | undefined {
    switch (expr.kind) {
      case 'ref':
        return expr.variable.self ?? constantValue(expr.variable);
      case 'member':
        return this.#member(expr) ?? this.autoImports.definitionOf(expr);
      case 'global':
        return this.autoImports.definitionOf(expr);
      case 'module': {
        const whole = this.program.imported(expr)?.exports.get('=');
        return whole?.length === 1 ? whole[0]!.value : undefined;
      }
      case 'call':
        return globalName(expr.callee) === 'Object.freeze' ? expr.args[0] : undefined;
      default:
        return undefined;
    }
  }

  functionOf(expr: Expr): Fn | undefined {
    const found = this.of(expr);
    return found.kind === 'function' ? found : undefined;
  }

  textOf(expr: Expr): string | undefined {
    const found = this.of(expr);
    return found.kind === 'literal' && typeof found.value === 'string' ? found.value : undefined;
  }

  /** What a file exports under a name, by itself or through `export *`. */
  readonly exported = derivePair((unit: SourceUnit, name: string): Expr[] => {
    const own = unit.exports.get(name);
    const source = own
      ? unit
      : this.starredWith(unit, Mention.export, name).find((other) => other.exports.has(name));
    return name === 'default' && !own ? [] : (source?.exports.get(name)?.map(({ value }) => value) ?? []);
  });

  /** The files that `export *` brings in, nearest first, of those that mention a name. */
  starredWith(unit: SourceUnit, how: Mention, name: string): SourceUnit[] {
    const files = this.#starred(unit);
    if (files.size === 0) return [];
    const found = this.program.filesWith(how, name).filter((file) => files.has(file));
    return found.sort((a, b) => files.get(a)! - files.get(b)!).map((file) => this.program.unit(file)!);
  }

  readonly #starred = derive((start: SourceUnit): Map<string, number> => {
    const files = new Map<string, number>();
    const visit = (unit: SourceUnit): void => {
      for (const { value } of unit.exports.get('*') ?? []) {
        const target = value.kind === 'module' ? this.program.resolve(value) : undefined;
        if (target?.kind === 'file' && !files.has(target.file)) files.set(target.file, files.size);
      }
    };
    visit(start);
    const barrels = new Set(files.size > 0 ? this.program.filesWith(Mention.export, '*') : []);
    for (const file of files.keys()) if (barrels.has(file)) visit(this.program.unit(file)!);
    return files;
  });

  /** A class, then its bases. A mixin's class comes before the class that it is applied to. */
  readonly lineage = derive((start: Class): Class[] => {
    const lineage = new Set([start]);
    const visit = (expr: Expr, depth: number): void => {
      const base = this.of(expr);
      if (base.kind === 'class') lineage.add(base);
      if (base.kind !== 'call' || depth > LIMITS.mixinDepth) return;
      const parts = [...(this.functionOf(base.callee)?.returned ?? []), ...base.args];
      for (const part of parts) visit(part, depth + 1);
    };
    for (const { extends: base } of lineage) if (base) visit(base, 0);
    return [...lineage];
  });

  /** False only where no file can name the class as a base. It unpacks nothing. */
  mayBeExtended(node: Class): boolean {
    const { exports, main } = node.owner.unit;
    if (node.owner !== main || exports.has('default') || exports.has('=')) return true;
    return this.program.filesWith(Mention.heritage, node.name).length > 0;
  }

  /** A class and its subclasses. */
  family(start: Class): Class[] {
    const family = new Set([start]);
    for (const { name } of family) {
      const candidates = this.program.unitsWith(Mention.heritage, name).flatMap(({ classes }) => classes);
      for (const other of candidates) if (this.lineage(other).includes(start)) family.add(other);
    }
    return [...family];
  }

  /** The nearest declaration of a member in a class or its bases. A setter is not one that can be read. */
  classMember(start: Class, name: string, isStatic = false): Property | undefined {
    for (const owner of this.lineage(start)) {
      const found = ownMember(owner, name, isStatic);
      if (found) return found;
    }
    return undefined;
  }

  #member({ object, name }: Member): Expr | undefined {
    const inner = unwrap(object);
    const holder = inner.kind === 'module' ? inner : this.of(inner);
    if (holder.kind === 'module') {
      const unit = this.program.imported(holder);
      if (!unit) return undefined;
      const values = this.exported(unit, name);
      if (values.length > 0) return values.at(-1);
      const whole = unit.exports.get('=')?.[0]?.value;
      return name === 'default' ? whole : whole && this.#memberOf(this.of(whole), name);
    }
    return this.#memberOf(holder, name);
  }

  #memberOf(holder: Expr, name: string): Expr | undefined {
    if (holder.kind === 'object') {
      const last = holder.properties.findLast((item) => item.kind !== 'property' || item.name === name);
      return last?.kind === 'property' && !last.accessor ? last.value : undefined;
    }
    const self = holder.kind === 'this' ? thisClass(holder) : undefined;
    const owner = holder.kind === 'class' ? { class: holder, static: true } : self;
    const found = owner && this.classMember(owner.class, name, owner.static);
    return found?.accessor || found?.owner.unit.writes.has(name) ? undefined : found?.value;
  }
}

export function ownMember(owner: Class, name: string, isStatic = false): Property | undefined {
  return owner.owner.unit.properties
    .get(name)
    ?.find((item) => item.parent === owner && (item.static ?? false) === isStatic && item.accessor !== 'set');
}

/** The only value that a variable is ever given. */
export function constantValue({ writes, parameter }: Variable): Expr | undefined {
  return writes.length === 1 && !parameter ? writes[0]!.value : undefined;
}
