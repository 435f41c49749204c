import { addressOf } from './address.js';
import { homes } from './data.js';
import { badge, format, h } from './dom.js';
import { path } from './source.js';

const LINES_AT_FIRST = 12;

export function details(item, view) {
  const { title, detail, place, badges, notices = [], facts = [], steps = [], sections = [] } = item;
  return [
    h('h2', {}, title, detail && h('span', {}, detail)),
    h('p.where', {}, h('code', {}, place), badges.map(badge)),
    ...notices.map(notice),
    h('dl', {}, ...facts.map(([label, text]) => [h('dt', {}, label), h('dd', {}, text)])),
    path(steps, badges[0]?.[1]),
    ...sections
      .filter(([, lines]) => lines.length > 0)
      .map(([name, lines]) => section(name, lines, item, view)),
  ];
}

function notice({ tone, heading, text, advice }) {
  return h(
    `div.notice.${tone}`,
    {},
    h('h3', {}, heading),
    h('p', {}, text),
    advice && h('p.advice', {}, advice),
  );
}

/** The line that the address names, or that leads back to where the reader came from, is first and unfolded. */
function section(name, lines, owner, { item, from }) {
  const wanted = lines.find(({ id, to }) => (id && id === item) || (to && to === from));
  const unfolded = wanted ?? (lines[0].to && lines[0]);
  const ordered = wanted?.steps ? [wanted, ...lines.filter((each) => each !== wanted)] : lines;
  const draw = (some) => some.map((each) => linkLine(each, owner, each === unfolded));
  const list = h('ul', {}, draw(ordered.slice(0, LINES_AT_FIRST)));
  const more = h('button.link', { onclick: showRest }, `Show all ${format(lines.length)}`);

  function showRest() {
    for (const element of draw(ordered.slice(LINES_AT_FIRST))) list.append(element);
    list.children[LINES_AT_FIRST].querySelector('a, button')?.focus();
    more.remove();
  }

  return h(
    'section.related',
    { 'aria-label': name },
    h('h3', {}, name, h('span', {}, format(lines.length))),
    list,
    lines.length > LINES_AT_FIRST && more,
  );
}

function linkLine(line, owner, isUnfolded) {
  const home = homes.get(line.to);
  const name = line.label ?? [home.item.title, home.tab.id === 'sites' && h('span', {}, home.item.detail)];
  const mark = line.badge ?? home?.item.badges[0];
  const body = h('div.unfolded', { hidden: '' });
  const toggle = h(
    'button.fold',
    { 'aria-expanded': false, onclick: fold },
    line.steps?.length > 1 ? 'Path' : 'Source',
  );

  function fold() {
    if (!body.firstChild)
      body.append(...(line.notice ? [notice(line.notice)] : []), path(line.steps, mark?.[1]));
    body.hidden = !body.hidden;
    toggle.setAttribute('aria-expanded', !body.hidden);
  }

  if (line.steps && isUnfolded) fold();
  return h(
    'li',
    {},
    h(
      'div.head',
      {},
      home
        ? h('a', { href: addressOf({ tab: home.tab, item: line.to, from: owner.id }) }, name)
        : h('span', {}, name),
      mark && badge(mark),
      h('span.place', {}, h('bdi', {}, line.place ?? home?.item.place)),
      line.steps && toggle,
    ),
    line.steps && body,
  );
}
