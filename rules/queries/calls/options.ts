import type { Term } from '../../calls/flow/frame.js';
import { unwrap } from '../../program/nodes.js';
import { isPossible } from '../../values/presence.js';
import type { Reading } from '../../values/read/reading.js';
import type { Context } from '../context.js';

/** The value of an option. Where the options could not be read, it is somewhere at `path` inside them. */
export interface Found {
  value: Term;
  path?: readonly string[] | undefined;
  /** Only some branches give it. */
  optional?: boolean | undefined;
}

/** What a value may be, but for the branches that cannot be taken. */
export function possibleReadings(context: Context, term: Term): Reading[] {
  const { services } = context;
  return services.reader
    .readLocally(term)
    .filter(({ when }) => when.every((turn) => isPossible(services, turn)))
    .flatMap((reading) => {
      const given = validated(context, reading);
      return given ? services.reader.readLocally(given) : reading;
    });
}

/** The value in `validator<Type>()(value)`. */
function validated({ library }: Context, reading: Reading): Term | undefined {
  const { node, frame } = reading;
  if (reading.kind !== 'opaque' || reading.path.length > 0 || node.kind !== 'call') return undefined;
  const maker = unwrap(node.callee);
  const isValidator = maker.kind === 'call' && library.filters?.validators?.includes(maker.name);
  return isValidator && node.args.length === 1 ? { expr: node.args[0]!, frame } : undefined;
}

/** Each value that one member of an object of options may have. */
export function optionOf(context: Context, options: Term, name: string): Found[] {
  const readings = possibleReadings(context, options);
  const fields = readings.map((reading) => (reading.kind === 'bag' ? reading.fields.get(name) : undefined));
  const isUnread = readings.some(
    (reading, at) =>
      !fields[at] && (reading.kind === 'bag' ? reading.unread.length > 0 : reading.kind === 'opaque'),
  );
  const terms = [...new Set(fields.flatMap((field) => field?.terms ?? []))];
  const optional = terms.length > 1 || fields.some((field) => !field || field.optional);
  return [
    ...terms.map((value) => ({ value, optional })),
    ...(isUnread ? [{ value: options, path: [name], optional: terms.length > 0 }] : []),
  ];
}

/** The values at an argument, or at a member of it. */
export function valuesAt(context: Context, args: Term[], [position, name]: [number, ...string[]]): Found[] {
  const value = args[position];
  if (!value) return [];
  return name === undefined ? [{ value }] : optionOf(context, value, name);
}

/** The values at a member of an object, or of each in a list. An empty name stands for the whole. */
export function placesIn(context: Context, term: Term, name: string | undefined): Found[] {
  if (name === undefined) return [];
  if (name === '') return [{ value: term }];
  const lists = possibleReadings(context, term).filter((reading) => reading.kind === 'list');
  const lost = lists.some(({ unread }) => unread.length > 0) ? [{ value: term, path: [name] }] : [];
  return [...itemsOf(context, term).flatMap((item) => optionOf(context, item, name)), ...lost];
}

/** The members of an object that are in sight, each with every value that it may have. */
export function membersOf(context: Context, object: Term): [string, Term][] {
  return possibleReadings(context, object).flatMap((reading) =>
    reading.kind === 'bag'
      ? [...reading.fields].flatMap(([name, { terms }]) => terms.map((term): [string, Term] => [name, term]))
      : [],
  );
}

/** The items of a list that are in sight, or else the value itself. */
export function itemsOf(context: Context, term: Term): Term[] {
  const lists = possibleReadings(context, term).filter((reading) => reading.kind === 'list');
  return lists.length > 0 ? lists.flatMap(({ items, sometimes = [] }) => [...items, ...sometimes]) : [term];
}
