import type { Gap } from '../model/report.js';
import type { Config } from '../config/config.js';
import type { PackedFacts } from '../facts/packed.js';
import { lineAt } from '../support/decode.js';
import { compareText } from '../support/paths.js';
import { summarise } from '../facts/summarise.js';
import { remember } from '../support/collections.js';
import { Globs } from './globs.js';
import type { Layout } from './layout.js';
import type { Project } from './project.js';
import type { Source } from './summaries/source.js';

/** A project, with what the command needs to know of its loading. */
export interface LoadedProject extends Project {
  /** Every file that was read, analysed or refused. */
  sources: ReadonlyMap<string, Source>;
  /** The sources, schemas and folders that could not be analysed in full. No verdict on the project holds without them. */
  unreadable: Gap[];
}

interface SourceReader {
  /** The current version of each of these files, in the same order. */
  read(files: string[]): Source[];
  text(file: string): string;
}

/** A stored summary depends on the text alone, so a bundle has none, and one that the config wants is read here. */
const includedBundles = new WeakMap<Source, PackedFacts>();

export function assemble(root: string, config: Config, layout: Layout, reader: SourceReader): LoadedProject {
  const factsOf = (file: string, source: Source): PackedFacts | undefined =>
    source.refusal?.fatal === false && layout.sources.get(file)!.isIncluded
      ? remember(includedBundles, source, () => summarise(file, reader.text(file)))
      : source.facts;
  const { sources, outside } = readImported(layout, reader, factsOf);
  const files = new Map<string, PackedFacts>();
  const gaps = outside.map(({ file, specifier }): Gap => ({
    file,
    line: lineAt(reader.text(file), reader.text(file).indexOf(specifier)),
    kind: 'unresolved-import',
    reason: `imports "${specifier}", which lies outside the analysed folder`,
  }));
  for (const [file, source] of sources) {
    const facts = factsOf(file, source);
    const refusal = facts ? undefined : source.refusal;
    if (facts) files.set(file, facts);
    if (facts?.problem) gaps.push({ file, kind: 'unreadable-file', ...facts.problem });
    if (refusal)
      gaps.push({
        file,
        line: 1,
        kind: refusal.fatal ? 'unreadable-file' : 'bundle',
        reason: refusal.reason,
      });
  }
  gaps.push(...layout.gaps((file) => sources.has(file)));
  gaps.sort((a, b) => compareText(a.file, b.file) || a.line - b.line);

  const implementations = new Globs(config.implementations, root, config);
  return {
    root,
    files,
    schemas: layout.schemas,
    dependencies: layout.dependencies,
    foreignImports: layout.foreignImports,
    gaps,
    resolve(specifier, fromFile) {
      const target = layout.resolve(specifier, fromFile);
      const unanalysed = target.kind === 'outside' || (target.kind === 'file' && !files.has(target.file));
      return unanalysed ? { kind: 'skipped' } : target;
    },
    isImplementation: (file) => implementations.matches(file),
    text: (file) => reader.text(file),
    sources,
    unreadable: gaps.filter(({ kind }) => kind === 'unreadable-file'),
  };
}

/** Reads what is certainly source, then whatever doubtful files that imports, and so on. */
function readImported(
  layout: Layout,
  reader: SourceReader,
  factsOf: (file: string, source: Source) => PackedFacts | undefined,
): { sources: Map<string, Source>; outside: { file: string; specifier: string }[] } {
  const all = [...layout.sources.keys()];
  const read = new Map<string, Source>();
  const outside = [];
  let wave = all.filter((file) => layout.sources.get(file)!.standing === 'source');
  while (wave.length > 0) {
    reader.read(wave).forEach((source, index) => read.set(wave[index]!, source));
    const imported = new Set<string>();
    for (const file of wave) {
      for (const specifier of factsOf(file, read.get(file)!)?.specifiers ?? []) {
        const target = layout.resolve(specifier, file);
        if (target.kind === 'outside') outside.push({ file, specifier });
        if (target.kind === 'file' && !read.has(target.file)) imported.add(target.file);
      }
    }
    wave = [...imported];
  }
  return {
    sources: new Map(all.filter((file) => read.has(file)).map((file) => [file, read.get(file)!])),
    outside,
  };
}
