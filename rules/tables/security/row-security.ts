import type { Node } from 'libpg-query';
import { POSTGRES_SECURITY } from '../../adapters/data/postgres.js';
import type { Command, RowSecurity } from '../../model/report.js';
import { unique } from '../../support/collections.js';
import type { Catalogue } from '../catalogue.js';
import { fold } from '../../support/names.js';
import { bare, calledName, namesIn, view, within } from '../postgres/syntax.js';
import type { TableSchema } from '../table-schema.js';
import type { Policy } from './policies.js';

const COMMANDS: Command[] = ['select', 'insert', 'update', 'delete'];

/** What a condition keeps a caller to, from least to most. `staff` lets no ordinary caller through. */
const HOLDS = ['nothing', 'own rows', 'tenant', 'staff'] as const;
type Hold = (typeof HOLDS)[number];

const rank = (hold: Hold): number => HOLDS.indexOf(hold);
const weakest = (holds: Hold[]): Hold => HOLDS[Math.min(rank('staff'), ...holds.map(rank))]!;
const strongest = (holds: Hold[]): Hold => HOLDS[Math.max(0, ...holds.map(rank))]!;

/** The commands for which a table's policies keep a caller out of other tenants' rows. */
export function rowSecurityOf(table: TableSchema, catalogue: Catalogue): RowSecurity {
  const { enabled = false, forced = false, policies } = table.security ?? {};
  const holds = COMMANDS.map((command) =>
    holdOf(table, catalogue, command, command === 'insert' ? 'new' : 'old'),
  );
  // A row of the caller's own may still be put into any tenant.
  const confined = COMMANDS.filter((command, at) => rank(holds[at]!) > Number(command === 'insert'));
  const isAboutCaller =
    holds.some((hold) => hold === 'tenant' || hold === 'own rows') ||
    (policiesOf(table).length > 0 && !holds.includes('nothing'));
  return {
    enabled,
    forced,
    policies: policies?.size ?? 0,
    confines: enabled && isAboutCaller ? confined : [],
  };
}

/** Whether a table's policies refuse a row that a command would put into another tenant. */
export function checksNewTenant(
  table: TableSchema,
  catalogue: Catalogue,
  command: 'insert' | 'update',
): boolean {
  return !!table.security?.enabled && holdOf(table, catalogue, command, 'new') === 'tenant';
}

/**
 * Whether a table's policies are meant for the application's own connection. Those that ask a platform for its
 * user hold only the platform's client, and a direct connection passes them by.
 */
export function restsOnSetting(table: TableSchema, catalogue: Catalogue): boolean {
  const reader = new Conditions(table, catalogue);
  return policiesOf(table).some(({ using, check }) => reader.readsSetting(using ?? check));
}

function policiesOf({ security }: TableSchema): Policy[] {
  return [...(security?.policies.values() ?? [])].filter(({ roles }) =>
    roles.some((role) => !POSTGRES_SECURITY.trustedRoles.includes(role)),
  );
}

/** `USING` is about the rows that are there, and `WITH CHECK` about those that are stored. */
function holdOf(table: TableSchema, catalogue: Catalogue, command: Command, rows: 'old' | 'new'): Hold {
  const reader = new Conditions(table, catalogue);
  const own = policiesOf(table).filter((policy) => policy.command === command || policy.command === 'all');
  const hold = ({ using, check }: Policy): Hold =>
    reader.hold(rows === 'new' ? (check ?? using) : using, command === 'select');
  const allowed = weakest(own.filter(({ permissive }) => permissive).map(hold));
  return strongest([allowed, ...own.filter(({ permissive }) => !permissive).map(hold)]);
}

/** Reads the conditions of one table's policies. */
class Conditions {
  constructor(
    private readonly table: TableSchema,
    private readonly catalogue: Catalogue,
  ) {}

  /** A policy with no condition lets nothing through. */
  hold(condition: Node | undefined, isRead: boolean): Hold {
    const node = bare(condition);
    const { BoolExpr, NullTest, A_Const } = view(node);
    if (!node || (A_Const?.boolval && !A_Const.boolval.boolval)) return 'staff';
    const parts = BoolExpr?.args?.map((arg) => this.hold(arg, isRead)) ?? [];
    if (BoolExpr?.boolop === 'OR_EXPR') return weakest(parts);
    if (BoolExpr) return BoolExpr.boolop === 'AND_EXPR' ? strongest(parts) : 'nothing';
    const columns = this.#columnsIn(node, []);
    const { catalogue } = this;
    const isKey = (name: string): boolean => catalogue.isKey(this.table.name, name);
    // The rows that belong to no tenant are no other tenant's.
    if (NullTest)
      return isRead && NullTest.nulltesttype === 'IS_NULL' && columns.some(isKey) ? 'staff' : 'nothing';
    if (columns.length === 0) return this.#isForStaff(node) ? 'staff' : 'nothing';
    if (!isMatch(node) || !this.#dependsOnCaller(node)) return 'nothing';
    const isParent = (name: string): boolean => {
      const target = this.table.foreignKey(name)?.target;
      return !!target && !!catalogue.tableOf(target)?.tenant;
    };
    const isDirect = within(node, 'RangeVar').length === 0 && this.#callsIn(node).every(isBuiltIn);
    if (
      columns.some(isKey) ||
      (!isDirect && columns.some((name) => isParent(name) || this.table.isPrimary(name)))
    )
      return 'tenant';
    return isDirect || columns.some(isParent) || columns.some((name) => /id$|_by$/i.test(name))
      ? 'own rows'
      : 'nothing';
  }

  readsSetting(condition: Node | undefined): boolean {
    if (!condition) return false;
    const isPlatforms = within(condition, 'A_Const').some(({ sval }) => sval?.sval?.startsWith('request.'));
    return !isPlatforms && POSTGRES_SECURITY.ownSetting.test(this.#textOf(condition));
  }

  /** The columns of the policy's own table. In a subquery, a bare name is first that of the subquery's tables. */
  #columnsIn(tree: unknown, inner: string[]): string[] {
    const { catalogue } = this;
    const own = within(tree, 'ColumnRef', 'SelectStmt').flatMap(({ fields }) => {
      const [name = '', of] = namesIn(fields).reverse();
      const isShadowed = inner.some((other) => catalogue.schemaOf(other)?.column(name));
      const isOwn = of === undefined ? !isShadowed : catalogue.schemaOf(of) === this.table;
      return isOwn && this.table.column(name) ? name : [];
    });
    const nested = within(tree, 'SelectStmt').flatMap((select) => {
      const tables = within(select.fromClause, 'RangeVar').map(({ relname = '' }) => relname);
      return this.#columnsIn(Object.values(select), [...inner, ...tables]);
    });
    return [...own, ...nested];
  }

  /** It asks who is calling, itself or through a function, or reads a table that has policies of its own. */
  #dependsOnCaller(node: Node): boolean {
    const { catalogue } = this;
    const isGuarded = (name = ''): boolean => !!catalogue.schemaOf(name)?.security?.policies.size;
    const isUnread = (name: string): boolean =>
      !isBuiltIn(name) && this.catalogue.functionText(name) === undefined;
    return (
      POSTGRES_SECURITY.caller.test(this.#textOf(node)) ||
      within(node, 'SQLValueFunction').some(({ op }) => /USER|ROLE/.test(op ?? '')) ||
      within(node, 'RangeVar').some(({ relname }) => isGuarded(relname)) ||
      (this.#callsIn(node).some(isUnread) && !view(bare(view(node).A_Expr?.rexpr)).A_Const)
    );
  }

  #isForStaff(node: Node): boolean {
    const words = [
      ...within(node, 'A_Const').map(({ sval }) => sval?.sval ?? ''),
      ...this.#callsIn(node),
      ...within(node, 'ColumnRef').flatMap(({ fields }) => namesIn(fields)),
    ];
    return isMatch(node) && words.some((word) => POSTGRES_SECURITY.staff.test(fold(word)));
  }

  /** The calls of a condition, and the code of the functions that it reaches. */
  #textOf(node: Node): string {
    const names = new Set(this.#callsIn(node));
    const texts = [...names].map((name) => `${name}(`);
    for (const name of names) {
      const body = this.catalogue.functionText(name) ?? '';
      texts.push(body);
      for (const [called] of body.matchAll(/[\w.]+(?=\s*\()/g)) names.add(called);
    }
    return texts.join(' ').replaceAll('"', '');
  }

  #callsIn(tree: unknown): string[] {
    const calls = within(tree, 'FuncCall');
    return unique(
      calls.flatMap(({ funcname, args }) => [namesIn(funcname).join('.'), ...this.#callsIn(args)]),
    );
  }
}

function isBuiltIn(name: string): boolean {
  return (
    POSTGRES_SECURITY.caller.test(`${name}(`) || /^(?:pg_catalog\.|lower$|upper$|now$|\w*length$)/.test(name)
  );
}

/** An equality, a membership or a call: what can tie a row to the caller, as `<>` and `<` cannot. */
function isMatch(node: Node): boolean {
  const { A_Expr, SubLink, BooleanTest, CoalesceExpr } = view(node);
  if (A_Expr)
    return A_Expr.kind !== 'AEXPR_DISTINCT' && /^(?:=|\?|@>|<@|&&)$/.test(namesIn(A_Expr.name).at(-1) ?? '');
  return (
    !!(SubLink ?? CoalesceExpr) || BooleanTest?.booltesttype === 'IS_TRUE' || calledName(node) !== undefined
  );
}
