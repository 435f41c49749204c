/* global document */

export const format = new Intl.NumberFormat('en').format;

/** `h('p.note', { title }, 'text')`. Text only ever enters the page here, as text nodes. */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(' ');
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith('on')) element.addEventListener(key.slice(2), value);
    else element.setAttribute(key, value);
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

export const badge = ([text, tone]) => h(`span.badge.${tone}`, {}, text);
