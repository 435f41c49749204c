/** What the engine keeps on every row. Times are milliseconds since the epoch. */
interface StoredRecord {
  id: string;
  /** `null` on a row that all tenants share. */
  organization_id: string | null;
  created_at: number;
  updated_at: number;
  created_by: string | null;
  updated_by: string | null;
}

interface BlobFields {
  /** Where the bytes are in the bucket. */
  key: string | null;
  bucket: string | null;
  mime_type: string | null;
  /** Anything that JSON can hold. */
  metadata: unknown;
}

export interface FileFields extends BlobFields {
  name: string | null;
  size: number | null;
  etag: string | null;
  acl: string | null;
  owner_id: string | null;
  /** The host's to define. It starts as `pending`. */
  status: string;
}

export interface UploadSessionFields extends BlobFields {
  file_id: string | null;
  filename: string | null;
  total_size: number | null;
  chunk_size: number | null;
  total_chunks: number | null;
  uploaded_size: number;
  uploaded_chunks: number;
  /** Anything that JSON can hold. */
  parts: unknown;
  backend_upload_id: string | null;
  expires_at: number | null;
  /** The host's to define. It starts as `in_progress`. */
  status: string;
}

export interface FileRecord extends StoredRecord, FileFields {}
export interface UploadSessionRecord extends StoredRecord, UploadSessionFields {}
