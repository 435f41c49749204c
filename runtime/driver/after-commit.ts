import type { Transaction } from './query.js';

/** Calls `action` once the outermost transaction has ended without an error. */
export function afterCommit(transaction: Transaction, action: () => void): void {
  let outermost = transaction;
  while (outermost.parentTransaction) outermost = outermost.parentTransaction;
  outermost.executionPromise.then(action, () => {});
}
