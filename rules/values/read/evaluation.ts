import { nameOf } from '../../facts/names.js';
import type { Expr, Member, ObjectLiteral, Operation, Ref, Template } from '../../facts/syntax.js';
import { gather, unique } from '../../support/collections.js';
import type { ValueServices } from '../services.js';
import { frameOf, type Frame, type Term } from '../../calls/flow/frame.js';
import { isBound } from '../../calls/flow/inputs.js';
import { unwrap } from '../../program/nodes.js';
import { LIMITS } from '../../model/limits.js';
import { bounded, spread, withEither, withField } from './bags.js';
import { readCall } from './call-results.js';
import type { Turn } from './control.js';
import { GLANCE, type Effort } from './efforts.js';
import { originsOf } from './parameters.js';
import type { Bag, Condition, Focus, List, Reading, Stored } from './reading.js';
import { ALWAYS, constant, emptyBag, isInFocus, isNothing, opaque, truthOf, under } from './reading.js';
import { Memo } from './memo.js';
import { decide } from './tests.js';
import { Variables } from './variables.js';

/**
 * One reading from start to end. It remembers its own answers and no other evaluation's, so that cycles
 * and bounds cut it at the same point whatever was asked before.
 */
export class Evaluation {
  readonly #memo = new Memo();
  readonly #variables: Variables;
  focus: Focus;
  #steps: number;
  #depth = 0;
  #hasFannedOut = false;

  constructor(
    private readonly services: ValueServices,
    readonly effort: Effort,
  ) {
    this.#steps = effort.steps;
    this.#variables = new Variables(services, this);
  }

  read(term: Stored): Reading[] {
    if (term.readings) return term.readings;
    const { frame } = term;
    const expr = unwrap(term.expr);
    if (expr.kind === 'literal') return [constant({ expr, frame }, expr.value)];
    const earlier = this.#memo.find(expr, frame, this.focus);
    if (earlier) return earlier;
    if (this.#depth >= LIMITS.readDepth || !this.spend(1)) return [{ ...opaque(term), limit: true }];
    const known = this.#memo.begin(expr, frame, this.focus, this.effort === GLANCE ? [opaque(term)] : []);
    this.#depth++;
    known.readings = bounded(this.#read(expr, frame));
    this.#depth--;
    return known.readings;
  }

  /** False once the evaluation has run out of steps. */
  spend(steps: number): boolean {
    return (this.#steps -= steps) >= 0;
  }

  /** Reads a term for some of its fields. */
  readFor(focus: Focus, term: Stored): Reading[] {
    const outer = this.focus;
    this.focus = focus;
    const readings = this.read(term);
    this.focus = outer;
    return readings;
  }

  truth(test: Term): boolean | undefined {
    return this.#memo.truth(test, () => {
      let inner: Evaluation | undefined = this.effort === GLANCE ? this : undefined;
      return decide((term) => {
        if (!isBound(term) || !this.spend(2)) return [opaque(term)];
        inner ??= new Evaluation(this.services, GLANCE);
        return inner.readFor('', term);
      }, test);
    });
  }

  /** Every string that it may be, or nothing if it may be anything else. */
  texts(term: Term): string[] | undefined {
    // A library's symbol, such as `Op.or`, is known as a key by that name.
    const key = unwrap(term.expr);
    if (key.kind === 'member' && this.services.adapters.symbolHolders.has(nameOf(key.object)))
      return [`${nameOf(key.object)}.${key.name}`];
    const readings = this.read(term).filter((reading) => !isNothing(reading));
    const texts = gather(readings, (reading) => (reading.kind === 'constant' ? [String(reading.value)] : []));
    return texts.length > 0 && texts.length === readings.length ? unique(texts) : undefined;
  }

  conditions(turns: Turn[], frame: Frame | undefined): Condition[] {
    return turns.map(({ test, holds }) => ({ test: { expr: test, frame }, holds }));
  }

  member(readings: Reading[], name: string): Reading[] {
    return gather(readings, (reading): Reading[] => {
      const { node: expr, frame, when } = reading;
      const missing = { ...constant({ expr, frame }, undefined), when };
      const isPosition = /^\d+$/.test(name);
      if (reading.kind === 'opaque')
        return [isPosition ? reading : { ...reading, path: [...reading.path, name] }];
      if (reading.kind === 'constant')
        return isNothing(reading) ? [missing] : [opaque({ expr, frame }, [name])];
      if (reading.kind === 'list') {
        const item =
          reading.node.kind === 'array' && reading.unread.length === 0
            ? reading.items[Number(name)]
            : undefined;
        return item
          ? this.read(item)
          : isPosition
            ? this.items([reading])
            : [opaque({ expr, frame }, [name])];
      }
      const field = reading.fields.get(name);
      const values = field?.terms.flatMap((term) => this.read(term)) ?? [];
      if (field && !field.optional) return under(values, when);
      return under(
        [...values, ...(reading.unread.length > 0 ? this.member([...reading.unread], name) : [missing])],
        when,
      );
    });
  }

  /** One item of each. An item of something opaque is known by the same origin. */
  items(readings: Reading[]): Reading[] {
    return gather(readings, (reading) => {
      if (reading.kind === 'constant') return [];
      if (reading.kind === 'opaque') return [reading];
      const terms =
        reading.kind === 'list'
          ? [...reading.items, ...(reading.sometimes ?? [])]
          : gather([...reading.fields.values()], (field) => field.terms);
      return [...gather(terms, (term) => this.read(term)), ...reading.unread];
    });
  }

  /** With `flatten`, an item that is a list is spread, as by `concat`. */
  append(start: List[], items: Expr[], frame: Frame | undefined, flatten = false): List[] {
    return items.reduce((lists, item) => {
      const term = { expr: item.kind === 'spread' ? item.value : item, frame };
      const sources = item.kind === 'spread' || flatten ? this.read(term) : [];
      const isPlain = item.kind !== 'spread' && sources.every(({ kind }) => kind !== 'list');
      if (isPlain) return lists.map((list) => ({ ...list, items: [...list.items, term] }));
      const joined = gather(lists, (list) => sources.map((source) => concatenate(list, source)));
      return joined.length > 0 ? bounded(joined) : lists;
    }, start);
  }

  parameter(ref: Ref, frame: Frame | undefined): Reading[] {
    const { parameter, owner } = ref.variable;
    if (parameter!.rest) {
      const bound = frameOf(owner, frame);
      const empty: List = { kind: 'list', node: ref, frame, when: ALWAYS, items: [], unread: [] };
      return bound?.args
        ? this.append([empty], bound.args.slice(owner.parameters.length - 1), bound.caller)
        : [opaque({ expr: ref, frame })];
    }
    const { terms, unknown, omitted } = originsOf(this.services, ref, frame, !this.effort.asksCallers);
    // Any number of callers may be read, each for a little.
    if (!this.#hasFannedOut)
      this.#steps +=
        Math.min(terms.length, 20) + terms.filter(({ expr }) => unwrap(expr).kind === 'object').length * 4;
    this.#hasFannedOut ||= terms.length > 1;
    const given = [
      ...gather(terms, (term) => (term.items ? this.items(this.read(term)) : this.read(term))),
      ...unknown.map((term) => opaque(term)),
      ...(omitted ? [constant({ expr: ref, frame }, undefined)] : []),
    ];
    return parameter!.default ? this.#orElse(given, 'default', { expr: parameter!.default, frame }) : given;
  }

  #read(expr: Expr, frame: Frame | undefined): Reading[] {
    const term = { expr, frame };
    const inner = (other: Expr): Reading[] => this.read({ expr: other, frame });
    switch (expr.kind) {
      case 'ref':
        return this.#variables.read(expr, frame);
      case 'member':
        return this.#member(expr, frame);
      case 'index': {
        const names = this.texts({ expr: expr.key, frame });
        const objects = this.readFor(names?.length === 1 ? names[0] : undefined, {
          expr: expr.object,
          frame,
        });
        return names ? gather(names, (name) => this.member(objects, name)) : this.items(objects);
      }
      case 'element':
      case 'spread':
        return this.items(inner(expr.value));
      case 'object':
        return this.#object(expr, frame);
      case 'array':
        return this.append(
          [{ kind: 'list', node: expr, frame, when: ALWAYS, items: [], unread: [] }],
          expr.items,
          frame,
        );
      case 'call':
        return readCall(this.services, this, expr, frame);
      case 'choice': {
        const test = expr.test && { expr: expr.test, frame };
        const known = test && this.truth(test);
        const side = (value: Expr, holds: boolean): Reading[] =>
          known === !holds ? [] : under(inner(value), test ? [{ test, holds }] : []);
        return [...side(expr.then, true), ...side(expr.else, false)];
      }
      case 'operation':
        return this.#operation(expr, frame);
      case 'assign':
        return inner(expr.value);
      case 'rest':
        return spread([emptyBag(term)], inner(expr.value)).map((bag) =>
          expr.without.reduce((rest, name) => withField(rest, name, undefined), bag),
        );
      case 'template':
        return this.#template(expr, frame);
      default:
        return [opaque(term)];
    }
  }

  #member(read: Member, frame: Frame | undefined): Reading[] {
    const { definitions, flow } = this.services;
    const holder = read.object.kind === 'member' ? read.object : definitions.of(read.object);
    const defined = holder.kind === 'module' || holder.kind === 'class' ? definitions.step(read) : undefined;
    if (defined) return this.#exported(defined);
    const objects = this.readFor(/^\d+$/.test(read.name) ? this.focus : read.name, {
      expr: read.object,
      frame,
    });
    const isInstance = (object: Reading): boolean =>
      object.kind === 'opaque' &&
      (object.node.kind === 'this' || (object.node.kind === 'call' && object.node.form === 'new'));
    const terms = objects.length > 0 && objects.every(isInstance) ? flow.fieldTerms(read, frame) : undefined;
    if (!terms?.length || terms.some(({ expr }) => expr.kind === 'function'))
      return this.member(objects, read.name);
    return gather(terms, (term) => this.read(term));
  }

  /** An export is read as it is once its file has run, and not as it was where it was exported. */
  #exported(expr: Expr): Reading[] {
    return expr.kind === 'ref' ? this.#variables.readAtEnd(expr) : this.read({ expr });
  }

  #object(literal: ObjectLiteral, frame: Frame | undefined): Bag[] {
    let bags = [emptyBag({ expr: literal, frame })];
    for (const property of literal.properties) {
      const { value } = property;
      if (!value) continue;
      if (property.kind !== 'property') {
        bags = spread(bags, this.read({ expr: value, frame }));
        continue;
      }
      if (!property.key && !isInFocus(this.focus, property.name)) continue;
      const exprs = property.accessor && value.kind === 'function' ? value.returned : [value];
      const field = { terms: exprs.map((expr) => ({ expr, frame })), at: property };
      const names = property.key ? this.texts({ expr: property.key, frame }) : [property.name];
      const set = names?.length === 1 ? withField : withEither;
      bags = bags.map((bag) =>
        names
          ? names.reduce((changed, name) => set(changed, name, field), bag)
          : { ...bag, unread: [...bag.unread, opaque({ expr: property.key!, frame })] },
      );
    }
    for (const write of this.services.feedback.flagsSetOn(literal)) {
      const field = { terms: [{ expr: write.value }], at: write };
      bags = bags.map((bag) => withEither(bag, (write.target as Member).name, field));
    }
    return bags;
  }

  #operation(expr: Operation, frame: Frame | undefined): Reading[] {
    const { operator, operands } = expr;
    const terms = operands.map((operand) => ({ expr: operand, frame }));
    if (operator === ',') return this.read(terms.at(-1)!);
    if (operator === '??' || operator === '||' || operator === 'default') {
      return terms
        .slice(1)
        .reduce((left, right) => this.#orElse(left, operator, right), this.read(terms[0]!));
    }
    if (operator === '&&') {
      const tests = terms.slice(0, -1).map((test) => ({ test, known: this.truth(test) }));
      const failures = gather(tests, ({ test, known }) =>
        known ? [] : under([constant(test, undefined)], [{ test, holds: false }]),
      );
      if (tests.some(({ known }) => known === false)) return failures;
      return [
        ...failures,
        ...under(
          this.read(terms.at(-1)!),
          tests.map(({ test }) => ({ test, holds: true })),
        ),
      ];
    }
    const known = /^(?:!|==|!=)$/.test(operator) ? this.truth({ expr, frame }) : undefined;
    return [known === undefined ? opaque({ expr, frame }) : constant({ expr, frame }, known)];
  }

  #orElse(left: Reading[], operator: '??' | '||' | 'default', right: Term): Reading[] {
    const isReplaced = (reading: Reading): boolean =>
      operator === '||'
        ? truthOf(reading) === false
        : isNothing(reading) && (operator === '??' || (reading as { value?: null }).value !== null);
    const kept = left.filter((reading) => !isReplaced(reading));
    if (kept.length === left.length && kept.length > 0 && kept.every(({ kind }) => kind !== 'opaque'))
      return kept;
    const fallbacks = this.read(right).map((reading) =>
      reading.kind === 'constant' ? { ...reading, fallback: true as const } : reading,
    );
    return [...kept, ...fallbacks];
  }

  #template(template: Template, frame: Frame | undefined): Reading[] {
    let texts = [template.parts[0]!];
    for (const [position, expr] of template.values.entries()) {
      const readings = this.read({ expr, frame });
      const parts = gather(readings, (part) =>
        part.kind === 'constant' && typeof part.value === 'string' ? [part.value] : [],
      );
      const isKnown =
        parts.length > 0 && parts.length === readings.length && parts.length * texts.length <= LIMITS.texts;
      if (!isKnown) return [opaque({ expr: template, frame })];
      texts = gather(texts, (head) =>
        unique(parts).map((part) => head + part + template.parts[position + 1]!),
      );
    }
    return texts.map((text) => constant({ expr: template, frame }, text));
  }
}

function concatenate(list: List, source: Reading): List {
  const when = [...source.when, ...list.when];
  if (source.kind === 'opaque') return { ...list, when, unread: [...list.unread, source] };
  if (source.kind !== 'list') return { ...list, when };
  const sometimes = [...(list.sometimes ?? []), ...(source.sometimes ?? [])];
  return {
    ...list,
    when,
    items: [...list.items, ...source.items],
    sometimes,
    unread: [...list.unread, ...source.unread],
  };
}
