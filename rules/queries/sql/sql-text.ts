import type { Call, Expr, Template } from '../../facts/syntax.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { receiverOf } from '../../program/nodes.js';
import { tableColumn } from '../filters/conditions.js';
import type { Context } from '../context.js';
import { definedSource } from '../sources.js';
import { locate, type Place } from '../../values/place.js';
import { isPossible } from '../../values/presence.js';
import { reachingWrites } from '../../values/reaching.js';
import { callsNamed } from '../filters/trusted.js';

/** A stretch of SQL, a value that a template binds, or text that could not be read. */
export interface Piece {
  kind: 'text' | 'bound' | 'lost';
  text: string;
  term: Term;
}

/** One of the texts that an expression may come to. */
export type Variant = Piece[];

const MAX_VARIANTS = 24;
const MAX_DEPTH = 40;
export const TEXT_FIELD = /^(?:text|sql|query)$/;
/** After these, a hole holds a value and not a clause. */
export const BEFORE_VALUE =
  /(?:[=<>]|\b(?:is|distinct\s+from|like|ilike|limit|offset|interval|between|(?:in|any|values)\s*\(?)|['%$])\s*$/i;

const piece = (kind: Piece['kind'], term: Term, text = ''): Variant[] => [[{ kind, text, term }]];

/** Reads the texts of SQL that is put together from constants, branches, lists and templates. */
export class SqlText {
  readonly #open = new Set<Expr>();

  constructor(private readonly context: Context) {}

  /** With `isBound`, the term is a hole of a tagged template, where a string is a value and not SQL. */
  of(term: Term, isBound = false): Variant[] {
    const other = piece(isBound ? 'bound' : 'lost', term);
    // Text that a loop appends to itself is read as if the loop ran once.
    if (this.#open.has(term.expr)) return locate(term).root.kind === 'template' ? [] : other;
    if (this.#open.size > MAX_DEPTH) return other;
    this.#open.add(term.expr);
    const variants = this.#ofPlace(locate(term), isBound);
    this.#open.delete(term.expr);
    return variants?.length ? pruned(variants, term) : other;
  }

  #ofPlace({ root, path, frame, source }: Place, isBound: boolean): Variant[] | undefined {
    const term = { expr: root, frame };
    const each = (exprs: Expr[]): Variant[] => exprs.flatMap((expr) => this.of({ expr, frame }, isBound));
    if (root.kind === 'array' && path.length === 1) return each(root.items);
    if (path.length > 0 || root.kind === 'member') return this.#ofMember(source, path, isBound);
    switch (root.kind) {
      case 'literal':
        return isBound && root.value ? undefined : piece('text', term, String(root.value ?? ''));
      case 'template':
        return isBound ? undefined : this.#ofTemplate(root, frame, false);
      case 'choice': {
        const test = root.test && { expr: root.test, frame };
        const arms = [root.then, root.else];
        return each(
          arms.filter(
            (arm) => !test || isPossible(this.context.services, { test, holds: arm === root.then }),
          ),
        );
      }
      case 'operation':
        if (root.operator === '&&') return [...piece('text', term), ...each(root.operands.slice(-1))];
        return /^(?:\|\||\?\?|default)$/.test(root.operator) ? each(root.operands) : undefined;
      case 'ref': {
        const writes = reachingWrites(root);
        return writes.every((write) => write !== undefined)
          ? each(writes.map(({ value }) => value))
          : undefined;
      }
      case 'object': {
        const text = root.properties.find((item) => item.kind === 'property' && TEXT_FIELD.test(item.name));
        return text?.value && !isBound ? each([text.value]) : undefined;
      }
      case 'call':
        return this.#ofCall(root, frame, isBound) ?? this.#ofHelper(root, frame, isBound);
      default:
        return undefined;
    }
  }

  /** A constant of another file, or a field that the constructor sets. */
  #ofMember({ expr, frame }: Term, path: readonly string[], isBound: boolean): Variant[] | undefined {
    const { services } = this.context;
    if (path.at(-1) === 'empty') return piece('text', { expr, frame });
    const defined = services.definitions.of(expr);
    if (!/^(?:member|index|ref|element)$/.test(defined.kind)) return this.of({ expr: defined }, isBound);
    const { known, open } = services.flow.keys({ expr, frame });
    return open || isBound || known.length === 0
      ? undefined
      : known.flatMap((text) => (typeof text === 'string' ? piece('text', { expr, frame }, text) : []));
  }

  #ofHelper(call: Call, frame: Frame | undefined, isBound: boolean): Variant[] | undefined {
    const { definitions, flow, config } = this.context.services;
    const fn = definitions.functionOf(call.callee);
    if (!fn || fn.returned.length === 0 || callsNamed(this.context.services, config.scopes, call))
      return undefined;
    const inner = flow.frames.of({ fn, at: call, args: call.args }, frame, frame);
    return fn.returned.flatMap((expr) => this.of({ expr, frame: inner }, isBound));
  }

  #ofTemplate(template: Template, frame: Frame | undefined, isTagged: boolean): Variant[] {
    const term = { expr: template, frame };
    let variants = piece('text', term, template.parts[0]);
    for (const [at, expr] of template.values.entries()) {
      const before = variants[0]?.findLast(({ text, kind }) => text.trim() || kind !== 'text')?.text ?? '';
      const hole = this.#ofHole({ expr, frame }, isTagged, BEFORE_VALUE.test(before));
      variants = product([variants, hole, piece('text', term, template.parts[at + 1])], term);
    }
    return variants;
  }

  #ofHole(term: Term, isTagged: boolean, isValue: boolean): Variant[] {
    const column = isTagged ? tableColumn(this.context, term) : undefined;
    if (column) return piece('text', term, `"${column.of}"."${column.name}"`);
    const table = isTagged && !isValue ? definedSource(this.context, term) : undefined;
    if (table) return piece('text', term, `"${table.table}"`);
    if (!isValue) return this.of(term, isTagged);
    const { root, frame } = locate(term);
    return root.kind === 'call' && root.form === 'tagged'
      ? this.of({ expr: root, frame }, true)
      : piece('bound', term);
  }

  #ofCall(call: Call, frame: Frame | undefined, isBound: boolean): Variant[] | undefined {
    const [first, second] = call.args.map((expr) => ({ expr, frame }));
    const receiver = receiverOf(call);
    if (call.form === 'tagged') return this.#ofTemplate(first!.expr as Template, frame, call.name !== 'raw');
    if (first && this.context.library.sql?.verbatim?.includes(call.name)) return this.of(first);
    if (receiver && /^(?:trim\w*|replace\w*)$/.test(call.name))
      return this.of({ expr: receiver, frame }, isBound);
    if (call.name !== 'join' || !receiver) return undefined;
    // `parts.join(' AND ')`, or `sql.join(parts, sql` AND `)`.
    const [list, separator] = isBound ? [first, second] : [{ expr: receiver, frame }, first];
    return list && separator && this.#ofList(list, this.of(separator).slice(0, 1), isBound);
  }

  #ofList(list: Term, separator: Variant[], isBound: boolean): Variant[] {
    const { root } = locate(list);
    // What is mapped from other values is a list of columns or of placeholders, with no text to read.
    if (root.kind === 'call' && root.name !== 'filter') return piece('lost', list);
    return this.context.services.reader.readLocally(list).flatMap((reading) => {
      if (reading.kind !== 'list') return piece('lost', list);
      const isOr = separator[0]?.some(({ text }) => /\bor\b/i.test(text));
      const items = [
        ...[...reading.items, ...((isOr && reading.sometimes) || [])].map((item) => this.of(item, isBound)),
        ...reading.unread.map(() => piece('lost', list)),
      ];
      return product(
        items.flatMap((item, at) => (at > 0 ? [separator, item] : [item])),
        list,
      );
    });
  }
}

function product(parts: Variant[][], term: Term): Variant[] {
  return parts.reduce(
    (heads, tails) =>
      pruned(
        heads.flatMap((head) => tails.map((tail) => [...head, ...tail])),
        term,
      ),
    [[]],
  );
}

const textOf = (variant: Variant): string =>
  variant.map(({ kind, text }) => (kind === 'text' ? text : '?')).join('');

/** A clause that is added with AND can only narrow a query, so the variant without it speaks for both. */
function pruned(variants: Variant[], term: Term): Variant[] {
  if (variants.length === 1) return variants;
  const kept: { variant: Variant; text: string }[] = [];
  const sorted = variants
    .map((variant) => ({ variant, text: textOf(variant).trimEnd() }))
    .sort((a, b) => a.text.length - b.text.length);
  for (const next of sorted) {
    const narrows = ({ text }: { text: string }): boolean =>
      next.text.startsWith(text) &&
      /^(?:\s*and\b(?:(?!\bor\b)[^(]|\([^()]*\))*)?$/i.test(next.text.slice(text.length));
    if (!kept.some(narrows)) kept.push(next);
  }
  return kept.length > MAX_VARIANTS ? piece('lost', term) : kept.map(({ variant }) => variant);
}
