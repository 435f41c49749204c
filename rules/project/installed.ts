import { isUnchanged, stampOf, type Stamp } from './stamp.js';

/** The types of installed packages that a verdict rests on: each path that was looked at, as it then was. */
export type Installed = ReadonlyMap<string, Stamp>;

export function isStillInstalled(installed: Installed): boolean {
  for (const [path, stamp] of installed) if (!isUnchanged(stamp, stampOf(path))) return false;
  return true;
}
