import { gather, NO_ITEMS, remember } from '../../support/collections.js';
import { choice, choiceOf } from './choices.js';
import { all, ALWAYS, any, NEVER, substitute, type Fact } from './fact.js';
import { fold } from '../../support/names.js';
import {
  input,
  ITEM,
  session,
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

export function struct(fields?: Iterable<[string, Origin]>, spreads: readonly Origin[] = NO_ITEMS): Struct {
  return {
    kind: 'struct',
    identity: {},
    fields: new Map(fields),
    spreads,
    copied: undefined,
    class: undefined,
    traits: undefined,
  };
}

/** Another version of an object. */
export function structWith(before: Struct, changes: Partial<Struct>): Struct {
  const {
    fields = before.fields,
    spreads = before.spreads,
    copied = before.copied,
    class: made = before.class,
  } = changes;
  return {
    kind: 'struct',
    identity: before.identity,
    fields,
    spreads,
    copied,
    class: made,
    traits: undefined,
  };
}

export function exactList(items: readonly Origin[]): List {
  const made = items.length > 0 ? list(items, NEVER, ALWAYS) : list(items, ALWAYS, NEVER);
  made.isExact = true;
  return made;
}

export function list(items: readonly Origin[], whenEmpty: Fact = ALWAYS, whenFilled: Fact = ALWAYS): List {
  return {
    kind: 'list',
    identity: {},
    items,
    isExact: false,
    isMap: false,
    whenEmpty,
    whenFilled,
    traits: undefined,
  };
}

/** Another version of a list or, given a new `identity`, a list that is made from it. */
export function listWith(before: List, changes: Partial<List>): List {
  const {
    identity = before.identity,
    items = before.items,
    isExact = before.isExact,
    isMap = before.isMap,
    whenEmpty = before.whenEmpty,
    whenFilled = before.whenFilled,
  } = changes;
  return { kind: 'list', identity, items, isExact, isMap, whenEmpty, whenFilled, traits: undefined };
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
  const items = gather(lists, (each) => each.items);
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
        each.items.map((item) => choice([{ when, origin: item }])),
      );
      const made = list(
        items,
        joined((each) => each.whenEmpty),
        joined((each) => each.whenFilled),
      );
      made.isMap = lists.some((each) => each.list.isMap);
      return made;
    }
    default:
      return list([unknown(undefined, [origin])]);
  }
}

/** The member of something that is known only by its path. Part of a column, as of JSON, is of unknown origin. */
export function namedMember(holder: Input | Session | Unknown | Column, name: string): Origin {
  const members = (holder.members ??= new Map<string, Origin>());
  let found = members.get(name);
  if (!found) members.set(name, (found = newMember(holder, name)));
  return found;
}

function newMember(holder: Input | Session | Unknown | Column, name: string): Origin {
  if (holder.kind === 'session') return session(name, holder);
  if (holder.kind === 'input')
    return input(name, holder, holder.typical && (namedMember(holder.typical, name) as Input));
  const made = unknown(holder.kind === 'unknown' ? holder.at : undefined, NO_ITEMS, name);
  made.holder = holder;
  return made;
}

export function row(table: string | null, group: RowGroup, included?: Row['included']): Row {
  return {
    kind: 'row',
    table,
    group,
    members: new Map(),
    typical: undefined,
    included,
    on: undefined,
    joined: undefined,
  };
}

/** `tenant_id` and `tenantId` are one column. */
export function columnOf(holder: Row, name: string): Column {
  return remember(holder.members, fold(name), (): Column => ({
    kind: 'column',
    row: holder,
    name,
    members: undefined,
    wasRead: false,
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
      return remember((origin.witnesses ??= new Map<unknown, Input>()), tag, () =>
        input('[]', origin.holder, origin),
      );
    }
    case 'row':
      return rowWitness(origin, tag);
    case 'column':
      return columnOf(rowWitness(origin.row, tag), origin.name);
    case 'struct':
      return structWith(origin, {
        fields: new Map([...origin.fields].map(([name, field]) => [name, inner(field)])),
        spreads: origin.spreads.map(inner),
      });
    case 'choice':
      return choiceOf(
        origin.options.map(({ when, origin: option }) => ({
          when: substitute(when, inner),
          origin: inner(option),
        })),
      );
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
    made.rows.set(typical, (witness = row(typical.table, made.group, typical.included)));
    witness.typical = typical;
    witness.on = typical.on && substitute(typical.on, replace);
    witness.joined = typical.joined?.map((other) => rowWitness(other, tag));
  }
  return witness;
}
