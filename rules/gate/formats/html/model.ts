import type { Scope, Site } from '../../../model/report.js';
import { errorsIn, type Outcome } from '../../outcome.js';
import { count } from '../../../model/wording.js';
import { changesTitle, NO_CHANGES } from '../change-list.js';
import type { Context } from '../index.js';
import { SCOPES, verdictOf } from '../summary.js';
import { type Excerpt, Excerpts } from './excerpts.js';
import { type Item, Items, SCOPE_TONES, type Tone } from './items.js';

interface Tab {
  id: string;
  title: string;
  /** Shown when it has no items. */
  empty: string;
  items: Item[];
}

interface Total {
  access: Site['access'];
  parts: { scope: Scope; tone: Tone; amount: number }[];
}

/** All that the page shows. Its script lays this out, and knows nothing of the census. */
export interface Model {
  name: string;
  status: [text: string, tone: Tone];
  verdict: string;
  coverage: string;
  warnings: string[];
  totals: Total[];
  tabs: Tab[];
  firstTab: string;
  excerpts: Excerpt[];
}

export function modelOf(outcome: Outcome, context: Context): Model {
  const { changes, warnings, sites } = outcome;
  const excerpts = new Excerpts((file) => context.source(file));
  const items = new Items(outcome, excerpts);
  const tab = (id: string, title: string, list: Item[], empty: string): Tab => ({
    id,
    title,
    items: list,
    empty,
  });
  const tabs = [
    tab('findings', 'Findings', items.findings(), 'No rule reports anything.'),
    ...(changes ? [tab('changes', changesTitle(changes), items.changes(changes), NO_CHANGES)] : []),
    tab('sites', 'Sites', items.sites(), 'No data call was found.'),
    tab('sweeps', 'Sweeps', items.sweeps(), 'Nothing bypasses the tenant audit.'),
    tab('waivers', 'Waivers', items.waivers(), 'No rule is waived.'),
    tab('tables', 'Tables', items.tables(), 'No table was found.'),
    tab('entries', 'Entries', items.entries(), 'No entry point was found.'),
    tab('gaps', 'Gaps', items.gaps(), 'The analysis met nothing that it could not read or follow.'),
    ...(outcome.stale.length > 0 ? [tab('stale', 'Stale records', items.stale(), '')] : []),
  ];
  return {
    name: context.name,
    status: errorsIn(outcome) > 0 ? ['Failing', 'bad'] : ['Passing', warnings.length > 0 ? 'doubt' : 'good'],
    verdict: verdictOf(outcome),
    coverage: `${count(outcome.files, 'file')} analysed, ${count(outcome.gaps.length, 'gap')}`,
    warnings,
    totals: [totalOf(sites, 'write'), totalOf(sites, 'read')],
    tabs,
    firstTab:
      context.command === 'check' && outcome.findings.length > 0 ? 'findings' : changes ? 'changes' : 'sites',
    excerpts: excerpts.all,
  };
}

function totalOf(sites: Site[], access: Site['access']): Total {
  const parts = SCOPES.map((scope) => ({
    scope,
    tone: SCOPE_TONES[scope],
    amount: sites.filter((site) => site.access === access && site.scope === scope).length,
  }));
  return { access, parts: parts.filter(({ amount }) => amount > 0) };
}
