import { CHUNKERS } from '../../adapters/origins/vocabulary.js';
import type { Call, Expr } from '../../facts/syntax.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { globalName, receiverOf } from '../../program/nodes.js';
import type { Bag, Opaque, Reading } from '../../values/read/reading.js';
import { matchArms } from '../builders/chains.js';
import { meaningOf, type Context } from '../context.js';
import { all, ANY_ROW, either, unread, type Predicate } from '../predicate.js';
import { locate } from '../../values/locate.js';
import { LIMITS } from '../../model/limits.js';
import { scopeBehind } from './trusted.js';
import { declaredKey } from './declared-key.js';
import { placesIn } from '../calls/options.js';
import { condition, filterAt } from './conditions.js';
import { eachTerm, spreadsOf } from './object-filter.js';
import { storedField } from './operator-filter.js';

/** An empty list inserts nothing, so nothing is left to scope. */
const NO_ROWS: Predicate = { kind: 'either', parts: [] };

/** What holds for each of the rows that a value gives to an insert. */
export function rowsOf(context: Context, term: Term, table: string | undefined): Predicate {
  return new Rows(context, table).of(term, 0);
}

/** What the callback of `Array.from(items, makeRow)` returns. */
function mappedRows(term: Term): Term[] | undefined {
  const { root, path, frame } = locate(term);
  if (root.kind !== 'call' || path.length > 0) return undefined;
  const receiver = receiverOf(root);
  if (receiver && root.name === 'filter') return mappedRows({ expr: receiver, frame });
  const mapper = globalName(root.callee) === 'Array.from' ? root.args[1] : undefined;
  return mapper?.kind === 'function' ? mapper.returned.map((expr) => ({ expr, frame })) : undefined;
}

class Rows {
  constructor(
    private readonly context: Context,
    private readonly table: string | undefined,
  ) {}

  of(term: Term, depth: number): Predicate {
    const trusted = scopeBehind(this.context.services, term);
    if (trusted) return trusted;
    if (depth > LIMITS.rowDepth) return unread('its rows are made too far away');
    const mapped = mappedRows(term);
    if (mapped) return either(mapped.map((row) => this.of(row, depth + 1)));
    const readings = this.context.services.reader.readLocally(term);
    const parts = readings.flatMap((reading) => this.#ofReading(reading, term, depth + 1));
    const { root } = locate(term);
    // What a helper does to its rows is often beyond reading, while its declared type still tells.
    const isDeclared =
      root.kind === 'call' &&
      !root.form &&
      declaredKey(this.context.services, term, this.table ?? null)?.scope === 'tenant';
    if (isDeclared && !this.context.library.repositories) return { kind: 'entity', value: term };
    return parts.length > 0 ? either(parts) : readings.length > 0 ? NO_ROWS : { kind: 'entity', value: term };
  }

  #ofReading(reading: Reading, term: Term, depth: number): Predicate[] {
    switch (reading.kind) {
      case 'constant':
        return [];
      case 'bag':
        return [this.#ofBag(reading, term, depth)];
      case 'list': {
        const items = [...reading.items, ...(reading.sometimes ?? [])].map((item) => this.of(item, depth));
        return [...items, ...reading.unread.map((opaque) => this.#ofOpaque(opaque, term, depth))];
      }
      case 'opaque':
        return [this.#ofOpaque(reading, term, depth)];
    }
  }

  #ofBag(bag: Bag, term: Term, depth: number): Predicate {
    const fields = [...bag.fields].map(([name, field]) =>
      eachTerm(field, (value) => this.#field(name, value, depth)),
    );
    const spreads = spreadsOf(bag);
    const trusted = spreads.flatMap((spread) => scopeBehind(this.context.services, spread) ?? []);
    // The type of an entity that is filled in by hand says what it should hold, and not what it does.
    const isFilled = bag.node.kind === 'call' && bag.node.form === 'new';
    const rest = bag.unread.flatMap((opaque) => {
      const holders = isFilled
        ? [{ expr: opaque.node, frame: opaque.frame }]
        : spreads.length > 0
          ? spreads
          : [term];
      if (isFilled && opaque.path.length > 0) return unread('a part of its row could not be read');
      return holders.map((holder) => this.#ofOpaque(opaque, holder, depth));
    });
    return all([...fields, ...trusted, ...rest]);
  }

  #ofOpaque({ node, frame, path }: Opaque, term: Term, depth: number): Predicate {
    const made = node.kind === 'call' && path.length === 0 ? this.#madeBy(node, frame, depth) : undefined;
    return made ?? { kind: 'entity', value: term };
  }

  /** The rows that `new`, a chunking helper or the library's own makers give. */
  #madeBy(call: Call, frame: Frame | undefined, depth: number): Predicate | undefined {
    const { services, library } = this.context;
    const rows = (expr: Expr): Predicate => this.of({ expr, frame }, depth);
    const data = call.args.filter((arg) => services.definitions.of(arg).kind !== 'class');
    const arms = matchArms(call);
    if (arms) return either(arms.map(rows));
    if (data[0] && CHUNKERS.test(call.name)) return rows(data[0]);
    if (library.repositories?.makers.includes(call.name) && !globalName(call.callee)) {
      const parts = data.map(rows).filter((part) => part !== NO_ROWS);
      return all(parts);
    }
    const isBlank = call.form === 'new' && services.definitions.of(call.callee).kind === 'class';
    return isBlank && data.every((arg) => arg.kind === 'object') ? all(data.map(rows)) : undefined;
  }

  #field(name: string, term: Term, depth: number): Predicate {
    const { services, library } = this.context;
    if (library.mapper) return storedField(this.context, name, term, this.table);
    const schema = services.catalogue.schemaOf(this.table);
    const relation = schema?.relation(name);
    const { root, path, frame } = locate(term);
    const members =
      root.kind === 'object' && path.length === 0
        ? root.properties.filter((item) => item.kind === 'property')
        : undefined;
    const links = (members ?? []).flatMap(({ name: key, value }) => {
      const verb = meaningOf(library.models?.nested, key);
      return value && verb && !verb.action ? { verb, value: { expr: value, frame } } : [];
    });
    if (!relation && (schema ?? links.length === 0)) {
      if (root.kind === 'literal' && root.value === null) return { kind: 'null', column: { name }, at: term };
      return { kind: 'equals', column: { name }, value: term };
    }
    const table = relation?.target ?? name;
    const exact = { ...this.context, drops: () => [] };
    // `project: { connect: { id } }` names the parent, and `project: { create }` makes it.
    const linked = links.map(({ verb: { connects, rows }, value }) =>
      either([
        ...placesIn(exact, value, connects).map((found) => filterAt(exact, found, table)),
        ...placesIn(exact, value, rows).map((found) =>
          found.path
            ? unread('a related row could not be read')
            : new Rows(this.context, table).of(found.value, depth),
        ),
      ]),
    );
    if (linked.length > 0) return { kind: 'related', table, where: all(linked) };
    if (!library.repositories) return ANY_ROW;
    const where: Predicate = members
      ? condition(exact, term, table)
      : { kind: 'equals', column: { name: 'id' }, value: term };
    return { kind: 'related', table, where };
  }
}
