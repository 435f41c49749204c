import type { Term } from '../../calls/flow/frame.js';
import { withField } from '../../values/read/bags.js';
import { possibleReadings, type Found } from '../calls/options.js';
import type { Context } from '../context.js';
import { condition } from '../filters/conditions.js';
import { objectFilter } from '../filters/object-filter.js';
import { ANY_ROW, either, mapLeaves, unread, type Predicate } from '../predicate.js';

/** One of the filters that a library merges key by key, as `Object.assign` would. */
export interface Layer {
  /** What it may be. None stands for no filter. */
  values: Found[];
  /** It is joined by AND, so it neither replaces a key nor loses one. */
  isApart?: boolean | undefined;
  /** Reads a value of it, where that is no plain filter. */
  read?: ((term: Term) => Predicate) | undefined;
}

/** What is left of each layer: in `find({ tenantId: a }).where({ tenantId: b })`, nothing of the first. */
export function mergeLayers(context: Context, layers: Layer[], table: string | undefined): Predicate[] {
  const isMerged = layers.filter(({ isApart, values }) => !isApart && values.length > 0).length > 1;
  const keys = layers.map((layer) => (isMerged && !layer.isApart ? keysOf(context, layer) : []));
  return layers.map((layer, at) => {
    const earlier = layer.isApart ? [] : keys.slice(0, at).flat();
    const replaced = layer.isApart ? [] : keys.slice(at + 1).flat();
    const read = ({ value, path }: Found): Predicate => {
      if (path) return { ...unread('its options could not be read', value), path, overrides: earlier };
      const whole = layer.read?.(value) ?? condition(context, value, table);
      const isCut = keys[at]!.some((key) => replaced.includes(key));
      return overriding(isCut ? without(context, value, replaced, table) : whole, earlier);
    };
    const isOptional = layer.values.some(({ optional }) => optional) && layer.values.length === 1;
    return either([...layer.values.map(read), ...(isOptional ? [ANY_ROW] : [])]);
  });
}

function keysOf(context: Context, { values }: Layer): string[] {
  return values
    .flatMap(({ value, path }) => (path ? [] : possibleReadings(context, value)))
    .flatMap((reading) => (reading.kind === 'bag' ? [...reading.fields.keys()] : []));
}

function without(context: Context, term: Term, keys: string[], table: string | undefined): Predicate {
  return either(
    possibleReadings(context, term).map((reading) =>
      reading.kind === 'bag'
        ? objectFilter(
            context,
            keys.reduce((bag, key) => withField(bag, key, undefined), reading),
            table,
          )
        : ANY_ROW,
    ),
  );
}

/** A part that could not be read may hold any of the keys of the layers before it. */
function overriding(predicate: Predicate, keys: string[]): Predicate {
  if (keys.length === 0) return predicate;
  return mapLeaves(predicate, (leaf) =>
    leaf.kind === 'unread' ? { ...leaf, overrides: [...(leaf.overrides ?? []), ...keys] } : leaf,
  );
}
