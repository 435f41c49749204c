import type { Node } from '../../facts/syntax.js';
import type { Scope, TenantSource } from '../../model/report.js';
import type { Fault, Verdict } from '../../queries/data-site.js';
import { unique } from '../../support/collections.js';
import { truthOf } from '../origins/conditions.js';
import { atomsOf, isAtom, type Fact } from '../origins/fact.js';
import { isNothing, pathOf, type Input, type Origin, type Row } from '../origins/origin.js';
import type { Statement } from '../trace/contract.js';
import type { TraceServices } from '../trace/trace.js';
import type { Choosing } from './evidence.js';
import type { Proof } from './proof.js';
import { Prover, WEAK, type Standing } from './prover.js';
import { subjectOf } from './relevance.js';
import { PRIVILEGE } from './search.js';

/** A verdict, with what the table of routes says of it. */
export interface Ruling extends Verdict {
  tenant: TenantSource;
  checks: { at: Node; text: string }[];
}

/** Turns how the rows of a query stand into a verdict on it. */
export class Judge {
  constructor(
    private readonly services: TraceServices,
    readonly prover = new Prover(services),
  ) {}

  /** The ruling on a query whose row has a standing already. */
  rule(statement: Statement, facts: readonly Fact[], standing: Standing | undefined): Ruling {
    const { row: target, made, query } = statement;
    const parts = [
      ...(target && standing ? [this.#ofRow(statement, target, facts, standing)] : []),
      ...(made && !(query.action === 'save' && target) ? [this.#ofNewRow(made, facts)] : []),
    ];
    const worst =
      parts.toSorted((a, b) => SCOPES.indexOf(a.scope) - SCOPES.indexOf(b.scope))[0] ??
      ruling('tenant', 'it has no rows');
    const faults = parts.flatMap((part) => part.faults ?? []);
    const result: Ruling = { ...worst, checks: parts.flatMap(({ checks }) => checks) };
    const known = [...facts, ...(target && query.action === 'update' ? [truthOf(target, true)] : [])];
    for (const { target: pointed, role, field, isCopied } of this.prover.hasRequest ? statement.stored : []) {
      if (isCopied && role === 'reference' && !isNamed(pointed)) continue;
      const proof = role === 'tenant' && !target && this.prover.proofOf(pointed, known, 'detail');
      if (proof) Object.assign(result, sourceOf(proof));
      const stands = proof ? undefined : this.prover.standingIfChosen(pointed, known);
      if (stands?.kind === 'open' && !result.doubt)
        Object.assign(result, this.#doubt(pointed, stands, field));
      const choosing = stands?.kind === 'exposed' && stands.choosing;
      if (!choosing) continue;
      const kind =
        isCopied &&
        role !== 'reference' &&
        (role === 'tenant' || query.action !== 'insert' || !isNamed(pointed))
          ? 'payload'
          : role === 'tenant'
            ? 'tenant'
            : 'reference';
      const fault = faultOf(kind, choosing, field, role === 'tenant' ? undefined : pointed.table);
      // The row that a save overwrites is reported once, and so is a body that sets several keys.
      const isRepeated = faults.some(
        (other) => other.input?.text === fault.input?.text || (other.kind === kind && kind !== 'reference'),
      );
      if (!isRepeated) faults.push(fault);
    }
    if (faults.length === 0) return result;
    return {
      ...result,
      faults,
      tenant: faults.some(({ kind }) => kind !== 'unfiltered') ? 'unchecked input' : 'none',
    };
  }

  #ofRow(
    { query, isKeyCopied, tenant }: Statement,
    target: Row,
    facts: readonly Fact[],
    standing: Standing,
  ): Ruling {
    const key =
      tenant && !isNothing(tenant.value) ? `filtered by ${tenant.column}` : this.prover.keyOf(target, facts);
    const { unread } = target.group;
    if (standing.kind === 'proved')
      return {
        ...ruling(key ? 'tenant' : 'guarded', key ?? (standing.proof.reason || 'it names no row')),
        ...sourceOf(standing.proof),
      };
    const scope = key ? 'tenant' : unread ? 'unknown' : 'none';
    const lack = query.row ? 'the row that it may overwrite is found without a tenant' : this.#lack(target);
    const byId = atomsOf(target.group.where).some(
      (atom) => atom.kind === 'equal' && !atom.isAmong && this.#isId(atom.left, target),
    );
    if (standing.kind === 'open')
      return {
        ...ruling(scope, key ?? unread ?? (standing.reason || lack)),
        byId,
        helper: standing.helper,
        isWeak: standing.reason === WEAK,
        tenant: 'unknown',
        ...(key && query.action !== 'read' && this.#doubt(target, standing)),
      };
    const { choosing } = standing;
    if (!choosing)
      return { ...ruling(scope, key ?? lack), byId, faults: key ? undefined : [{ kind: 'unfiltered' }] };
    const isTenant = this.services.catalogue.isKey(target.table, choosing.column.name) || !!key;
    return {
      ...ruling(scope, key ?? lack),
      byId,
      faults: [
        faultOf(isKeyCopied ? 'payload' : isTenant ? 'tenant' : 'row', choosing, choosing.column.name),
      ],
    };
  }

  /** Where the client would pick a row but for a check that proves nothing. */
  #doubt(
    target: Row,
    { reason, helper }: Standing & { kind: 'open' },
    field?: string,
  ): Pick<Verdict, 'doubt' | 'helper'> {
    const unchecked = this.prover.hasRequest ? this.prover.uncheckedStanding(target, false) : undefined;
    const choosing = unchecked?.kind === 'exposed' && unchecked.choosing;
    if (!choosing || !reason || reason === PRIVILEGE) return {};
    const column = field ?? choosing.column.name;
    return { doubt: `its ${column} comes from ${textOf(choosing.input)}, and ${reason}`, helper };
  }

  #isId(origin: Origin, target: Row): boolean {
    const schema = this.services.catalogue.schemaOf(target.table);
    return (
      origin.kind === 'column' &&
      origin.row === target &&
      (schema?.column(origin.name)?.unique ?? schema?.isPrimary(origin.name) ?? origin.name === 'id')
    );
  }

  #lack(target: Row): string {
    const { catalogue } = this.services;
    const mentionsKey = [...target.members.values()].some(
      (column) => column.kind === 'column' && !column.wasRead && catalogue.isKey(target.table, column.name),
    );
    return mentionsKey ? 'only some branches have the tenant' : 'its filter has no tenant';
  }

  #ofNewRow(made: Row, facts: readonly Fact[]): Ruling {
    const { catalogue } = this.services;
    const { table } = made;
    if (table && catalogue.isRoot(table)) return ruling('tenant', 'it makes a tenant');
    const schema = catalogue.schemaOf(table);
    const hasKey = schema?.columns.some(({ name }) => catalogue.isKey(table, name)) ?? false;
    if (table && !hasKey && catalogue.isHeld(table))
      return ruling('guarded', "the new row is no tenant's until another row points at it");
    const key = this.prover.keyOf(made, facts);
    if (key) return ruling('tenant', key.replace(/^filtered by (\w+)$/, 'its row has $1'));
    // A row that has a place for the tenant must fill it, whatever else it points at.
    const proof = this.prover.proofOf(made, facts);
    if (proof && (!hasKey || proof.isAuthority))
      return { ...ruling('guarded', proof.reason), ...sourceOf(proof) };
    return made.group.unread ? ruling('unknown', made.group.unread) : ruling('none', 'its row has no tenant');
  }

  /** Whether the client chooses a value that is used as a tenant, as in an engine call's options. */
  tenantFault(at: Node, tenant: Origin, facts: readonly Fact[]): Fault | undefined {
    const standing = this.prover.standingIfChosen(this.prover.rowOfTenant(at, tenant), facts);
    const choosing = standing?.kind === 'exposed' ? standing.choosing : undefined;
    return choosing && faultOf('tenant', choosing, choosing.column.name);
  }
}

export const SCOPES: readonly Scope[] = ['none', 'unknown', 'guarded', 'tenant', 'exempt'];

function ruling(scope: Scope, reason: string): Ruling {
  return { scope, reason, tenant: scope === 'none' ? 'none' : 'unknown', checks: [] };
}

/** Whether a schema lists the input that points at a row, as opposed to a body that may hold anything. */
function isNamed(pointed: Row): boolean {
  return atomsOf(pointed.group.where).some(
    (atom) => atom.kind === 'equal' && atom.right.kind === 'input' && atom.right.validated !== undefined,
  );
}

function faultOf(kind: Fault['kind'], { input }: Choosing, column: string, table?: string | null): Fault {
  let seen: Input | undefined = input;
  while (seen && !seen.at) seen = seen.typical ?? seen.holder;
  return { kind, column, table: table ?? undefined, input: { at: seen?.at, text: textOf(input) } };
}

function textOf(input: Input): string {
  return pathOf(input)
    .join('.')
    .replace(/\.(?:\*|\[\])/g, '[]');
}

/** Where a proof got its tenant from, and the checks that it rests on. */
function sourceOf({ support, isAuthority }: Proof): Pick<Ruling, 'tenant' | 'checks'> {
  const atoms = support.map(({ fact }) => fact).filter(isAtom);
  const origins = atoms.flatMap((atom) => (atom.kind === 'equal' ? [atom.left, atom.right] : []));
  const rows = unique(origins.flatMap((origin) => (origin.kind === 'column' ? origin.row : [])));
  const own = rows.at(-1) && subjectOf(rows.at(-1)!);
  const checks = [
    ...rows
      .filter((each) => subjectOf(each) !== own)
      .map(({ table, group }) => ({ at: group.at, text: `looks up ${table ?? 'a row'}` })),
    ...atoms.flatMap((atom) =>
      atom.kind === 'authority' || atom.kind === 'vouched' ? { at: atom.at, text: atom.reason } : [],
    ),
  ];
  const has = (kind: Origin['kind']): boolean => origins.some((origin) => origin.kind === kind);
  return {
    checks,
    tenant: isAuthority
      ? 'authority'
      : has('input') || atoms.some(({ kind }) => kind === 'vouched')
        ? 'checked input'
        : has('session')
          ? 'session'
          : 'unknown',
  };
}
