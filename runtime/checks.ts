import { RuntimeError, type RuntimeErrorCode } from './errors.js';

/** Ids and keys are indexed, and PostgreSQL refuses an index entry of more than about 2,700 bytes. */
const MAX_KEY_LENGTH = 255;

/** `setTimeout` fires at once when given more. */
export const MAX_SETTING = 2 ** 31 - 1;

/** PostgreSQL refuses NUL, and UTF-8 turns every lone surrogate into the same character. */
const UNSTORABLE = /[\0\p{Surrogate}]/u;
const EVERY_UNSTORABLE = new RegExp(UNSTORABLE, 'gu');

export function isStorableText(value: unknown): value is string {
  return typeof value === 'string' && !UNSTORABLE.test(value);
}

/** For text that must be recorded whatever it holds, such as a receiver's answer. */
export function toStorableText(text: string, maxLength: number): string {
  return text.slice(0, maxLength).replace(EVERY_UNSTORABLE, '\uFFFD');
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Names a value's kind for an error message without showing it, since it may be a secret. */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined || typeof value === 'number') return String(value);
  if (typeof value !== 'string') return Array.isArray(value) ? 'an array' : `a value of type ${typeof value}`;
  if (!isStorableText(value)) return 'a string with a NUL or a lone surrogate';
  return value === '' ? 'an empty string' : `a string of ${value.length} characters`;
}

export function isKey(value: unknown): value is string {
  return isStorableText(value) && value !== '' && value.length <= MAX_KEY_LENGTH;
}

export function checkKey(name: string, value: unknown, code: RuntimeErrorCode = 'INVALID_VALUE'): string {
  if (isKey(value)) return value;
  throw new RuntimeError(
    code,
    `${name} must be a string of 1 to ${MAX_KEY_LENGTH} characters, but is ${kindOf(value)}.`,
  );
}

export function checkOptionalKey(name: string, value: unknown): string | null {
  return value === undefined || value === null ? null : checkKey(name, value);
}

/** A time as whole milliseconds since the epoch. */
export function checkOptionalTime(name: string, value: unknown): number | null {
  if (value === undefined || value === null) return null;
  const time = value instanceof Date ? value.getTime() : value;
  if (typeof time === 'number' && Number.isSafeInteger(Math.ceil(time))) return Math.ceil(time);
  throw new RuntimeError(
    'INVALID_VALUE',
    `${name} must be a valid Date or milliseconds since the epoch, but is ${kindOf(time)}.`,
  );
}

export function checkInteger(name: string, value: unknown, min = 1, max = MAX_SETTING): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) return value;
  throw new RuntimeError(
    'INVALID_OPTION',
    `${name} must be a whole number from ${min} to ${max}, but is ${kindOf(value)}.`,
  );
}

export function checkChoice<const Choice>(name: string, value: unknown, choices: readonly Choice[]): Choice {
  if (choices.includes(value as Choice)) return value as Choice;
  const found = typeof value === 'string' ? JSON.stringify(value) : kindOf(value);
  throw new RuntimeError('INVALID_OPTION', `${name} must be one of ${choices.join(', ')}, but is ${found}.`);
}

export function checkOptionalFunction(name: string, value: unknown): void {
  if (value === undefined || value === null || typeof value === 'function') return;
  throw new RuntimeError('INVALID_OPTION', `${name} must be a function, but is ${kindOf(value)}.`);
}

/** A misspelt option must not pass as an absent one: `tenantID` would mean "every tenant". */
export function checkOptionNames(owner: string, options: unknown, known: readonly string[]): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw new RuntimeError('INVALID_OPTION', `${owner} takes an object, but was given ${kindOf(options)}.`);
  }
  for (const name of Object.keys(options)) {
    if (known.includes(name)) continue;
    throw new RuntimeError(
      'UNKNOWN_OPTION',
      `${owner} has no option "${name}". It has: ${known.join(', ')}.`,
    );
  }
}

/** Holds JavaScript callers to what the types demand: the tenant is stated, if only as `undefined`. */
export function checkCallerOptions(method: string, options: unknown, others: readonly string[]): void {
  if (typeof options !== 'object' || options === null || !('tenantId' in options)) {
    throw new RuntimeError(
      'TENANT_REQUIRED',
      `${method} needs options.tenantId. A caller that has no tenant says so with { tenantId: undefined }.`,
    );
  }
  checkOptionNames(method, options, ['tenantId', ...others]);
}
