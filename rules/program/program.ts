import { Mention } from '../facts/keys.js';
import type { NameIndex } from '../facts/name-index.js';
import { type PackedFacts } from '../facts/packed.js';
import type { Assign, Call, Global, Member, ModuleRef, Property } from '../facts/syntax.js';
import { SourceUnit } from '../facts/unit.js';
import type { Project, Resolution } from '../project/project.js';
import type { Stamp } from '../project/stamp.js';
import { append, gather } from '../support/collections.js';
import { derive, deriveOnce, derivePair } from '../support/tracking/derive.js';
import { ifAlike } from '../support/tracking/sameness.js';
import { Watch } from '../support/tracking/watch.js';
import { KeyIndex } from './key-index.js';
import { unitOf } from './nodes.js';
import { matchesAny } from './wildcards.js';

/** A project's files, found by the names that they mention and unpacked only when they are asked for. */
export class Program {
  /** The files whose text was asked for. What is known of the rest comes from their summaries alone. */
  readonly readAsText = new Set<string>();
  /** The paths outside the project that the type checker has looked at. */
  readonly installed = new Map<string, Stamp>();
  #project: Project;
  readonly #index: KeyIndex;
  readonly #units = new Map<string, SourceUnit>();
  readonly #facts = new Watch((file: string) => this.#project.files.get(file));
  readonly #specifiers = new Watch((file: string) => this.#project.files.get(file)!.specifiers);

  constructor(project: Project) {
    this.#project = project;
    this.#index = new KeyIndex(project.files);
  }

  /** A derived answer may use only what no edit changes: the files' names, the schemas and where imports lead. */
  get project(): Project {
    return this.#project;
  }

  /** Moves on to a project with the same layout, in which these files differ. False if it could not, and is spoilt. */
  update(project: Project, edited: readonly string[]): boolean {
    const before = this.#project.files;
    this.#project = project;
    for (const file of edited) {
      const facts = project.files.get(file)!;
      if (this.#units.get(file)?.update(facts) === false) return false;
      this.#index.update(file, before.get(file)!, facts);
    }
    this.#facts.check(edited);
    this.#specifiers.check(edited);
    return true;
  }

  /** How many nodes edits have brought in. Most of them have since been edited away. */
  get added(): number {
    let sum = 0;
    for (const { added } of this.#units.values()) sum += added;
    return sum;
  }

  unit(file: string): SourceUnit | undefined {
    let unit = this.#units.get(file);
    const facts = unit ? undefined : this.#project.files.get(file);
    if (facts) this.#units.set(file, (unit = new SourceUnit(file, facts)));
    return unit;
  }

  /** A file's summary as it is packed, for a question that its names alone answer. */
  facts(file: string): PackedFacts {
    this.#facts.observe(file);
    return this.#project.files.get(file)!;
  }

  text(file: string): string {
    this.#facts.observe(file);
    this.readAsText.add(file);
    return this.#project.text(file);
  }

  filesWith(how: Mention, name: string): readonly string[] {
    return this.#index.filesWith(how + name);
  }

  /** The files that mention a name which starts so. */
  filesWithStart(how: Mention, start: string): readonly string[] {
    return this.#filesWithText(how + start);
  }

  readonly #filesWithText = derive((text: string): string[] =>
    [...this.#project.files.keys()].filter((file) => this.#hasText(text, file)),
  );

  readonly #hasText = derivePair((text: string, file: string): boolean => {
    const { keys } = this.facts(file);
    return keys.startsWith(text) || keys.includes(`\n${text}`);
  });

  unitsWith(how: Mention, name: string): SourceUnit[] {
    return this.filesWith(how, name).map((file) => this.unit(file)!);
  }

  /** The units that mention any of these names, each once. */
  unitsWithAny(how: Mention, names: Iterable<string>): SourceUnit[] {
    const files = new Set([...names].flatMap((name) => this.filesWith(how, name)));
    return [...files].sort().map((file) => this.unit(file)!);
  }

  readonly calls = this.#everywhere<Call>(Mention.call, (unit) => unit.calls);
  readonly reads = this.#everywhere<Member>(Mention.read, (unit) => unit.reads);
  readonly globals = this.#everywhere<Global>(Mention.global, (unit) => unit.globals);
  readonly writes = this.#everywhere<Assign>(Mention.write, (unit) => unit.writes);
  readonly properties = this.#everywhere<Property>(Mention.property, (unit) => unit.properties);

  /** Where each of a file's specifiers leads. */
  readonly resolutions = derive((file: string): ReadonlyMap<string, Resolution> => {
    this.#specifiers.observe(file);
    const { files, resolve } = this.#project;
    return new Map(files.get(file)!.specifiers.map((specifier) => [specifier, resolve(specifier, file)]));
  });

  resolve(module: ModuleRef): Resolution {
    const { specifier } = module;
    const found = specifier === undefined ? undefined : this.#resolution(unitOf(module), specifier);
    return found ?? { kind: 'missing' };
  }

  /** One at a time, so that a new import leaves standing all that rests on the others. */
  readonly #resolution = derivePair(
    ({ file }: SourceUnit, specifier: string): Resolution | undefined =>
      this.resolutions(file).get(specifier),
    { reuse: ifAlike },
  );

  /** The analysed file that an import leads to. */
  imported(module: ModuleRef): SourceUnit | undefined {
    const target = this.resolve(module);
    return target.kind === 'file' ? this.unit(target.file) : undefined;
  }

  importers(unit: SourceUnit): SourceUnit[] {
    return (this.#importers().get(unit.file) ?? []).map((file) => this.unit(file)!);
  }

  /** Whether the project depends on, or imports, a package. `*` is a wildcard. */
  uses(pattern: string): boolean {
    const packages = this.#packages();
    const patterns = [pattern];
    return pattern.includes('*')
      ? [...packages].some((name) => matchesAny(patterns, name))
      : packages.has(pattern);
  }

  /** The packages that the project depends on or imports. */
  readonly #packages = deriveOnce((): ReadonlySet<string> => {
    const packages = new Set(this.#project.dependencies.keys());
    for (const file of this.#project.files.keys())
      for (const target of this.resolutions(file).values())
        if (target.kind === 'package') packages.add(target.name);
    return packages;
  });

  readonly #importers = deriveOnce((): ReadonlyMap<string, string[]> => {
    const importers = new Map<string, string[]>();
    for (const file of this.#project.files.keys())
      for (const target of this.resolutions(file).values())
        if (target.kind === 'file') append(importers, target.file, file);
    return importers;
  });

  #everywhere<Item>(
    how: Mention,
    indexOf: (unit: SourceUnit) => NameIndex<Item[]>,
  ): (name: string) => Item[] {
    return derive((name) => gather(this.unitsWith(how, name), (unit) => indexOf(unit).get(name) ?? []));
  }
}
