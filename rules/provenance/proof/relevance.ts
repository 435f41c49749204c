import { isAtom, type Atom, type Fact } from '../origins/fact.js';
import { partsOf, type Origin, type Row, type RowGroup } from '../origins/origin.js';

/** What an origin is filed under: a column under its query, and a witness under the typical item. */
export function subjectOf(origin: Origin): unknown {
  const held = origin.kind === 'column' ? origin.row : origin;
  if (held.kind === 'input') return held.typical ?? held;
  if (held.kind !== 'row') return held;
  return held.group.parent ? subjectOf(held.group.parent) : (held.typical ?? held).group;
}

/** The bit of the facts that bear on every goal, as a staff flag does. */
const GENERAL = 1n;

/** Tells which facts are about which subjects. Facts share their parts, so each set is kept as bits. */
export class Relevance {
  readonly #bits = new Map<unknown, bigint>();
  readonly #known = new Map<Fact | Origin | RowGroup, bigint>();

  constructor(private readonly isGeneralAtom: (atom: Atom) => boolean) {}

  setOf(subjects: Iterable<unknown>): bigint {
    let set = 0n;
    for (const subject of subjects) set |= this.#bitOf(subject);
    return set;
  }

  isAbout(fact: Fact, subjects: bigint): boolean {
    return (this.#ofFact(fact) & subjects) !== 0n;
  }

  isGeneral(fact: Fact): boolean {
    return this.isAbout(fact, GENERAL);
  }

  /** Whether an atom could change an answer that looked at these subjects. Who the caller is always could. */
  mayChange(atom: Atom, subjects: bigint): boolean {
    const tested = atom.kind === 'truth' ? atom.of : atom.kind === 'equal' ? atom.left : undefined;
    const isOfCaller = tested?.kind === 'session' || (tested?.kind === 'column' && atom.kind === 'truth');
    return !tested || isOfCaller || this.isAbout(atom, subjects) || this.isGeneral(atom);
  }

  /** Whether a fact could change how a row stands: it is about the row, about what its filter names, or general. */
  bearsOn(fact: Fact, row: Row): boolean {
    return this.isAbout(fact, this.#ofOrigin(row) | GENERAL);
  }

  #bitOf(subject: unknown): bigint {
    let bit = this.#bits.get(subject);
    if (bit === undefined) this.#bits.set(subject, (bit = 2n << BigInt(this.#bits.size)));
    return bit;
  }

  #ofFact(fact: Fact): bigint {
    let set = this.#known.get(fact);
    if (set !== undefined) return set;
    set = 0n;
    if (!isAtom(fact)) for (const part of fact.parts) set |= this.#ofFact(part);
    else {
      if (this.isGeneralAtom(fact)) set = GENERAL;
      for (const origin of originsIn(fact))
        set |= fact.kind === 'doubt' ? this.#ofParts(origin) : this.#ofOrigin(origin);
    }
    this.#known.set(fact, set);
    return set;
  }

  /** A row brings in what its filter names. */
  #ofOrigin(origin: Origin): bigint {
    if (origin.kind === 'constant' || origin.kind === 'session') return 0n;
    const held = origin.kind === 'column' ? origin.row : origin;
    if (held.kind !== 'row') return this.#bitOf(subjectOf(held));
    const { group } = held;
    if (!this.#known.has(group)) {
      const own = this.#bitOf(subjectOf(held));
      this.#known.set(group, own);
      this.#known.set(group, own | (this.#ofFact(group.where) & ~GENERAL));
    }
    return this.#known.get(group)!;
  }

  #ofParts(origin: Origin): bigint {
    const parts = partsOf(origin);
    if (parts.length === 0) return this.#ofOrigin(origin);
    if (!this.#known.has(origin))
      this.#known.set(
        origin,
        parts.reduce((set, part) => set | this.#ofParts(part), 0n),
      );
    return this.#known.get(origin)!;
  }
}

function originsIn(atom: Atom): readonly Origin[] {
  switch (atom.kind) {
    case 'equal':
      return [atom.left, atom.right];
    case 'truth':
      return [atom.of];
    case 'scoped':
      return [atom.row];
    case 'vouched':
      return atom.of ? [atom.of] : [];
    case 'doubt':
      return atom.of ?? [];
    default:
      return [];
  }
}
