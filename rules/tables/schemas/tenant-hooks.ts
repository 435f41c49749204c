import { descendants } from '../../facts/children.js';
import type { Call, Expr, Fn, Member, Node } from '../../facts/syntax.js';
import { chainNames, unwrap } from '../../program/nodes.js';
import type { ProgramServices } from '../../program/services.js';
import { locate } from '../../values/locate.js';
import { isWithin } from '../../values/reaching.js';
import type { Switch, TableScope } from '../table-scope.js';

/** Calls that put their argument into a filter or a pipeline. */
const NARROWS = /^(?:where|find|and|merge|match|setQuery|unshift|splice|assign)$/;
const FILTER_PARTS = /^(?:where|include)$/;

interface Hook {
  fn: Fn;
  runsBefore: (event: string) => boolean;
  /** Whether an expression in the hook holds the options of the call. */
  isOptions: (expr: Expr) => boolean;
}

/** `tenantId`, or `tenant` for the relation that it stands for. */
export function namesTenant({ tenancy }: ProgramServices, name: string): boolean {
  const last = name.slice(name.lastIndexOf('.') + 1);
  return tenancy.isTenantKey(last) || tenancy.isTenantKey(`${last}Id`);
}

/** What a hook does about tenancy: it may add the tenant to a filter, or fill it in on a new row. */
export function scopesOfHook(services: ProgramServices, hook: Hook): TableScope[] {
  const nodes = nodesWithHelpers(services, hook.fn);
  const scope = (setters: Node[], actions: TableScope['actions']): TableScope[] =>
    setters.length === 0
      ? []
      : [
          {
            name: '',
            label: `the hook${hook.fn.name && ` ${hook.fn.name}`}`,
            isDefault: true,
            confines: 'always',
            runsBefore: hook.runsBefore,
            actions,
            ...switchesOf(nodes, setters, hook),
          },
        ];
  return [
    ...scope(
      nodes.filter((node) => narrows(services, node)),
      ['read', 'update', 'delete'],
    ),
    ...scope(
      nodes.filter((node) => fills(services, node)),
      ['insert'],
    ),
  ];
}

/** The nodes of a function, and of the functions that it calls by name. */
export function nodesWithHelpers({ definitions }: ProgramServices, fn: Fn): Node[] {
  const nodesOf = (root: Fn): Node[] => descendants(root, (node): node is Node => node !== root);
  const own = nodesOf(fn);
  const helpers = own.flatMap((node) => (node.kind === 'call' && definitions.functionOf(node.callee)) || []);
  return [...own, ...[...new Set(helpers)].flatMap(nodesOf)];
}

/** Whether a value has a member, at any depth, that is named after the tenant. */
export function mentionsTenant(services: ProgramServices, value: Expr): boolean {
  const { definitions } = services;
  const isTenant = (node: Node): node is Node =>
    node.kind === 'property' &&
    namesTenant(services, (node.key && definitions.textOf(node.key)) ?? node.name);
  return descendants(definitions.of(value), isTenant).length > 0;
}

function narrows(services: ProgramServices, node: Node): boolean {
  if (node.kind === 'call') return NARROWS.test(node.name) && isGivenTenant(services, node);
  if (node.kind !== 'assign' || !('object' in node.target)) return false;
  const holder = locate({ expr: node.target.object }).source.expr;
  if (chainNames(holder).some((name) => /update|\$set|attributes/i.test(name))) return false;
  if (holder.kind === 'this') return mentionsTenant(services, node.value);
  return isTenantMember(services, node.target) || mentionsTenant(services, node.value);
}

function fills(services: ProgramServices, node: Node): boolean {
  if (node.kind === 'assign') return isTenantMember(services, node.target);
  return node.kind === 'call' && /^(?:\$?set|setDataValue)$/.test(node.name) && isGivenTenant(services, node);
}

function isGivenTenant(services: ProgramServices, { args }: Call): boolean {
  return args.some(
    (arg) => namesTenant(services, services.definitions.textOf(arg) ?? '') || mentionsTenant(services, arg),
  );
}

function isTenantMember(services: ProgramServices, target: Expr): boolean {
  if (target.kind === 'index') return namesTenant(services, services.definitions.textOf(target.key) ?? '');
  return target.kind === 'member' && namesTenant(services, target.name);
}

/** The options that the hook tests: `if (options.skipTenant) return`, or `if (options.tenantId) narrow()`. */
function switchesOf(nodes: Node[], setters: Node[], hook: Hook): Pick<TableScope, 'offWith' | 'onlyWith'> {
  const isOption = (node: Node): node is Member =>
    node.kind === 'member' &&
    !FILTER_PARTS.test(node.name) &&
    hook.isOptions(unwrap(locate({ expr: node.object }).source.expr));
  const offWith: Switch[] = [];
  const needed: Switch[] = [];
  for (const read of nodes.filter(isOption)) {
    const { parent } = read;
    const uses =
      parent.kind === 'assign' && parent.target.kind === 'ref' ? parent.target.variable.reads : [read];
    for (const test of uses.flatMap((use) => testAround(use) ?? [])) {
      const runs = setters.some((setter) => isWithin(setter, test.arm)) === test.holds;
      (runs ? needed : offWith).push({ option: read.name, is: test.is });
    }
  }
  return { offWith, onlyWith: needed.length > 0 ? [needed] : undefined };
}

/** The branch whose test a value is part of, and whether the test `holds` when the value `is` true or false. */
function testAround(use: Expr): { arm: Node; is: boolean; holds: boolean } | undefined {
  let [at, is, holds] = [use, true, true];
  for (let { parent } = at; parent.kind === 'operation' || parent.kind === 'cast'; { parent } = at = parent) {
    if (parent.kind === 'cast') continue;
    if (parent.operator === '!' || parent.operator === '!=') holds = !holds;
    if (parent.operands.some((other) => other.kind === 'literal' && other.value === false)) is = false;
  }
  return at.parent.kind === 'arm' && at.parent.test === at ? { arm: at.parent, is, holds } : undefined;
}
