export { openRuntime, type Runtime, type RuntimeOptions } from './open-runtime.js';
export { RuntimeError, type RuntimeErrorCode } from './errors.js';
export type { Logger } from './logger.js';

export { databaseNow, increment, perRow } from './driver/expressions.js';
export { migrate, SCHEMA_VERSION } from './driver/migrate.js';
export {
  SYS_FILE,
  SYS_HTTP_DELIVERY,
  SYS_NOTIFICATION_DELIVERY,
  SYS_UPLOAD_SESSION,
  type FieldType,
  type ObjectDefinition,
} from './driver/objects.js';
export { describeObjects, type ObjectDeclaration, type ObjectDeclarations } from './driver/own-objects.js';
export type { Aggregate, Comparison, OrderBy, Row, Slice, Transaction, Where } from './driver/query.js';
export { SqlDriver, type SqlDriverOptions } from './driver/sql-driver.js';
export type { AuditMode, Posture } from './driver/tenancy.js';

export { Engine } from './engine/engine.js';
export type {
  AggregateOptions,
  CallContext,
  CallOptions,
  CountOptions,
  DeleteOptions,
  FindOptions,
  InsertOptions,
  UpdateOptions,
} from './engine/options.js';

export type {
  Ack,
  AckOptions,
  Capacity,
  Claim,
  ClaimOptions,
  Lane,
  PruneOptions,
  Receipt,
} from './outbox/claim.js';
export type { CallerOptions, Delivery, DeliveryStatus, ListOptions, Page } from './outbox/delivery.js';
export {
  HttpOutbox,
  type HttpClaim,
  type HttpDelivery,
  type HttpDeliveryInput,
  type RedeliverOptions,
} from './outbox/http-outbox.js';
export { MessagingService } from './outbox/messaging-service.js';
export {
  NotificationOutbox,
  type NotificationClaim,
  type NotificationDelivery,
  type NotificationInput,
} from './outbox/notification-outbox.js';
export type { OutboxOptions } from './outbox/outbox.js';
export { hashPartition } from './outbox/partition.js';
export type { RedeliverAllResult, RedeliverFilter, RedeliverGuard } from './outbox/redelivery.js';
export type { AllTenantsStats, OutboxStats } from './outbox/stats.js';
export { dispatcherAckOptions, dispatcherSweepOptions } from './outbox/sweep-options.js';

export { addressPolicy } from './dispatch/address-policy.js';
export type { SendContext } from './dispatch/attempt.js';
export type { StopOptions } from './dispatch/dispatcher.js';
export type { DispatcherHealth } from './dispatch/health.js';
export {
  HttpDispatcher,
  type HttpDispatcherOptions,
  type SecretResolver,
} from './dispatch/http-dispatcher.js';
export {
  HttpTransport,
  type PostContext,
  type WebhookRequest,
  type WebhookResponse,
  type WebhookTransport,
} from './dispatch/http-transport.js';
export {
  NotificationDispatcher,
  type ChannelResult,
  type NotificationChannel,
  type NotificationDispatcherOptions,
  type NotificationMessage,
} from './dispatch/notification-dispatcher.js';
export type { DispatcherOptions } from './dispatch/settings.js';

export { StorageMetadataStore, StorageMetadataStoreError } from './storage/metadata-store.js';
export type { FileFields, FileRecord, UploadSessionFields, UploadSessionRecord } from './storage/records.js';

export { createWebhookApp, type Session, type WebhookAppOptions } from './http/webhook-app.js';
