import { addressOf } from './address.js';
import { model, passes } from './data.js';
import { badge, format, h } from './dom.js';

export function header() {
  return h(
    'header',
    {},
    h(
      'div.summary',
      {},
      h('p.product', {}, 'Tenant audit'),
      h('h1', {}, model.name, badge(model.status)),
      h('p.verdict', {}, model.verdict),
      h('p.coverage', {}, model.coverage),
    ),
    h('div.totals', {}, model.totals.map(total)),
  );
}

function total({ noun, tab: id, filters: shared, facet, parts }) {
  const tab = model.tabs.find((each) => each.id === id);
  const counted = parts
    .map(([word, tone]) => ({ word, tone, filters: { ...shared, [facet]: word } }))
    .map((part) => ({ ...part, amount: tab.items.filter((item) => passes(item, part.filters)).length }))
    .filter(({ amount }) => amount > 0);
  const sum = counted.reduce((sum, { amount }) => sum + amount, 0);
  const segments = counted.map(({ tone, amount }) => {
    const segment = h(`span.${tone}`, {});
    segment.style.flexGrow = amount;
    return segment;
  });
  const legend = counted.map(({ word, tone, filters, amount }) =>
    h(`a.${tone}`, { href: addressOf({ tab, filters }) }, h('b', {}, format(amount)), ` ${word}`),
  );
  return h(
    'section.total',
    {},
    h('h2', {}, h('b', {}, format(sum)), ` ${noun}${sum === 1 ? '' : 's'}`),
    h('div.bar', { 'aria-hidden': true }, segments),
    h('div.legend', {}, legend),
  );
}
