import { checkKey, checkOptionalKey, checkOptionNames, isStorableText } from '../checks.js';
import { groupBy } from '../collections.js';
import { SYS_NOTIFICATION_DELIVERY } from '../driver/objects.js';
import type { Transaction } from '../driver/query.js';
import type { Engine } from '../engine/engine.js';
import type { Claim, ClaimOptions } from './claim.js';
import { toDelivery, type Delivery, type DeliveryInput, type DeliveryRow } from './delivery.js';
import type { Candidate } from './fair-picker.js';
import { Outbox, toClaim, type Draft, type OutboxOptions } from './outbox.js';
import type { Queue } from './queue-sweeper.js';
import { dueRows } from './stats.js';
import { dispatcherSweepOptions } from './sweep-options.js';

export interface NotificationInput extends DeliveryInput {
  /** The event that this tells of. It chooses the partition, unless there is a `digestKey`. */
  notificationId: string;
  recipientId: string;
  /** The name under which the dispatcher knows the channel, such as `email`. */
  channel: string;
  /**
   * Due notifications that agree on tenant, recipient, channel and this key are sent as one. Give them the
   * end of the digest's window as `notBefore`.
   */
  digestKey?: string | undefined;
}

export interface NotificationDelivery extends Delivery {
  notificationId: string;
  recipientId: string;
  channel: string;
  digestKey: string | null;
}

export type NotificationClaim = Claim<NotificationDelivery>;

interface NotificationRow extends DeliveryRow {
  notification_id: string;
  recipient_id: string;
  channel: string;
  digest_key: string | null;
}

const INPUT_KEYS = [
  'notificationId',
  'recipientId',
  'channel',
  'payload',
  'digestKey',
  'dedupKey',
  'notBefore',
];

/** More go into a further digest. */
const MAX_DIGEST_SIZE = 500;

/** What the rows of one digest agree on. Producers choose the key, so two tenants may well use the same. */
const DIGEST_IDENTITY = ['tenant_key', 'digest_key', 'recipient_id', 'channel'] as const;

type DigestIdentity = Pick<NotificationRow, (typeof DIGEST_IDENTITY)[number]>;

const SINGLES: Queue = { where: { digest_key: null } };

/** Notifications that are to go to a recipient through a channel, at least once each, alone or in digests. */
export class NotificationOutbox extends Outbox<NotificationInput, NotificationRow, NotificationDelivery> {
  protected readonly referenceField = 'notification_id';
  private readonly digests: Queue = {
    where: { digest_key: { $ne: null } },
    expand: (picked, transaction) => this.completeDigests(picked, transaction),
  };

  constructor(engine: Engine, options: OutboxOptions = {}) {
    super(engine, SYS_NOTIFICATION_DELIVERY, options);
  }

  /** Sweep. Reaps expired leases, then leases due notifications of all tenants that are in no digest. */
  async claim(options: ClaimOptions<NotificationDelivery>): Promise<NotificationClaim[]> {
    const rows = await this.sweeper.claim(SINGLES, options);
    return rows.map((row) => toClaim(row, this.toView(row)));
  }

  /** Sweep. Like {@link NotificationOutbox.claim}, for whole digests. Each holds one tenant's rows only. */
  async claimDigest(options: ClaimOptions<NotificationDelivery>): Promise<NotificationClaim[][]> {
    const rows = await this.sweeper.claim(this.digests, options);
    return [
      ...groupBy(rows, (row) => digestName({ ...row, tenant_key: row.organization_id ?? '' })).values(),
    ].map((digest) => digest.map((row) => toClaim(row, this.toView(row))));
  }

  protected draft(input: NotificationInput): Draft {
    checkOptionNames('A notification', input, INPUT_KEYS);
    const columns = {
      notification_id: checkKey('notificationId', input.notificationId),
      recipient_id: checkKey('recipientId', input.recipientId),
      channel: checkKey('channel', input.channel),
      digest_key: checkOptionalKey('digestKey', input.digestKey),
    };
    return { columns, partitionBy: columns.digest_key ?? columns.notification_id, endpoint: columns.channel };
  }

  protected toView(row: NotificationRow): NotificationDelivery {
    return Object.assign(toDelivery(row), {
      notificationId: row.notification_id,
      recipientId: row.recipient_id,
      channel: row.channel,
      digestKey: row.digest_key,
    });
  }

  /** The due rows of each digest that a picked row is part of. */
  private async completeDigests(picked: Candidate[], transaction: Transaction): Promise<string[]> {
    const identities = await this.engine.find<DigestIdentity>(SYS_NOTIFICATION_DELIVERY, {
      ...dispatcherSweepOptions({ id: { $in: picked.map((row) => row.id) } }),
      fields: DIGEST_IDENTITY,
      transaction,
    });
    // A name that SQL has put a NUL into cannot be searched for. Its rows are passed over.
    const searchable = identities.filter((identity) =>
      Object.values(identity).every((name) => name === null || isStorableText(name)),
    );
    const digests = new Map(searchable.map((identity) => [digestName(identity), identity]));
    const members = await this.engine.find<Candidate>(SYS_NOTIFICATION_DELIVERY, {
      ...dispatcherSweepOptions(dueRows()),
      fields: ['id'],
      slices: [...digests.values()],
      orderBy: { id: 'asc' },
      limit: MAX_DIGEST_SIZE,
      skipLocked: true,
      transaction,
    });
    return members.map((row) => row.id);
  }
}

function digestName(row: DigestIdentity): string {
  return JSON.stringify(DIGEST_IDENTITY.map((field) => row[field]));
}
