import { readFileSync } from 'node:fs';
import { dirname, relative, sep } from 'node:path';
import { build } from 'esbuild';

/**
 * Replaces a compiled module with one file that holds all of ours that it imports. Node takes longer to load five
 * hundred modules than the analysis takes on a small project. What is imported lazily still runs lazily.
 */
export async function bundle(entry) {
  // Workers and the cache find their files from `import.meta.url`, so each module keeps its own.
  const keepPlace = ({ path }) => {
    const place = JSON.stringify(`./${relative(dirname(entry), path).replaceAll(sep, '/')}`);
    const url = `new URL(${place}, import.meta.url).href`;
    return { contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', url) };
  };
  await build({
    entryPoints: [entry],
    outfile: entry,
    absWorkingDir: dirname(entry),
    allowOverwrite: true,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    plugins: [{ name: 'keep-place', setup: ({ onLoad }) => onLoad({ filter: /\.js$/ }, keepPlace) }],
  });
}
