import type { RuleName } from '../model/rules.js';

/** One line for each rule, shared by the plugin's metadata and the command's reports. */
export const RULE_DESCRIPTIONS: Record<RuleName, string> = {
  'no-request-bypass': 'Disallow bypassing the tenant audit on a request path',
  'no-unproven-bypass': 'Disallow a bypass that cannot be proved out of reach of requests',
  'require-tenant-param': 'Require a typed tenant parameter on redeliver-like signatures',
  'require-tenant-classification': 'Require each write to be tenant-scoped or a declared sweep',
  'no-dropped-tenant': 'Disallow a data call that goes without the tenant that its function was given',
  'no-row-derived-tenant': 'Disallow scoping a write by the tenant of the row that it targets',
  'no-implicit-bypass': 'Disallow a system context that silences the tenant audit on a request path',
  'no-readback-payload': 'Disallow a system write that sends back the row it read',
  'no-inert-predicate': 'Disallow predicates that a by-id write will not apply',
  'require-sweep-warrant': 'Require a reason for each bypass, and well-formed directives',
  'require-scope-chokepoint': "Require a driver's builders to pass its scope function",
  'no-unscoped-read': 'Disallow an unscoped read on a request path',
  'no-client-tenant': 'Disallow a tenant that comes from the client, with no check of membership',
  'no-unchecked-read': "Disallow a read by which a caller can get another tenant's rows",
  'no-unchecked-reference': "Disallow storing a reference from the client to a tenant's row, unchecked",
  'no-mass-assignment': 'Disallow a payload whose keys let the client set the tenant, the key or the parent',
  'no-unproven-scope': "Disallow a library's write that cannot be shown to stay within one tenant",
};
