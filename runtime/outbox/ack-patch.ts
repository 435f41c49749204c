import { checkChoice, checkInteger, toStorableText } from '../checks.js';
import { databaseNow, perRow } from '../driver/expressions.js';
import type { Row } from '../driver/query.js';
import type { Ack } from './claim.js';
import { FINISHED_STATUSES } from './delivery.js';

/** How much of a response or an error is kept, in characters. */
export const MAX_STORED_TEXT = 4096;

/** Keeps an ack whose rows all differ within SQLite's limits on a statement's size and depth. */
export const ACK_BATCH = 500;

/** Acks that are alike, as when all goes well, add only an id each. */
const MOST_ACKS = 4 * ACK_BATCH;

const ACK_STATUSES = [...FINISHED_STATUSES, 'pending'];

/** What a row loses when its claim ends. */
export const UNCLAIMED = { claim_token: null, lease_expires_at: null, claimed_ahead: false };

/**
 * Splits acks into statements. A patch finds a row's outcome by its id, so a late ack must not share one
 * with the row's current ack: it would get past the fence on the other's token.
 */
export function* ackBatches(acks: readonly Ack[]): Generator<Ack[]> {
  let batch = new Map<string, Ack>();
  let variety = 0;
  let previous: Ack | undefined;
  for (const ack of acks) {
    if (variety === ACK_BATCH || batch.size === MOST_ACKS || batch.has(ack.id)) {
      yield [...batch.values()];
      batch = new Map();
      variety = 0;
    }
    if (!previous || !areAlike(ack, previous)) variety += 1;
    previous = ack;
    batch.set(ack.id, ack);
  }
  if (batch.size > 0) yield [...batch.values()];
}

function areAlike(a: Ack, b: Ack): boolean {
  return (
    a.token === b.token &&
    a.status === b.status &&
    !(a.retryInMs || b.retryInMs) &&
    a.error === b.error &&
    a.responseCode === b.responseCode &&
    a.responseBody === b.responseBody
  );
}

/** One patch that gives each of the rows its own outcome. */
export function ackPatch(acks: readonly Ack[]): Row {
  const column = (valueOf: (ack: Ack) => unknown): unknown => {
    const values = acks.map(valueOf);
    if (values.every((value) => value === values[0])) return values[0];
    return perRow(new Map(acks.map((ack, index) => [ack.id, values[index]])));
  };
  const retryAt = ({ status, retryInMs }: Ack): unknown =>
    status === 'pending' && retryInMs ? databaseNow(checkInteger('retryInMs', retryInMs)) : null;
  return {
    ...UNCLAIMED,
    status: column((ack) => checkChoice("An ack's status", ack.status, ACK_STATUSES)),
    finished_at: column((ack) => (ack.status === 'pending' ? null : databaseNow())),
    next_attempt_at: column(retryAt),
    due_at: column((ack) => retryAt(ack) ?? (ack.status === 'pending' ? databaseNow() : null)),
    error: column((ack) => storable(ack.error)),
    response_code: column((ack) => ack.responseCode ?? null),
    response_body: column((ack) => storable(ack.responseBody)),
  };
}

/** The text comes from a stranger's server, and a NUL in it would fail the whole batch. */
function storable(text: string | undefined): string | null {
  return text === undefined ? null : toStorableText(text, MAX_STORED_TEXT);
}
