import type { TableServices } from '../tables/services.js';
import type { DataCalls } from './calls/data-calls.js';
import type { EngineSites } from './engine/engine-sites.js';
import type { Flags } from './engine/flags.js';

/** What the `queries` layer adds: the data calls, and what each asks of the database. */
export interface QueryServices extends TableServices {
  readonly dataCalls: DataCalls;
  readonly engineSites: EngineSites;
  readonly flags: Flags;
}
