import type { Term } from '../../calls/flow/frame.js';
import type { QueryServices } from '../services.js';
import { unwrap } from '../../program/nodes.js';
import { locate } from '../../values/place.js';
import { textsOf } from '../../values/texts.js';
import { BEFORE_VALUE, type Variant } from './sql-text.js';

/** Stands in the text for a name or a condition that could not be read. */
export const LOST = 'lost_in_code';

/** SQL whose every placeholder is `$n`, whichever way it was written. */
export interface Rendered {
  text: string;
  values: (Term | undefined)[];
  /** The code that wrote `IS NULL`, whose branch says whether the tenant is null there. */
  nullAt: Term | undefined;
  /** A clause could not be read, and was left out. */
  incomplete: boolean;
}

const BINDINGS_FIELD = /^(?:values|args|params|replacements|bind)$/;
const MARK = '\u{E000}';
const TOKEN =
  /'(?:[^']|'')*'|"[^"]*"|--.*|\/\*[\s\S]*?\*\/|\$?\u{E000}(\d+)\u{E000}|\?\?|\?(\d*)|\$(\d+)|::|(?:(?<![\w\]]):(?:\.\.\.)?|@|\$[({]?)([A-Za-z_]\w*)(?:(?<=\$[({]\w+)[)}])?/gu;
const BEFORE_NAME = /(?:\b(?:from|into|update|join|where|and|or|on|not|select|by)\s*\(*\s*|[_."`]|^\s*)$/i;

/** `bindings` are the arguments after the text: a list, an object of named values, or the values themselves. */
export function render(services: QueryServices, variant: Variant, bindings: Term[]): Rendered {
  const values: (Term | undefined)[] = [];
  const holes: Term[] = [];
  let [marked, incomplete, position] = ['', false, 0];
  for (const [at, { kind, text, term }] of variant.entries()) {
    const isName = BEFORE_NAME.test(marked) || variant[at + 1]?.text.startsWith('.');
    if (kind === 'text') marked += text;
    else if (kind === 'lost' && /\bset\s*$/i.test(marked)) marked += `${LOST} = 1`;
    else if (kind === 'lost' && isName && !BEFORE_VALUE.test(marked)) marked += LOST;
    else if (kind === 'bound' || BEFORE_VALUE.test(marked) || /[(,]\s*$/.test(marked))
      marked += `${MARK}${holes.push(term) - 1}${MARK}`;
    else incomplete = true;
  }
  const bind = (term: Term | undefined): string => `$${values.push(term)}`;
  const text = marked.replace(
    TOKEN,
    (token, hole?: string, ordinal?: string, number?: string, name?: string) => {
      if (token.startsWith('--') || token.startsWith('/*')) return ' ';
      // A value that is pasted between quotes is still a value.
      const quoted = /^'\u{E000}(\d+)\u{E000}'$/u.exec(token)?.[1];
      if (hole ?? quoted) return bind(token.startsWith('$') ? undefined : holes[Number(hole ?? quoted)]);
      if (token === '??')
        return textsOf(services, positional(bindings, position++) ?? variant[0]!.term)?.[0] ?? LOST;
      if (ordinal !== undefined || number)
        return bind(positional(bindings, ordinal === '' ? position++ : Number(ordinal ?? number) - 1));
      return name ? bind(named(bindings, name)) : token.replaceAll(MARK, '');
    },
  );
  const nullAt = variant.findLast((piece) => /\bis\s+null\b/i.test(piece.text))?.term;
  return { text, values, nullAt, incomplete };
}

/** The arguments of `query({ text, values })` and its like, or else the first binding itself. */
function holderIn([first]: Term[]): Term | undefined {
  const { root, path, frame } = first ? locate(first) : {};
  const members = root?.kind === 'object' && path?.length === 0 ? root.properties : [];
  const inner = members.find((item) => item.kind === 'property' && BINDINGS_FIELD.test(item.name))?.value;
  return inner ? { expr: inner, frame } : first;
}

function positional(bindings: Term[], position: number): Term | undefined {
  const holder = holderIn(bindings);
  const { root, frame } = holder ? locate(holder) : {};
  // Items that are pushed later come after those that the list starts with.
  const list =
    root?.kind === 'ref' && root.variable.writes.length === 1 ? unwrap(root.variable.writes[0]!.value) : root;
  if (list?.kind !== 'array') return bindings[position];
  const items = list.items.slice(0, position + 1);
  return items.some(({ kind }) => kind === 'spread') || !items[position]
    ? undefined
    : { expr: items[position], frame };
}

function named(bindings: Term[], name: string): Term | undefined {
  const holder = holderIn(bindings);
  const { root, frame } = holder ? locate(holder) : {};
  const members = root?.kind === 'object' ? root.properties : [];
  const value = members.findLast(
    (item) => item.kind === 'property' && item.name.replace(/^[$:@]/, '') === name,
  )?.value;
  return value && { expr: value, frame };
}
