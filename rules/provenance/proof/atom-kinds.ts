import { atomsOf, hasAtom, type Atom } from '../origins/fact.js';
import { pathOf, type Origin } from '../origins/origin.js';
import { carries, isTracked, Trait } from '../origins/traits.js';
import type { TraceServices } from '../trace/trace.js';
import { isFixedMembership, listsStaff, showsSecret } from './authority.js';

const SINGLE_TENANT = /self_?hosted|single_?(?:tenant|org)/i;
const MANY_TENANTS = /is_?(?:cloud|hosted)$|multi_?tenan/i;

/** `user.email === ADMIN_EMAIL` or `user.email.endsWith('@ours.example')`: the code itself says who may pass. */
export function namesOperator(atom: Atom): boolean {
  const isAddress = (origin: Origin): boolean =>
    (origin.kind === 'session' || origin.kind === 'column') && origin.name === 'email';
  const isFixed = (origin: Origin): boolean =>
    origin.kind === 'constant' || (origin.kind === 'unknown' && !isTracked(origin));
  if (atom.kind === 'equal')
    return (
      atom.holds &&
      !atom.isFilter &&
      ((isAddress(atom.left) && isFixed(atom.right)) || (isFixed(atom.left) && isAddress(atom.right)))
    );
  const test =
    atom.kind === 'truth' && atom.holds && atom.of.kind === 'unknown' && atom.of.at?.kind === 'call'
      ? atom.of
      : undefined;
  return !!test && test.from.length === 2 && test.from.some(isAddress) && test.from.some(isFixed);
}

/** A literal, or the name of a member of an enum that was not read, such as `Role.ADMIN` of a generated client. */
export function wordOf(origin: Origin): string | undefined {
  if (origin.kind === 'constant') return String(origin.value);
  return origin.kind === 'unknown' && origin.holder && !isTracked(origin) ? origin.name : undefined;
}

/** A setting says that this installation serves one tenant. */
export function isSingleTenant(atom: Atom): boolean {
  if (atom.kind !== 'truth' || atom.of.kind !== 'unknown' || isTracked(atom.of)) return false;
  return (atom.holds ? SINGLE_TENANT : MANY_TENANTS).test(atom.of.name);
}

/** A comparison with the caller, or a row that was looked up by the caller. */
export function asksAboutCaller(atom: Atom): boolean {
  const namesCaller = (each: Atom): boolean =>
    each.kind === 'equal' && [each.left, each.right].some((side) => carries(side, Trait.session));
  if (atom.kind !== 'truth') return namesCaller(atom);
  const held = atom.of.kind === 'column' ? atom.of.row : atom.of;
  return held.kind === 'row' && atomsOf(held.group.where).some(namesCaller);
}

export const hasStoredTest = hasAtom(isStoredTest);

/** A test of something stored or configured, by which a caller may pass a check without owning the row. */
function isStoredTest(atom: Atom): boolean {
  const isStored = (origin: Origin, isPositive: boolean): boolean => {
    if (origin.kind === 'column') return origin.name !== 'id';
    if (origin.kind === 'session')
      return isPositive && origin.holder !== undefined && !/^(?:id|user)$/.test(origin.name);
    if (origin.kind === 'input') return pathOf(origin)[0] === 'url';
    return origin.kind === 'unknown' && !carries(origin, Trait.data);
  };
  if (atom.kind === 'truth') return isStored(atom.of, atom.holds);
  if (atom.kind !== 'equal' || atom.isFilter) return false;
  if (atom.right.kind === 'constant') return isStored(atom.left, true);
  return (
    atom.holds && [atom.left, atom.right].some((side) => side.kind === 'unknown' || side.kind === 'session')
  );
}

/** An atom that may settle any row. */
export function isGeneral(services: TraceServices, atom: Atom): boolean {
  const { config, catalogue } = services;
  if (namesOperator(atom) || isSingleTenant(atom)) return true;
  if (
    atom.kind === 'truth' &&
    atom.holds &&
    atom.of.kind === 'row' &&
    catalogue.isMembership(atom.of.table ?? '')
  )
    return atomsOf(atom.of.group.where).some(
      (each) => each.kind === 'equal' && isFixedMembership(services, each),
    );
  if (atom.kind === 'truth' && atom.holds && atom.of.kind === 'row')
    return (
      listsStaff(services, atom.of) ||
      atomsOf(atom.of.group.where).some((each) => each.kind === 'equal' && isGeneral(services, each))
    );
  if (atom.kind === 'truth')
    return (
      atom.holds &&
      'name' in atom.of &&
      (config.staffFlags.includes(atom.of.name) || /admin/i.test(atom.of.name))
    );
  if (atom.kind !== 'equal') return atom.kind === 'authority' || (atom.kind !== 'scoped' && !atom.of);
  return atom.holds && (/admin|staff|super/i.test(wordOf(atom.right) ?? '') || showsSecret(atom));
}
