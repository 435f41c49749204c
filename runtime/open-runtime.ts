import type { Knex } from 'knex';
import { checkChoice, checkOptionNames } from './checks.js';
import { settlesWithin } from './deadline.js';
import { stopDeadline, type StopOptions } from './dispatch/dispatcher.js';
import { HttpDispatcher, type HttpDispatcherOptions } from './dispatch/http-dispatcher.js';
import {
  NotificationDispatcher,
  type NotificationDispatcherOptions,
} from './dispatch/notification-dispatcher.js';
import { connect, type OwnDatabase } from './driver/connect.js';
import { Connections, type ConnectionOptions } from './driver/connections.js';
import { checkSchema, upgrade } from './driver/migrate.js';
import { describeObjects, type ObjectDeclarations } from './driver/own-objects.js';
import { SqlDriver } from './driver/sql-driver.js';
import type { TenancyOptions } from './driver/tenancy.js';
import { Engine } from './engine/engine.js';
import { completeLogger, type Logger } from './logger.js';
import { HttpOutbox } from './outbox/http-outbox.js';
import { MessagingService } from './outbox/messaging-service.js';
import { NotificationOutbox } from './outbox/notification-outbox.js';
import type { OutboxOptions } from './outbox/outbox.js';
import { StorageMetadataStore } from './storage/metadata-store.js';

export interface RuntimeOptions extends TenancyOptions, OutboxOptions, ConnectionOptions {
  /** A SQLite file or `:memory:`, a `postgres://` URL, or your own Knex instance, which stays yours to destroy. */
  database: string | Knex;
  /** Your own tables, which the engine then scopes, stamps and audits. They must exist already. */
  objects?: ObjectDeclarations | undefined;
  /** Default: warnings and errors go to the console. */
  logger?: Partial<Logger> | undefined;
  /** Private addresses or CIDR ranges that deliveries may go to. Default: none. */
  allowAddresses?: readonly string[] | undefined;
  /** With `false` the schema is only checked, and you call `migrate` yourself. Default: `true`. */
  migrate?: boolean | undefined;
  httpDispatcher?: Omit<HttpDispatcherOptions, 'allowAddresses'> | undefined;
  notificationDispatcher?: NotificationDispatcherOptions | undefined;
}

export interface Runtime {
  readonly driver: SqlDriver;
  readonly engine: Engine;
  readonly httpOutbox: HttpOutbox;
  readonly httpDispatcher: HttpDispatcher;
  readonly notificationOutbox: NotificationOutbox;
  readonly notificationDispatcher: NotificationDispatcher;
  readonly messaging: MessagingService;
  readonly storage: StorageMetadataStore;
  /** Sweep. Stops both dispatchers, then closes the database if the runtime opened it. Safe to call twice. */
  close(options?: StopOptions): Promise<void>;
}

const KNOWN_OPTIONS = [
  'database',
  'posture',
  'audit',
  'auditReads',
  'objects',
  'databaseTimeoutMs',
  'logger',
  'allowAddresses',
  'migrate',
  'partitionCount',
  'maxPayloadBytes',
  'httpDispatcher',
  'notificationDispatcher',
];

/** How long past the deadline `close` waits for each of its last two steps: waking others, and disconnecting. */
const CLOSE_GRACE_MS = 250;

/**
 * Opens the database, migrates it, and wires up every part of the runtime. Nothing is sent until a
 * dispatcher is started.
 *
 * @example
 * const rt = await openRuntime({ database: 'outbox.db', audit: 'throw' });
 * rt.httpDispatcher.start();
 * await rt.httpOutbox.enqueue({ url, payload: { type: 'invoice.paid' }, refId, secret }, { tenantId });
 */
export async function openRuntime(options: RuntimeOptions): Promise<Runtime> {
  checkOptionNames('openRuntime', options, KNOWN_OPTIONS);
  const { database, posture, audit, auditReads, databaseTimeoutMs } = options;
  const shouldMigrate = checkChoice('migrate', options.migrate ?? true, [true, false]);
  const logger = completeLogger(options.logger);
  const own =
    typeof database === 'string' ? await connect(database, { databaseTimeoutMs }, logger) : undefined;
  const knex = own?.knex ?? (database as Knex);

  try {
    // Every option is checked before the database is changed.
    const objects = await describeObjects(knex, options.objects ?? {}, { databaseTimeoutMs });
    const driver = new SqlDriver(knex, { posture, audit, auditReads, databaseTimeoutMs, objects, logger });
    const runtime = assemble(driver, options, own);
    const connections = new Connections(knex, { databaseTimeoutMs });
    await (shouldMigrate ? upgrade(connections) : checkSchema(connections));
    return runtime;
  } catch (error) {
    await own?.close(CLOSE_GRACE_MS);
    throw error;
  }
}

function assemble(driver: SqlDriver, options: RuntimeOptions, own: OwnDatabase | undefined): Runtime {
  const { allowAddresses, partitionCount, maxPayloadBytes } = options;
  const engine = new Engine(driver);
  const httpOutbox = new HttpOutbox(engine, { partitionCount, maxPayloadBytes });
  const httpDispatcher = new HttpDispatcher(httpOutbox, { allowAddresses, ...options.httpDispatcher });
  const notificationOutbox = new NotificationOutbox(engine, { partitionCount, maxPayloadBytes });
  const notificationDispatcher = new NotificationDispatcher(
    notificationOutbox,
    options.notificationDispatcher,
  );

  return {
    driver,
    engine,
    httpOutbox,
    httpDispatcher,
    notificationOutbox,
    notificationDispatcher,
    messaging: new MessagingService(httpOutbox),
    storage: new StorageMetadataStore(engine),
    async close(stopOptions) {
      const deadline = performance.now() + stopDeadline(stopOptions);
      const timeLeft = (): number => Math.max(deadline - performance.now(), CLOSE_GRACE_MS);
      await Promise.all([httpDispatcher.stop(stopOptions), notificationDispatcher.stop(stopOptions)]);
      await settlesWithin(timeLeft(), driver.wakeups.flush());
      await own?.close(timeLeft());
    },
  };
}
