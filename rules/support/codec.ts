import { compileFunction } from 'node:vm';
import { NO_ITEMS, remember } from './collections.js';

/**
 * Plain data as compact bytes. A summary repeats a few layouts and names many thousand times, so each is
 * stored once, in a JSON header, and the body refers to them by number.
 */

/** The low two bits of a token say what the number above them is. */
const INTEGER = 0;
const CONSTANT = 1;
const LIST = 2;
const RECORD = 3;
const MAX_NUMBER = 2 ** 28;
const HEADER_START = 4;

/** What is so common that it has the same number everywhere, and needs no look-up. */
const FIXED_CONSTANTS = [undefined, true];

/** A layout is the JSON of a record's keys, after its `kind` where that is text. */
type Header = [constants: unknown[], layouts: string[]];
type Fields = [kind: string | null, ...keys: string[]];

/** A node in the tree of key sequences, which finds an object's layout without building its list of keys. */
class Layout {
  readonly #next = new Map<string, Layout>();
  /** Nearly every layout is only ever continued in one way. */
  #lastKey: string | undefined;
  #last: Layout | undefined;
  /** Its number in the header that it was last put in. */
  index = 0;
  header: unknown;

  constructor(readonly fields: Fields) {}

  with(key: string): Layout {
    if (key === this.#lastKey) return this.#last!;
    let next = this.#next.get(key);
    if (!next) this.#next.set(key, (next = new Layout([...this.fields, key])));
    this.#lastKey = key;
    return (this.#last = next);
  }
}

const ROOTS = new Map<string | null, Layout>();

class Writer {
  #bytes = new Uint8Array(2 ** 16);
  #length = 0;
  readonly #constants = new Map<unknown, number>();
  #layouts: string[] = [];

  pack(data: unknown): Uint8Array {
    this.#length = 0;
    this.#constants.clear();
    this.#layouts = [];
    this.#write(data);
    const header = Buffer.from(JSON.stringify([[...this.#constants.keys()], this.#layouts] satisfies Header));
    // A constant may be a slice of the source, and would keep all of it alive.
    this.#constants.clear();
    const bytes = new Uint8Array(HEADER_START + header.length + this.#length);
    new DataView(bytes.buffer).setUint32(0, header.length);
    bytes.set(header, HEADER_START);
    bytes.set(this.#bytes.subarray(0, this.#length), HEADER_START + header.length);
    return bytes;
  }

  #write(value: unknown): void {
    if (value === undefined) return this.#put(0, CONSTANT);
    if (value === true) return this.#put(1, CONSTANT);
    if (typeof value === 'number' && value >>> 0 === value && value < MAX_NUMBER)
      return this.#put(value, INTEGER);
    if (typeof value !== 'object' || value === null) return this.#constant(value);
    if (!Array.isArray(value)) return this.#record(value as Record<string, unknown>);
    this.#put(value.length, LIST);
    for (let at = 0; at < value.length; at++) this.#write(value[at]);
  }

  #constant(value: unknown): void {
    let index = this.#constants.get(value);
    if (index === undefined) this.#constants.set(value, (index = this.#constants.size));
    this.#put(index + FIXED_CONSTANTS.length, CONSTANT);
  }

  #record(record: Record<string, unknown>): void {
    const kind = typeof record.kind === 'string' ? record.kind : null;
    let layout = ROOTS.get(kind);
    if (!layout) ROOTS.set(kind, (layout = new Layout([kind])));
    for (const key in record) if (kind === null || key !== 'kind') layout = layout.with(key);
    if (layout.header !== this.#layouts) {
      layout.header = this.#layouts;
      layout.index = this.#layouts.push(JSON.stringify(layout.fields)) - 1;
    }
    this.#put(layout.index, RECORD);
    for (const key in record) if (kind === null || key !== 'kind') this.#write(record[key]);
  }

  #put(number: number, tag: number): void {
    if (this.#length + 5 > this.#bytes.length) {
      const larger = new Uint8Array(this.#bytes.length * 2);
      larger.set(this.#bytes);
      this.#bytes = larger;
    }
    const bytes = this.#bytes;
    let token = (number << 2) | tag;
    for (; token > 127; token >>= 7) bytes[this.#length++] = token | 128;
    bytes[this.#length++] = token;
  }
}

const writer = new Writer();

/** Takes what JSON takes, and also keeps `undefined`. Equal data gives equal bytes. */
export function toBytes(data: unknown): Uint8Array {
  return writer.pack(data);
}

/** The texts in some packed data, as JSON and among other things. It is quick to search, and needs no unpacking. */
export function headerOf(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return buffer.toString('utf8', HEADER_START, headerEnd(bytes));
}

function headerEnd(bytes: Uint8Array): number {
  return HEADER_START + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0);
}

/** How the records of one `kind` are made. */
export interface Template {
  /** Fields that are filled in later. An object that has room for them from the start is smaller and faster. */
  blanks?: readonly string[];
  /** Made as an instance of this. */
  class?: new () => object;
}

type Builder = (reader: Reader) => object;

export class Reader {
  readonly #known = new Map<string, Builder>();
  #bytes: Uint8Array = new Uint8Array();
  #at = 0;
  #constants: unknown[] = [];
  #builders: Builder[] = [];

  constructor(private readonly templateOf: (kind: string) => Template = () => ({})) {}

  fromBytes(bytes: Uint8Array): unknown {
    this.#bytes = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#at = headerEnd(bytes);
    const [constants, layouts] = JSON.parse(headerOf(bytes)) as Header;
    this.#constants = [...FIXED_CONSTANTS, ...constants];
    this.#builders = layouts.map((layout) => remember(this.#known, layout, () => this.#builderOf(layout)));
    return this.read();
  }

  /** For the builders. */
  read(): unknown {
    const bytes = this.#bytes;
    let token = 0;
    for (let shift = 0, byte = 128; byte > 127; shift += 7) {
      byte = bytes[this.#at++]!;
      token |= (byte & 127) << shift;
    }
    const number = token >> 2;
    switch (token & 3) {
      case INTEGER:
        return number;
      case CONSTANT:
        return this.#constants[number];
      case RECORD:
        return this.#builders[number]!(this);
      default: {
        if (number === 0) return NO_ITEMS;
        const items = new Array<unknown>(number);
        for (let index = 0; index < number; index++) items[index] = this.read();
        return items;
      }
    }
  }

  /** Code for each layout is several times faster, and makes smaller objects, than adding keys in a loop. */
  #builderOf(layout: string): Builder {
    const [kind, ...keys] = JSON.parse(layout) as Fields;
    const template = kind === null ? {} : this.templateOf(kind);
    // The keys and kinds are those of our own types, and quoted. No analysed text becomes code.
    const fields = [
      ...(kind === null ? [] : [['kind', JSON.stringify(kind)]]),
      ...keys.map((key) => [key, 'reader.read()']),
      ...(template.blanks ?? []).map((key) => [key, 'undefined']),
    ].map(([key, value]) => [JSON.stringify(key), value]);
    const made = template.class
      ? `const made = new Made(); ${fields.map(([key, value]) => `made[${key}] = ${value};`).join(' ')} return made;`
      : `return { ${fields.map(([key, value]) => `${key}: ${value}`).join(', ')} };`;
    const bind = compileFunction(`return (reader) => { ${made} };`, ['Made']) as (made: unknown) => Builder;
    return bind(template.class);
  }
}
