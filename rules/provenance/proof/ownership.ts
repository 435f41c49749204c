import { describePlace } from '../../program/nodes.js';
import { isInvitation } from '../../tables/membership.js';
import { fold } from '../../support/names.js';
import { atomsOf, givenTo, type Atom } from '../origins/fact.js';
import { columnOf } from '../origins/containers.js';
import { pathOf, type Column, type Origin, type Row } from '../origins/origin.js';
import { carries, Trait } from '../origins/traits.js';
import type { TraceServices } from '../trace/trace.js';
import { authorityIn } from './authority.js';
import { Equals, type Source } from './equals.js';
import type { Knowledge } from './knowledge.js';
import { first, proof, withSupport, type Proof } from './proof.js';
import { subjectOf } from './relevance.js';

/**
 * `key`: the query's own filter names a tenant, whatever its origin. `proof`: the row is the caller's.
 * `lenient`: the same, counting checks that were not read, or that an operator object in raw input would defeat.
 */
export type Standard = 'key' | 'proof' | 'lenient';

/** A row is the caller's `tenant`'s, or only one that the caller may `touch`, such as their own request to join. */
type Grade = 'tenant' | 'touch';

const CREDENTIAL =
  /(?:authorization|token|secret|api-?_?key)(?:\.(?:value|\[\]))?$|^cookies\..*(?:session|auth)/i;

/** The rules by which a row is shown to be the caller's, in one case. A new kind of ownership check goes here. */
export class Ownership {
  /** The questions that are open or have failed. */
  readonly #tried = new Map<Row, Set<string>>();
  readonly #equals: Equals;

  constructor(
    private readonly services: TraceServices,
    private readonly knowledge: Knowledge,
    private readonly asked: Set<unknown>,
    private readonly standard: Standard,
    private readonly target: Row,
  ) {
    this.#equals = new Equals(knowledge, asked, standard === 'proof');
  }

  mayTouch(): Proof | undefined {
    return (
      (this.standard === 'key'
        ? undefined
        : authorityIn(this.services, this.knowledge.atoms, this, this.target)) ??
      this.owned(this.target, 'touch') ??
      this.#tenantless()
    );
  }

  /** A caller is taken to have their tenant, so the branch of a helper that does without one is never taken. */
  #tenantless(): Proof | undefined {
    const { tenancy, catalogue } = this.services;
    const missing = this.knowledge.atoms.find(({ fact, level }) => {
      if (level === 0 || fact.kind !== 'truth' || fact.holds) return false;
      const { of } = fact;
      if (of.kind === 'column')
        return (
          catalogue.roleOf(of.row.table, of.name).isKey && catalogue.roleOf(of.row.table, of.name).isRequired
        );
      return of.kind === 'session' && tenancy.speaksOfTenant(pathOf(of).slice(-2).join('.'));
    });
    return missing && { support: [missing], reason: '', isCheck: false };
  }

  /** The columns of a row that some fact is about. */
  columnsOf(row: Row): Column[] {
    for (const each of row.typical?.members.values() ?? [])
      if (each.kind === 'column') columnOf(row, each.name);
    return [...row.members.values()].filter((each) => each.kind === 'column');
  }

  owned(row: Row, grade: Grade): Proof | undefined {
    const tried = this.#tried.get(row) ?? new Set<string>();
    if (tried.has(grade)) return undefined;
    this.#tried.set(row, tried.add(grade));
    this.asked.add(subjectOf(row));
    const proof = this.#declared(row) ?? first(this.columnsOf(row), (column) => this.#through(column, grade));
    if (proof) tried.delete(grade);
    return proof;
  }

  /** Whether a filter names a tenant depends on the row that asks, so those answers are not shared. */
  #ask(question: string, column: Column, proofOf: (source: Source) => Proof | undefined): Proof | undefined {
    return this.standard === 'key'
      ? first(this.#equals.of(column), proofOf)
      : this.#equals.ask(question, column, proofOf);
  }

  #declared(row: Row): Proof | undefined {
    if (this.standard !== 'key' && row.group.isNew)
      return proof(`it was made at ${describePlace(row.group.at)}`);
    return first(this.knowledge.declared, (held) => {
      const { fact } = held;
      const isScoped = fact.kind === 'scoped' && (fact.row === row || fact.row === row.typical);
      const isVouched =
        fact.kind === 'vouched' &&
        this.standard !== 'key' &&
        (fact.of === row || (!!row.typical && fact.of === row.typical));
      return isScoped || isVouched ? proof(fact.reason, [held]) : undefined;
    });
  }

  /** Whether one column makes its row the caller's. */
  #through(column: Column, grade: Grade): Proof | undefined {
    const { catalogue } = this.services;
    const { row, name } = column;
    if (this.knowledge.linksOf(column).length === 0 && !row.typical) return undefined;
    const { isKey, isOwnKey, isUnique, isUser, isId, target } = catalogue.roleOf(row.table, name);
    if (isKey) {
      const found = this.#member(column, isOwnKey);
      if (found ?? this.standard === 'key') return found;
    }
    if (isUnique && !row.group.isDraft) {
      const found = this.#names(column, row.table, grade);
      if (found) return found;
    }
    if (this.standard === 'key')
      return !isUser && isId && (!isUnique || !!target) ? this.#names(column, target, 'tenant') : undefined;
    const secret = this.#secret(column);
    if (secret) return secret;
    const mayBeUser = isUser || isId;
    // A row of one's own is in one's tenant only if it is a membership, an invitation, or the tenant itself.
    const isEnough =
      grade === 'touch' ||
      (row.table !== null &&
        (catalogue.isRoot(row.table) || catalogue.isMembership(row.table) || isInvitation(row.table, name)));
    const own = mayBeUser && isEnough ? this.holdsCaller(column) : undefined;
    if (own)
      return {
        ...own,
        reason:
          grade === 'touch'
            ? `its ${name} is the caller${isUser ? '' : "'s"}`
            : `the caller is in ${row.table ?? 'it'}`,
      };
    // A user is a parent only where each belongs to one tenant.
    const standing = target ? catalogue.tableOf(target)?.tenant : undefined;
    const isParent = isUser ? standing === true : target ? standing !== false : isId && !isUnique;
    return isParent ? this.#names(column, target, grade) : undefined;
  }

  /** `member(t)`: the value of a tenant column is a tenant of the caller's. */
  #member(column: Column, mayBeInput: boolean): Proof | undefined {
    const filtered = `filtered by ${column.name}${column.row === this.target ? '' : `, of ${column.row.table ?? 'a subquery'}`}`;
    return this.#ask(`member ${mayBeInput}`, column, (source) => {
      const { origin } = source;
      const isOutside = origin.kind !== 'column' || subjectOf(origin) !== subjectOf(this.target);
      if (this.standard === 'key') {
        const isPicked =
          isOutside || source.support.some(({ fact }) => fact.kind === 'equal' && fact.isAmong);
        return isPicked
          ? proof(filtered, source.support)
          : origin.kind === 'column'
            ? via(source, this.owned(origin.row, 'tenant'))
            : undefined;
      }
      if (origin.kind === 'input')
        return mayBeInput
          ? proof(filtered, source.support)
          : via(source, this.#harmless(source) ?? this.#doubted(origin));
      if (origin.kind !== 'column')
        return proof(
          `its ${column.name} is ${origin.kind === 'session' ? "the session's" : 'the tenant that it is given'}`,
          source.support,
        );
      const { row, name } = origin;
      const { isKey, isId } = this.services.catalogue.roleOf(row.table, name);
      return row === column.row || !(isKey || isId)
        ? undefined
        : via(source, this.#vouched(origin) ?? this.owned(row, 'tenant'));
    });
  }

  /** `owned(v, table)`: the value of a column names a row of the caller's. With no table, any row will do. */
  #names(column: Column, table: string | null | undefined, grade: Grade): Proof | undefined {
    const { catalogue } = this.services;
    const wanted = catalogue.schemaOf(table);
    const isSame = (other: string | null | undefined): boolean =>
      !table || !other || (wanted ? catalogue.schemaOf(other) === wanted : fold(other) === fold(table));
    return this.#ask(`${grade} ${table}`, column, (source) => {
      const { origin } = source;
      const isLocal = origin.kind === 'column' && subjectOf(origin) === subjectOf(this.target);
      if (this.standard === 'key' && !isLocal) return undefined;
      if (origin.kind === 'session')
        return proof(`its ${column.name} comes from the session`, source.support);
      if (origin.kind === 'fresh') return proof(`its ${column.name} is a new id`, source.support);
      if (origin.kind !== 'column')
        return via(source, this.#harmless(source) ?? this.#unfound(origin, isSame));
      const { row, name } = origin;
      if (row === column.row) return undefined;
      const { target, isUnique, isId, isUser } = catalogue.roleOf(row.table, name);
      const isItself = isUnique && isSame(row.table);
      const pointsAtIt = target ? isSame(target) : isId && !isUnique && !isUser;
      const found =
        this.#vouched(origin) ??
        (isItself ? this.owned(row, grade) : undefined) ??
        (pointsAtIt ? this.owned(row, 'tenant') : undefined);
      if (!found || isLocal) return via(source, found);
      return {
        ...found,
        reason: `the query at ${describePlace(row.group.at)} shows that it is the caller's`,
        support: [...found.support, ...source.support],
      };
    });
  }

  /** A row is found by a secret if its column holds one, or if the client sends the value as a credential. */
  #secret(column: Column): Proof | undefined {
    const { isSecret, isUnique, isKey } = this.services.catalogue.roleOf(column.row.table, column.name);
    if (!isSecret && (!isUnique || isKey)) return undefined;
    const given = this.#equals.of(column).find((source) => {
      const { origin } = source;
      if (origin.kind !== 'input' && origin.kind !== 'unknown') return false;
      return (
        isSecret ||
        (source.support.length === 1 && origin.kind === 'input' && CREDENTIAL.test(pathOf(origin).join('.')))
      );
    });
    return given && proof(`its ${column.name} is a secret that the caller knows`, given.support);
  }

  /** Whether a column holds the signed-in user. */
  holdsCaller(column: Column): Proof | undefined {
    const { catalogue, tenancy } = this.services;
    return this.#ask('caller', column, (source) => {
      const { origin } = source;
      if (origin.kind === 'session')
        return tenancy.speaksOfTenant(pathOf(origin).slice(-2).join('.'))
          ? undefined
          : proof('', source.support);
      if (origin.kind === 'unknown') {
        const isUser = /user|owner|actor|viewer|author|account|session/i.test(
          pathOf(origin).slice(-2).join('.'),
        );
        const isComputed = carries(origin, Trait.input);
        return isUser && (!isComputed || this.standard === 'lenient') ? proof('', source.support) : undefined;
      }
      if (origin.kind !== 'column' || origin.row === column.row) return undefined;
      // The id or the address of the caller's own row, or the user that a secret token names.
      const { row, name } = origin;
      const isIdentity = /^(?:id|email)$/i.test(name) || catalogue.roleOf(row.table, name).isUser;
      return isIdentity ? via(source, this.isCallers(row)) : undefined;
    });
  }

  /** Whether a row is the caller's own record, or one that a secret of theirs has found. */
  isCallers(row: Row): Proof | undefined {
    const { catalogue } = this.services;
    const tried = this.#tried.get(row) ?? new Set<string>();
    if (tried.has('caller')) return undefined;
    this.#tried.set(row, tried.add('caller'));
    const found = first(this.columnsOf(row), (column) => {
      if (/^(?:id|email)$/i.test(column.name) || catalogue.roleOf(row.table, column.name).isUser)
        return this.holdsCaller(column) ?? this.#secret(column);
      return this.#secret(column);
    });
    if (found ?? row.group.isNew) tried.delete('caller');
    return found ?? (row.group.isNew ? proof('') : undefined);
  }

  /** A value that is vouched for, or that is not there and so names no row. */
  #harmless(source: Source): Proof | undefined {
    const { origin } = source;
    // `if (id !== 'none')`: the code itself names that value.
    if (
      origin.kind === 'constant' &&
      source.support.some(({ fact }) => fact.kind === 'equal' && !fact.isFilter)
    )
      return { support: source.support, reason: '', isCheck: false };
    const mayWiden = (): boolean =>
      source.support.some(
        ({ fact }) => fact.kind === 'equal' && fact.isWeak && subjectOf(fact.left) === subjectOf(this.target),
      );
    for (let part: Origin | undefined = origin; part; part = 'holder' in part ? part.holder : undefined) {
      this.asked.add(subjectOf(part));
      const truth = this.knowledge.truthOf(part);
      if (truth && !truth.fact.holds && !mayWiden()) return { support: [truth], reason: '', isCheck: false };
    }
    return this.#vouched(origin);
  }

  /** A key that a lookup by that key alone did not find names no row. */
  #unfound(key: Origin, isTable: (table: string | null) => boolean): Proof | undefined {
    const missing = this.knowledge.unfound.find(({ fact }) => {
      const row = fact.of as Row;
      if (!row.table || !isTable(row.table) || row.group.unread) return false;
      const isLookup = (atom: Atom): boolean =>
        atom.kind === 'equal' &&
        atom.right === key &&
        atom.left.kind === 'column' &&
        atom.left.row === row &&
        this.services.catalogue.roleOf(row.table, atom.left.name).isUnique;
      const isJoin = (atom: Atom): boolean =>
        atom.kind === 'equal' && atom.right.kind === 'column' && atom.right.row.group === row.group;
      const conditions = atomsOf(row.group.where).filter(
        (atom) =>
          atom.kind === 'scoped' ||
          (atom.kind === 'equal' &&
            atom.isFilter &&
            atom.left.kind === 'column' &&
            atom.left.row.group === row.group),
      );
      return (
        conditions.some(isLookup) &&
        conditions.every(
          (atom) => isLookup(atom) || isJoin(atom) || isOtherBranch(atom, conditions.find(isLookup)!),
        )
      );
    });
    return missing && { support: [missing], reason: '', isCheck: false };
  }

  /** A tenant that unread code may have checked passes that doubt on to the rows which are shown to be in it. */
  #doubted(tenant: Origin): Proof | undefined {
    const held =
      this.standard === 'lenient' && this.knowledge.doubts.find(({ fact }) => givenTo(fact).includes(tenant));
    return held ? proof(held.fact.reason, [held]) : undefined;
  }

  #vouched(origin: Origin): Proof | undefined {
    if (this.standard === 'key' || this.knowledge.declared.length === 0) return undefined;
    const covers = (of: Origin, part: Origin | undefined): boolean =>
      !!part && (part === of || covers(of, 'holder' in part ? part.holder : undefined));
    return first(this.knowledge.declared, (held) => {
      const { fact } = held;
      if (fact.kind !== 'vouched') return undefined;
      return (fact.of ? covers(fact.of, origin) : origin.kind === 'input')
        ? proof(fact.reason, [held])
        : undefined;
    });
  }
}

/** The same column compared with another option of one value, as in `id: query.id ?? body.id`. */
function isOtherBranch(atom: Atom, lookup: Atom): boolean {
  return atom.kind === 'equal' && lookup.kind === 'equal' && atom.left === lookup.left;
}

function via(source: Source, found: Proof | undefined): Proof | undefined {
  return found && withSupport(found, source.support);
}
