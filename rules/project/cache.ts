import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { deserialize, serialize } from 'node:v8';
import { digest } from '../support/digest.js';
import { findUpward } from '../support/paths.js';
import { writeAtomically } from '../support/write-atomically.js';

const SEAL_LENGTH = digest().length;
const KEPT_FOR_MS = 30 * 24 * 60 * 60 * 1000;
/** Writing one takes a moment, so an older draft was left by a run that was killed. */
const DRAFT_KEPT_FOR_MS = 60 * 1000;
const CACHE_FILE = /^[0-9a-f]{16}\.\w+\.cache/;

/**
 * One value kept on disk for one analysed folder. A cache only saves time: one that is corrupt, was
 * written by other code, or cannot be written is as good as none.
 */
export class CacheFile<Value> {
  constructor(
    private readonly root: string,
    private readonly name: string,
  ) {}

  read(): Value | undefined {
    try {
      const bytes = readFileSync(this.#path());
      const payload = bytes.subarray(SEAL_LENGTH);
      return bytes.toString('latin1', 0, SEAL_LENGTH) === seal(payload)
        ? (deserialize(payload) as Value)
        : undefined;
    } catch {
      return undefined;
    }
  }

  write(value: Value): void {
    try {
      const path = this.#path();
      const payload = serialize(value);
      writeAtomically(path, Buffer.concat([Buffer.from(seal(payload), 'latin1'), payload]));
      tidy(dirname(path));
    } catch {
      // A read-only checkout must still be analysed.
    }
  }

  #path(): string {
    return join(cacheFolder(this.root), `${digest(this.root).slice(0, 16)}.${this.name}.cache`);
  }
}

function cacheFolder(root: string): string {
  const { TENANT_AUDIT_CACHE_DIR: chosen, XDG_CACHE_HOME: userCache } = process.env;
  const installed = findUpward(root, 'node_modules');
  const parent = chosen || (installed ? join(installed, '.cache') : userCache || join(homedir(), '.cache'));
  return join(parent, 'tenant-audit');
}

/** Hides the folder from git wherever it lies, and drops the caches of folders that nobody analyses any more. */
function tidy(folder: string): void {
  const ignoreFile = join(folder, '.gitignore');
  if (!existsSync(ignoreFile)) writeFileSync(ignoreFile, '*\n');
  for (const name of readdirSync(folder).filter((file) => CACHE_FILE.test(file))) {
    // Another run may have just renamed it.
    const written = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    const keptFor = name.endsWith('.tmp') ? DRAFT_KEPT_FOR_MS : KEPT_FOR_MS;
    if (Date.now() - written > keptFor) rmSync(join(folder, name), { force: true });
  }
}

let analyserDigest: string | undefined;

/** Binds a payload to the code that made it. A version number would miss a patched or linked install. */
function seal(payload: Buffer): string {
  analyserDigest ??= digestOwnCode();
  return digest(analyserDigest, payload);
}

function digestOwnCode(): string {
  const folder = fileURLToPath(new URL('..', import.meta.url));
  const modules = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    /(?<!\.d)\.[jt]s$/.test(name),
  );
  const compiler = createRequire(import.meta.url).resolve('ts-morph/package.json');
  return digest(
    ...[compiler, ...modules.sort().map((name) => join(folder, name))].map((path) => readFileSync(path)),
  );
}
