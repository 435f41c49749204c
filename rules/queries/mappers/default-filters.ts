import type { Term } from '../../calls/flow/frame.js';
import type { Draft } from '../builders/draft.js';
import type { Context } from '../context.js';
import { all, ANY_ROW, type Predicate } from '../predicate.js';
import { mergeLayers } from './merged-filter.js';
import { scopeLayers } from './scopes.js';

/** What the default filters of its table add to a builder that asks for them. */
export function defaultFilters(context: Context, { source }: Draft, switches: Term | undefined): Predicate {
  if (!source?.table) return ANY_ROW;
  const layers = scopeLayers(context, { source }, switches ? [{ value: switches }] : []);
  const filters = mergeLayers(context, layers, source.table);
  return all(layers.map((layer, at) => layer.finish(filters[at]!)));
}
