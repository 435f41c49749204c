import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type * as Jsonc from 'jsonc-parser';
import { decode, lineAt } from './decode.js';
import { describeError, InputError } from './input-error.js';

type Parsed = { value: unknown; problem?: undefined } | { value?: undefined; problem: JsonProblem };

interface JsonProblem {
  line: number;
  reason: string;
}

const TOO_DEEP: JsonProblem = { line: 1, reason: 'it is nested too deeply' };

const loadJsonc = (): typeof Jsonc => createRequire(import.meta.url)('jsonc-parser') as typeof Jsonc;

/** Parses JSON with comments and trailing commas. */
export function parseJson(text: string): Parsed {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return parseLeniently(text);
  }
}

function parseLeniently(text: string): Parsed {
  const jsonc = loadJsonc();
  const errors: Jsonc.ParseError[] = [];
  let value: unknown;
  try {
    value = jsonc.parse(text, errors, { allowTrailingComma: true });
  } catch {
    return { problem: TOO_DEEP };
  }
  const [error] = errors;
  if (!error) return { value };
  if (text.trim() === '') return { problem: { line: 1, reason: 'the file is empty' } };
  const line = lineAt(text, error.offset);
  if (/[“”‘’']/.test(text.slice(error.offset, error.offset + error.length))) {
    return { problem: { line, reason: 'JSON takes straight double quotes' } };
  }
  const reason = jsonc.printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
  return { problem: { line, reason: reason.toLowerCase() } };
}

/** Reads a JSON file that the run cannot do without. `advice` says what to do when it does not parse. */
export function readJsonFile(path: string, advice: string): unknown {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new InputError(`Cannot read ${path}: ${describeError(error)}. Check the path.`);
  }
  const text = decode(bytes);
  const { value, problem = keyProblem(text) } = parseJson(text);
  if (problem)
    throw new InputError(`${path}:${problem.line} is not valid JSON: ${problem.reason}. ${advice}`);
  return value;
}

/** A parser drops the first of two equal keys, and may take `__proto__` for no key at all, without a word. */
function keyProblem(text: string): JsonProblem | undefined {
  const objects: Set<string>[] = [];
  let problem: JsonProblem | undefined;
  const visitor: Jsonc.JSONVisitor = {
    onObjectBegin: () => void objects.push(new Set()),
    onObjectEnd: () => void objects.pop(),
    onObjectProperty(key, _offset, _length, line) {
      const keys = objects.at(-1)!;
      if (keys.has(key)) problem ??= { line: line + 1, reason: `the key "${key}" is given twice` };
      if (key === '__proto__') problem ??= { line: line + 1, reason: `"${key}" cannot be a key` };
      keys.add(key);
    },
  };
  try {
    loadJsonc().visit(text, visitor);
  } catch {
    return TOO_DEEP;
  }
  return problem;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value if it is an object, else an empty one: for reading files whose shape is not ours to check. */
export function recordOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

/** The strings in a list, or the one string given. */
export function stringsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}

/** A newer file may mean things that this release would misread, so its version is checked before its shape. */
export function refuseNewer(document: unknown, supported: number, source: string): void {
  const { version } = recordOf(document);
  if (typeof version !== 'number' || version <= supported) return;
  throw new InputError(
    `${source} has version ${version}, which is newer than this release reads (${supported}). ` +
      'Upgrade eslint-plugin-tenant-audit.',
  );
}
