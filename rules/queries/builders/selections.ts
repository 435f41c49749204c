import type { StepRule } from '../../adapters/data/library.js';
import type { Term } from '../../calls/flow/frame.js';
import type { Call, Expr } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import { itemsOf, membersOf } from '../calls/options.js';
import type { Context } from '../context.js';
import { tableColumn } from '../filters/comparisons.js';
import { columnRef, type ColumnRef } from '../predicate.js';
import { definedSource } from '../sources.js';
import { chainLinks } from './chains.js';
import type { Draft } from './draft.js';

const COMPUTED: ColumnRef = { name: '' };
const SQL_AGGREGATE =
  /^\W*(?:(?:coalesce|cast|round)\s*\(\s*)*(?:count|sum|avg|min|max|bool_\w+|\w+_agg)\s*\((?![^]*\bover\b)/i;

/** The draft after a step that names what its result holds. */
export function withSelection(
  context: Context,
  draft: Draft,
  how: NonNullable<StepRule['selects']>,
  args: Term[],
): Draft {
  const selection = new Selection(context);
  const [first, second] = args;
  const alias = context.library.builder!.conditions === 'text' && second && selection.textOf(second);
  if (first && alias) selection.addField(alias, first, 0);
  else for (const arg of args) selection.add(arg, 0);
  const columns = Object.values(selection.fields);
  if (how === 'column') return { ...draft, column: columns[0] };
  const added =
    how === 'tables' ? columns[0] && { '*': { name: '*', of: columns[0].name } } : selection.fields;
  const next = { ...draft, fields: args.length > 0 ? { ...draft.fields, ...added } : draft.fields };
  const isSummary = draft.action === 'read' && selection.hasAggregate;
  return { ...next, selects: true, gives: isSummary ? { shape: 'summary' } : draft.gives };
}

/** Reads `'d.id as x'`, `{ x: documents.id }`, `count().as('n')`, and lists and callbacks that give these. */
class Selection {
  readonly fields: Record<string, ColumnRef> = {};
  hasAggregate = false;

  constructor(private readonly context: Context) {}

  add(term: Term, depth: number): void {
    const { root, path, frame } = locate(term);
    if (depth > LIMITS.selectionDepth) return;
    const inner = (expr: Expr): void => this.add({ expr, frame }, depth + 1);
    const text = this.textOf(term);
    if (text !== undefined) return this.#addText(text);
    if (root.kind === 'function') return root.returned.forEach(inner);
    if (root.kind === 'spread') return inner(root.value);
    if (root.kind === 'array' && path.length === 0) return root.items.forEach(inner);
    if (
      root.kind === 'call' &&
      path.length === 0 &&
      !this.context.services.definitions.functionOf(root.callee)
    ) {
      const alias = root.name === 'as' && root.args[0] && this.textOf({ expr: root.args[0], frame });
      if (alias) this.fields[alias] = COMPUTED;
      return this.#noteAggregate(root);
    }
    for (const [name, value] of membersOf(this.context, term)) this.addField(name, value, depth);
    for (const item of itemsOf(this.context, term)) if (item !== term) this.add(item, depth + 1);
  }

  addField(name: string, value: Term, depth: number): void {
    const { context } = this;
    const { root, path } = locate(value);
    const table = definedSource(context, value);
    if (!table && root.kind === 'object' && path.length === 0 && depth < LIMITS.selectionDepth) {
      for (const [inner, term] of membersOf(context, value))
        this.addField(`${name}.${inner}`, term, depth + 1);
      return;
    }
    if (root.kind === 'call' && path.length === 0) this.#noteAggregate(root);
    const known = table
      ? { name: '*', of: table.alias ?? table.table ?? undefined }
      : tableColumn(context, value);
    this.fields[name] = known ?? this.#columnIn(this.textOf(value) ?? '');
  }

  textOf(term: Term): string | undefined {
    const { root } = locate(term);
    const isText = root.kind === 'literal' || root.kind === 'template';
    const texts = isText ? textsOf(this.context.services, term) : undefined;
    return texts?.length === 1 ? texts[0] : undefined;
  }

  #addText(text: string): void {
    const [expression = '', alias] = text.trim().split(/\s+as\s+(?=\S+$)/i);
    const column = this.#columnIn(expression);
    const name = alias?.replace(/["`]/g, '') ?? column.name;
    if (name) this.fields[name] = column;
  }

  #columnIn(text: string): ColumnRef {
    this.hasAggregate ||= SQL_AGGREGATE.test(text);
    return /^[\w."`*]+$/.test(text) ? columnRef(text) : COMPUTED;
  }

  #noteAggregate(call: Call): void {
    const links = chainLinks(call);
    const { name, args } = links.at(-1)!;
    const [first] = args;
    const text =
      first?.kind === 'template'
        ? first.parts.join('?')
        : first?.kind === 'literal'
          ? String(first.value)
          : '';
    const isAggregate =
      !!this.context.library.results?.aggregates?.includes(name) || SQL_AGGREGATE.test(text);
    this.hasAggregate ||= isAggregate && links.every((link) => link.name !== 'over');
  }
}
