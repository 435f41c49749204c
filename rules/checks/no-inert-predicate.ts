import type { SiteServices } from '../provenance/services.js';
import type { Term } from '../calls/flow/frame.js';
import { isNothing, truthOf, type Bag } from '../values/read/reading.js';
import { unique } from '../support/collections.js';
import { atSite, type SiteCheck } from './problem.js';
import { setOption } from './support/option-edits.js';
import { filtersOf, optionsOf, termsOf } from './support/options.js';
import { actorOf, listed, tableOf } from './support/wording.js';

export const noInertPredicate: SiteCheck = (services, subject) => {
  const { site, cases } = subject;
  if (!site.options || (site.operation !== 'update' && site.operation !== 'delete')) return undefined;
  const ignored = optionsOf(services, site, cases)
    .filter((options) => options.fields.has('where') && !mayBeMulti(services, options))
    .flatMap((options) => filtersOf(services, options))
    .flatMap((filter) => predicatesBesideId(services, filter));
  if (ignored.length === 0) return undefined;
  const names = unique(ignored);
  return {
    ...atSite(subject, cases, undefined),
    rule: 'no-inert-predicate',
    fault: `${actorOf(subject)} ${site.operation}s ${tableOf(site)} by id, so its ${names.length > 1 ? 'conditions' : 'condition'} on ${listed(names)} will not be applied.`,
    advice: 'Add multi: true, which applies every predicate, and check how many rows it changed.',
    suggest: () => setOption(services, site, 'multi', 'true', 'Add multi: true'),
  };
};

function mayBeMulti({ reader }: SiteServices, options: Bag): boolean {
  return reader.member([options], 'multi').some((value) => truthOf(value) !== false);
}

function predicatesBesideId({ reader, types }: SiteServices, filter: Bag): string[] {
  const others = [...filter.fields.keys()].filter((name) => name !== 'id');
  if (others.length === 0 || filter.fields.get('id')?.optional) return [];
  const isOperator = ({ expr }: Term): boolean => types.of(expr).some(({ kind }) => kind === 'object');
  const isScalar = termsOf(filter, 'id').some(
    (term) =>
      !isOperator(term) &&
      reader.read(term).some((id) => id.kind === 'opaque' || (id.kind === 'constant' && !isNothing(id))),
  );
  const isSet = (name: string): boolean =>
    termsOf(filter, name).some((term) =>
      reader.readLocally(term).some((value) => value.kind !== 'constant' || value.value !== undefined),
    );
  return isScalar ? others.filter(isSet) : [];
}
