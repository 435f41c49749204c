import picomatch from 'picomatch';
import type { ExportEntry } from '../../adapters/adapter.js';
import { Mention, Trait } from '../../facts/keys.js';
import type { Export, Fn } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { remember } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import type { FlowServices } from './services.js';
import { functionName, isModule, unitOf } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { routeOfFile } from './file-routes.js';
import { importsAny } from './packages.js';
import type { Registration } from './registration.js';
import { VERB } from './route-arguments.js';

const globs = new WeakMap<string[], (file: string) => boolean>();

/** Functions that a framework finds by their file, by the name of their export or by a pragma. */
export class ExportEntries {
  readonly #patterns: ExportEntry[];

  constructor(private readonly services: FlowServices) {
    this.#patterns = services.adapters.entries.filter((pattern) => 'exports' in pattern);
  }

  readonly at = derive((node: Export): Registration[] => {
    const name = node.name === '=' ? 'default' : node.name;
    const unit = unitOf(node);
    return this.#patterns.flatMap((pattern) => {
      const named = matchesAny(pattern.exports, name) && name !== '*';
      // `module.exports = { handler }` exports by name too.
      const isBag = node.name === '=' && !pattern.methods;
      if (!named && !isBag) return [];
      const home = this.#isHome(pattern, unit) ? unit : this.#barrelOf(node, pattern);
      if (!home) return [];
      const paths = pattern.methods ?? (isBag ? pattern.exports : undefined);
      const direct = named && !pattern.methods;
      const label = (member?: string): string => labelOf(pattern, direct ? name : '', member, home.file);
      return { kind: pattern.kind, pattern, node, handlers: [node.value], paths, direct, label };
    });
  });

  /** A function that opens with a pragma needs no export. */
  ofPragma(fn: Fn): Registration[] {
    return fn.pragma && !isModule(fn) ? this.#ofPragma(fn) : [];
  }

  readonly #ofPragma = derive((fn: Fn): Registration[] =>
    this.#patterns
      .filter(({ pragma }) => pragma === fn.pragma)
      .map((pattern) => ({
        kind: pattern.kind,
        pattern,
        node: fn,
        handlers: [fn],
        direct: true,
        label: () => `${pattern.label ?? fn.pragma} ${functionName(fn)}`,
      })),
  );

  all(): Registration[] {
    const { program, project } = this.services;
    const files = this.#patterns.flatMap((pattern) => {
      if (pattern.pragma) return program.filesWith(Mention.trait, Trait.pragma);
      if (pattern.exports.some((name) => name.includes('*'))) {
        return [...project.files.keys()].filter((file) => isIn(pattern, file));
      }
      return [...pattern.exports, '='].flatMap((name) => program.filesWith(Mention.export, name));
    });
    return [...new Set(files)].flatMap((file) => {
      const { exports, functions } = program.unit(file)!;
      return [
        ...this.services.questions.each([...exports.values()].flat(), 'looking for entries', (node) =>
          this.at(node),
        ),
        ...functions.flatMap((fn) => this.ofPragma(fn)),
      ];
    });
  }

  #isHome(pattern: ExportEntry, { main, file, exports }: SourceUnit): boolean {
    const { pragma, from, beside = [] } = pattern;
    if (!beside.every((names) => names.split('|').some((name) => exports.has(name)))) return false;
    if ((pragma && pragma !== main.pragma) || !isIn(pattern, file)) return false;
    return !from || importsAny(this.services.program, file, from);
  }

  readonly #barrels = derive((pattern: ExportEntry): string[] =>
    this.services.program.filesWith(Mention.export, '*').filter((file) => isIn(pattern, file)),
  );

  /** A file that the framework reads, and that passes an export on with `export *`. */
  #barrelOf({ name, value }: Export, pattern: ExportEntry): SourceUnit | undefined {
    const { program, definitions } = this.services;
    if (!pattern.files || name === 'default' || name === '=') return undefined;
    return this.#barrels(pattern)
      .map((file) => program.unit(file)!)
      .find((barrel) => this.#isHome(pattern, barrel) && definitions.exported(barrel, name).includes(value));
  }
}

function isIn({ files }: ExportEntry, file: string): boolean {
  return !files || remember(globs, files, () => picomatch(files, { dot: true }))(file);
}

function labelOf(
  { label, roots }: ExportEntry,
  exported: string,
  member: string | undefined,
  file: string,
): string {
  const name = member ?? (exported === 'default' ? '' : exported);
  if (!roots) {
    const stem = file.replace(/(?:\/index)?\.\w+$/, '').replace(/^.*\//, '');
    const subject = stem === 'src' && name ? name : [stem, name].filter(Boolean).join('.');
    return label ? `${label} ${subject}` : subject;
  }
  const { verb, url } = routeOfFile(file, roots);
  if (VERB.test(name)) return `${name} ${url}`;
  return label ? `${label} ${url} ${member ?? ''}`.trim() : `${name || verb} ${url}`;
}
