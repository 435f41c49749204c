import type { Call } from '../facts/syntax.js';
import type { SiteServices } from '../provenance/services.js';
import type { Case, DataSite } from '../queries/data-site.js';
import { append } from '../support/collections.js';
import type { Subject } from './problem.js';

/** A site's cases, by where each is reported. The site itself comes first. */
export function subjectsOf({ project }: SiteServices, site: DataSite): Subject[] {
  const byCaller = new Map<Call | undefined, Case[]>([[undefined, []]]);
  for (const each of site.cases) {
    const isReportable = each.blame && !project.isImplementation(each.blame.owner.unit.file);
    append(byCaller, isReportable ? each.blame : undefined, each);
  }
  return [...byCaller].flatMap(([blamed, cases]) => (cases.length > 0 ? [{ site, cases, blamed }] : []));
}
