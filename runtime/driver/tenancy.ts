import { checkChoice, checkKey, kindOf } from '../checks.js';
import { RuntimeError } from '../errors.js';
import type { Logger } from '../logger.js';
import type { ObjectDefinition } from './objects.js';
import type { Row, ScopeOptions } from './query.js';

const POSTURES = ['single', 'isolated', 'group'] as const;
const AUDIT_MODES = ['warn', 'throw', 'off'] as const;

/** `single`: one tenant, so no audit. `isolated`: one tenant per call. `group`: a call may span several. */
export type Posture = (typeof POSTURES)[number];

/** What a write gets that has neither a tenant nor a bypass: one log line, an error, or nothing. */
export type AuditMode = (typeof AUDIT_MODES)[number];

type WriteOperation = 'insert' | 'update' | 'updateMany' | 'delete' | 'deleteMany';

type ReadOperation = 'find' | 'count' | 'aggregate';

export interface TenancyOptions {
  /** Default: the environment's `OS_TENANCY_POSTURE`, read at each call, or else `isolated`. */
  posture?: Posture | undefined;
  /** Default: `warn`. Use `throw` in production. */
  audit?: AuditMode | undefined;
  /** Audit the reads that have neither a tenant nor a bypass too. Default: `false`. */
  auditReads?: boolean | undefined;
}

/** The driver's policy: which tenants a call may touch, and what happens to a write that names none. */
export class Tenancy {
  private readonly fixedPosture: Posture | undefined;
  private readonly auditMode: AuditMode;
  private readonly auditsReads: boolean;
  private readonly reported = new Set<string>();

  constructor(
    { posture, audit = 'warn', auditReads = false }: TenancyOptions,
    private readonly logger: Logger,
  ) {
    this.fixedPosture = posture === undefined ? undefined : checkChoice('posture', posture, POSTURES);
    this.auditMode = checkChoice('audit', audit, AUDIT_MODES);
    this.auditsReads = checkChoice('auditReads', auditReads, [true, false]);
  }

  get posture(): Posture {
    return (
      this.fixedPosture ??
      checkChoice('OS_TENANCY_POSTURE', process.env.OS_TENANCY_POSTURE || 'isolated', POSTURES)
    );
  }

  /** The tenants that a call is confined to, or `undefined` if it is not confined. */
  scopeOf({ tenantId, tenantIds }: ScopeOptions): string[] | undefined {
    const own = tenantId === undefined ? undefined : [checkKey('tenantId', tenantId, 'INVALID_TENANT')];
    if (tenantIds === undefined) return own;

    if (!Array.isArray(tenantIds)) {
      throw new RuntimeError('INVALID_TENANT', `tenantIds must be an array, but is ${kindOf(tenantIds)}.`);
    }
    const group = Array.from(tenantIds, (id) => checkKey('Each of tenantIds', id, 'INVALID_TENANT'));
    if (this.posture === 'group') return [...new Set([...(own ?? []), ...group])];
    if (own) return own;
    // Ignoring the list here would turn a call that looks confined into one that sees every tenant.
    throw new RuntimeError(
      'INVALID_TENANT',
      `tenantIds applies under the "group" posture, and this is "${this.posture}". Pass tenantId.`,
    );
  }

  /** Gives a new row the caller's tenant, unless it names one that the caller may write to. */
  stamp(object: ObjectDefinition, row: Row, options: ScopeOptions): Row {
    const scope = this.scopeOf(options);
    if (!scope) return row;
    const owner = row[object.tenantField] ?? options.tenantId ?? (scope.length === 1 ? scope[0] : null);
    this.checkOwner(object, owner, options);
    return { ...row, [object.tenantField]: owner };
  }

  /** A scoped write cannot hand a row to another tenant, nor to nobody, which might share it with all. */
  checkOwner(object: ObjectDefinition, owner: unknown, options: ScopeOptions): void {
    const scope = this.scopeOf(options);
    if (!scope || scope.includes(typeof owner === 'number' ? String(owner) : (owner as string))) return;
    throw new RuntimeError(
      'TENANT_MISMATCH',
      `A write scoped to ${JSON.stringify(scope)} must give ${object.tenantField} one of those values.`,
    );
  }

  auditRead(operation: ReadOperation, object: string, options: ScopeOptions): void {
    if (this.auditsReads) this.audit(operation, object, options);
  }

  audit(operation: WriteOperation | ReadOperation, object: string, options: ScopeOptions): void {
    if (this.scopeOf(options) || options.bypassTenantAudit === true) return;
    if (this.auditMode === 'off' || this.posture === 'single') return;

    const message = `[tenant-audit] ${operation} on tenant-scoped object "${object}" without options.tenantId`;
    if (this.auditMode === 'throw') throw new RuntimeError('TENANT_REQUIRED', message);
    if (this.reported.has(message)) return;
    this.reported.add(message);
    this.logger.warn(message, { object, op: operation });
  }
}
