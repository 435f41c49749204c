import { Mention } from '../facts/keys.js';
import type { Fn, Node } from '../facts/syntax.js';
import { uniqueBy } from '../support/collections.js';
import type { Census } from './census.js';
import { casesWith, describeSite, routesOf } from '../checks/support/describe-sites.js';
import { comparePlaces } from '../model/places.js';
import type { Case } from '../queries/data-site.js';
import type { Edge } from '../calls/graph/edges.js';
import { isEntry } from '../calls/graph/reach.js';
import { entryOf, pathOf } from '../calls/paths.js';
import { functionName, isModule, placeOf } from '../program/nodes.js';
import type { Explanation, Place, Way } from '../model/report.js';

export type Target = Place | { name: string };

/** Who reaches the sites on a line, the function around that line, or the functions of a name. */
export function explain(census: Census, target: Target): Explanation[] {
  if ('name' in target) return functionsNamed(census, target.name).map((fn) => explainFunction(census, fn));
  const unit = census.program.unit(target.file);
  if (!unit || target.line > unit.lineAt(unit.main.end)) return [];
  const covers = ({ start, end }: { start: number; end: number }): boolean =>
    unit.lineAt(start) <= target.line && target.line <= unit.lineAt(end - 1);
  const sites = census.sites.in(unit).filter(({ call }) => covers(call));
  if (sites.length === 0) return [explainFunction(census, unit.functions.findLast(covers) ?? unit.main)];
  return sites.map((each) => {
    const site = describeSite(census, each);
    const { file, line, reach } = site;
    return {
      file,
      line,
      function: site.function,
      site,
      reach,
      ...search(census, each.call.owner, each.call, chainsOf(casesWith(each, site.scope))),
    };
  });
}

/** A path from each entry that reaches the data call on a line by resolved calls: the one with its worst scope. */
export function waysTo(census: Census, { file, line }: Place): Way[] {
  const unit = census.program.unit(file);
  const sites = unit ? census.sites.in(unit).filter(({ call }) => unit.lineAt(call.start) === line) : [];
  const ways = sites.flatMap((site) => {
    const worst = casesWith(site, census.sites.scopeOf(site));
    const chains = worst.length < site.cases.length ? [worst, site.cases] : [worst];
    const routes = chains.flatMap((cases) => routesOf(census, site, cases));
    return routes.flatMap((route): Way[] => {
      if (!isEntry(route.origin)) return [];
      const path = pathOf(route, site.call);
      return [{ entry: { ...entryOf(route.origin), file: path[0]!.file, line: path[0]!.line }, path }];
    });
  });
  return uniqueBy(ways, ({ entry }) => JSON.stringify(entry));
}

/** A request's case is about that request alone, and the other callers of its handler are asked for too. */
function chainsOf(cases: Case[]): Edge[] | undefined {
  return cases.every(({ route }) => route) ? undefined : cases;
}

function functionsNamed({ program }: Census, name: string): Fn[] {
  const last = name.split(/[.#](?=.)/).at(-1)!;
  const units = program.unitsWithAny(Mention.function, [last, `#${last}`]);
  return units.flatMap(({ functions }) =>
    functions.filter((fn) => fn.name && (fn.name === name || functionName(fn) === name)),
  );
}

function explainFunction(census: Census, fn: Fn): Explanation {
  return {
    ...placeOf(fn),
    function: functionName(fn),
    reach: census.reach.of(fn).reach,
    ...search(census, fn, fn),
  };
}

function search(census: Census, fn: Fn, end: Node, chains?: Edge[]): Pick<Explanation, 'paths' | 'stops'> {
  const { routes, visited } = census.reach.routes(fn, chains);
  const paths: Explanation['paths'] = [];
  const stops: Explanation['stops'] = [];
  for (const route of routes) {
    const { origin, guessed, start } = route;
    const path = pathOf(route, end);
    const { file, line } = path[0]!;
    if (isEntry(origin)) paths.push({ entry: { ...entryOf(origin), file, line }, guessed, path });
    else stops.push({ file, line, function: functionName(start), reason: origin.reason });
  }
  const explained = new Set(routes.map(({ start }) => start));
  for (const caller of visited) {
    if (explained.has(caller)) continue;
    const { hops, entries, escapes } = census.graph.callers(caller);
    if (hops.length + entries.length + escapes.length > 0 || isModule(caller)) continue;
    stops.push({
      ...placeOf(caller),
      function: functionName(caller),
      reason: 'nothing in the project calls it',
    });
  }
  const rank = ({ entry, guessed }: (typeof paths)[number]): number =>
    (entry.kind === 'request' ? 0 : 2) + Number(guessed);
  paths.sort((a, b) => rank(a) - rank(b) || a.path.length - b.path.length || comparePlaces(a.entry, b.entry));
  return { paths, stops: stops.sort(comparePlaces) };
}
