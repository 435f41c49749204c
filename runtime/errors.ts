/** What went wrong, in a form to branch on. Messages may be reworded between releases; codes are not. */
export type RuntimeErrorCode =
  | 'ADDRESS_NOT_ALLOWED'
  | 'DATABASE_BUSY'
  | 'DATABASE_TIMEOUT'
  | 'DATABASE_UNAVAILABLE'
  | 'DELIVERY_NOT_ELIGIBLE'
  | 'DUPLICATE_RECORD'
  | 'INERT_PREDICATE'
  | 'INVALID_OPTION'
  | 'INVALID_TENANT'
  | 'INVALID_VALUE'
  | 'MISSING_PEER'
  | 'MULTI_REQUIRED'
  | 'PAYLOAD_TOO_LARGE'
  | 'RECORD_NOT_FOUND'
  | 'RESOURCE_NOT_FOUND'
  | 'SCHEMA_MISMATCH'
  | 'SCHEMA_OUTDATED'
  | 'SCHEMA_TOO_NEW'
  | 'STORAGE_FAILED'
  | 'TENANT_MISMATCH'
  | 'TENANT_REQUIRED'
  | 'TRANSACTION_ABORTED'
  | 'UNKNOWN_FIELD'
  | 'UNKNOWN_OBJECT'
  | 'UNKNOWN_OPERATOR'
  | 'UNKNOWN_OPTION';

/** Every refusal of the runtime. A failure of the database itself keeps its own class and code. */
export class RuntimeError extends Error {
  override readonly name: string = 'RuntimeError';

  constructor(
    readonly code: RuntimeErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** Always a string, whatever the host's code threw: it may go into a batch with other deliveries' acks. */
export function messageOf(error: unknown): string {
  const message = typeof error === 'string' ? error : (error as Partial<Error> | null | undefined)?.message;
  if (typeof message === 'string' && message !== '') return message;
  // When every address of a host refuses, Node throws an AggregateError whose message is empty.
  return codeOf(error) ?? 'Something was thrown that has no message.';
}
