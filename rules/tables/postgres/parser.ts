import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Node, ParseResult } from 'libpg-query';

/** The statements of a text, or the offset at which it stops being SQL. */
type Parsed = { statements: Node[] } | { errorAt: number };

/** The part of libpg-query's WebAssembly module that parses. */
interface Instance {
  _malloc(bytes: number): number;
  _free(pointer: number): void;
  _wasm_parse_query_raw(text: number): number;
  _wasm_free_parse_result(result: number): void;
  getValue(pointer: number, type: 'i32'): number;
  stringToUTF8(text: string, pointer: number, bytes: number): void;
  UTF8ToString(pointer: number): string;
}

declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

/** Offsets into the C structures `PgQueryParseResult` and `PgQueryError`. */
const FIELD = { tree: 0, error: 8, cursor: 16 };

let instance: Instance | undefined;

/**
 * The package's entry point loads asynchronously, which an ESLint rule cannot wait for. Its module starts at once
 * when it is given compiled code. That is no public interface, so package.json pins the version.
 */
function load(): Instance {
  const require = createRequire(import.meta.url);
  const code = readFileSync(require.resolve('libpg-query/wasm/libpg-query.wasm'));
  const start = require('libpg-query/wasm/libpg-query.js') as (module: object) => Promise<unknown>;
  const module = { compiledWasm: new WebAssembly.Module(code) };
  void start(module);
  return module as unknown as Instance;
}

/** Runs PostgreSQL's own parser, which is loaded on first use. */
export function parsePostgres(text: string): Parsed {
  instance ??= load();
  try {
    // The parser would take a NUL for the end of the text.
    return parseWith(instance, text.replaceAll('\0', ' '));
  } catch (error) {
    // Thousands of nested brackets overflow the stack, which leaves the module's memory in disorder.
    instance = undefined;
    if (error instanceof RangeError) return { errorAt: 0 };
    throw error;
  }
}

function parseWith(wasm: Instance, text: string): Parsed {
  const bytes = Buffer.byteLength(text) + 1;
  const input = wasm._malloc(bytes);
  wasm.stringToUTF8(text, input, bytes);
  const result = wasm._wasm_parse_query_raw(input);
  const error = wasm.getValue(result + FIELD.error, 'i32');
  const parsed = error
    ? { errorAt: Math.max(0, wasm.getValue(error + FIELD.cursor, 'i32') - 1) }
    : { statements: statementsIn(wasm.UTF8ToString(wasm.getValue(result + FIELD.tree, 'i32'))) };
  wasm._free(input);
  wasm._wasm_free_parse_result(result);
  return parsed;
}

function statementsIn(json: string): Node[] {
  return (JSON.parse(json) as ParseResult).stmts?.flatMap(({ stmt }) => stmt ?? []) ?? [];
}
