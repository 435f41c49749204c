import { checkCallerOptions, checkKey, isPlainObject } from '../checks.js';
import { SYS_FILE, SYS_UPLOAD_SESSION } from '../driver/objects.js';
import type { Row } from '../driver/query.js';
import type { Engine } from '../engine/engine.js';
import { messageOf, RuntimeError } from '../errors.js';
import type { CallerOptions } from '../outbox/delivery.js';
import type { FileFields, FileRecord, UploadSessionFields, UploadSessionRecord } from './records.js';

type StorageOperation = 'insert' | 'findOne' | 'update' | 'delete';

/** A call of the store failed. `cause` says why: `RECORD_NOT_FOUND` for a missing row and a foreign one alike. */
export class StorageMetadataStoreError extends RuntimeError {
  override readonly name = 'StorageMetadataStoreError';

  constructor(
    readonly object: string,
    readonly operation: StorageOperation,
    cause: unknown,
  ) {
    super('STORAGE_FAILED', `The ${operation} on "${object}" failed: ${messageOf(cause)}`, { cause });
  }
}

/**
 * What is known about files and their uploads; the bytes live elsewhere.
 *
 * Writes run under the system context, and carry the tenant of the request and no other. That context lets a
 * write set a row's owner, author and times, so the store passes none of them on from a patch.
 * Reads carry no tenant: the caller must decide from the row who may see it.
 */
export class StorageMetadataStore {
  constructor(private readonly engine: Engine) {}

  // tenant-audit: entry request -- an upload route calls it
  createFile(file: Partial<FileFields> & { id?: string }, options: CallerOptions): Promise<FileRecord> {
    return reporting(SYS_FILE, 'insert', () =>
      this.engine.insert<FileRecord>(SYS_FILE, unstamped(file), systemWrite(options)),
    );
  }

  /** The file, whichever tenant's it is, or `null`. */
  // tenant-audit: entry request -- a download route calls it
  getFile(id: string): Promise<FileRecord | null> {
    // tenant-audit: allow no-unscoped-read -- a download may have no session, so its route authorizes from the row
    return reporting(SYS_FILE, 'findOne', () =>
      this.engine.findOne<FileRecord>(SYS_FILE, { where: { id: checkKey('id', id) } }),
    );
  }

  // tenant-audit: entry request -- an upload route calls it
  updateFile(id: string, patch: Partial<FileFields>, options: CallerOptions): Promise<FileRecord> {
    return reporting(SYS_FILE, 'update', () =>
      this.engine.update<FileRecord>(SYS_FILE, ownerless(patch, options), {
        where: { id },
        ...systemWrite(options),
      }),
    );
  }

  // tenant-audit: entry request -- a delete route calls it
  async deleteFile(id: string, options: CallerOptions): Promise<void> {
    await reporting(SYS_FILE, 'delete', () =>
      this.engine.delete(SYS_FILE, { where: { id }, ...systemWrite(options) }),
    );
  }

  // tenant-audit: entry request -- a chunked upload's first route calls it
  createSession(
    session: Partial<UploadSessionFields> & { id?: string },
    options: CallerOptions,
  ): Promise<UploadSessionRecord> {
    return reporting(SYS_UPLOAD_SESSION, 'insert', () =>
      this.engine.insert<UploadSessionRecord>(SYS_UPLOAD_SESSION, unstamped(session), systemWrite(options)),
    );
  }

  /** The upload session, whichever tenant's it is, or `null`. */
  // tenant-audit: entry request -- the route that takes a chunk calls it
  getSession(id: string): Promise<UploadSessionRecord | null> {
    // tenant-audit: allow no-unscoped-read -- a chunk may come with no session, so its route authorizes from the row
    return reporting(SYS_UPLOAD_SESSION, 'findOne', () =>
      this.engine.findOne<UploadSessionRecord>(SYS_UPLOAD_SESSION, { where: { id: checkKey('id', id) } }),
    );
  }

  // tenant-audit: entry request -- the route that takes a chunk calls it
  updateSession(
    id: string,
    patch: Partial<UploadSessionFields>,
    options: CallerOptions,
  ): Promise<UploadSessionRecord> {
    return reporting(SYS_UPLOAD_SESSION, 'update', () =>
      this.engine.update<UploadSessionRecord>(SYS_UPLOAD_SESSION, ownerless(patch, options), {
        where: { id },
        ...systemWrite(options),
      }),
    );
  }

  // tenant-audit: entry request -- the route that ends an upload calls it
  async deleteSession(id: string, options: CallerOptions): Promise<void> {
    await reporting(SYS_UPLOAD_SESSION, 'delete', () =>
      this.engine.delete(SYS_UPLOAD_SESSION, { where: { id }, ...systemWrite(options) }),
    );
  }
}

/** Both objects are in the tenancy inventory, so the system context leaves the audit on. */
function systemWrite(options: CallerOptions): CallerOptions & { context: { isSystem: true } } {
  checkCallerOptions('A write of the store', options, ['transaction']);
  return { tenantId: options.tenantId, transaction: options.transaction, context: { isSystem: true } };
}

/** The engine passes over a field that is `undefined`, and refuses what is no plain object. */
function unstamped(fields: Row): Row {
  if (!isPlainObject(fields)) return fields;
  return {
    ...fields,
    created_at: undefined,
    updated_at: undefined,
    created_by: undefined,
    updated_by: undefined,
  };
}

/** A patch that leaves the row with its owner, or shared if it has none. */
function ownerless(patch: Row, options: CallerOptions): Row {
  if (!isPlainObject(patch)) return patch;
  const named = patch.organization_id ?? options?.tenantId;
  if (options?.tenantId !== undefined && named !== options.tenantId) {
    throw new RuntimeError('TENANT_MISMATCH', 'A patch cannot give a row to another organization.');
  }
  return { ...unstamped(patch), organization_id: undefined };
}

async function reporting<Result>(
  object: string,
  operation: StorageOperation,
  call: () => Promise<Result>,
): Promise<Result> {
  try {
    return await call();
  } catch (cause) {
    throw new StorageMetadataStoreError(object, operation, cause);
  }
}
