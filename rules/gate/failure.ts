import { describeError } from '../support/input-error.js';

export const COULD_NOT_RUN = 2;

export function describeFault(error: unknown): string {
  return (
    `The analysis failed: ${describeError(error)}. This is a fault in tenant-audit. ` +
    'Run again with TENANT_AUDIT_DEBUG=1 for a stack trace to report.'
  );
}
