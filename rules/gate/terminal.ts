import { writeAtomically } from '../support/write-atomically.js';
import { type Palette, paletteOf } from './formats/text/palette.js';
import { printable } from '../support/printable.js';

export interface Stream {
  isTTY?: boolean;
  columns?: number;
  write(text: string): unknown;
}

/** The part of `process` that the command uses. */
export interface Host {
  stdout: Stream;
  stderr: Stream;
  env: NodeJS.ProcessEnv;
  cwd(): string;
  /** Told what the run is doing now. Empty when it is idle. */
  onProgress?(text: string): void;
}

/** Results go to stdout or a file. All that is said about the run goes to stderr. */
export class Terminal {
  constructor(private readonly host: Host) {}

  /** The colours for a result that goes to this file, or with none to stdout. */
  palette(file?: string): Palette {
    return paletteOf(file === undefined && this.#takesColour(this.host.stdout));
  }

  print(text: string, file?: string): void {
    this.progress('');
    if (file) writeAtomically(file, text);
    else this.host.stdout.write(text);
  }

  note(message: string): void {
    this.#say(printable(message));
  }

  warn(message: string): void {
    this.#say(`${this.#errorPalette().yellow('WARNING')} ${printable(message)}`);
  }

  fail(message: string): void {
    this.#say(`${this.#errorPalette().red('tenant-audit:')} ${printable(message)}`);
  }

  /** The stack of an error, for whoever asked for it. */
  trace(error: unknown): void {
    if (this.host.env.TENANT_AUDIT_DEBUG && error instanceof Error)
      this.host.stderr.write(`${error.stack}\n`);
  }

  /** Says what the run is doing, until it says something else or prints its result. */
  progress(phase: string, file?: string): void {
    this.host.onProgress?.(file === undefined ? phase : `${phase}: ${file}`);
  }

  #say(line: string): void {
    this.host.stderr.write(`${line}\n`);
  }

  #errorPalette(): Palette {
    return paletteOf(this.#takesColour(this.host.stderr));
  }

  #takesColour(stream: Stream): boolean {
    const { NO_COLOR, FORCE_COLOR } = this.host.env;
    if (NO_COLOR) return false;
    return FORCE_COLOR ? !['0', 'false'].includes(FORCE_COLOR) : isInteractive(stream, this.host.env);
  }
}

export function isInteractive(stream: Stream, env: NodeJS.ProcessEnv): boolean {
  return stream.isTTY === true && env.TERM !== 'dumb';
}
