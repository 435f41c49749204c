import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { CONFIG_FILE } from '../config/load-config.js';
import { findProjectRoot, leavesOut } from '../project/find-root.js';
import { InputError } from '../support/input-error.js';
import { isWithin, relativePosix } from '../support/paths.js';
import { memoise } from '../support/collections.js';

interface Location {
  root: string;
  /** POSIX, and relative to the root. */
  file: string;
}

const ROOTS_KEPT_MS = 250;

let recent: { find: (folder: string) => string; until: number } | undefined;

/** Which project a linted file is part of. */
export function locate(filename: string, cwd: string, chosenRoot: string | undefined): Location {
  // Text from stdin has a name such as `<text>`.
  const path = resolve(cwd, /^<\w+>$/.test(filename) ? `${filename}.ts` : filename);
  const root = chosenRoot === undefined ? rootOf(dirname(path), resolve(cwd)) : resolve(cwd, chosenRoot);
  // The project knows a file by its real path wherever that lies inside it.
  const [realRoot, realPath] = [real(root), real(path)];
  if (isWithin(realRoot, realPath)) return { root, file: relativePosix(realRoot, realPath) };
  if (isWithin(root, path)) return { root, file: relativePosix(root, path) };
  throw new InputError(`It lies outside ${root}. Correct "root" in the ESLint settings.`);
}

/** The widest project that is known to hold the folder, so that the editor sees the routes the gate sees. */
function rootOf(folder: string, cwd: string): string {
  const own = recentRoot(folder);
  if (holds(own, CONFIG_FILE)) return own;
  const outer = recentRoot(cwd);
  if (!isWithin(outer, own)) return own;
  // A folder of tests has no manifest, and must not pass for a project of its own.
  if (!holds(own, 'package.json')) return holds(own, 'tsconfig.json') && !isPackage(outer) ? own : outer;
  return isPackage(outer) && !leavesOut(outer, own) ? outer : own;
}

/** Finding a root reads every manifest above the folder, which is too much to do for each file of a long run. */
function recentRoot(folder: string): string {
  const now = performance.now();
  if (!recent || now > recent.until) recent = { find: memoise(findProjectRoot), until: now + ROOTS_KEPT_MS };
  return recent.find(folder);
}

function isPackage(folder: string): boolean {
  return holds(folder, 'package.json') || holds(folder, CONFIG_FILE);
}

function holds(folder: string, name: string): boolean {
  return existsSync(join(folder, name));
}

function real(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
