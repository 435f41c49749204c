import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { decode } from '../support/decode.js';
import { gitRecords } from '../support/git.js';
import { describeError, errorCode } from '../support/input-error.js';
import { compareText } from '../support/paths.js';
import { LIMITS } from '../model/limits.js';
import { isRelevant, isProjectFile, SIZE_LIMIT } from './file-kinds.js';
import { isUnchanged, type Stamp, stampOf } from './stamp.js';
import { importsIn, type WrittenImport } from './written-imports.js';

/** Why `Disk.text` has no answer for a file that is there. */
export const UNREADABLE = `cannot be read, or is over ${SIZE_LIMIT}`;

export interface FolderEntry {
  kind: 'file' | 'folder' | 'broken link';
  /** Where a symbolic link really leads. */
  target?: string;
}

interface Listing {
  /** Folders, and the files that a project may need, sorted by name. */
  entries: Map<string, FolderEntry>;
  failure?: string;
}

/** What can be asked of the disk. An answer can change only when `path` does. */
const QUESTIONS = {
  list: listFolder,
  projectFiles: (folder: string): string[] => projectFilesOf(listFolder(folder)),
  link: follow,
  text: readText,
  imports: (path: string): WrittenImport[] => importsIn(readText(path) ?? ''),
  tracked: (_index: string, root: string): string[] =>
    gitRecords(root, ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']) ?? [],
};

type Question = keyof typeof QUESTIONS;
type Answer<Asked extends Question> = ReturnType<(typeof QUESTIONS)[Asked]>;

interface Observation {
  question: Question;
  path: string;
  about: string;
  stamp: Stamp;
  answer: unknown;
}

/** Plain data, so that it can be cached with what was derived from it. */
export type Observations = Map<string, Observation>;

/**
 * A view of the disk that remembers each answer. Whatever was derived from it stays right until
 * `hasChanged` says that one of those answers would now differ. Paths are absolute.
 */
export class Disk {
  constructor(readonly observations: Observations = new Map()) {}

  list(folder: string): Listing {
    const isNew = !this.observations.has(`list:${folder}`);
    const listing = this.#ask('list', folder);
    for (const [name, { kind, target }] of isNew ? listing.entries : []) {
      // What a link leads to can change while its folder does not.
      if (target || kind === 'broken link') this.#ask('link', join(folder, name));
    }
    return listing;
  }

  /**
   * The names of the manifests and tsconfigs in a folder. For a folder above the project, such as a home
   * folder, nothing else is remembered: it changes all the time.
   */
  projectFiles(folder: string): string[] {
    const isListed = this.observations.has(`list:${folder}`);
    return isListed ? projectFilesOf(this.list(folder)) : this.#ask('projectFiles', folder);
  }

  /** The decoded text of a file, or undefined if it cannot be read. */
  text(path: string): string | undefined {
    return this.#ask('text', path);
  }

  /** The imports of a file of a kind that is not read. The rest of its text may change freely. */
  imports(path: string): WrittenImport[] {
    return this.#ask('imports', path);
  }

  /** The files under `root` that git tracks though its patterns ignore them. `index` is git's index file. */
  trackedAndIgnored(root: string, index: string): string[] {
    return this.#ask('tracked', index, root);
  }

  isFile(path: string): boolean {
    return this.list(dirname(path)).entries.get(basename(path))?.kind === 'file';
  }

  /** Whether every folder on the way from `root` to a file lists the next step. `file` is POSIX. */
  hasListed(root: string, file: string): boolean {
    const names = file.split('/');
    return names.every((name, depth) => this.list(join(root, ...names.slice(0, depth))).entries.has(name));
  }

  listed(): string[] {
    return [...this.observations.values()].flatMap(({ question, path }) => (question === 'list' ? path : []));
  }

  hasChanged(): boolean {
    for (const observation of this.observations.values()) {
      const { question, path, about, answer } = observation;
      const stamp = stampOf(path);
      if (isUnchanged(observation.stamp, stamp)) continue;
      // Saving through a temporary file touches the folder, and changes nothing that we asked about.
      if (!isDeepStrictEqual(QUESTIONS[question](path, about), answer)) return true;
      observation.stamp = stamp;
    }
    return false;
  }

  #ask<Asked extends Question>(question: Asked, path: string, about = ''): Answer<Asked> {
    const key = `${question}:${path}`;
    let observation = this.observations.get(key);
    if (!observation) {
      observation = { question, path, about, stamp: stampOf(path), answer: QUESTIONS[question](path, about) };
      this.observations.set(key, observation);
    }
    return observation.answer as Answer<Asked>;
  }
}

function projectFilesOf({ entries }: Listing): string[] {
  return [...entries.keys()].filter((name) => isProjectFile(name) && entries.get(name)!.kind === 'file');
}

function readText(path: string): string | undefined {
  try {
    return statSync(path).size > LIMITS.fileBytes ? undefined : decode(readFileSync(path));
  } catch {
    return undefined;
  }
}

function listFolder(folder: string): Listing {
  const entries = new Map<string, FolderEntry>();
  let found: Dirent[];
  try {
    found = readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    const absent = ['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '');
    return absent ? { entries } : { entries, failure: describeError(error) };
  }
  for (const item of found.sort((a, b) => compareText(a.name, b.name))) {
    const entry = item.isSymbolicLink() ? follow(join(folder, item.name)) : entryOf(item);
    if (entry && (entry.kind === 'folder' || isRelevant(item.name))) entries.set(item.name, entry);
  }
  return { entries };
}

/** Pipes, sockets and devices have no entry: reading one could block for ever. */
function entryOf(item: Pick<Dirent, 'isFile' | 'isDirectory'>): FolderEntry | undefined {
  if (item.isDirectory()) return { kind: 'folder' };
  return item.isFile() ? { kind: 'file' } : undefined;
}

function follow(link: string): FolderEntry | undefined {
  try {
    const entry = entryOf(statSync(link));
    return entry && { ...entry, target: realpathSync(link) };
  } catch {
    return { kind: 'broken link' };
  }
}
