import { codeOf, RuntimeError } from '../errors.js';

const UNIQUE_VIOLATIONS = ['23505', 'SQLITE_CONSTRAINT_PRIMARYKEY', 'SQLITE_CONSTRAINT_UNIQUE'];

/**
 * Readies a failed statement's error for the caller and its logs. Knex puts the statement, values and all,
 * before the message, and PostgreSQL attaches the failing row: either may hold a secret.
 */
export function explainDatabaseError(error: unknown, object: string): unknown {
  const code = codeOf(error);
  if (!(error instanceof Error) || error instanceof RuntimeError) return error;

  if (code !== undefined && UNIQUE_VIOLATIONS.includes(code)) {
    return new RuntimeError('DUPLICATE_RECORD', `"${object}" already has a row with that id or unique key.`);
  }
  // PostgreSQL's class of data exceptions, whose messages quote the value.
  if (code !== undefined && /^22[\dP]{3}$/.test(code)) {
    return new RuntimeError(
      'INVALID_VALUE',
      `A value does not fit its column of "${object}" (SQLSTATE ${code}).`,
    );
  }
  if (code?.startsWith('SQLITE_BUSY')) {
    return new RuntimeError(
      'DATABASE_BUSY',
      'Another process wrote to the SQLite database first, and a deferred transaction cannot wait for it. ' +
        'Begin the transaction with engine.transaction(), which takes the write lock at once.',
    );
  }

  const original = error.message;
  const reason = `${object}: ${original.split(' - ').at(-1)}`;
  error.stack = error.stack?.replace(original, () => reason);
  error.message = reason;
  Reflect.deleteProperty(error, 'detail');
  return error;
}
