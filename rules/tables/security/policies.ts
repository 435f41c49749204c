import type { Command } from '../../model/report.js';
import type { Change } from '../migrated-tables.js';
import { parsePostgres } from '../postgres/parser.js';
import { view } from '../postgres/syntax.js';
import type { Node } from 'libpg-query';

export interface Policy {
  command: Command | 'all';
  /** Permissive policies are joined by OR. A restrictive one must hold as well. */
  permissive: boolean;
  roles: string[];
  using: Node | undefined;
  check: Node | undefined;
}

/** A table's row-level security, once its migrations have run. */
export interface Security {
  enabled: boolean;
  forced: boolean;
  policies: Map<string, Policy>;
}

const ABOUT_SECURITY =
  /^(?:(?:create|alter|drop)\s+policy\b|alter\s+table\b[^(]*\brow\s+level\s+security\b)/i;
const NAMED_POLICY = /^(?:create|alter)\s+policy\s+("[^"]*"|\S+)\s+on\s+([\w."]+)/i;

/** What a statement does to row-level security. Nothing, if it is about something else. */
export function securityChange(text: string): Change | undefined {
  if (!ABOUT_SECURITY.test(text)) return undefined;
  const parsed = parsePostgres(text);
  if (!('statements' in parsed)) return unreadPolicy(text);
  const { AlterTableStmt, CreatePolicyStmt, AlterPolicyStmt, RenameStmt, DropStmt } = view(
    parsed.statements[0],
  );
  const name = (
    AlterTableStmt?.relation ??
    CreatePolicyStmt?.table ??
    AlterPolicyStmt?.table ??
    RenameStmt?.relation
  )?.relname;
  const [dropped, droppedFrom] = (view(DropStmt?.objects?.[0]).List?.items ?? [])
    .map((item) => view(item).String?.sval)
    .reverse();
  return (tables) => {
    const security = tables.securityOf(name ?? droppedFrom ?? '');
    const { policies } = security;
    for (const command of AlterTableStmt?.cmds ?? []) {
      const kind = view(command).AlterTableCmd?.subtype;
      if (kind === 'AT_EnableRowSecurity' || kind === 'AT_DisableRowSecurity')
        security.enabled = kind === 'AT_EnableRowSecurity';
      if (kind === 'AT_ForceRowSecurity' || kind === 'AT_NoForceRowSecurity')
        security.forced = kind === 'AT_ForceRowSecurity';
    }
    if (CreatePolicyStmt) {
      const { policy_name, cmd_name, permissive = false, roles, qual, with_check } = CreatePolicyStmt;
      const command = cmd_name as Policy['command'];
      policies.set(policy_name!, {
        command,
        permissive,
        roles: rolesIn(roles),
        using: qual,
        check: with_check,
      });
    }
    const changed = AlterPolicyStmt?.policy_name ?? RenameStmt?.subname ?? dropped ?? '';
    const old = policies.get(changed);
    if (!old) return;
    policies.delete(changed);
    if (RenameStmt) policies.set(RenameStmt.newname!, old);
    if (AlterPolicyStmt) {
      const { roles, qual = old.using, with_check = old.check } = AlterPolicyStmt;
      policies.set(changed, {
        ...old,
        roles: roles ? rolesIn(roles) : old.roles,
        using: qual,
        check: with_check,
      });
    }
  };
}

/** A policy that cannot be read may let anyone through. */
function unreadPolicy(text: string): Change {
  const [, name, table] = NAMED_POLICY.exec(text) ?? [];
  const open: Policy = {
    command: 'all',
    permissive: true,
    roles: ['public'],
    using: { A_Const: {} },
    check: undefined,
  };
  return (tables) =>
    void (name && table && tables.securityOf(table).policies.set(name.replaceAll('"', ''), open));
}

function rolesIn(roles: Node[] = []): string[] {
  return roles.map((role) => view(role).RoleSpec?.rolename ?? 'public');
}
