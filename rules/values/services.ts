import type { CallServices } from '../calls/services.js';
import type { Reader } from './read/reader.js';

/** What the `values` layer adds: what an expression says at its place. */
export interface ValueServices extends CallServices {
  readonly reader: Reader;
}
