import { checkChoice, checkKey } from '../checks.js';
import { RuntimeError } from '../errors.js';
import type { ClaimOptions } from '../outbox/claim.js';
import type {
  NotificationClaim,
  NotificationDelivery,
  NotificationOutbox,
} from '../outbox/notification-outbox.js';
import type { SendContext, SendResult } from './attempt.js';
import type { Parcel } from './courier.js';
import { Dispatcher } from './dispatcher.js';
import type { DispatcherOptions } from './settings.js';

/** One message for one recipient of one tenant. */
export interface NotificationMessage {
  tenantId: string | undefined;
  recipientId: string;
  /** `null` unless this is a digest. */
  digestKey: string | null;
  /** One delivery, or those of the digest, oldest first. */
  deliveries: NotificationDelivery[];
}

export type ChannelResult = Pick<SendResult, 'outcome' | 'error' | 'retryAfterMs'>;

/** A way to reach recipients, such as e-mail. A message may come twice; its deliveries' ids stay the same. */
export interface NotificationChannel {
  /** Returning nothing is success and throwing is a retry. Return a {@link ChannelResult} to say more. */
  send(
    message: NotificationMessage,
    context: SendContext,
  ): ChannelResult | void | Promise<ChannelResult | void>;
}

export interface NotificationDispatcherOptions extends DispatcherOptions<NotificationDelivery> {
  /** The channels, by the name that notifications are enqueued with. */
  channels?: Readonly<Record<string, NotificationChannel>> | undefined;
}

/** Hands the notifications and digests of a {@link NotificationOutbox} to their channels. */
export class NotificationDispatcher extends Dispatcher<NotificationClaim> {
  private readonly channels = new Map<string, NotificationChannel>();

  constructor(
    private readonly outbox: NotificationOutbox,
    options: NotificationDispatcherOptions = {},
  ) {
    super(outbox, 'notify', options, ['channels']);
    for (const [name, channel] of Object.entries(options.channels ?? {})) this.registerChannel(name, channel);
  }

  /** Adds a channel, or replaces the one of that name. */
  registerChannel(name: string, channel: NotificationChannel): void {
    if (typeof channel?.send !== 'function') {
      throw new RuntimeError('INVALID_OPTION', `The channel "${name}" must be an object with a send method.`);
    }
    this.channels.set(checkKey("A channel's name", name), channel);
  }

  protected async claimParcels(
    options: ClaimOptions<NotificationDelivery>,
  ): Promise<Parcel<NotificationClaim>[]> {
    const singles = await this.outbox.claim(options);
    const digests = await this.outbox.claimDigest(options);
    return [...singles.map((claim) => [claim]), ...digests] as [NotificationClaim, ...NotificationClaim[]][];
  }

  protected async send(parcel: Parcel<NotificationClaim>, context: SendContext): Promise<SendResult> {
    const first = parcel[0].delivery;
    const channel = this.channels.get(first.channel);
    // Retried, because in a rolling deploy another node may have the channel already.
    if (!channel) return { outcome: 'retry', error: `No channel named "${first.channel}" is registered.` };

    const message = {
      tenantId: first.tenantId,
      recipientId: first.recipientId,
      digestKey: first.digestKey,
      deliveries: parcel.map((claim) => claim.delivery),
    };
    const result = await channel.send(message, context);
    // A channel may well pass on whatever its mail client returned.
    if (result?.outcome === undefined) return { outcome: 'success' };
    return {
      outcome: checkChoice("A channel's outcome", result.outcome, ['success', 'retry', 'failed']),
      error: result.error === undefined ? undefined : String(result.error),
      retryAfterMs: Number(result.retryAfterMs),
    };
  }
}
