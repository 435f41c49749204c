/* global history, location */
import { homes, model } from './data.js';

// A view is `{ tab, filters, query, item, from }`. `item` is an id, and `from` the id of the item that linked to it.

export function addressOf({ tab, filters = {}, query, item, from }) {
  const pairs = Object.entries({ ...filters, q: query, item, from }).filter(([, value]) => value);
  return `#${tab.id}${pairs.length > 0 ? '?' : ''}${new URLSearchParams(pairs)}`;
}

export function viewAt(address) {
  const [id, parameters] = address.slice(1).split(/\?(.*)/);
  const { q = '', item, from, ...chosen } = Object.fromEntries(new URLSearchParams(parameters));
  const tab = homes.get(item)?.tab ?? model.tabs.find((each) => each.id === id) ?? model.tabs[0];
  const filters = Object.entries(chosen).filter(([facet]) =>
    tab.items.some(({ facets }) => Object.hasOwn(facets, facet)),
  );
  return { tab, filters: Object.fromEntries(filters), query: q, item, from };
}

/** With `replace`, as while typing, Back does not stop at the view that is being left. */
export function record(view, replace) {
  // In a frame with `srcdoc`, a relative address would be taken from the outer page.
  const url = new URL(addressOf(view), location.href);
  try {
    history[replace ? 'replaceState' : 'pushState'](null, '', url);
  } catch {
    // Browsers refuse this in some sandboxes, and when it is done too often. The page works without it.
  }
}
