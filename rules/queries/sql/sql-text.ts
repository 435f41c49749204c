import { TEXT_FIELD } from '../../adapters/data/vocabulary.js';
import { argumentAt, frameOf, type Frame, type Term } from '../../calls/flow/frame.js';
import type { Assign, Call, Expr, Ref, Template } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { receiverOf } from '../../program/nodes.js';
import { remember } from '../../support/collections.js';
import { locate, type Located } from '../../values/locate.js';
import { isPossible } from '../../values/presence.js';
import { isWithin, reachingWrites } from '../../values/reaching.js';
import { textsOf } from '../../values/texts.js';
import type { Context } from '../context.js';
import { tableColumn } from '../filters/comparisons.js';
import { callsNamed } from '../filters/trusted.js';
import { definedSource } from '../sources.js';
import { SqlLists } from './lists.js';
import { BEFORE_VALUE } from './position.js';
import { eitherText, isBlank, piece, piecesOf, sizeOf, type Text } from './text.js';

const BEFORE_TABLE = /\b(?:from|join|into|update)\s*$/i;
/** Text that is pasted where a value goes is SQL if it starts like this. */
const SQL_VALUE = /^\s*(?:[(?$]|:\w|select\b)/i;

/** Reads SQL that is put together from constants, branches, lists and templates. */
export class SqlText {
  /** Reading stopped at a limit, so the text is not all there. */
  isSpent = false;
  #steps = 0;
  readonly #open = new Set<Expr>();
  /** Texts are merged by the identity of their parts, so each expression and each merger is made once. */
  readonly #read = [false, true].map(() => new Map<Frame | undefined, Map<Expr, Text>>());
  readonly #merged = new Map<Text, Map<Text, Text>>();

  constructor(private readonly context: Context) {}

  /** With `isBound`, the term is a hole of a tagged template, where a string is a value and not SQL. */
  of(term: Term, isBound = false): Text {
    const known = remember(this.#read[Number(isBound)]!, term.frame, () => new Map<Expr, Text>());
    return remember(known, term.expr, () => {
      const other = piece(isBound ? 'bound' : 'lost', term);
      this.isSpent ||= ++this.#steps > LIMITS.sqlSteps || this.#open.size > LIMITS.readDepth;
      if (this.isSpent || this.#open.has(term.expr)) return other;
      this.#open.add(term.expr);
      const text = this.#ofPlace(locate(term), term, isBound) ?? other;
      this.#open.delete(term.expr);
      if (sizeOf(text) <= LIMITS.sqlSteps) return text;
      this.isSpent = true;
      return other;
    });
  }

  either(texts: Text[]): Text | undefined {
    const merge = (one: Text, other: Text): Text =>
      remember(
        remember(this.#merged, one, () => new Map<Text, Text>()),
        other,
        () => eitherText(one, other),
      );
    return texts.length > 0 ? texts.reduce(merge) : undefined;
  }

  #ofPlace({ root, path, frame, source }: Located, given: Term, isBound: boolean): Text | undefined {
    const term = { expr: root, frame };
    const each = (exprs: Expr[]): Text | undefined =>
      this.either(exprs.map((expr) => this.of({ expr, frame }, isBound)));
    if (root.kind === 'array' && path.length === 1) return each(root.items);
    const returned = root.kind === 'call' && path.length > 0 && this.#ofHelper(root, frame, isBound, path);
    if (returned) return returned;
    if (path.length > 0 || root.kind === 'member') return this.#ofMember(source, path, isBound);
    if (root !== given.expr) {
      const text = this.of(term, isBound);
      return text.length === 1 && text[0]!.kind === 'bound' ? undefined : text;
    }
    switch (root.kind) {
      case 'literal':
        return isBound && root.value ? undefined : piece('text', term, String(root.value ?? ''));
      case 'template':
        return isBound ? undefined : this.#ofTemplate(root, frame, false);
      case 'choice': {
        const test = root.test && { expr: root.test, frame };
        const isTaken = (arm: Expr): boolean =>
          !test || isPossible(this.context.services, { test, holds: arm === root.then });
        return each([root.then, root.else].filter(isTaken));
      }
      case 'operation':
        if (root.operator === '&&') return this.either([[], each(root.operands.slice(-1))!]);
        return /^(?:\|\||\?\?|default)$/.test(root.operator) ? each(root.operands) : undefined;
      case 'ref':
        return this.#ofVariable(root, frame, isBound);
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

  /** Text that a loop appends to itself is read as if the loop ran once. */
  #ofVariable(read: Ref, frame: Frame | undefined, isBound: boolean): Text | undefined {
    const { writes, owner, parameter } = read.variable;
    const reaching = new Set(reachingWrites(read));
    const own = writes.find((write) => isWithin(read, write));
    const isEarlier = (write: Assign): boolean =>
      reaching.has(write) && !this.#open.has(write.value) && (!own || write.start < own.start);
    const terms: Term[] = writes.filter(isEarlier).map(({ value }) => ({ expr: value, frame }));
    if (reaching.has(undefined)) {
      const call = parameter && frameOf(owner, frame);
      const [given] = call?.args ? argumentAt(call.args, owner.parameters.indexOf(parameter!)).exprs : [];
      if (terms.length === 0) return undefined;
      if (!given) return this.either([piece('lost', { expr: read, frame }), ...this.#all(terms, isBound)]);
      terms.unshift({ expr: given, frame: call?.caller });
    }
    return this.either(this.#all(terms, isBound));
  }

  #all(terms: readonly Term[], isBound: boolean): Text[] {
    return terms.map((term) => this.of(term, isBound));
  }

  /** A constant of another file, or a field that the constructor sets. */
  #ofMember({ expr, frame }: Term, path: readonly string[], isBound: boolean): Text | undefined {
    const { services } = this.context;
    if (path.at(-1) === 'empty' || (expr.kind === 'member' && expr.name === 'empty')) return [];
    const defined = services.definitions.of(expr);
    if (!/^(?:member|index|ref|element)$/.test(defined.kind)) {
      // `rows[0].id` is no fragment, though the statement that gave `rows` is a template too.
      if (isBound && defined.kind !== 'call') return undefined;
      return this.of({ expr: defined }, isBound);
    }
    const { known, open } = isBound ? { known: [], open: true } : services.flow.keys({ expr, frame });
    const texts = known.filter((text) => typeof text === 'string');
    return open ? undefined : this.either(texts.map((text) => piece('text', { expr, frame }, text)));
  }

  /** With a `path`, that member of what the helper returns. */
  #ofHelper(
    call: Call,
    frame: Frame | undefined,
    isBound: boolean,
    path: readonly string[] = [],
  ): Text | undefined {
    const { definitions, flow, config } = this.context.services;
    const fn = definitions.functionOf(call.callee);
    if (!fn || (fn.async && isBound) || callsNamed(this.context.services, config.scopes, call))
      return undefined;
    const inner = flow.frames.of({ fn, at: call, args: call.args }, frame, frame);
    const results = fn.returned.map((expr) => ({ expr, frame: inner }));
    if (path.length === 0) return this.either(this.#all(results, isBound));
    const members = results.map((result) => locate(result, path));
    if (members.some((member) => member.path.length > 0)) return undefined;
    return this.either(
      members.map(({ root, frame: within }) => this.of({ expr: root, frame: within }, isBound)),
    );
  }

  #ofTemplate(template: Template, frame: Frame | undefined, isTagged: boolean): Text {
    const term = { expr: template, frame };
    const text = [...piece('text', term, template.parts[0])];
    for (const [at, expr] of template.values.entries()) {
      const last = text.findLast((part) => !isBlank(part));
      const before = last?.kind === 'text' ? last.text.slice(-40) : '';
      const hole = isTagged ? this.#ofHole({ expr, frame }, before) : this.#ofPasted({ expr, frame }, before);
      text.push(...hole, ...piece('text', term, template.parts[at + 1]));
    }
    return text;
  }

  #ofPasted(term: Term, before: string): Text {
    if (!BEFORE_VALUE.test(before) || (/['%]\s*$/.test(before) && before.split("'").length % 2 === 1))
      return this.of(term);
    const text = /['%$]$/.test(before) ? [] : this.of(term);
    const [first] = text;
    const isSql = first?.kind === 'bound' || (first?.kind === 'text' && SQL_VALUE.test(first.text));
    return isSql ? text : piece('bound', term);
  }

  #ofHole(term: Term, before: string): Text {
    const { context } = this;
    const column = tableColumn(context, term);
    if (column) return piece('text', term, `"${column.of}"."${column.name}"`);
    const table = BEFORE_VALUE.test(before) ? undefined : definedSource(context, term);
    if (table) return piece('text', term, `"${table.table}"`);
    const { root, path, frame, awaited } = locate(term);
    if (awaited || root.kind === 'literal') return piece('bound', term);
    // The tag itself spells out what it is called with: a name, a list, or the members of an object.
    if (root.kind === 'call' && !root.form && path.length === 0 && this.#isTag(root)) {
      const [first, ...others] = root.args.map((expr) => ({ expr, frame }));
      if (first && BEFORE_TABLE.test(before)) return this.of(first);
      if (first && locate(first).root.kind === 'literal') return this.of(first);
      const columns = others.map((other) => textsOf(context.services, other)?.[0]);
      const isListed = columns.length > 0 && columns.every((name) => name !== undefined);
      if (first) return [{ kind: 'bound', text: '', term: first, columns: isListed ? columns : undefined }];
    }
    const text = this.of(term, true);
    const pieces = piecesOf(text);
    const isFragment = pieces.some(({ kind, term: { expr } }) => kind !== 'bound' && expr.kind !== 'literal');
    if (isFragment || (pieces.length === 0 && !/[=<>(,]\s*$/.test(before))) return text;
    return root.kind === 'call' && pieces.length === 1 && this.#isLibraryCall(root)
      ? text
      : piece('bound', term);
  }

  #isTag({ name }: Call): boolean {
    return this.context.library.sql?.tags?.includes(name) ?? false;
  }

  #isLibraryCall(call: Call): boolean {
    return call.name === 'join' || !!call.form || !!this.context.library.sql?.verbatim?.includes(call.name);
  }

  #ofCall(call: Call, frame: Frame | undefined, isBound: boolean): Text | undefined {
    const [first, second] = call.args.map((expr) => ({ expr, frame }));
    const receiver = receiverOf(call);
    if (call.form === 'tagged') return this.#ofTemplate(first!.expr as Template, frame, call.name !== 'raw');
    if (first && this.context.library.sql?.verbatim?.includes(call.name))
      return this.#asFragment(this.of(first), { expr: call, frame });
    if (receiver && /^(?:trim\w*|replace\w*)$/.test(call.name))
      return isBound ? undefined : this.of({ expr: receiver, frame });
    if (call.name !== 'join') return undefined;
    // `parts.join(' AND ')`, or `sql.join(parts, sql` AND `)`.
    const [list, separator] = isBound ? [first, second] : [receiver && { expr: receiver, frame }, first];
    if (!list || (isBound && locate(list).root.kind === 'literal')) return undefined;
    return new SqlLists(this.context, this).joined(
      list,
      separator ? this.of(separator) : piece('text', list, ','),
      isBound,
    );
  }

  /** A string that a call makes SQL is told from one that is bound by the code that it is said to come from. */
  #asFragment(text: Text, call: Term): Text {
    return [{ kind: 'text', text: '', term: call }, ...text];
  }
}
