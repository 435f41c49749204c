import { join } from 'node:path';
import { CacheFile } from '../cache.js';
import { isUnchanged, stampOf } from '../stamp.js';
import { readSource, type Source } from './source.js';
import { summariseFiles, type SummariseOptions } from './summarise-files.js';

export interface StoreOptions extends SummariseOptions {
  /** Whether to use the cache on disk. The default is true. */
  cache?: boolean;
  /** Sources from another tree, such as another commit's, to reuse wherever the content is the same. */
  reuse?: ReadonlyMap<string, Source>;
  /** Given what was known of a file that may have changed. */
  onReplace?: (file: string, source: Source) => void;
}

/** The summary of each file as it is on disk, made anew only for content that it has not met. */
export class SourceStore {
  readonly #cache: CacheFile<Map<string, Source>> | undefined;
  readonly #sources: Map<string, Source>;
  #unsaved = false;

  constructor(
    private readonly root: string,
    private readonly options: StoreOptions,
  ) {
    this.#cache = options.cache === false ? undefined : new CacheFile(root, 'facts');
    this.#sources = this.#cache?.read() ?? new Map<string, Source>();
  }

  get(file: string): Source | undefined {
    return this.#sources.get(file);
  }

  /** Brings these files up to date with the disk. */
  refresh(files: string[]): void {
    const stale = files.filter((file) => !isUnchanged(this.get(file)?.stamp, stampOf(join(this.root, file))));
    if (stale.length === 0) return;
    for (const file of stale) if (this.#sources.has(file)) this.options.onReplace?.(file, this.get(file)!);
    const known = [...this.#sources.values(), ...(this.options.reuse?.values() ?? [])];
    const byHash = new Map(known.map((source) => [source.hash, source]));
    const unmet = byHash.size === 0 ? stale : stale.filter((file) => !this.#recognise(file, byHash));
    for (const [file, source] of summariseFiles(this.root, unmet, this.options))
      this.#sources.set(file, source);
    this.#unsaved = true;
  }

  /** Forgets every other file. */
  retain(files: ReadonlyMap<string, unknown>): void {
    for (const file of this.#sources.keys()) {
      if (!files.has(file)) this.#unsaved = this.#sources.delete(file);
    }
  }

  save(): void {
    if (this.#unsaved) this.#cache?.write(this.#sources);
    this.#unsaved = false;
  }

  /** A fresh checkout, a rename or a switch of branches changes stamps and little content. */
  #recognise(file: string, byHash: Map<string, Source>): boolean {
    const { stamp, hash } = readSource(this.root, file);
    const own = this.get(file);
    const twin = byHash.get(hash);
    // Two files never share one facts object: the census tells files apart by it.
    if (twin)
      this.#sources.set(
        file,
        own?.hash === hash ? { ...own, stamp } : { ...twin, stamp, facts: twin.facts && { ...twin.facts } },
      );
    return twin !== undefined;
  }
}
