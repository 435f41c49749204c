import { entryKey, unfolded } from '../../../../baseline/record.js';
import type { Reach, Site } from '../../../../model/report.js';
import { callOf, placeOf } from '../../../../model/wording.js';
import { unique, uniqueBy } from '../../../../support/collections.js';
import { STATUSES } from '../../../cross-reference.js';
import { UNKNOWN_TABLE } from '../../../routes.js';
import { REACHES, SCOPES } from '../../summary.js';
import type { Item, Line } from '../item.js';
import { NO_FINDING, noticeOf, reachLabel, SCOPE_BADGES, statusBadge } from '../labels.js';
import { entryLine, findingLine, type Sources, tableLine } from './sources.js';

const REACH_MEANINGS: Record<Reach, string> = {
  request: 'A request reaches it.',
  possible: 'A request may reach it, through a guessed call or code that is not analysed.',
  background: 'Only background entries reach it.',
  none: 'Nothing calls it.',
};

/** What needs attention comes first. */
export function siteItems(sources: Sources): Item[] {
  const rank = (site: Site): number[] => {
    const [gravest] = sources.links.chargesAt(site);
    return [
      gravest ? STATUSES.indexOf(gravest.status) : STATUSES.length,
      Number(site.scope === 'exempt'),
      Number(site.access === 'read'),
      SCOPES.indexOf(site.scope),
      REACHES.indexOf(site.reach),
    ];
  };
  return sources.outcome.sites
    .map((site) => ({ site, order: Number(rank(site).join('')) }))
    .sort((a, b) => a.order - b.order)
    .map(({ site }) => siteItem(sources, site));
}

export function sweepItems(sources: Sources): Item[] {
  const { outcome, links, ids } = sources;
  return outcome.sites
    .filter((site) => links.sweepAt(site))
    .sort((a, b) => REACHES.indexOf(a.reach) - REACHES.indexOf(b.reach))
    .map((site) => ({
      ...siteItem(sources, site),
      id: `sweep-${ids.of(site)}`,
      facets: {
        reach: reachLabel(site.reach),
        warrant: links.sweepAt(site)?.warrant ? 'stated' : 'missing',
        table: site.table ?? UNKNOWN_TABLE,
      },
    }));
}

function siteItem(sources: Sources, site: Site): Item {
  const { links, ids, excerpts } = sources;
  const { access, table, reason, cases = [] } = site;
  const [scope, reach] = [SCOPE_BADGES[site.scope], reachLabel(site.reach)];
  const charges = links.chargesAt(site);
  const sweep = links.sweepAt(site);
  const facts: Item['facts'] = [
    [`Scope: ${scope[0]}`, reason],
    [`Reach: ${reach}`, REACH_MEANINGS[site.reach]],
  ];
  const byCaller = cases.map((each) => `${SCOPE_BADGES[each.scope][0]} from ${reachLabel(each.reach)}`);
  if (cases.length > 0) facts.push(['By caller', byCaller.join(', ')]);
  if (sweep)
    facts.push([
      'Warrant',
      sweep.warrant ? `${sweep.warrant.reason} (${placeOf(sweep.warrant)})` : 'Missing.',
    ]);
  const ways = wayLines(sources, site);
  return {
    id: ids.of(site),
    title: site.function,
    detail: callOf(site),
    place: placeOf(site),
    badges: [...charges.slice(0, 1).map(({ status }) => statusBadge(status)), scope, [reach, 'plain']],
    facets: {
      access,
      scope: scope[0],
      reach,
      finding: charges.length > 0 ? unique(charges.map(({ status }) => status)) : NO_FINDING,
      table: table ?? UNKNOWN_TABLE,
    },
    notices: uniqueBy(charges.map(noticeOf), ({ heading }) => heading),
    facts,
    // With no entry above it, its path shows where the search for one ended.
    steps: excerpts.along(ways.length > 0 ? [] : site.path, site.function, site),
    sections: [
      ['Findings', charges.map((charge) => findingLine(sources, charge))],
      ['Reached from', ways],
      ['Table', table === null ? [] : [tableLine(sources, table)]],
    ],
  };
}

/** Each entry that reaches it, with its path and the scope that it gives. The worst first. */
function wayLines(sources: Sources, site: Site): Line[] {
  const { links, excerpts } = sources;
  // A finding's path is the one that shows its mistake, where an entry has several.
  const own = links
    .chargesAt(site)
    .flatMap(({ finding }) => unfolded(finding))
    .filter((part) => placeOf(part.site ?? part) === placeOf(site));
  const reported = [...own.map(({ path }) => path), site.path].flatMap((path) => {
    const entry = links.entryStarting(path);
    return entry ? [{ entry, path }] : [];
  });
  const ways = [...reported, ...sources.waysTo(site)];
  const paths = new Map(ways.toReversed().map(({ entry, path }) => [entryKey(entry), path]));
  const visits = links.visitsTo(site).toSorted((a, b) => SCOPES.indexOf(a.scope) - SCOPES.indexOf(b.scope));
  const scopes = new Map(visits.map(({ entry, scope }) => [entryKey(entry), SCOPE_BADGES[scope]]));
  // The report says which requests reach it. The search for paths may know less of what each passes on.
  const others = ways.filter(({ entry }) => visits.length === 0 || entry.kind === 'background');
  return uniqueBy(
    [...visits, ...others].map(({ entry }) => entry),
    entryKey,
  ).map((entry) => {
    const path = paths.get(entryKey(entry));
    return {
      ...entryLine(sources, entry),
      badge: entry.kind === 'background' ? ['background', 'plain'] : scopes.get(entryKey(entry)),
      steps: path && excerpts.along(path, site.function, site),
    };
  });
}
