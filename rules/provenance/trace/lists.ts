import { GRANTS_NAME } from '../../adapters/origins/vocabulary.js';
import type { Call, Node } from '../../facts/syntax.js';
import { receiverOf } from '../../program/nodes.js';
import { choice, inEachOption, oneOf, optionsOf } from '../origins/choices.js';
import { answer, equalityOf, isEvidence, truthOf } from '../origins/conditions.js';
import { asList, concatenated, exactList, list, listWith, witnessOf } from '../origins/containers.js';
import { all, ALWAYS, any, factsSince, NEVER, type Fact } from '../origins/fact.js';
import { constant, pathOf, textOf, UNDEFINED, unknown, type List, type Origin } from '../origins/origin.js';
import { carries, Trait } from '../origins/traits.js';
import type { Activation } from './activation.js';
import { replace } from './assignments.js';
import { callBack, type Made } from './calls.js';
import { member } from './members.js';
import { repeat } from './statements.js';

export function withItems(before: List, items: readonly Origin[]): List {
  return listWith(before, {
    items: [...before.items, ...items],
    isExact: false,
    whenEmpty: NEVER,
    whenFilled: ALWAYS,
  });
}

/** A method of an array, a set or a map. */
export function listMethod(run: Activation, { at, args, receiver }: Made, items: List): Origin | undefined {
  const [first = UNDEFINED, second = UNDEFINED] = args;
  const parts = (position: string): List =>
    listWith(items, {
      isMap: false,
      items: items.items.map((pair) => member(run, pair, position)),
    });
  const grow = (added: List): Origin => {
    const { items: grown, whenEmpty, whenFilled } = concatenated([items, added]);
    const after = listWith(items, { items: grown, whenEmpty, whenFilled, isExact: false });
    replace(run, receiverOf(at)!, receiver!, after);
    return after;
  };
  switch (at.name) {
    case 'push':
    case 'unshift':
    case 'add':
      return grow(at.args.some(({ kind }) => kind === 'spread') ? list(args) : exactList(args));
    case 'set':
      return grow(exactList([exactList([first, second])]));
    case 'map':
      return mapped(run, at, items, first);
    case 'flatMap':
      return flattened(mapped(run, at, items, first));
    case 'flat':
      return flattened(items);
    case 'forEach':
      mapped(run, at, items.isMap ? parts('1') : items, first);
      return UNDEFINED;
    case 'reduce':
      return reduced(run, at, items, first, second);
    case 'concat':
      return concatenated([
        items,
        ...args.map((arg) => (arg.kind === 'list' || arg.kind === 'input' ? asList(arg) : exactList([arg]))),
      ]);
    case 'includes':
    case 'has':
      return answer(isAmong(first, items.isMap ? parts('0') : items, at), ALWAYS);
    case 'indexOf':
      return positionIf(isAmong(first, items, at), ALWAYS, at);
    case 'get':
      return choice([
        { when: isAmong(first, parts('0'), at), origin: oneOf(parts('1').items) },
        { when: ALWAYS, origin: UNDEFINED },
      ]);
    case 'keys':
    case 'values':
      return items.isMap ? parts(at.name === 'keys' ? '0' : '1') : items;
    case 'entries':
      return items.isMap
        ? items
        : listWith(items, { items: items.items.map((item) => exactList([unknown(at), item])) });
    case 'sort':
    case 'toSorted':
    case 'reverse':
    case 'toReversed':
      return listWith(items, { isExact: false });
    case 'slice':
    case 'splice': {
      // A check of `ids.slice(0, 10)` is of some ids only. Bounds that vary are taken to go over all of them.
      const isPart = args.every(({ kind }) => kind === 'constant') && args.some((arg) => Number(textOf(arg)));
      const kept = items.items.map((item) => (isPart && item.kind === 'input' ? witnessOf(item, at) : item));
      return listWith(items, { items: kept, identity: {}, isExact: false });
    }
    case 'at':
    case 'pop':
    case 'shift':
      return member(run, listWith(items, { isExact: false }), '0');
    default:
      return searched(run, at, items, first);
  }
}

export function mapped(run: Activation, at: Call, items: List, callback: Origin): List {
  const results = repeat(run, items, (item) => callBack(run, at, callback, [item, unknown(at), items]));
  return listWith(items, {
    identity: {},
    isMap: false,
    items: results,
    isExact: items.isExact && results.length === items.items.length,
  });
}

function flattened(outer: List): List {
  const inner = outer.items.map((item) =>
    optionsOf(item).some(({ origin }) => origin.kind === 'list') || item.kind === 'input'
      ? asList(item)
      : exactList([item]),
  );
  const { items, whenEmpty, whenFilled } = concatenated(inner);
  return list(items, any([outer.whenEmpty, whenEmpty]), all([outer.whenFilled, whenFilled]));
}

function reduced(run: Activation, at: Call, items: List, callback: Origin, initial: Origin): Origin {
  const start = initial.kind === 'constant' ? unknown(at) : initial;
  const results = repeat(run, listWith(items, { isExact: false }), (item) =>
    callBack(run, at, callback, [start, item, unknown(at)]),
  );
  return oneOf([start, ...results]);
}

/** `value` is one of the items, so what holds of each of them holds of it. */
function isAmong(value: Origin, { items, whenFilled, isExact }: List, tag: unknown): Fact {
  const matches = (item: Origin): Fact =>
    inEachOption(value, (left) =>
      inEachOption(item, (right) => {
        if (isExact || right.kind === 'constant' || left.kind === 'constant')
          return equalityOf(left, witnessOf(right, tag), true);
        const witness = witnessOf(right, tag);
        return {
          kind: 'equal',
          left,
          right: witness,
          holds: true,
          isAmong: witness === right && right.kind !== 'column',
        };
      }),
    );
  return all([whenFilled, any(items.map(matches))]);
}

function positionIf(found: Fact, missing: Fact, at: Call): Origin {
  return choice([
    { when: found, origin: unknown(at) },
    { when: missing, origin: constant(-1) },
  ]);
}

/** `session.roles[key]` has a value only if the key is one that the session holds. Another such table may mean the same. */
export function lookedUp(holder: Origin, key: Origin, at: Node): Origin | undefined {
  if (key.kind !== 'input' && key.kind !== 'column') return undefined;
  const orNothing = (when: Fact, origin: Origin): Origin =>
    choice([
      { when, origin },
      { when: ALWAYS, origin: UNDEFINED },
    ]);
  if (holder.kind === 'session')
    return orNothing(isAmong(key, asList(holder), at), oneOf(asList(holder).items));
  const mayHoldGrants =
    carries(holder, Trait.session | Trait.row) ||
    (holder.kind === 'unknown' && pathOf(holder).some((name) => GRANTS_NAME.test(name)));
  if (!mayHoldGrants) return undefined;
  const reason = 'it is looked up in a table that was not read';
  return orNothing({ kind: 'doubt', of: [key], reason, at }, unknown(at, [holder, key]));
}

/** Methods that put a test to each item. */
function searched(run: Activation, at: Call, items: List, callback: Origin): Origin | undefined {
  if (!/^(?:some|every|filter|find|findLast|findIndex)$/.test(at.name)) return undefined;
  const typical = oneOf(items.items);
  if (items.items.length === 0)
    return at.name === 'filter'
      ? items
      : at.name === 'every'
        ? constant(true)
        : at.name === 'some'
          ? constant(false)
          : UNDEFINED;
  const test = (item: Origin): { passes: Fact; fails: Fact } => {
    const start = run.save();
    const result = callBack(run, at, callback, [item, unknown(at)]);
    const ran = run.isDead ? NEVER : all(factsSince(run.path, start.path));
    run.restore(start);
    // What the test has narrowed is in its answer.
    run.narrowings = start.narrowings!;
    return { passes: all([ran, truthOf(result, true)]), fails: all([ran, truthOf(result, false)]) };
  };
  const each = test(typical);
  const ofEach = (fact: Fact): Fact =>
    items.items.length > 1 || !isEvidence(fact)
      ? ALWAYS
      : any([items.whenEmpty, all([items.whenFilled, fact])]);
  // A test that could prove nothing needs no witness, and the items keep their identity.
  const wanted = at.name === 'every' ? each.fails : each.passes;
  const witness = isEvidence(wanted) || at.name.startsWith('find') ? witnessOf(typical, at) : typical;
  const found = witness === typical ? each : test(witness);
  const ofOne = (fact: Fact): Fact => all([items.whenFilled, isEvidence(fact) ? fact : ALWAYS]);
  switch (at.name) {
    case 'some':
    case 'every':
      if (!isEvidence(each.passes) && !isEvidence(each.fails)) return unknown(at, [items]);
      if (at.name === 'some') return answer(ofOne(found.passes), ofEach(each.fails));
      return answer(ofEach(each.passes), ofOne(found.fails));
    case 'filter': {
      const kept = isEvidence(found.passes)
        ? [choice([{ when: found.passes, origin: witness }])]
        : items.items.filter((item) => truthOf(item, true) !== NEVER);
      const whenEmpty = isEvidence(each.fails)
        ? ofEach(each.fails)
        : isEvidence(each.passes)
          ? ALWAYS
          : items.whenEmpty;
      return list(kept, whenEmpty === NEVER ? ALWAYS : whenEmpty, ofOne(found.passes));
    }
    case 'findIndex':
      return positionIf(ofOne(found.passes), ofEach(each.fails), at);
    default:
      return choice([
        { when: ofOne(found.passes), origin: witness },
        { when: ofEach(each.fails), origin: UNDEFINED },
      ]);
  }
}
