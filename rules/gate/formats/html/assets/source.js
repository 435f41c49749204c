import { model } from './data.js';
import { format, h } from './dom.js';

const TOKEN =
  /(\/\/.*|\/\*.*|^\s*\*.*)|('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`)|(?<![.\w])(async|await|class|const|else|export|false|for|function|if|import|let|new|null|of|return|this|throw|true|undefined)\b/g;

/** Excerpts joined by a line. The last has the tone. */
export function path(steps, tone = 'plain') {
  return h(`ol.path.${tone}`, { 'aria-label': 'Path' }, steps.map(step));
}

function step(position) {
  const { title, file, line, endLine, note, firstLine, lines, cuts = {} } = model.excerpts[position];
  const source = lines.map((text, offset) => {
    const number = firstLine + offset;
    const cut = cuts[number] && h('span.cut', {}, `… ${format(cuts[number])} more characters`);
    const isMarked = number >= line && number <= endLine;
    return h(isMarked ? 'span.line.marked' : 'span.line', { 'data-number': number }, highlight(text), cut);
  });
  const rest = endLine - (firstLine + lines.length - 1);
  return h(
    'li',
    {},
    h('p', {}, h('b', {}, title), note && h('em', {}, note), h('code', {}, `${file}:${line}`)),
    lines.length > 0 &&
      h('pre', {}, source, rest > 0 && h('span.line', {}, h('span.cut', {}, `… to line ${endLine}`))),
  );
}

function highlight(text) {
  // Splitting on three groups gives plain text, a comment, a string and a keyword in turn.
  const kinds = [undefined, 'span.comment', 'span.string', 'span.keyword'];
  return text
    .split(TOKEN)
    .map((part, index) => (part && index % 4 > 0 ? h(kinds[index % 4], {}, part) : part));
}
