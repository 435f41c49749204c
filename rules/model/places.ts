import { compareText } from '../support/paths.js';
import type { Place } from './report.js';

export function comparePlaces(a: Place, b: Place): number {
  return compareText(a.file, b.file) || a.line - b.line;
}
