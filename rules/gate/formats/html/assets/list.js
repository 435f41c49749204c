/* global IntersectionObserver */
import { badge, h } from './dom.js';

/** Only the rows around the selection are drawn, and more as the list is scrolled, so its length costs nothing. */
const BATCH = 100;
const STRIDES = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };

export function resultList({ onOpen, onStep }) {
  let [items, first, selected] = [[], 0, -1];
  const rows = h('div', { role: 'listbox', 'aria-label': 'Results', tabindex: 0, onkeydown: press });
  const [top, bottom] = [h('div.end', {}), h('div.end', {})];
  const element = h('div.list', {}, top, rows, bottom);

  const rowsFrom = (start, end) =>
    items
      .slice(start, end)
      .map((item, offset) =>
        h(
          'div.row',
          { role: 'option', id: `row-${start + offset}`, onclick: () => onOpen(item) },
          h('span.title', {}, h('b', {}, item.title), item.detail && h('span', {}, item.detail)),
          h('span.badges', {}, item.badges.map(badge)),
          h('span.place', {}, h('bdi', {}, item.place)),
        ),
      );

  function extend(sightings) {
    for (const { target } of sightings.filter(({ isIntersecting }) => isIntersecting)) {
      const end = first + rows.children.length;
      if (target === bottom) rows.append(...rowsFrom(end, end + BATCH));
      else if (first > 0) {
        const [start, fromBottom] = [Math.max(first - BATCH, 0), element.scrollHeight - element.scrollTop];
        rows.prepend(...rowsFrom(start, first));
        first = start;
        element.scrollTop = element.scrollHeight - fromBottom;
      }
    }
  }

  function press(event) {
    if (items.length === 0 || event.altKey) return;
    if (event.key === 'Enter') onOpen(items[Math.max(selected, 0)]);
    if (!Object.hasOwn(STRIDES, event.key)) return;
    event.preventDefault();
    onStep(items[Math.min(Math.max(selected + STRIDES[event.key], 0), items.length - 1)], event.repeat);
  }

  function show(matches, item) {
    selected = matches.indexOf(item);
    if (matches !== items || !rows.children[selected - first]) {
      items = matches;
      first = Math.max(selected - BATCH / 2, 0);
      rows.replaceChildren(...rowsFrom(first, first + BATCH));
      element.scrollTop = 0;
    }
    rows.querySelector('[aria-selected]')?.removeAttribute('aria-selected');
    const row = rows.children[selected - first];
    if (!row) return rows.removeAttribute('aria-activedescendant');
    row.setAttribute('aria-selected', true);
    rows.setAttribute('aria-activedescendant', row.id);
    // Not `scrollIntoView`, which would also scroll a page that frames this one.
    const lowest = row.offsetTop + row.offsetHeight - element.clientHeight;
    element.scrollTop = Math.min(Math.max(element.scrollTop, lowest), row.offsetTop);
  }

  const observer = new IntersectionObserver(extend, { root: element, rootMargin: '600px' });
  for (const end of [top, bottom]) observer.observe(end);
  return { element, rows, show };
}
