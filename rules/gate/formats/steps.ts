import type { Place } from '../../model/report.js';

/** The position of the step that is closest to a place in the same file, or -1. */
export function stepNearest(steps: Place[], { file, line }: Place): number {
  const distances = steps.map((step) => (step.file === file ? Math.abs(step.line - line) : Infinity));
  const least = Math.min(...distances);
  return least === Infinity ? -1 : distances.indexOf(least);
}
