import { RuntimeError } from '../errors.js';

export const SYS_HTTP_DELIVERY = 'sys_http_delivery';
export const SYS_NOTIFICATION_DELIVERY = 'sys_notification_delivery';
export const SYS_FILE = 'sys_file';
export const SYS_UPLOAD_SESSION = 'sys_upload_session';

export const FIELD_TYPES = ['text', 'integer', 'number', 'boolean', 'time', 'json'] as const;

/** A `time` is read as milliseconds since the epoch. */
export type FieldType = (typeof FIELD_TYPES)[number];

/** The SQL that converts between a column's own type and a field's. In it, `??` is the column. */
export interface ColumnForm {
  read: string;
  /** What filters and orders go by. */
  compared: string;
  toColumn(operand: string): string;
}

export interface FieldDefinition {
  type: FieldType;
  /** What an insert stores when the row gives nothing. Such a field is never null. */
  fallback?: string | number | boolean;
  notNull?: boolean;
  /** Left out of results unless asked for by name. */
  confidential?: boolean;
  /** Kept up by the database or the engine; a caller's value is dropped. */
  derived?: boolean;
  /** Stored text that is no JSON is read as `undefined`, so that one such row fails no other. */
  lenient?: true;
  /** The strings that the column can hold, such as UUIDs. No row equals any other. */
  pattern?: RegExp | undefined;
  /** Absent on the runtime's own columns, which need no conversion. */
  form?: ColumnForm;
}

export interface ObjectDefinition {
  name: string;
  fields: ReadonlyMap<string, FieldDefinition>;
  tenantField: string;
  /** Those of {@link STAMPS} that the engine keeps. */
  stamps: readonly string[];
  /** Whether the database makes the id of a row that brings none. */
  makesIds: boolean;
  /** Whether the table is the application's, with defaults that only the database knows. */
  isOwn: boolean;
  /** Whether every tenant may use the rows that have no organization. */
  sharesUnownedRows: boolean;
  /** Whether the object is in the tenancy inventory, where a system context does not silence the audit. */
  inInventory: boolean;
}

export const STAMPS = ['created_at', 'updated_at', 'created_by', 'updated_by'];

const BUILT_IN = { tenantField: 'organization_id', stamps: STAMPS, makesIds: false, isOwn: false };

type Fields = Record<string, FieldDefinition>;

const text: FieldDefinition = { type: 'text' };
const integer: FieldDefinition = { type: 'integer' };
const time: FieldDefinition = { type: 'time' };
const json: FieldDefinition = { type: 'json' };
const flag: FieldDefinition = { type: 'boolean', fallback: false };
const zeroBased: FieldDefinition = { type: 'integer', fallback: 0 };

const recordFields: Fields = {
  id: { type: 'text', fallback: '' },
  organization_id: text,
  created_at: time,
  updated_at: time,
  created_by: text,
  updated_by: text,
};

const deliveryFields: Fields = {
  ...recordFields,
  tenant_key: { type: 'text', fallback: '', derived: true },
  revision: { ...zeroBased, derived: true },
  partition_key: zeroBased,
  endpoint_key: zeroBased,
  dedup_key: text,
  payload: { ...json, lenient: true },
  status: { type: 'text', fallback: 'pending' },
  attempts: zeroBased,
  claim_token: text,
  lease_expires_at: time,
  next_attempt_at: time,
  finished_at: time,
  response_code: integer,
  response_body: text,
  error: text,
  due_at: time,
  cancelled: flag,
  claimed_ahead: flag,
};

const storedFields: Fields = { ...recordFields, key: text, bucket: text, mime_type: text, metadata: json };

function delivery(name: string, own: Fields): ObjectDefinition {
  const fields = new Map(Object.entries({ ...deliveryFields, ...own }));
  return { ...BUILT_IN, name, fields, sharesUnownedRows: false, inInventory: false };
}

function stored(name: string, own: Fields): ObjectDefinition {
  const fields = new Map(Object.entries({ ...storedFields, ...own }));
  return { ...BUILT_IN, name, fields, sharesUnownedRows: true, inInventory: true };
}

export const BUILT_IN_OBJECTS: readonly ObjectDefinition[] = [
  delivery(SYS_HTTP_DELIVERY, {
    ref_id: text,
    source: text,
    url: text,
    headers: { type: 'json', confidential: true, lenient: true },
    secret: { type: 'text', confidential: true },
  }),
  delivery(SYS_NOTIFICATION_DELIVERY, {
    notification_id: text,
    recipient_id: text,
    channel: text,
    digest_key: text,
  }),
  stored(SYS_FILE, {
    name: text,
    size: integer,
    etag: text,
    acl: text,
    owner_id: text,
    status: { type: 'text', fallback: 'pending' },
  }),
  stored(SYS_UPLOAD_SESSION, {
    file_id: text,
    filename: text,
    total_size: integer,
    chunk_size: integer,
    total_chunks: integer,
    uploaded_size: zeroBased,
    uploaded_chunks: zeroBased,
    parts: json,
    backend_upload_id: text,
    expires_at: time,
    status: { type: 'text', fallback: 'in_progress' },
  }),
];

export function objectNamed(name: string, objects = BUILT_IN_OBJECTS): ObjectDefinition {
  const object = objects.find((candidate) => candidate.name === name);
  if (object) return object;
  const known = objects.map((candidate) => candidate.name).join(', ');
  throw new RuntimeError(
    'UNKNOWN_OBJECT',
    `There is no object "${name}". There are: ${known}. Declare a table of your own under "objects".`,
  );
}

export function fieldOf(object: ObjectDefinition, name: string): FieldDefinition {
  const field = object.fields.get(name);
  if (field) return field;
  const known = [...object.fields.keys()].join(', ');
  throw new RuntimeError('UNKNOWN_FIELD', `"${object.name}" has no field "${name}". It has: ${known}.`);
}

/** What a read returns unless it names its fields. */
export function visibleFields(object: ObjectDefinition): string[] {
  return [...object.fields].filter(([, field]) => !field.confidential).map(([name]) => name);
}
