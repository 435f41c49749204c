/* global document, location, window */
import { addressOf, record, viewAt } from './address.js';
import { homes, model, passes, search } from './data.js';
import { format, h } from './dom.js';
import { filterBar } from './filters.js';
import { header } from './header.js';
import { resultList } from './list.js';
import { details } from './pane.js';

const GONE = 'The linked item is not in this report. Its code may have been changed or removed.';

let view;
let listed = { address: undefined, matches: [] };

const tabs = h(
  'nav.tabs',
  { 'aria-label': 'Sections' },
  model.tabs.map(({ title }) => h('a', {}, title, h('span', {}))),
);
const bar = filterBar((change, options) =>
  go({ ...view, ...change, item: undefined, from: undefined }, options),
);
const list = resultList({
  onOpen: ({ id }) => go({ ...view, item: id, from: undefined }, { reveal: true }),
  onStep: ({ id }, isHeldDown) => go({ ...view, item: id, from: undefined }, { replace: isHeldDown }),
});
const pane = h('article.pane', { tabindex: 0, 'aria-label': 'Details' });
const close = h('button.link.close', { onclick: () => cover(false) }, '← Back to the list');

function go(next, { replace = false, reveal = false } = {}) {
  record(next, replace || addressOf(next) === addressOf(view));
  show(next, reveal);
}

function show(next, reveal) {
  view = next;
  const linked = homes.get(view.item)?.item;
  const address = addressOf({ tab: view.tab, filters: view.filters, query: view.query });
  if (address !== listed.address) {
    listed = { address, matches: search(view.tab, view.query).filter((item) => passes(item, view.filters)) };
    bar.show(view, listed.matches.length);
    showTabs();
  }
  const item = view.item ? linked : listed.matches[0];
  const nothing = view.item
    ? GONE
    : view.tab.items.length > 0
      ? 'Nothing matches these filters.'
      : view.tab.empty;
  const hadFocus = pane.contains(document.activeElement);
  list.show(listed.matches, item);
  pane.replaceChildren(close, ...(item ? details(item, view) : [h('p.empty', {}, nothing)]));
  pane.scrollTop = 0;
  if (hadFocus) pane.focus({ preventScroll: true });
  cover(reveal);
}

/** A search holds on every tab, and each says how much it has. */
function showTabs() {
  for (const [index, tab] of model.tabs.entries()) {
    const link = tabs.children[index];
    link.setAttribute('href', addressOf({ tab, query: view.query }));
    link.setAttribute('aria-current', tab === view.tab);
    link.lastChild.textContent = format(search(tab, view.query).length);
  }
}

/** In a narrow window the pane covers the list, or is hidden. The focus goes to the one that can be seen. */
function cover(isCovering) {
  const hadFocus = pane.contains(document.activeElement);
  document.body.classList.toggle('covered', isCovering);
  if (close.checkVisibility()) pane.focus({ preventScroll: true });
  else if (hadFocus && !pane.checkVisibility()) list.rows.focus();
}

function showAddress() {
  const next = viewAt(location.hash);
  show(next, Boolean(next.item));
}

document.title = `${model.name}: tenant audit`;
document.body.append(
  header(),
  ...model.warnings.map((warning) => h('p.warning.doubt', { role: 'alert' }, warning)),
  tabs,
  bar.element,
  h('main', {}, list.element, pane),
);
window.addEventListener('popstate', showAddress);
window.addEventListener('click', (event) => {
  const link = event.target.closest('a');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const next = viewAt(link.getAttribute('href'));
  go(next, { reveal: Boolean(next.item) });
});
window.addEventListener('keydown', (event) => {
  if (event.key === 'Escape') cover(false);
  if (event.key !== '/' || event.target.matches('input')) return;
  event.preventDefault();
  cover(false);
  bar.box.focus();
});
showAddress();
