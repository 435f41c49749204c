import type { QueryServices } from '../queries/services.js';
import type { LibrarySites } from './library-sites.js';
import type { Provenance } from './provenance.js';
import type { Sites } from './sites.js';

/** What the `provenance` layer adds: each data call with its scope. */
export interface SiteServices extends QueryServices {
  readonly provenance: Provenance;
  readonly librarySites: LibrarySites;
  readonly sites: Sites;
}
