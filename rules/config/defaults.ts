import type { Config } from './config.js';
import { presetRules } from '../model/rules.js';

export function defaultConfig(): Config {
  return {
    tenantKeys: ['tenantId', 'organizationId', 'organisationId', 'orgId', 'workspaceId'],
    bypassFlags: ['bypassTenantAudit'],
    systemFlags: ['context.isSystem'],
    signatures: { always: ['redeliver'], whenWriting: ['replay', 'resend', 'requeue', 'retry'] },
    tables: { tenant: [], global: [], inventory: [], membership: [], keys: {} },
    session: { user: [], tenant: [] },
    staffFlags: ['isSuperAdmin', 'isSuperuser', 'isStaff', 'isPlatformAdmin'],
    scopes: [],
    guards: [],
    authorities: [],
    bypassWrappers: [],
    unscopedClients: [],
    scopedWrappers: [],
    scopedClients: [],
    implementations: [],
    chokepoint: { builders: [], scopes: [] },
    adapters: [],
    preset: 'recommended',
    rules: presetRules('recommended'),
    unread: [],
    ignore: [],
    include: [],
  };
}
