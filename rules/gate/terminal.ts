import { writeAtomically } from '../support/write-atomically.js';
import { type Palette, paletteOf } from './formats/text/palette.js';
import { printable } from '../support/printable.js';

interface Stream {
  isTTY?: boolean;
  write(text: string): unknown;
}

/** The part of `process` that the command uses. */
export interface Host {
  stdout: Stream;
  stderr: Stream;
  env: NodeJS.ProcessEnv;
  cwd(): string;
}

const CLEAR_LINE = '\r\x1b[K';

/** Results go to stdout or a file. All that is said about the run goes to stderr. */
export class Terminal {
  #showsProgress = false;

  constructor(private readonly host: Host) {}

  /** The colours for a result that goes to this file, or with none to stdout. */
  palette(file?: string): Palette {
    return paletteOf(file === undefined && this.#takesColour(this.host.stdout));
  }

  print(text: string, file?: string): void {
    this.#clearProgress();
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

  /** One line that rewrites itself, shown only to someone who is watching. */
  progress(message: string): void {
    if (!this.#isInteractive(this.host.stderr)) return;
    this.host.stderr.write(CLEAR_LINE + printable(message));
    this.#showsProgress = true;
  }

  #say(line: string): void {
    this.#clearProgress();
    this.host.stderr.write(`${line}\n`);
  }

  #clearProgress(): void {
    if (this.#showsProgress) this.host.stderr.write(CLEAR_LINE);
    this.#showsProgress = false;
  }

  #errorPalette(): Palette {
    return paletteOf(this.#takesColour(this.host.stderr));
  }

  #takesColour(stream: Stream): boolean {
    const { NO_COLOR, FORCE_COLOR } = this.host.env;
    if (NO_COLOR) return false;
    return FORCE_COLOR ? !['0', 'false'].includes(FORCE_COLOR) : this.#isInteractive(stream);
  }

  #isInteractive(stream: Stream): boolean {
    return stream.isTTY === true && this.host.env.TERM !== 'dumb';
  }
}
