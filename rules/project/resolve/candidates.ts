import { join, relative, sep } from 'node:path';
import { stringsOf } from '../../support/json.js';
import { isWithin } from '../../support/paths.js';
import { COMPONENT_FILE } from '../file-kinds.js';
import type { Package } from './packages.js';
import { exportMap, lookUpSubpath } from './subpath-map.js';
import type { Tsconfig } from './tsconfigs.js';

// Code comes before declarations: the census follows values, and a declaration has none.
const EXTENSIONS = [
  '.ts',
  '.tsx',
  '.mts',
  '.cts',
  '.js',
  '.jsx',
  '.mjs',
  '.cjs',
  '.d.ts',
  '.d.mts',
  '.d.cts',
];
const WRITTEN_EXTENSION = /(?:\.d)?\.([cm]?)[jt]sx?$/;
const OUTPUT_FOLDER = /^(?:dist(?:-\w+)?|build|built|lib|out|output|esm?|[cm]js|commonjs|types|dts|node)$/;
const SOURCE_FOLDERS = ['src', 'lib', 'source', ''];

/** The files that a path may mean: as written, with the extension of its source, or as a folder. */
export function* spellings(path: string): Generator<string> {
  if (COMPONENT_FILE.test(path)) yield path;
  const written = WRITTEN_EXTENSION.exec(path);
  if (written) {
    const stem = path.slice(0, written.index);
    if (!/\.d\.|js/.test(written[0])) yield path;
    yield `${stem}.${written[1]}ts`;
    if (!written[0].startsWith('.d.')) yield path;
    for (const extension of EXTENSIONS) yield stem + extension;
  }
  if (!path.endsWith(sep)) for (const extension of EXTENSIONS) yield path + extension;
  const index = join(path, 'index');
  for (const extension of EXTENSIONS) yield index + extension;
}

/** With `moduleSuffixes`, `./a` is `./a.server` or `./a/index.server`, in the order that they are listed. */
export function withSuffixes(path: string, suffixes: string[]): string[] {
  const [extension = ''] = WRITTEN_EXTENSION.exec(path) ?? [];
  const stem = path.slice(0, path.length - extension.length);
  const spelt = (suffix: string): string[] =>
    suffix ? [stem + suffix + extension, join(path, `index${suffix}`)] : [path];
  return [...suffixes.flatMap(spelt), path];
}

/** Where the source of a built file may be, by the tsconfigs above it and then by custom. */
export function* sourcesOfOutput(path: string, tsconfigs: Tsconfig[], owner?: Package): Generator<string> {
  for (const { outDirs, rootDir, covers } of tsconfigs) {
    for (const outDir of outDirs.filter((folder) => isWithin(folder, path))) {
      for (const source of rootDir ? [rootDir] : covers) yield join(source, relative(outDir, path));
    }
  }
  if (!owner) return;
  const segments = relative(owner.folder, path).split(sep);
  while (OUTPUT_FOLDER.test(segments[0] ?? '')) {
    segments.shift();
    for (const source of SOURCE_FOLDERS) yield join(owner.folder, source, ...segments);
  }
}

/** The paths that a package's manifest gives for a subpath, such as `.` or `./server`. */
export function declaredEntries({ folder, manifest }: Package, subpath: string): string[] {
  const exported = lookUpSubpath(exportMap(manifest.exports), subpath)?.targets ?? [];
  const { source, main, module, types, typings } = manifest;
  const legacy = subpath === '.' ? [source, main, module, types, typings].flatMap(stringsOf) : [];
  return [...exported, ...legacy].map((target) => join(folder, target));
}

/** Where a subpath usually lies when the manifest does not say, or a bundler renames it. */
export function customaryEntries({ folder }: Package, subpath: string): string[] {
  return ['', 'src', 'lib'].map((source) => join(folder, source, subpath === '.' ? 'index' : subpath));
}
