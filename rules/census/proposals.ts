import { descendants } from '../facts/children.js';
import type { Call, Fn, Member, Node } from '../facts/syntax.js';
import type { Problem } from '../checks/problem.js';
import type { Place, Table, TenantSource } from '../model/report.js';
import { chainNames, dottedName, placeOf, rewrap, unwrap } from '../program/nodes.js';
import { accessPathOf, isInputPath, isSessionPath } from '../provenance/access-paths.js';
import type { DataSite } from '../queries/data-site.js';
import { append, groupBy, unique } from '../support/collections.js';
import { isUserColumn, isUserTable, speaksOfOutsiders } from '../tables/membership.js';
import type { Census } from './census.js';

/** A name in the code that one setting is about. */
export interface Proposal {
  setting: 'session.user' | 'session.tenant' | 'tables.membership' | 'staffFlags' | 'guards';
  name: string;
  /** Its first use, or its definition. */
  place?: Place | undefined;
  /** For a guard, the warnings that it stands before. For a table, its data calls. Otherwise its uses. */
  count: number;
  /** The defaults or the config have it already. */
  isKnown: boolean;
}

const STAFF_FLAG =
  /^(?:is_?)?(?:(?:super|platform|instance|system|site|global|root)_?(?:admin|user)|admin|staff|operator|root)$/i;

/** What the code suggests for the settings that vouch for it, the commonest first. */
export function proposalsFor(
  census: Census,
  sites: DataSite[],
  tables: Table[],
  problems: Problem[],
): Proposal[] {
  // A flag that only a component tests decides what is drawn, and not what is served.
  const files = [...census.project.files.keys()].filter((file) => !/\.[jt]sx$/.test(file));
  const members = files.flatMap((file) =>
    descendants(census.program.unit(file)!.main, (node): node is Member => node.kind === 'member'),
  );
  return [
    ...sessionSlots(census, members),
    ...membershipTables(census, sites, tables),
    ...staffFlags(census, members),
    ...unreadHelpers(problems),
  ].sort((a, b) => b.count - a.count);
}

type Use = Pick<Proposal, 'setting' | 'name' | 'isKnown'> & { at: Node };

function counted(uses: Use[]): Proposal[] {
  return [...groupBy(uses, ({ setting, name }) => `${setting} ${name}`).values()].map((same) => {
    const { at, ...first } = same[0]!;
    return { ...first, place: placeOf(at), count: same.length };
  });
}

/** A slot is proposed only where some request's tenant was lost, so never one that its own middleware was seen to fill. */
function sessionSlots(census: Census, members: Member[]): Proposal[] {
  const { tenancy, definitions, provenance } = census;
  const { sources, declared } = provenance.services;
  const requests = census.entries.all().filter(({ kind }) => kind === 'request');
  const visits = requests.flatMap((entry) => provenance.visitsOf(entry));
  const onWayTo = (source: TenantSource): Set<Fn> =>
    new Set(
      visits
        .filter(({ tenant, scope }) => tenant === source && scope !== 'exempt')
        .flatMap(({ call, hops }) => [call.owner, ...hops.map(({ at }) => at.owner)]),
    );
  const [lost, found] = [onWayTo('unknown'), onWayTo('session')];
  const isRequest = (name = ''): boolean => sources.has('holders', name);
  const asksAboutRequest = ({ args, callee }: Call): boolean =>
    !definitions.functionOf(callee) &&
    unwrap(callee).kind === 'ref' &&
    args.every((arg) => isRequest(accessPathOf(arg).names.at(-1)));

  const uses = members.flatMap((at): Use[] => {
    const setting = tenancy.isTenantKey(at.name)
      ? 'session.tenant'
      : /^user_?id$/i.test(at.name) && 'session.user';
    if (!setting) return [];
    const path = accessPathOf(at);
    const { names, call } = path;
    const name = call ? call.name : names.filter(Boolean).join('.');
    const isKnown =
      isSessionPath(sources, path) || (call ? declared.givesSession(call) : declared.holdsSession(at));
    if (isKnown)
      return found.has(at.owner) && (call ?? isRequest(names[0] || names[1]))
        ? [{ setting, name, at, isKnown }]
        : [];
    const isCandidate = call ? asksAboutRequest(call) : isRequest(names[0]) && !isInputPath(sources, path);
    return isCandidate && lost.has(at.owner) ? [{ setting, name, at, isKnown }] : [];
  });
  return counted(uses);
}

/** Besides those that are taken for memberships: tables with one row for each user and tenant. */
function membershipTables({ catalogue }: Census, sites: DataSite[], tables: Table[]): Proposal[] {
  return tables.flatMap(({ name, file, line }): Proposal[] => {
    const schema = catalogue.schemaOf(name);
    const joins = (columns: string[]): boolean =>
      columns.some((column) => isUserColumn(catalogue, name, column) && !/email|by/i.test(column)) &&
      columns.some((column) => catalogue.isKey(name, column));
    if (
      !schema ||
      isUserTable(name) ||
      catalogue.isRoot(name) ||
      !joins(schema.columns.map((column) => column.name))
    )
      return [];
    const isKnown = catalogue.isMembership(name);
    if (
      !isKnown &&
      (speaksOfOutsiders(name) || !schema.compoundKeys.some((key) => key.length === 2 && joins(key)))
    )
      return [];
    const place = file && line ? { file, line } : undefined;
    return [
      {
        setting: 'tables.membership',
        name,
        place,
        count: sites.filter(({ table }) => table === name).length,
        isKnown,
      },
    ];
  });
}

/** A flag on the user, and not on a membership, holds across tenants. */
function staffFlags({ config }: Census, members: Member[]): Proposal[] {
  const uses = members
    .filter((at) => (STAFF_FLAG.test(at.name) || config.staffFlags.includes(at.name)) && isTested(at))
    .filter(
      (at) =>
        /user$|^(?:session|viewer|me)$/i.test(accessPathOf(at).names.at(-2) ?? '') ||
        /user$/i.test(chainNames(at)[1] ?? ''),
    )
    .map((at): Use => ({
      setting: 'staffFlags',
      name: at.name,
      at,
      isKnown: config.staffFlags.includes(at.name),
    }));
  return counted(uses);
}

function isTested(member: Member): boolean {
  return ['arm', 'choice', 'operation', 'return'].includes(rewrap(member).parent.kind);
}

function unreadHelpers(problems: Problem[]): Proposal[] {
  const byHelper = new Map<string, Problem[]>();
  for (const problem of problems) {
    if (problem.helper && problem.cases?.some(({ route }) => route))
      append(byHelper, problem.helper, problem);
  }
  return [...byHelper].map(([name, [first, ...rest]]) => ({
    setting: 'guards',
    name,
    place: callOfHelper(name, first!),
    count: rest.length + 1,
    isKnown: false,
  }));
}

/** It is called on the way to the site, or else stands as middleware where the route is registered. */
function callOfHelper(name: string, { site, cases = [], path }: Problem): Place | undefined {
  const way = unique(
    [...(site ? [site.call] : []), ...cases.flatMap(({ hops }) => hops.map(({ at }) => at))].map(
      ({ owner }) => owner,
    ),
  );
  const isHelper = (node: Node): node is Call => node.kind === 'call' && dottedName(node.callee) === name;
  const [call] = way.flatMap((fn) => descendants(fn, isHelper));
  return call ? placeOf(call) : path[0] && { file: path[0].file, line: path[0].line };
}
