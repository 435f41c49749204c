import type { Frame, Term } from '../../calls/flow/frame.js';
import type { Call } from '../../facts/syntax.js';
import { compareNodes, globalName, receiverOf } from '../../program/nodes.js';
import { locate } from '../../values/locate.js';
import type { Context } from '../context.js';
import { eitherText, piece, piecesOf, sizeOf, type Text } from './text.js';

const PLACEHOLDER = /^\s*(?:\?|\$\s*$)/;

interface Texts {
  of(term: Term, isBound: boolean): Text;
  either(texts: Text[]): Text | undefined;
}

/** Reads SQL that is joined from a list, as in `conditions.join(' AND ')`. */
export class SqlLists {
  constructor(
    private readonly context: Context,
    private readonly texts: Texts,
  ) {}

  joined(list: Term, separator: Text, isBound: boolean): Text | undefined {
    const other = piece(isBound ? 'bound' : 'lost', list);
    const word = piecesOf(separator)
      .map(({ text }) => text)
      .join('')
      .trim()
      .toLowerCase();
    const { root, path, frame } = locate(list);
    if (root.kind === 'call' && path.length === 0 && root.name !== 'filter')
      return this.#ofMapped(root, frame, word === ',' ? undefined : separator, isBound) ?? other;
    const always = piece('text', list, 'true');
    const texts = this.context.services.reader.readLocally(list).map((reading): Text => {
      if (reading.kind !== 'list') return other;
      const sometimes = new Set(reading.sometimes);
      const items = [...reading.items, ...sometimes];
      // Conditions may stand in any order, and clauses may not.
      if (word === '') items.sort((a, b) => compareNodes(a.expr, b.expr));
      const isValues = isBound && items.every((item) => this.texts.of(item, true)[0]?.kind === 'bound');
      if (isValues && word === ',') return other;
      const parts = [
        ...items.map((item) => ({ text: this.texts.of(item, isBound), isOptional: sometimes.has(item) })),
        ...reading.unread.map(() => ({ text: piece('lost', list), isOptional: false })),
      ];
      if (word === 'and') parts.unshift({ text: always, isOptional: false });
      return parts.flatMap(({ text, isOptional }, at) => {
        // `[a, flag && b].filter(Boolean)` has no separator where it has no item.
        const joined = at > 0 ? this.#after(separator, text) : text;
        return isOptional && (word === 'and' || word === '') ? eitherText([], joined) : joined;
      });
    });
    return this.texts.either(texts);
  }

  #after(separator: Text, item: Text): Text {
    const [only, ...others] = item;
    if (only?.kind !== 'choice' || others.length > 0) return only ? [...separator, ...item] : [];
    const options = only.options.map((option) => this.#after(separator, option));
    return [{ kind: 'choice', options, size: sizeOf(options.flat()) }];
  }

  /** What `items.map(toText)` joins to. An item is read twice where the separator could change its meaning. */
  #ofMapped(
    call: Call,
    frame: Frame | undefined,
    separator: Text | undefined,
    isBound: boolean,
  ): Text | undefined {
    const [mapper] = call.args;
    const receiver = receiverOf(call);
    if (call.name !== 'map' || mapper?.kind !== 'function' || !receiver) return undefined;
    const item = this.texts.either(mapper.returned.map((expr) => this.texts.of({ expr, frame }, isBound)));
    const pieces = piecesOf(item ?? []);
    if (!item || !pieces.some(({ kind, text }) => kind === 'text' && text.trim())) return undefined;
    if (separator) return [...item, ...this.#after(separator, item)];
    const takesPosition = pieces.some(({ text }) => text.includes('?')) ? '?' : '';
    if (PLACEHOLDER.test(pieces[0]!.text)) return piece('bound', { expr: receiver, frame }, takesPosition);
    // `Object.keys(patch).map((key) => `${key} = ?`)` sets the members of `patch`.
    const keys = locate({ expr: receiver, frame });
    const isKeys =
      keys.root.kind === 'call' && /^Object\.(?:keys|entries)$/.test(globalName(keys.root.callee) ?? '');
    const object = isKeys && pieces.some(({ text }) => text.includes('=')) && (keys.root as Call).args[0];
    return object ? piece('bound', { expr: object, frame: keys.frame }, takesPosition) : item;
  }
}
