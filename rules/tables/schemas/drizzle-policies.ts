import { descendants } from '../../facts/children.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr, Node } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import type { Definitions } from '../../program/definitions.js';
import { offsetOf, unitOf } from '../../program/nodes.js';
import type { ProgramServices } from '../../program/services.js';
import type { Migration } from '../migrated-tables.js';
import { securityChange } from '../security/policies.js';
import { definitionOf } from './drizzle-definitions.js';
import { chainOf, listedIn, option, textOption } from './syntax.js';

const isCall = (node: Node): node is Call => node.kind === 'call';

/** What `enableRLS()` and `pgPolicy()` stand for, since a project that pushes its schema has no migration of them. */
export function drizzlePolicies({ program, definitions }: ProgramServices): Migration[] {
  const isUsed = ['pgPolicy', 'enableRLS', 'withRLS'].some((name) => program.calls(name).length > 0);
  return (isUsed ? ['pgTable', 'table', 'withRLS'] : [])
    .flatMap((name) => program.calls(name))
    .flatMap((call) => {
      const definition = definitionOf(definitions, call);
      if (!definition) return [];
      const table = `"${definition.stored ?? definition.name}"`;
      const calls = definition.extras ? descendants(definition.extras, isCall) : [];
      const policies = calls
        .filter(({ name }) => name === 'pgPolicy')
        .map((one) => policyText(definitions, one, table));
      const isEnabled = policies.length > 0 || chainOf(call).some(({ name }) => name.endsWith('RLS'));
      const statements = isEnabled ? [`alter table ${table} enable row level security`, ...policies] : [];
      const changes = statements.flatMap((text) => securityChange(text) ?? []);
      return { file: unitOf(call).file, offset: offsetOf(call), changes };
    });
}

function policyText(definitions: Definitions, { args: [name, options] }: Call, table: string): string {
  const text = (key: string, usual: string): string => textOption(definitions, options, key) ?? usual;
  const condition = (key: string, keyword: string): string => {
    const value = option(definitions, options, key);
    return value ? `${keyword} (${sqlText(definitions, value, table, 0)})` : '';
  };
  // `serviceRole` is the role `service_role`.
  const roles = listedIn(definitions, option(definitions, options, 'to')).map(
    (role) => definitions.textOf(role) ?? (nameOf(role) === 'serviceRole' ? 'service_role' : 'public'),
  );
  return `create policy "${name && definitions.textOf(name)}" on ${table} as ${text('as', 'permissive')}
    for ${text('for', 'all')} to ${roles.join() || 'public'}
    ${condition('using', 'using')} ${condition('withCheck', 'with check')}`;
}

/** What cannot be read becomes `true`, which holds nobody. */
function sqlText(definitions: Definitions, expr: Expr, table: string, depth: number): string {
  if (expr.kind === 'member' && expr.object.kind === 'ref' && expr.object.variable.parameter)
    return `${table}."${expr.name}"`;
  if (nameOf(expr) === 'authUid') return 'auth.uid()';
  const owner = expr.kind === 'member' ? definitionOf(definitions, expr.object) : undefined;
  if (owner) return `"${owner.name}"."${nameOf(expr)}"`;
  const other = definitionOf(definitions, expr);
  if (other) return `"${other.name}"`;
  const call = definitions.of(expr);
  const [template] = call.kind === 'call' && call.form === 'tagged' ? call.args : [];
  if (template?.kind !== 'template' || depth > LIMITS.textDepth) return 'true';
  const holes = template.values.map((value) => sqlText(definitions, value, table, depth + 1));
  return template.parts.reduce((text, part, at) => text + holes[at - 1]! + part);
}
