import type { Node } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import type { Scope, TenantSource } from '../../model/report.js';
import type { Fault, Verdict } from '../../queries/data-site.js';
import { remember, unique } from '../../support/collections.js';
import { inEachOption } from '../origins/choices.js';
import { truthOf } from '../origins/conditions.js';
import { asList, columnOf, row } from '../origins/containers.js';
import { atomsOf, NEVER, type Fact } from '../origins/fact.js';
import { isNothing, pathOf, type Input, type Origin, type Row } from '../origins/origin.js';
import type { Statement } from '../trace/contract.js';
import type { TraceServices } from '../trace/trace.js';
import { Evidence, hasStoredTest, isGeneral, type Choosing } from './evidence.js';
import { Ownership, type Standard } from './ownership.js';
import type { Proof } from './proof.js';
import { Relevance, subjectOf } from './relevance.js';
import { POLICY, search } from './search.js';

/** How a row stands under some facts. */
export type Standing =
  | { kind: 'proved'; proof: Proof }
  /** Nothing shows it either way. */
  | { kind: 'open'; reason: string; helper?: string | undefined; isPolicy?: boolean }
  /** In some case nothing relates it to the caller. Without `choosing`, the filter names no row at all. */
  | { kind: 'exposed'; choosing: Choosing | undefined };

/** A verdict, with what the table of routes says of it. */
export interface Ruling extends Verdict {
  tenant: TenantSource;
  checks: { at: Node; text: string }[];
}

/** Puts the questions about one row. */
export class Judge {
  readonly #tenantProofs = new Map<Origin, Proof | undefined>();

  readonly relevance = new Relevance((atom) => isGeneral(this.services, atom));
  readonly #allowance: { work: number };

  /** Without a request there is no input, so a row is either proved or open. */
  constructor(
    private readonly services: TraceServices,
    private readonly hasRequest = true,
  ) {
    this.#allowance = { work: hasRequest ? LIMITS.entryProofWork : LIMITS.proofWork / 2 };
  }

  /** Why the row's own filter names a tenant, if it does. */
  keyOf(target: Row, facts: readonly Fact[]): string | undefined {
    // The way to a query matters only where it picks among the branches of the filter.
    const proof =
      this.#prove(target, [], 'key') ??
      (this.#hasKeyColumn(target) ? this.#prove(target, facts, 'key') : undefined);
    return proof && (proof.reason || 'it has no rows');
  }

  proofOf(target: Row, facts: readonly Fact[]): Proof | undefined {
    return (
      this.#prove(target, [], 'proof') ?? (facts.length > 0 ? this.#prove(target, facts, 'proof') : undefined)
    );
  }

  standingOf(target: Row, facts: readonly Fact[], isRead = false): Standing {
    const proof = this.proofOf(target, facts);
    return proof ? { kind: 'proved', proof } : this.unprovedStanding(target, facts, isRead);
  }

  /** Whether a row that has no proof is shown to be open to the caller. */
  unprovedStanding(target: Row, facts: readonly Fact[], isRead: boolean): Standing {
    if (target.group.unread) return { kind: 'open', reason: target.group.unread };
    if (target.table && this.services.catalogue.isConfined(target.table))
      return {
        kind: 'open',
        reason: 'row-level security holds it, if the connection has been given the tenant',
      };
    if (!this.hasRequest && isRead) return { kind: 'open', reason: '' };
    let helper: string | undefined;
    const result = search<{ choosing: Choosing | undefined }>(
      [truthOf(target, true), ...facts],
      (knowledge, asked) => {
        const ownership = new Ownership(this.services, knowledge, asked, 'lenient', target);
        const owned = ownership.mayTouch();
        const isWeak = owned?.support.some(({ fact }) => fact.kind === 'equal' && fact.isWeak);
        if (owned) return { ...owned, reason: isWeak ? WEAK : '' };
        const evidence = new Evidence(this.services, knowledge, ownership);
        const choosing = evidence.choosing(target);
        const doubt = evidence.doubt();
        const excuse = doubt ?? evidence.policy(isRead);
        helper ??= doubt?.fact.helper;
        if (excuse) return { support: [excuse], reason: doubt?.fact.reason ?? POLICY, isCheck: !!doubt };
        return !choosing && evidence.isOpaque
          ? { support: evidence.support, reason: '', isCheck: false }
          : { fault: { choosing } };
      },
      { relevance: this.relevance, allowance: this.#allowance, isPolicy: hasStoredTest },
    );
    if ('support' in result)
      return { kind: 'open', reason: result.reason, helper, isPolicy: result.reason === POLICY };
    return result.fault
      ? { kind: 'exposed', ...result.fault }
      : { kind: 'open', reason: 'its checks have too many branches to follow' };
  }

  #prove(target: Row, facts: readonly Fact[], standard: Standard): Proof | undefined {
    const result = search(
      [truthOf(target, true), ...facts],
      (knowledge, asked) =>
        new Ownership(this.services, knowledge, asked, standard, target).mayTouch() ?? { fault: true },
      { relevance: this.relevance, allowance: this.#allowance },
    );
    return 'support' in result ? result : undefined;
  }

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
    for (const { target: pointed, role, field, isCopied } of this.hasRequest ? statement.stored : []) {
      if (isCopied && role === 'reference' && !isNamed(pointed)) continue;
      const found = this.standingOf(pointed, known);
      if (found.kind === 'proved' && role === 'tenant' && !target)
        Object.assign(result, sourceOf(found.proof));
      if (found.kind !== 'exposed' || !found.choosing) continue;
      const kind =
        isCopied &&
        role !== 'reference' &&
        (role === 'tenant' || query.action !== 'insert' || !isNamed(pointed))
          ? 'payload'
          : role === 'tenant'
            ? 'tenant'
            : 'reference';
      const fault = faultOf(kind, found.choosing, field, role === 'tenant' ? undefined : pointed.table);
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
      tenant && !isNothing(tenant.value) ? `filtered by ${tenant.column}` : this.keyOf(target, facts);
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

  #isId(origin: Origin, target: Row): boolean {
    const schema = this.services.catalogue.schemaOf(target.table);
    return (
      origin.kind === 'column' &&
      origin.row === target &&
      (schema?.column(origin.name)?.unique ?? schema?.isPrimary(origin.name) ?? origin.name === 'id')
    );
  }

  #hasKeyColumn({ group }: Row): boolean {
    const isKey = (origin: Origin): boolean =>
      origin.kind === 'column' && this.services.catalogue.roleOf(origin.row.table, origin.name).isKey;
    return atomsOf(group.where).some(
      (atom) => atom.kind === 'scoped' || (atom.kind === 'equal' && isKey(atom.left)),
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
    const key = this.keyOf(made, facts);
    if (key) return ruling('tenant', key.replace(/^filtered by (\w+)$/, 'its row has $1'));
    // A row that has a place for the tenant must fill it, whatever else it points at.
    const proof = this.#prove(made, facts, 'proof');
    if (proof && (!hasKey || proof.isAuthority))
      return { ...ruling('guarded', proof.reason), ...sourceOf(proof) };
    return made.group.unread ? ruling('unknown', made.group.unread) : ruling('none', 'its row has no tenant');
  }

  /** Whether the client chooses a value that is used as a tenant, as in an engine call's options. */
  tenantFault(at: Node, tenant: Origin, facts: readonly Fact[]): Fault | undefined {
    const standing = this.standingOf(this.#rowIn(at, tenant), facts);
    return standing.kind === 'exposed' && standing.choosing
      ? faultOf('tenant', standing.choosing, standing.choosing.column.name)
      : undefined;
  }

  /** The proof that a value is the caller's tenant wherever it is used. A request uses few, in many queries. */
  tenantProof(at: Node, tenant: Origin): Proof | undefined {
    return isNothing(tenant)
      ? undefined
      : remember(this.#tenantProofs, tenant, () => this.#prove(this.#rowIn(at, tenant), [], 'proof'));
  }

  /** Some row of the tenant that a value names. */
  #rowIn(at: Node, tenant: Origin): Row {
    const target = row(null, { at, where: NEVER, isSingle: true });
    const left = columnOf(target, this.services.config.tenantKeys[0]!);
    const equal = (right: Origin): Fact =>
      isNothing(right) ? NEVER : { kind: 'equal', left, right, holds: true, isFilter: true };
    target.group.where = inEachOption(tenant, (each) =>
      each.kind === 'list' && asList(each).items[0]
        ? inEachOption(asList(each).items[0]!, equal)
        : equal(each),
    );
    return target;
  }
}

const WEAK = 'the value that is checked is raw input, which may be absent or an operator';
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
  const text = pathOf(input)
    .join('.')
    .replace(/\.(?:\*|\[\])/g, '[]');
  return { kind, column, table: table ?? undefined, input: { at: seen?.at, text } };
}

/** Where a proof got its tenant from, and the checks that it rests on. */
function sourceOf({ support, isAuthority }: Proof): Pick<Ruling, 'tenant' | 'checks'> {
  const atoms = support.flatMap(({ fact }) => ('parts' in fact ? [] : fact));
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
