import { unique } from '../../support/collections.js';
import { isIdName } from '../../support/names.js';
import { isPublicName } from '../../tables/membership.js';
import { atomsOf, givenTo, type Atom, type Doubt } from '../origins/fact.js';
import {
  ITEM,
  loadedWith,
  pathOf,
  type Column,
  type Input,
  type Origin,
  type Row,
} from '../origins/origin.js';
import { carries, Trait } from '../origins/traits.js';
import type { TraceServices } from '../trace/trace.js';
import { isSingleTenant, namesOperator, wordOf } from './atom-kinds.js';
import type { Held, Knowledge } from './knowledge.js';
import type { Ownership } from './ownership.js';
import { subjectOf } from './relevance.js';

/** How the client picks a row. */
export interface Choosing {
  input: Input;
  /** The column of the row itself that the input decides. */
  column: Column;
}

const VISIBILITY = /public|publish|shar(?:ed|e)|visib|listed/i;
const PLATFORM_ROLE = /super|platform|staff|root|system|instance|global|site/i;

/** What can be shown against a row that has no proof, in one case. */
export class Evidence {
  /** Every value that has a say in which row it is. */
  readonly #deciding = new Set<Origin>();
  /** Something that names the row is of unknown origin. */
  isOpaque = false;
  /** So is its parent, which may keep it in the caller's tenant whatever else picks it. */
  hasUnknownParent = false;
  /** The conditions that were looked at. */
  readonly support: Held[] = [];

  constructor(
    private readonly services: TraceServices,
    private readonly knowledge: Knowledge,
    private readonly ownership: Ownership,
  ) {}

  /** The input that picks a row: by the row's own filter, or by that of a row from which a value was taken. */
  choosing(row: Row): Choosing | undefined {
    if (this.#deciding.has(row)) return undefined;
    this.#deciding.add(row);
    if (row.group.unread ?? row.group.hasOtherIds) this.isOpaque = true;
    // A condition on another table of the query may name its rows, through a join that is not modelled.
    const namesOther = ({ fact }: Held<Atom>): boolean =>
      fact.kind === 'equal' &&
      !!fact.isFilter &&
      fact.left.kind === 'column' &&
      fact.left.row !== row &&
      fact.left.row.group === row.group &&
      fact.right.kind !== 'input' &&
      (fact.right.kind !== 'column' || fact.right.row.group !== row.group) &&
      this.#namesRows(fact.left);
    const other = this.knowledge.atoms.find(namesOther);
    if (other) this.support.push(other);
    // `conditions.length > 0 ? and(...conditions) : undefined`, of a list that was made out of sight.
    const empty = this.knowledge.atoms.find(
      ({ fact }) =>
        fact.kind === 'truth' &&
        !fact.holds &&
        fact.of.kind === 'unknown' &&
        fact.of.name === ITEM &&
        atomsOf(row.group.where).includes(fact),
    );
    if (empty) this.support.push(empty);
    this.isOpaque ||= (other ?? empty) !== undefined;
    const { catalogue } = this.services;
    const rank = (column: Column): number =>
      catalogue.roleOf(row.table, column.name).isKey ? 0 : this.#namesRows(column) ? 1 : 2;
    const found = this.ownership
      .columnsOf(row)
      .sort((a, b) => rank(a) - rank(b))
      .flatMap((column) => {
        this.#deciding.add(column);
        const input = this.#inputOf(column);
        return input ? { input, column } : [];
      });
    return found[0];
  }

  #inputOf(column: Column): Input | undefined {
    let input: Input | undefined;
    // Only what the query asked for picks its row. A later comparison is a check, however poor.
    const asked = this.knowledge.linksOf(column).filter(({ fact }) => fact.holds && fact.isFilter);
    this.support.push(...asked);
    for (const { fact } of asked) {
      const origin = fact.left === column ? fact.right : fact.left;
      if (origin.kind === 'column' && fact.left !== column && subjectOf(origin) !== subjectOf(column))
        continue;
      this.#deciding.add(origin);
      this.hasUnknownParent ||=
        origin.kind === 'unknown' && !carries(origin, Trait.data | Trait.row) && this.#isParent(column);
      if (isPublicName(column.row.table ?? '', column.name) || this.#holdsIds(column, origin))
        this.isOpaque = true;
      else if (origin.kind === 'input') input ??= this.#namesRows(column) ? origin : undefined;
      else if (origin.kind === 'column' && !this.#deciding.has(origin.row)) {
        const isApart = subjectOf(origin) !== subjectOf(column);
        if (isApart && !this.#namesRows(column)) continue;
        const isOwn = isApart && this.ownership.owned(origin.row, 'touch');
        const inner = isOwn ? undefined : this.choosing(origin.row)?.input;
        input ??= inner;
        // Its own query answers for a row that was selected. A user that a proved row names is no row of the tenant's.
        if (
          isApart &&
          !inner &&
          !(
            isOwn &&
            this.services.catalogue.roleOf(column.row.table, column.name).isUser &&
            origin.name !== 'id'
          )
        )
          this.isOpaque = true;
      } else if (origin.kind !== 'column' && this.#namesRows(column)) this.isOpaque = true;
    }
    return input;
  }

  #isParent({ row, name }: Column): boolean {
    const { catalogue } = this.services;
    const { target, isUser } = catalogue.roleOf(row.table, name);
    return !isUser && target !== undefined && catalogue.tableOf(target)?.tenant === true;
  }

  /** A path or a title may be made of ids that were looked up before, and then names rows in a way that is not known. */
  #holdsIds(column: Column, value: Origin): boolean {
    if (this.#namesRows(column)) return false;
    if (value.kind === 'input') return isIdName(value.name) && this.knowledge.linksOf(value).length > 1;
    return value.kind === 'fresh' || (value.kind !== 'column' && carries(value, Trait.session | Trait.row));
  }

  /** An id, a key or a unique name, as opposed to a status or a date. */
  #namesRows({ row, name }: Column): boolean {
    const { isUnique, isId, isKey } = this.services.catalogue.roleOf(row.table, name);
    return isUnique || isId || isKey || /slug|email|handle|key|code|group|domain/i.test(name);
  }

  /** Unread code that was given one of the deciding values, and may have checked it. */
  doubt(): Held<Doubt> | undefined {
    const isPickedAlike = ({ group }: Row): boolean =>
      atomsOf(group.where).some(
        (atom) => atom.kind === 'equal' && atom.right.kind === 'input' && this.#deciding.has(atom.right),
      );
    const decides = (origin: Origin): boolean => {
      const held = origin.kind === 'column' ? origin.row : origin;
      if (held.kind === 'row')
        return this.#deciding.has(held) || this.#deciding.has(origin) || isPickedAlike(loadedWith(held));
      const isWithin = (part: Origin | undefined): boolean =>
        part?.kind === 'input' && (part === origin || part.typical === origin || isWithin(part.holder));
      return this.#deciding.has(origin) || (origin.kind === 'input' && [...this.#deciding].some(isWithin));
    };
    return this.knowledge.doubts.find(({ fact }) => !fact.of || givenTo(fact).some(decides));
  }

  /** `where: { id, tenantId: null }` finds a row of the platform's, such as a template. */
  #isOwnerless(atom: Atom): boolean {
    if (atom.kind !== 'truth' || atom.holds || atom.of.kind !== 'column') return false;
    const { row, name } = atom.of;
    return (
      this.#deciding.has(row) &&
      this.services.catalogue.roleOf(row.table, name).isKey &&
      atomsOf(row.group.where).includes(atom)
    );
  }

  /** The row says that it is public, or the caller has a role on the platform and not in a tenant. */
  policy(isRead: boolean): Held | undefined {
    const { catalogue } = this.services;
    return this.knowledge.atoms.find(({ fact }) => {
      if (namesOperator(fact) || isSingleTenant(fact) || (isRead && this.#isOwnerless(fact))) return true;
      const [subject, value] =
        fact.kind === 'truth'
          ? [fact.of, '']
          : fact.kind === 'equal' && wordOf(fact.right) !== undefined
            ? [fact.left, wordOf(fact.right)]
            : [];
      if (
        !subject ||
        !('holds' in fact) ||
        !fact.holds ||
        (subject.kind !== 'column' && subject.kind !== 'session')
      )
        return false;
      const words = `${subject.name} ${value}`;
      if (subject.kind === 'column' && isRead && VISIBILITY.test(words) && this.#deciding.has(subject.row))
        return true;
      if (!/admin|staff|super/i.test(words)) return false;
      if (subject.kind === 'column')
        return (
          catalogue.tableOf(subject.row.table ?? '')?.tenant === false &&
          rowsWith(subject.row).some((row) => this.ownership.isCallers(row))
        );
      return PLATFORM_ROLE.test(words) || (pathOf(subject).at(-2) === 'user' && catalogue.hasGlobalUsers());
    });
  }
}

/** A row, and those that its query joins it to. */
function rowsWith(row: Row): Row[] {
  const joined = atomsOf(row.group.where).flatMap((atom) =>
    atom.kind === 'equal' && atom.left.kind === 'column' ? atom.left.row : [],
  );
  return unique([row, ...joined]);
}
