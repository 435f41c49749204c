import type { ValueServices } from '../values/services.js';
import type { Catalogue } from './catalogue.js';

/** What the `tables` layer adds: the schema, and which tables belong to a tenant. */
export interface TableServices extends ValueServices {
  readonly catalogue: Catalogue;
}
