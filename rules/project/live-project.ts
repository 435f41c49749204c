import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../config/config.js';
import { type ConfigOverrides, loadConfig } from '../config/load-config.js';
import { withoutMark } from '../support/decode.js';
import { assemble, type LoadedProject } from './assemble.js';
import { Layout } from './layout.js';
import { existingFolder } from './load-project.js';
import { type Source, sourceText, summariseSource, textOnDisk } from './summaries/source.js';
import { SourceStore, type StoreOptions } from './summaries/source-store.js';

interface LiveOptions extends ConfigOverrides, StoreOptions {
  /** The longest that a change on disk may go unseen. Zero looks on every call. */
  maxStaleMs?: number;
  /** Shows a file that does not parse as it is. By default its last version that parsed stands in for it. */
  showsBroken?: boolean;
}

/** The text of one file as an editor has it. The file need not be on disk. */
export interface Overlay {
  /** POSIX, and relative to the root. */
  file: string;
  text: string;
}

/** Each part keeps its identity for as long as it has not changed. */
export interface Snapshot {
  project: LoadedProject;
  config: Config;
}

/** `text` is filled in when it is first asked for: most files are never quoted. */
type Version = Source & { text?: string };

const DEFAULT_MAX_STALE_MS = 500;
/** The disk is left alone for this many times as long as a look at it takes, so small projects never lag. */
const REST_PER_LOOK = 20;

/** Keeps a project and its config current against the disk, synchronously, as an ESLint rule needs. */
export class LiveProject {
  readonly root: string;
  readonly #store: SourceStore;
  /** What the census has been shown of each file, which is its last version that parsed. */
  readonly #shown = new Map<string, Version>();
  /** The last overlay that had to be summarised, which is likely to be saved next. */
  readonly #typed = new Map<string, Source>();
  #config: Config | undefined;
  #layout: Layout | undefined;
  #last: (Snapshot & { layout: Layout }) | undefined;
  #overlay: (Overlay & { version?: Version }) | undefined;
  #nextLook = 0;

  constructor(
    folder: string,
    private readonly options: LiveOptions = {},
  ) {
    this.root = existingFolder(folder);
    this.#store = new SourceStore(this.root, { ...options, reuse: this.#typed });
  }

  /** The project as it is now. The overlay lasts for this call only. Throws while the config is invalid. */
  current(overlay?: Overlay): Snapshot {
    const looked = performance.now() >= this.#nextLook && this.#look();
    const config = this.#config!;
    const unsaved = overlay && !existsSync(join(this.root, overlay.file)) ? overlay.file : undefined;
    // A file that is linted the moment it is created must not wait for the next look.
    const missed = overlay && !unsaved && !this.#layout?.disk.hasListed(this.root, overlay.file);
    if (!this.#layout || missed || this.#layout.unsaved !== unsaved) {
      this.#layout = new Layout(this.root, config, { unsaved, cache: this.options.cache ?? true });
    }

    const suspects = looked ? [...this.#shown.keys()] : [this.#overlay?.file, overlay?.file];
    this.#overlay = overlay && { file: overlay.file, text: withoutMark(overlay.text) };
    const changed = suspects.filter(
      (file) => file !== undefined && this.#shown.has(file) && this.#show(file),
    );
    const last = this.#last;
    if (last?.layout === this.#layout && changed.length === 0) return last;

    this.#last = { project: this.#assemble(config, this.#layout), config, layout: this.#layout };
    if (!last) {
      this.#store.save();
      this.#layout.save();
    }
    return this.#last;
  }

  /** The folders that were listed to find the project's files. */
  folders(): string[] {
    return this.#layout?.disk.listed() ?? [this.root];
  }

  /** Why the snapshot does not show the last overlay in full, though its file is part of the project. */
  overlayProblem(): { line: number; reason: string } | undefined {
    const { facts, refusal } = this.#overlay?.version ?? {};
    return refusal ? { line: 1, reason: refusal.reason } : facts?.problem;
  }

  #look(): true {
    const config = loadConfig(this.root, this.options);
    if (!isDeepStrictEqual(config, this.#config)) {
      this.#config = config;
      this.#layout = undefined;
    }
    const started = performance.now();
    if (this.#layout?.disk.hasChanged()) this.#layout = undefined;
    this.#store.refresh([...this.#shown.keys()]);
    const rest = (performance.now() - started) * REST_PER_LOOK;
    this.#nextLook = started + Math.min(rest, this.options.maxStaleMs ?? DEFAULT_MAX_STALE_MS);
    return true;
  }

  #latest(file: string): Version | undefined {
    const overlay = this.#overlay;
    if (overlay?.file !== file) return this.#store.get(file);
    const read = sourceText(file, overlay.text);
    const versions = [this.#shown.get(file), this.#store.get(file), this.#typed.get(file)];
    let source = versions.find((known) => known?.hash === read.hash);
    if (!source) {
      source = summariseSource(file, read);
      this.#typed.clear();
      this.#typed.set(file, source);
    }
    return (overlay.version = { ...source, text: overlay.text });
  }

  /** Moves a file on to its latest version, unless that is half-typed. Says whether it moved. */
  #show(file: string): boolean {
    const latest = this.#latest(file);
    const shown = this.#shown.get(file);
    if (!latest) return false;
    if (latest.hash === shown?.hash) {
      // The disk may have moved on by the time that someone asks.
      shown.text ??= latest.text;
      return false;
    }
    const isHalfTyped = latest.facts?.problem && shown?.facts && !shown.facts.problem;
    if (isHalfTyped && !this.options.showsBroken) return false;
    this.#shown.set(file, { ...latest });
    return true;
  }

  #text(file: string): string {
    const shown = this.#shown.get(file);
    if (!shown || shown.text !== undefined) return shown?.text ?? '';
    const text = textOnDisk(this.root, file);
    if (sourceText(file, text).hash === shown.hash) shown.text = text;
    return text;
  }

  #assemble(config: Config, layout: Layout): LoadedProject {
    const project = assemble(this.root, config, layout, {
      read: (files) => {
        const added = files.filter((file) => !this.#shown.has(file));
        this.#store.refresh(added);
        for (const file of added) this.#show(file);
        return files.map((file) => this.#shown.get(file)!);
      },
      text: (file) => this.#text(file),
    });
    for (const file of this.#shown.keys()) if (!project.sources.has(file)) this.#shown.delete(file);
    this.#store.retain(project.sources);
    return this.#last ? keepIdentities(project, layout === this.#last.layout, this.#last.project) : project;
  }
}

/** The census compares by identity, and starts afresh wherever that differs. */
function keepIdentities(next: LoadedProject, sameLayout: boolean, last: LoadedProject): LoadedProject {
  const sameFiles =
    next.files.size === last.files.size && [...next.files.keys()].every((file) => last.files.has(file));
  const kept = <Value>(a: Value, b: Value): Value => (a === b || isDeepStrictEqual(a, b) ? a : b);
  return {
    ...next,
    schemas: kept(last.schemas, next.schemas),
    dependencies: kept(last.dependencies, next.dependencies),
    resolve: (sameLayout && sameFiles ? last : next).resolve,
  };
}
