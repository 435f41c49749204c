import { passes, search, valuesOf } from './data.js';
import { format, h } from './dom.js';

/** The search box and a menu for each facet. They are updated in place, so that none loses the focus. */
export function filterBar(onChange) {
  let shown;
  const box = h('input', {
    type: 'search',
    placeholder: 'Search routes, tables, files, functions   /',
    'aria-label': 'Search',
    oninput: () => onChange({ query: box.value }, { replace: true }),
  });
  const menus = h('span.menus', {});
  const clear = h('button.link', { onclick: reset }, 'Clear');
  const tally = h('span.tally', { role: 'status' });

  function reset() {
    onChange({ query: '', filters: {} });
    box.focus();
  }

  function menuFor(facet) {
    const choose = ({ target: { value } }) =>
      onChange({ filters: value ? { ...shown.filters, [facet]: value } : without(shown.filters, facet) });
    return h('select', { name: facet, 'aria-label': facet, onchange: choose });
  }

  function show(view, amount) {
    const { tab, query, filters } = view;
    if (tab !== shown?.tab)
      menus.replaceChildren(
        ...[...new Set(tab.items.flatMap(({ facets }) => Object.keys(facets)))].map(menuFor),
      );
    shown = view;
    if (box.value !== query) box.value = query;
    for (const menu of menus.children) fill(menu, view);
    clear.hidden = !query && Object.keys(filters).length === 0;
    tally.textContent = `${format(amount)} of ${format(tab.items.length)}`;
  }

  return { element: h('div.filters', { role: 'search' }, box, menus, clear, tally), box, show };
}

/** Each count is the number of rows that choosing it would leave. */
function fill(menu, { tab, query, filters }) {
  const [chosen, others] = [filters[menu.name], without(filters, menu.name)];
  const amounts = new Map(chosen ? [[chosen, 0]] : []);
  for (const item of search(tab, query)) {
    if (!passes(item, others)) continue;
    for (const value of valuesOf(item, menu.name)) amounts.set(value, (amounts.get(value) ?? 0) + 1);
  }
  menu.replaceChildren(
    h('option', { value: '' }, `Any ${menu.name}`),
    ...[...amounts.keys()]
      .sort()
      .map((value) => h('option', { value }, `${value} (${format(amounts.get(value))})`)),
  );
  menu.value = chosen ?? '';
}

function without(filters, facet) {
  return Object.fromEntries(Object.entries(filters).filter(([key]) => key !== facet));
}
