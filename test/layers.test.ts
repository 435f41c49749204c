import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';

const RULES = fileURLToPath(new URL('../rules', import.meta.url));
const LARGEST_CYCLE = 25;

/** Each file of rules/, with the files that it imports. Imports of types count. */
function readImports() {
  const files = readdirSync(RULES, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => file.replaceAll(sep, '/'));
  return new Map(
    files.map((file) => {
      const text = readFileSync(join(RULES, file), 'utf8');
      const specifiers = [...text.matchAll(/(?:from |import\()'(\.[^']*)\.js'/g)];
      return [file, specifiers.map(([, path]) => posix.join(posix.dirname(file), `${path}.ts`))];
    }),
  );
}

/** The groups of files that all import each other, directly or not. */
function cyclesOf(imports: Map<string, string[]>) {
  const reached = new Map<string, Set<string>>();
  for (const [file, direct] of imports) {
    const found = new Set(direct);
    for (const each of found) for (const next of imports.get(each) ?? []) found.add(next);
    reached.set(file, found);
  }
  const cycles: string[][] = [];
  for (const [file, found] of reached) {
    if (found.has(file) && !cycles.some((cycle) => cycle.includes(file)))
      cycles.push([...found].filter((other) => reached.get(other)?.has(file)).sort());
  }
  return cycles;
}

describe('import cycles', () => {
  const cycles = cyclesOf(readImports());

  it('are found, as between the statements and the expressions of the lowering', () => {
    expect(cycles).toContainEqual(
      expect.arrayContaining(['facts/lower-expressions.ts', 'facts/lower-statements.ts']),
    );
  });

  it(`have at most ${LARGEST_CYCLE} files`, () => {
    expect(cycles.filter((cycle) => cycle.length > LARGEST_CYCLE)).toEqual([]);
  });

  it('stay inside one layer', () => {
    const layersOf = (cycle: string[]) => new Set(cycle.map((file) => file.split('/')[0]));
    expect(cycles.filter((cycle) => layersOf(cycle).size > 1)).toEqual([]);
  });
});

it('names only files that exist, on the architecture page', () => {
  const page = readFileSync(join(RULES, '../docs/architecture.md'), 'utf8');
  const paths = [...page.matchAll(/`([\w-]+\/[\w./-]*)`/g)].map(([, path]) => path);
  expect(paths).toContain('provenance/proof/ownership.ts');
  expect(paths.filter((path) => !['.', '..'].some((base) => existsSync(join(RULES, base, path))))).toEqual(
    [],
  );
});
