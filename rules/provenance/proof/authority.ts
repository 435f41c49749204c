import { fold } from '../../support/names.js';
import type { Equality } from '../origins/fact.js';
import type { Column, Origin, Row } from '../origins/origin.js';
import { carries, Trait } from '../origins/traits.js';
import type { TraceServices } from '../trace/trace.js';
import type { Held } from './knowledge.js';
import { first, proof, withSupport, type Proof } from './proof.js';

/** Not `platform_users`, which may list everyone. */
const STAFF_TABLE = /^(?:(?:platform|super|system|site|instance|global)admin|superuser)s?$/;

/** The ownership rules that say who the caller is. */
interface Identity {
  columnsOf(row: Row): Column[];
  holdsCaller(column: Column): Proof | undefined;
  isCallers(row: Row): Proof | undefined;
}

/** Why the caller may touch any row: a declared authority, a staff flag, or a secret that only the platform has. */
export function authorityIn(
  services: TraceServices,
  atoms: readonly Held[],
  identity: Identity,
  target: Row,
): Proof | undefined {
  const { staffFlags } = services.config;

  /** Membership of one fixed tenant, which the code or a setting names, marks the platform's own staff. */
  const asOperator = (atom: Equality): Proof | undefined => {
    const { left } = atom;
    if (left.kind !== 'column' || left.row === target || !isFixedMembership(services, atom)) return undefined;
    const own = first(identity.columnsOf(left.row), (column) =>
      column === left ? undefined : identity.holdsCaller(column),
    );
    return own && authority("the caller is a member of the operator's own tenant", own.support);
  };

  const asListedStaff = (row: Row): Proof | undefined => {
    const own = listsStaff(services, row) ? identity.isCallers(row) : undefined;
    return own && authority(`the caller is in ${row.table}`, own.support);
  };

  return first(atoms, (held) => {
    const { fact } = held;
    if (fact.kind === 'authority') return authority(fact.reason, [held]);
    if (fact.kind === 'equal' && fact.holds && showsSecret(fact))
      return { ...proof("the request shows one of the server's secrets", [held]), isAuthority: true };
    if (fact.kind === 'equal' && fact.isFilter) return withSupport(asOperator(fact), [held]);
    if (fact.kind === 'truth' && fact.holds && fact.of.kind === 'row' && fact.of !== target)
      return withSupport(asListedStaff(fact.of), [held]);
    if (fact.kind !== 'truth' || !fact.holds || !('name' in fact.of) || !staffFlags.includes(fact.of.name))
      return undefined;
    const flag = fact.of;
    const isOwn =
      flag.kind === 'column' ? identity.isCallers(flag.row) : flag.kind === 'input' ? undefined : proof('');
    return isOwn && authority(`the caller has ${flag.name}`, [held, ...isOwn.support]);
  });
}

/** Letting staff through is no check of the row, so it says nothing for the callers who are not staff. */
function authority(reason: string, support: readonly Held[]): Proof {
  return { reason, support, isCheck: false, isAuthority: true };
}

/** A table such as `platform_admins`, which is no tenant's. */
export function listsStaff({ catalogue }: TraceServices, { table }: Row): boolean {
  return !!table && STAFF_TABLE.test(fold(table)) && catalogue.tableOf(table)?.tenant === false;
}

export function isFixedMembership({ catalogue }: TraceServices, { left, right, isAmong }: Equality): boolean {
  const isFixed =
    (right.kind === 'constant' && !isAmong) ||
    (right.kind === 'unknown' && /^[A-Z][A-Z\d_]+$/.test(right.name));
  if (!isFixed || left.kind !== 'column' || !left.row.table) return false;
  return catalogue.roleOf(left.row.table, left.name).isKey && catalogue.isMembership(left.row.table);
}

/** Whether a comparison is of something from the request with something made from a secret setting. */
export function showsSecret({ left, right, isFilter }: Equality): boolean {
  const isShown = (given: Origin, expected: Origin): boolean =>
    expected.kind === 'unknown' &&
    carries(expected, Trait.secret) &&
    !carries(expected, Trait.row) &&
    carries(given, Trait.input);
  return !isFilter && (isShown(left, right) || isShown(right, left));
}
