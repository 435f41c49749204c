import type { StepRule } from '../../adapters/data/library.js';
import type { Term } from '../../calls/flow/frame.js';
import { locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import { membersOf } from '../calls/options.js';
import type { Context } from '../context.js';
import { columnRef } from '../predicate.js';
import type { Written } from '../query.js';
import type { Draft } from './draft.js';

/** What a step stores: `set({ title })`, `set('title', title)`, `set((eb) => ({ title }))` or `increment('views')`. */
export function writtenBy(context: Context, how: NonNullable<StepRule['writes']>, args: Term[]): Written[] {
  const [first, second] = args;
  if (!first) return [];
  const { root, path, frame } = locate(first);
  if (root.kind === 'function' && path.length === 0)
    return root.returned.map((expr) => ({
      kind: 'object',
      value: { expr, frame },
      optional: root.returned.length > 1,
    }));
  const columns = second || how === 'computed' ? textsOf(context.services, first) : undefined;
  const value = how === 'computed' ? undefined : second;
  const names = columns ?? (how === 'computed' ? membersOf(context, first).map(([name]) => name) : undefined);
  if (!names) return [{ kind: 'object', value: first }];
  return names.map((name) => ({ kind: 'column', column: columnRef(name).name, value }));
}

export function withWritten(draft: Draft, parts: Written[]): Draft {
  // `merge(['title'])` lists columns of the new row, which is written already.
  const stored = parts.filter((part) => part.kind === 'column' || locate(part.value).root.kind !== 'array');
  return {
    ...draft,
    written: [...draft.written, ...stored.map((part) => ({ ...part, onConflict: draft.overwrites }))],
  };
}
