import type { Case, DataSite, Fault } from '../queries/data-site.js';
import type { SiteServices } from '../provenance/services.js';
import { atSite, type Location, type Subject } from './problem.js';

/** The cases that have a fault of some kind, with the one that is shown. */
export interface Faulty {
  location: Location;
  fault: Fault;
}

export function withFault(
  services: SiteServices,
  subject: Subject,
  ...kinds: Fault['kind'][]
): Faulty | undefined {
  return withFaultThat(services, subject, ({ kind }) => kinds.includes(kind));
}

export function withFaultThat(
  services: SiteServices,
  subject: Subject,
  test: (fault: Fault) => boolean,
): Faulty | undefined {
  const faultIn = ({ faults }: Case): Fault | undefined => faults?.find(test);
  const cases = subject.cases.filter(faultIn);
  const { route, case: worst } = services.sites.reachOf(subject.site, cases);
  const fault = worst && faultIn(worst);
  return fault && { location: { ...atSite(subject, cases, route), input: fault.input }, fault };
}

export function isLibraryCall({ standings }: DataSite): boolean {
  return standings !== undefined;
}

/** Why nothing keeps a query to the caller's rows. */
export function evidenceOf({ kind, column, input }: Fault): string {
  if (kind === 'unfiltered') return 'its filter names no tenant, parent or row';
  return `${input!.text} picks the row by ${column}, and nothing relates it to the caller`;
}
