import { printable } from '../support/printable.js';
import { isInteractive, type Stream } from './terminal.js';

const CLEAR_LINE = '\r\x1b[K';
const REDRAW_MS = 100;
/** Often enough to show that a CI job is alive, and seldom enough for its log. */
const LOG_MS = 10_000;
const STATUS_BYTES = 512;

/** What the run is doing, in memory that two threads share. Writing it wakes no one, so it may change at every file. */
export class Status {
  readonly #bytes: Buffer;

  constructor(readonly memory = new SharedArrayBuffer(STATUS_BYTES)) {
    this.#bytes = Buffer.from(memory);
  }

  set(text: string): void {
    this.#bytes.fill(0, this.#bytes.write(text, 0, STATUS_BYTES - 1));
  }

  get(): string {
    return this.#bytes.toString('utf8', 0, this.#bytes.indexOf(0));
  }
}

/** Shows the status: at a terminal as one line that rewrites itself, and elsewhere as a line now and then. */
export class Progress {
  readonly #timer: NodeJS.Timeout;
  #isOnScreen = false;

  constructor(
    private readonly status: Status,
    private readonly stderr: Stream,
    env: NodeJS.ProcessEnv,
  ) {
    this.#timer = isInteractive(stderr, env)
      ? setInterval(() => this.#redraw(), REDRAW_MS)
      : setInterval(() => this.#log(), LOG_MS);
  }

  /** Makes room for other output. */
  clear(): void {
    if (this.#isOnScreen) this.stderr.write(CLEAR_LINE);
    this.#isOnScreen = false;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.clear();
  }

  #redraw(): void {
    const text = printable(this.status.get());
    if (!text) return this.clear();
    // A line that wraps could not be cleared.
    this.stderr.write(CLEAR_LINE + text.slice(0, (this.stderr.columns || 80) - 1));
    this.#isOnScreen = true;
  }

  #log(): void {
    const text = this.status.get();
    if (text) this.stderr.write(`${printable(text)}\n`);
  }
}
