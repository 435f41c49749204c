import { remember } from '../../support/collections.js';
import { mapOptions } from './choices.js';
import { all, ALWAYS, any, NEVER, substitute, type Fact } from './fact.js';
import { fold } from '../../support/names.js';
import {
  ITEM,
  unknown,
  type Column,
  type Input,
  type List,
  type Origin,
  type Row,
  type RowGroup,
  type Session,
  type Struct,
  type Unknown,
} from './origin.js';

export function struct(fields: Iterable<[string, Origin]> = [], spreads: readonly Origin[] = []): Struct {
  return { kind: 'struct', identity: {}, fields: new Map(fields), spreads };
}

export function exactList(items: readonly Origin[]): List {
  const [whenEmpty, whenFilled] = items.length > 0 ? [NEVER, ALWAYS] : [ALWAYS, NEVER];
  return { kind: 'list', identity: {}, items, isExact: true, whenEmpty, whenFilled };
}

export function list(items: readonly Origin[], whenEmpty: Fact = ALWAYS, whenFilled: Fact = ALWAYS): List {
  return { kind: 'list', identity: {}, items, whenEmpty, whenFilled };
}

/** The list that a typical item stands for. */
export function listOf(typical: Origin, item: Origin = typical): List {
  return list(
    [item],
    { kind: 'truth', of: typical, holds: false },
    { kind: 'truth', of: typical, holds: true },
  );
}

export function concatenated(lists: readonly List[]): List {
  const items = lists.flatMap((each) => each.items);
  if (lists.every(({ isExact }) => isExact)) return exactList(items);
  return list(
    items,
    all(lists.map(({ whenEmpty }) => whenEmpty)),
    any(lists.map(({ whenFilled }) => whenFilled)),
  );
}

/** Any origin, as the list that code takes it for. */
export function asList(origin: Origin): List {
  switch (origin.kind) {
    case 'list':
      return origin;
    case 'constant':
      return exactList([]);
    case 'input':
    case 'session':
    case 'unknown':
    case 'column':
      return listOf(namedMember(origin, ITEM));
    case 'choice': {
      const lists = origin.options.map((option) => ({ when: option.when, list: asList(option.origin) }));
      if (lists.length === 1 && lists[0]!.list.isExact) return lists[0]!.list;
      const joined = (factOf: (each: List) => Fact): Fact =>
        any(lists.map(({ when, list: each }) => all([when, factOf(each)])));
      const items = lists.flatMap(({ when, list: each }) =>
        each.items.map((item) =>
          mapOptions({ kind: 'choice', options: [{ when, origin: item }] }, (same) => same),
        ),
      );
      return {
        ...list(
          items,
          joined((each) => each.whenEmpty),
          joined((each) => each.whenFilled),
        ),
        isMap: lists.some((each) => each.list.isMap),
      };
    }
    default:
      return list([unknown(undefined, [origin])]);
  }
}

/** The member of something that is known only by its path. Part of a column, as of JSON, is of unknown origin. */
export function namedMember(holder: Input | Session | Unknown | Column, name: string): Origin {
  return remember((holder.members ??= new Map<string, Origin>()), name, (): Origin => {
    if (holder.kind === 'session') return { kind: 'session', name, holder };
    if (holder.kind !== 'input')
      return { kind: 'unknown', name, holder, from: [], at: 'at' in holder ? holder.at : undefined };
    const typical = holder.typical && (namedMember(holder.typical, name) as Input);
    return { kind: 'input', name, holder, typical };
  });
}

export function row(table: string | null, group: RowGroup): Row {
  return { kind: 'row', table, group, members: new Map() };
}

/** `tenant_id` and `tenantId` are one column. */
export function columnOf(holder: Row, name: string): Column {
  return remember(holder.members, fold(name), (): Column => ({
    kind: 'column',
    row: holder,
    name,
  })) as Column;
}

/**
 * Some one item in place of the typical one. `rows.some(isMine)` is about a witness, so it proves nothing of the
 * other rows, while all that holds of the typical row holds of the witness. The same tag gives the same witness.
 */
export function witnessOf(origin: Origin, tag: unknown): Origin {
  const inner = (part: Origin): Origin => witnessOf(part, tag);
  switch (origin.kind) {
    case 'input': {
      if (origin.name !== ITEM)
        return origin.holder ? namedMember(inner(origin.holder) as Input, origin.name) : origin;
      return remember((origin.witnesses ??= new Map<unknown, Input>()), tag, (): Input => ({
        kind: 'input',
        name: '[]',
        holder: origin.holder,
        typical: origin,
      }));
    }
    case 'row':
      return rowWitness(origin, tag);
    case 'column':
      return columnOf(rowWitness(origin.row, tag), origin.name);
    case 'struct':
      return {
        ...origin,
        fields: new Map([...origin.fields].map(([name, field]) => [name, inner(field)])),
        spreads: origin.spreads.map(inner),
      };
    case 'choice':
      return {
        kind: 'choice',
        options: origin.options.map(({ when, origin: option }) => ({
          when: substitute(when, inner),
          origin: inner(option),
        })),
      };
    default:
      return origin;
  }
}

function rowWitness(typical: Row, tag: unknown): Row {
  const { group } = typical;
  if (group.isSingle) return typical;
  const replace = (origin: Origin): Origin => {
    const held = origin.kind === 'column' ? origin.row : origin;
    return held.kind === 'row' && held.group === group ? witnessOf(origin, tag) : origin;
  };
  group.witnesses ??= new Map();
  const made = remember(group.witnesses, tag, () => {
    // A builder may still gain conditions, so they are copied when first asked for.
    let [source, copy]: Fact[] = [];
    const witnesses: RowGroup = {
      at: group.at,
      isSingle: true,
      isNew: group.isNew,
      parent: group.parent,
      filterOf: group.filterOf,
      missing: 'undefined',
      get where(): Fact {
        if (source !== group.where) copy = substitute((source = group.where), replace);
        return copy!;
      },
    };
    return { group: witnesses, rows: new Map<Row, Row>() };
  });
  let witness = made.rows.get(typical);
  if (!witness) {
    made.rows.set(
      typical,
      (witness = { ...row(typical.table, made.group), typical, included: typical.included }),
    );
    witness.on = typical.on && substitute(typical.on, replace);
    witness.joined = typical.joined?.map((other) => rowWitness(other, tag));
  }
  return witness;
}
