/* global document */

/** See ../model.ts. */
export const model = JSON.parse(document.getElementById('model').textContent);

export const linesOf = (item) => (item.sections ?? []).flatMap(([, lines]) => lines);

/** The tab and the item of each id. An id of a line gives the item that holds it. */
export const homes = new Map();
for (const tab of model.tabs) {
  for (const item of tab.items) {
    homes.set(item.id, { tab, item });
    for (const { id } of linesOf(item)) if (id) homes.set(id, { tab, item });
  }
}

export const valuesOf = (item, facet) => [item.facets[facet] ?? []].flat();

export function passes(item, filters) {
  return Object.entries(filters).every(([facet, value]) => valuesOf(item, facet).includes(value));
}

const texts = new Map();

function textsOf(item) {
  if (texts.has(item)) return texts.get(item);
  const { title, detail, place, facts, notices = [], steps = [] } = item;
  const lines = linesOf(item);
  const functions = new Set(
    [...steps, ...lines.flatMap((line) => line.steps ?? [])].map((step) => model.excerpts[step].title),
  );
  const labels = lines.flatMap((line) => (line.label ? [line.label, line.place] : []));
  const own = [title, detail, place, facts, notices.map(({ heading }) => heading), labels]
    .join(' ')
    .toLowerCase();
  const subjects = lines.map(({ to }) => homes.get(to)).filter((home) => home?.tab.isSubject);
  const linked = [...functions, ...subjects.map((home) => home.item.title)].map((text) => text.toLowerCase());
  texts.set(item, { own, linked });
  return { own, linked };
}

let searched = { query: '', found: new Map() };

/** The items that have each word, in their own text or in one route, table or function that they lead to. */
export function search(tab, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return tab.items;
  if (searched.query !== query) searched = { query, found: new Map() };
  const matches = (item) => {
    const { own, linked } = textsOf(item);
    const missing = words.filter((word) => !own.includes(word));
    return missing.length === 0 || linked.some((text) => missing.every((word) => text.includes(word)));
  };
  if (!searched.found.has(tab)) searched.found.set(tab, tab.items.filter(matches));
  return searched.found.get(tab);
}
