import { armOf, choice, choiceOf, inEachOption } from './choices.js';
import { asList, columnOf, witnessOf } from './containers.js';
import { all, ALWAYS, any, atomsOf, hasAtom, NEVER, type Equality, type Fact } from './fact.js';
import { FALSE, isNothing, TRUE, type Constant, type Origin, type Size } from './origin.js';

/** What follows from a test of a value. */
export function truthOf(tested: Origin, holds: boolean): Fact {
  switch (tested.kind) {
    case 'choice':
      return inEachOption(tested, (option) => truthOf(option, holds));
    case 'constant':
      return !!tested.value === holds ? ALWAYS : NEVER;
    case 'size':
      return asList(tested.of)[holds ? 'whenFilled' : 'whenEmpty'];
    case 'unknown':
      if (tested.class) return holds ? ALWAYS : NEVER;
      return { kind: 'truth', of: tested, holds };
    case 'input':
    case 'session':
    case 'row':
    case 'column':
      return { kind: 'truth', of: tested, holds };
    default:
      return holds ? ALWAYS : NEVER;
  }
}

/** The same for `??` and `?.`, to which `false`, `0` and `''` are there. */
export function presenceOf(tested: Origin, holds: boolean): Fact {
  return inEachOption(tested, (origin) => {
    if (origin.kind === 'constant') return (origin.value != null) === holds ? ALWAYS : NEVER;
    if (origin.kind === 'size') return holds ? ALWAYS : NEVER;
    return truthOf(origin, holds);
  });
}

/** A boolean, by what each of its two values shows. */
export function answer(whenTrue: Fact, whenFalse: Fact): Origin {
  if (whenFalse === NEVER && whenTrue === ALWAYS) return TRUE;
  if (whenTrue === NEVER && whenFalse === ALWAYS) return FALSE;
  const fork = {};
  const options = [
    { when: armOf(fork, 0, [whenTrue]), origin: TRUE },
    { when: armOf(fork, 1, [whenFalse]), origin: FALSE },
  ];
  return whenTrue === NEVER || whenFalse === NEVER ? choice(options) : choiceOf(options);
}

export function equalityOf(one: Origin, other: Origin, holds: boolean, isLoose = false): Fact {
  return inEachOption(one, (left) =>
    inEachOption(other, (right): Fact => {
      // `row?.tenantId === tenantId` is false when there is no row, unless the client supplies the other side.
      const isUnsaid =
        (isNothing(left) && one !== left && isGiven(right)) ||
        (isNothing(right) && other !== right && isGiven(left));
      if (isUnsaid) return holds ? NEVER : ALWAYS;
      if (right.kind === 'constant') return equalsConstant(left, right, holds, isLoose);
      if (left.kind === 'constant') return equalsConstant(right, left, holds, isLoose);
      if (left === right) return holds ? ALWAYS : NEVER;
      if (left.kind === 'size' && right.kind === 'size') return holds ? sameSize(left, right) : ALWAYS;
      return { kind: 'equal', left, right, holds };
    }),
  );
}

function isGiven({ kind }: Origin): boolean {
  return kind === 'session' || kind === 'unknown' || kind === 'column';
}

function equalsConstant(origin: Origin, fixed: Constant, holds: boolean, isLoose: boolean): Fact {
  const { value } = fixed;
  if (origin.kind === 'constant') {
    const isEqual = origin.value === value || (isLoose && origin.value == null && value == null);
    return isEqual === holds ? ALWAYS : NEVER;
  }
  if (value == null) {
    // `row === null` never holds where the library gives `undefined` for no row.
    const missing = origin.kind === 'row' ? origin.group.missing : undefined;
    if (!isLoose && missing && missing !== String(value)) return holds ? NEVER : ALWAYS;
    return presenceOf(origin, !holds);
  }
  if (origin.kind === 'size' && value === 1 && holds) return all([truthOf(origin, true), allAlike(origin)]);
  if (origin.kind === 'size')
    return value === 0 ? truthOf(origin, !holds) : holds ? truthOf(origin, true) : ALWAYS;
  if (typeof value === 'boolean') return truthOf(origin, value === holds);
  if (!value) return holds ? truthOf(origin, false) : ALWAYS;
  return { kind: 'equal', left: origin, right: fixed, holds };
}

/** `left < right`, which says something only of sizes. */
export function orderOf(one: Origin, other: Origin, holds: boolean): Fact {
  return inEachOption(one, (left) =>
    inEachOption(other, (right): Fact => {
      if (left.kind === 'size' && right.kind === 'size') return holds ? ALWAYS : sameSize(left, right);
      if (left.kind === 'constant' && left.value === 1 && right.kind === 'size')
        return holds ? truthOf(right, true) : allAlike(right);
      // What `indexOf` gives for a missing item.
      if (left.kind === 'constant' && right.kind === 'constant' && (left.value === -1 || right.value === -1))
        return Number(left.value) < Number(right.value) === holds ? ALWAYS : NEVER;
      if (left.kind === 'constant' && left.value === 0 && right.kind !== 'constant')
        return truthOf(right, holds);
      if (right.kind === 'constant' && right.value === 1 && left.kind !== 'constant')
        return truthOf(left, !holds);
      return ALWAYS;
    }),
  );
}

/** In a list of at most one item, such as a set of the rows' tenants, what holds of the first holds of all. */
function allAlike({ of }: Size): Fact {
  const [item, other] = asList(of).items;
  if (!item || other) return ALWAYS;
  const named = item.kind === 'row' ? columnOf(item, 'id') : item;
  const isNamed = named.kind === 'column' || named.kind === 'input';
  return isNamed && witnessOf(named, '0') !== named
    ? { kind: 'equal', left: named, right: witnessOf(named, '0'), holds: true }
    : ALWAYS;
}

/** A query for `id IN ids` that finds as many rows as there are ids has found each of them. */
function sameSize(one: Size, other: Size): Fact {
  const matched = (rows: Size, wanted: Size): Fact[] => {
    const [found, asked] = [asList(rows.of), asList(wanted.of)];
    const items = new Set(
      asked.items.flatMap((item) =>
        item.kind === 'choice' ? item.options.map(({ origin }) => origin) : item,
      ),
    );
    // The query may be for one field of each item.
    const isAsked = (id: Origin): boolean =>
      items.has(id) ||
      (id.kind === 'input' && !!id.holder && items.has(id.holder)) ||
      [...items].some((item) => item.kind === 'struct' && [...item.fields.values()].includes(id));
    const conditions = atomsOf(found.whenFilled)
      .flatMap((atom) =>
        atom.kind === 'truth' && atom.of.kind === 'row' ? atomsOf(atom.of.group.where) : [],
      )
      .filter((atom): atom is Equality => atom.kind === 'equal' && !!atom.isAmong && isAsked(atom.right));
    if (conditions.length === 0) return [];
    const each = conditions.map((atom) => ({ ...atom, isAmong: false }));
    return [any([all([found.whenEmpty, asked.whenEmpty]), all([found.whenFilled, ...each])])];
  };
  return all([...matched(one, other), ...matched(other, one)]);
}

/** Whether a fact could take part in a proof, beyond ruling out a branch. */
export const isEvidence = hasAtom((atom) => {
  if (atom.kind === 'truth') return atom.holds && atom.of.kind === 'row';
  if (atom.kind !== 'equal') return true;
  return (
    atom.holds &&
    atom.right.kind !== 'constant' &&
    (atom.left.kind !== 'unknown' || atom.right.kind !== 'unknown')
  );
});
