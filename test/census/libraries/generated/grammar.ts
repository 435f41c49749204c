import fc from 'fast-check';
import type { Stack } from '../cases.js';

export type Code = fc.Arbitrary<string>;

/** A library, the queries that are written for it, and the real thing to run them on. */
export interface Subject {
  stack: Stack;
  /** The body of a function of `tenantId`, `id`, `maybe` and `flag` that runs one query and returns its result. */
  bodies: Code;
  /** The names that a body may use, and the database behind them. */
  open(): Promise<{ scope: Record<string, unknown>; sqlite: Sqlite; close(): unknown }>;
}

export interface Sqlite {
  exec(sql: string): unknown;
  prepare(sql: string): { all(): unknown[] };
}

export const SCHEMA = `
  CREATE TABLE docs (id text PRIMARY KEY, tenant_id text NOT NULL, slug text, title text);
  CREATE TABLE notes (id text PRIMARY KEY, doc_id text NOT NULL REFERENCES docs (id), body text);`;

/** Code whose holes are filled at random. */
export function code(parts: TemplateStringsArray, ...holes: (Code | string)[]): Code {
  return fc
    .tuple(...holes.map((hole) => (typeof hole === 'string' ? fc.constant(hole) : hole)))
    .map((texts) => String.raw({ raw: parts }, ...texts));
}

export function oneOf(...choices: (Code | string)[]): Code {
  return fc.oneof(...choices.map((choice) => (typeof choice === 'string' ? fc.constant(choice) : choice)));
}

export function several(part: Code, most: number, separator = '', least = 1): Code {
  return fc.array(part, { minLength: least, maxLength: most }).map((texts) => texts.join(separator));
}

/** Choices that may hold one another, two levels deep. */
export function nested(leaves: Code, around: (inner: Code) => Code): Code {
  const once = oneOf(leaves, leaves, around(leaves));
  return oneOf(leaves, leaves, around(once));
}

/** Mostly the caller's tenant, and sometimes one that may be missing. */
export const TENANT = oneOf('tenantId', 'tenantId', 'tenantId', 'maybe');

/** A builder that is given its steps in one chain, or through a variable and under conditions. */
export function built(start: Code, step: Code, end: Code, isMutable: boolean): Code {
  const assigned = code`${isMutable ? oneOf('', 'q = ') : 'q = '}q${step};`;
  const statement = oneOf(
    assigned,
    assigned,
    code`if (flag) ${assigned}`,
    code`if (flag) ${assigned} else ${assigned}`,
  );
  return oneOf(
    code`return await ${start}${several(step, 3)}${end};`,
    code`let q = ${start}; ${several(statement, 3, ' ')} return await q${end};`,
  );
}
