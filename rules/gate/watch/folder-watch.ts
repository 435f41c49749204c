import { type FSWatcher, watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeError, errorCode } from '../../support/input-error.js';

/** An editor saves in several steps: it empties the file and fills it, or writes a draft and renames that. */
const SETTLE_MS = 15;
/** No event tells of a config above the project, the target of a link, installed types, or a network drive. */
const LOOK_ANYWAY_MS = 2000;

/** Says when the disk is worth another look. Each folder is watched alone, so `node_modules` costs nothing. */
export class FolderWatch {
  readonly #watchers = new Map<string, FSWatcher | undefined>();
  #isTouched = false;
  #wake: (() => void) | undefined;
  #hasWarned = false;

  constructor(private readonly warn: (message: string) => void) {}

  /** Waits until something may have changed since the last call. */
  async next(folders: string[]): Promise<void> {
    this.#follow(new Set(folders));
    if (!this.#isTouched) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, LOOK_ANYWAY_MS);
        this.#wake = () => resolve(clearTimeout(timer));
      });
    }
    await sleep(SETTLE_MS);
    this.#isTouched = false;
  }

  #follow(folders: Set<string>): void {
    for (const folder of this.#watchers.keys()) if (!folders.has(folder)) this.#drop(folder);
    for (const folder of folders) {
      if (this.#watchers.has(folder)) continue;
      this.#watchers.set(folder, this.#start(folder));
      // It may have changed since it was read.
      this.#isTouched = true;
    }
  }

  #start(folder: string): FSWatcher | undefined {
    try {
      return watch(folder, (event) => {
        // A folder that is removed and made again needs a new watcher, and its removal looks like any rename in it.
        if (event === 'rename') this.#drop(folder);
        this.#isTouched = true;
        this.#wake?.();
      }).on('error', () => this.#drop(folder));
    } catch (error) {
      if (this.#hasWarned || ['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')) return undefined;
      this.#hasWarned = true;
      this.warn(
        `Cannot watch ${folder}: ${describeError(error)}. ` +
          `A change may take ${LOOK_ANYWAY_MS / 1000} seconds to be noticed.`,
      );
      return undefined;
    }
  }

  #drop(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }
}
