import { statSync } from 'node:fs';
import { errorCode } from '../support/input-error.js';

/** What a stat says of a path's version. Equal stamps mean equal content; undefined vouches for nothing. */
export type Stamp = string | undefined;

export function stampOf(path: string): Stamp {
  let stats;
  try {
    stats = statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    // A path that leads through a file is as absent as any.
    return errorCode(error) === 'ENOTDIR' ? 'absent' : undefined;
  }
  if (!stats) return 'absent';
  // A second write within the same tick of the file system's clock would leave the same times.
  const tick = stats.ctimeMs % 1000 === 0 ? 2000 : 50;
  if (Math.abs(Date.now() - stats.ctimeMs) < tick) return undefined;
  return `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`;
}

export function isUnchanged(before: Stamp, now: Stamp): boolean {
  return now !== undefined && now === before;
}
