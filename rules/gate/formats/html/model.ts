import type { Site } from '../../../model/report.js';
import { count } from '../../../model/wording.js';
import { CrossReference } from '../../cross-reference.js';
import { errorsIn, type Outcome } from '../../outcome.js';
import { routesOf } from '../../routes.js';
import { changesTitle, listChanges, NO_CHANGES } from '../change-list.js';
import type { Context } from '../index.js';
import { SCOPES, verdictOf } from '../summary.js';
import { type Excerpt, Excerpts } from './excerpts.js';
import { Ids } from './ids.js';
import type { Badge, Item } from './item.js';
import { SCOPE_BADGES, SOURCE_BADGES } from './labels.js';
import { gapItems, staleItems, waiverItems } from './tabs/caveats.js';
import { changeItems } from './tabs/changes.js';
import { findingItems } from './tabs/findings.js';
import { backgroundItems, routeItems } from './tabs/routes.js';
import { siteItems, sweepItems } from './tabs/sites.js';
import type { Sources } from './tabs/sources.js';
import { tableItems } from './tabs/tables.js';

interface Tab {
  id: string;
  title: string;
  items: Item[];
  /** Shown when it has no items. */
  empty: string;
  /** Whether a search for one of its items also finds the rows that link to it. */
  isSubject?: boolean;
}

/** A bar in the header. Each part stands for the items of `tab` that have `filters`, and its word as `facet`. */
interface Total {
  noun: string;
  tab: string;
  filters: Record<string, string>;
  facet: string;
  parts: Badge[];
}

/** All that the page shows. Its script lays this out, and knows nothing of the census. */
interface Model {
  name: string;
  status: Badge;
  verdict: string;
  coverage: string;
  warnings: string[];
  totals: Total[];
  /** The page opens on the first. */
  tabs: Tab[];
  excerpts: Excerpt[];
}

export function modelOf(outcome: Outcome, context: Context): Model {
  const { warnings, files, gaps } = outcome;
  const excerpts = new Excerpts((file) => context.source(file));
  const tabs = tabsOf({
    outcome,
    excerpts,
    links: new CrossReference(outcome),
    ids: new Ids(outcome),
    waysTo: (site) => context.waysTo(site),
  });
  return {
    name: context.name,
    status: errorsIn(outcome) > 0 ? ['Failing', 'bad'] : ['Passing', warnings.length > 0 ? 'doubt' : 'good'],
    verdict: verdictOf(outcome),
    coverage: `${count(files, 'file')} analysed, ${count(gaps.length, 'gap')}`,
    warnings,
    totals: [
      { noun: 'route', tab: 'routes', filters: {}, facet: 'tenant', parts: Object.values(SOURCE_BADGES) },
      totalOf('write'),
      totalOf('read'),
    ],
    tabs,
    excerpts: excerpts.all,
  };
}

function tabsOf(sources: Sources): Tab[] {
  const { outcome, links } = sources;
  const { changes, stale } = outcome;
  const tab = (id: string, title: string, items: Item[], empty: string): Tab => ({ id, title, items, empty });
  const routes = routeItems(sources, routesOf(outcome, links));
  return [
    { ...tab('routes', 'Routes', routes, 'No route was found.'), isSubject: true },
    tab('findings', 'Findings', findingItems(sources), 'No rule reports anything.'),
    ...(changes
      ? [tab('changes', changesTitle(changes), changeItems(sources, listChanges(changes)), NO_CHANGES)]
      : []),
    tab('sites', 'Sites', siteItems(sources), 'No data call was found.'),
    { ...tab('tables', 'Tables', tableItems(sources), 'No table was found.'), isSubject: true },
    {
      ...tab('background', 'Background', backgroundItems(sources), 'No background entry was found.'),
      isSubject: true,
    },
    tab('sweeps', 'Sweeps', sweepItems(sources), 'Nothing bypasses the tenant audit.'),
    tab('waivers', 'Waivers', waiverItems(sources), 'No rule is waived.'),
    tab('gaps', 'Gaps', gapItems(sources), 'The analysis met nothing that it could not read or follow.'),
    ...(stale.length > 0 ? [tab('stale', 'Stale records', staleItems(sources), '')] : []),
  ];
}

function totalOf(access: Site['access']): Total {
  return {
    noun: access,
    tab: 'sites',
    filters: { access },
    facet: 'scope',
    parts: SCOPES.map((scope) => SCOPE_BADGES[scope]),
  };
}
