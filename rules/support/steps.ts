/** Thrown through whatever is running when its steps are used up. */
export class OutOfSteps extends Error {}

/** The count and the limit are fields, which the engine updates in place however large they grow. */
const meter = { taken: 0, limit: Infinity };

/** Counts one step. The operations that every search repeats call this, so no search can run uncounted. */
export function step(): void {
  if (++meter.taken > meter.limit) throw new OutOfSteps('out of steps');
}

/** Since this thread began. Unlike time, it is the same on every machine. */
export function stepsTaken(): number {
  return meter.taken;
}

/** Gives work a budget of its own. What it takes is not charged to the work around it. */
export function withinSteps<Value>(budget: number, work: () => Value): Value {
  const { taken, limit } = meter;
  meter.limit = taken + budget;
  try {
    return work();
  } finally {
    meter.limit = limit + (meter.taken - taken);
  }
}
