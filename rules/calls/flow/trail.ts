import type { ArrayLiteral, Assign, Call, Expr, Fn, Member, Property, Variable } from '../../facts/syntax.js';
import { addNew, grown, remember } from '../../support/collections.js';
import {
  callGiven,
  callOf,
  describePlace,
  globalName,
  receiverOf,
  rewrap,
  unwrap,
} from '../../program/nodes.js';
import * as builtIn from '../../program/built-ins.js';
import { LIMITS } from '../../model/limits.js';
import { addedAt, keyOf } from './collections.js';
import type { FlowGraph } from './flow-graph.js';
import type { Invocation } from './frame.js';
import { inputOwner, inputsOf } from './inputs.js';
import { ANY_KEY, keysOf, mayBeEqual, type Keys } from './keys.js';
import { covers, placeAt, stored, type Place, type State } from './place.js';
import { isCalled } from './places.js';
import { CODE_WORD, isScalar } from './relevance.js';
import type { Cell } from './cell.js';
import { isOpaque } from './value.js';
import { resultOperands } from './values.js';

/** The calls that passed the subject to one function, and whether that function gives it back. */
interface Visits {
  calls: Place[];
  returns: boolean;
}

/** Comparing two states is far cheaper than any other step. */
const SEARCHED_IN_A_STEP = 16;

/** Follows one function, class or object, the subject, forward to each expression that may hold it. */
export class Trail {
  readonly #seen = new Map<Expr | Variable, State[]>();
  readonly #visits = new Map<Fn, Visits>();
  readonly #holders = new Map<Expr, Set<string>>();
  readonly #isCallable: boolean;
  #returns = 0;
  #isCut = false;

  constructor(
    private readonly graph: FlowGraph,
    private readonly subject: Expr,
    private readonly cell: Cell<Place>,
    /** Follows it through variables, fields and its own file's helpers, and no further. */
    private readonly isNearby: boolean,
  ) {
    this.#isCallable = subject.kind === 'function' || subject.kind === 'class';
  }

  start(): void {
    const { subject } = this;
    this.cell.each((place) => place.cut ?? this.#step(place));
    if (subject.kind === 'ref') return this.#variable(subject.variable, {});
    this.#add(subject, {});
    if (subject.kind === 'function') this.#variable(subject.unit.variable(subject.selfSlot), {});
  }

  #isNew(key: Expr | Variable, state: State): boolean {
    const earlier = this.#seen.get(key) ?? [];
    const at = 'kind' in key ? key : key.owner;
    if (!this.graph.allowances.for(at).spend(at, 1 + earlier.length / SEARCHED_IN_A_STEP)) return false;
    for (const other of earlier) if (covers(other, state)) return false;
    this.#seen.set(key, grown(earlier, state));
    return true;
  }

  #add(expr: Expr, state: State): void {
    if (this.#isNew(expr, state)) this.cell.push(placeAt(expr, state));
  }

  #cutAt(cut: Expr): void {
    if (!this.#isCut) this.cell.push({ ...placeAt(this.subject, {}), cut });
    this.#isCut = true;
  }

  #variable(variable: Variable | undefined, state: State): void {
    if (!variable || !this.#fits(variable, state) || !this.#isNew(variable, state)) return;
    for (const expr of variable.reads) this.cell.push(placeAt(expr, state));
  }

  /** Code that walks an object's members is mostly after its data, and would take a function everywhere. */
  #fits({ type, owner, parameter, name, reads }: Variable, { amongOthers }: State): boolean {
    if (!type && !parameter) return true;
    const declared = this.graph.types.resolve(type, owner.unit);
    if (isScalar(declared)) return false;
    if (!amongOthers || !this.#isCallable) return true;
    return (
      CODE_WORD.test(name) || !name || declared.some(({ kind }) => kind === 'function') || reads.some(callOf)
    );
  }

  #stored(found: Cell<Place>, state: State): void {
    found.each(({ expr, bound }) => this.#add(expr, stored(state, bound)));
  }

  #step(place: Place): void {
    const { places } = this.graph;
    const expr = rewrap(place.expr);
    const { parent } = expr;
    switch (parent.kind) {
      case 'choice':
        return void (parent.test !== expr && this.#add(parent, place));
      case 'operation':
        return void (resultOperands(parent).includes(expr) && this.#add(parent, place));
      case 'assign':
        return void (parent.value === expr && this.#assigned(parent, place));
      case 'property':
        return void (parent.value === expr && this.#held(parent, place));
      case 'array':
        return this.#listed(parent, expr, place);
      case 'rest':
        return this.#add(parent, place);
      case 'spread':
        return void (
          !this.#isCallable &&
          parent.parent.kind !== 'call' &&
          this.#add(parent.parent as Expr, place)
        );
      case 'return':
        return this.#returned(expr, place);
      case 'export':
        for (const use of this.graph.definitions.autoImports.usesOf(parent))
          this.#add(use, stored(place, place.bound));
        if (parent.name !== '=') this.#computed(place);
        for (const listing of this.#isCallable ? places.listings(parent) : [])
          this.#item(listing, ANY_KEY, place);
        return this.#stored(places.imports(parent, this.subject), place);
      case 'function':
        return this.#variable(
          parent.unit.variable(parent.parameters.find((item) => item.default === expr)?.slot),
          place,
        );
      case 'member':
        return this.#accessed(parent, place);
      case 'call':
        return void (parent.callee !== expr && this.#passed(parent, expr, place));
    }
  }

  #listed(list: ArrayLiteral, item: Expr, place: Place): void {
    const given = callGiven(list);
    if (given?.name === 'apply') this.#passed(given, item, place);
    const { parent: outer } = rewrap(list);
    const maker = outer.kind === 'array' && list.items[1] === item ? callGiven(outer) : undefined;
    if (!maker || !/^(?:Map|Object\.fromEntries)$/.test(globalName(maker.callee) ?? ''))
      return this.#item(list, ANY_KEY, place);
    this.#item(maker, keysOf(this.graph.definitions, list.items[0]!), place);
  }

  #assigned(assign: Assign, place: Place): void {
    const { target } = assign;
    if (!assign.declares) this.#add(assign, place);
    if (target.kind === 'ref') {
      const isLocal = target.variable.owner === assign.owner;
      return this.#variable(target.variable, isLocal ? place : stored(place, place.bound));
    }
    if (target.kind === 'member' && place.amongOthers && !CODE_WORD.test(target.name)) return;
    if (target.kind === 'member')
      return this.#stored(this.graph.places.reads(target.name, this.subject, target), place);
    if (target.kind === 'index') this.#addedTo(target.object, target.key, place);
  }

  #held(property: Property, place: Place): void {
    const { name, key, parent: holder, accessor } = property;
    const { places, definitions } = this.graph;
    if (accessor || (place.amongOthers && !key && !CODE_WORD.test(name))) return;
    const keys = key ? keysOf(definitions, key) : { known: [name], open: false };
    if (holder.kind === 'object') this.#item(holder, keys, place);
    else this.#computed(place, property);
    if (holder.kind === 'object' && !this.#isCallable) return;
    for (const each of keys.known) {
      if (typeof each === 'string') this.#stored(places.reads(each, this.subject, place.expr), place);
    }
  }

  #computed(place: Place, member?: Property): void {
    if (!this.#isCallable) return;
    for (const found of this.graph.places.computedCalls(this.subject, member)) this.#stored(found, place);
  }

  #addedTo(holder: Expr, key: Expr | undefined, place: Place): void {
    const keys = key ? keysOf(this.graph.definitions, key, place.frame) : ANY_KEY;
    this.graph.values.of(holder).each(({ kind, node }) => {
      if (kind === 'collection' || kind === 'object') this.#item(node, keys, place);
    });
  }

  /** The subject is in a collection or an object, under one of these keys: follows whatever is taken out. */
  #item(holder: Expr, keys: Keys, from: Place): void {
    const { places, definitions, values, relevance } = this.graph;
    const state = stored(from, from.bound);
    if (!this.#isCallable && this.#holders.size >= LIMITS.objectHolders) return this.#cutAt(holder);
    const seen = remember(this.#holders, holder, () => new Set());
    const signature = keys.open
      ? ''
      : keys.known.map((key) => (typeof key === 'string' ? key : describePlace(key))).join();
    if (!addNew(seen, signature)) return;
    const mayBe = (key: Expr | undefined): boolean => !key || mayBeEqual(keys, keysOf(definitions, key));
    const isRecord = holder.kind === 'object';
    const amongOthers = from.amongOthers ?? (isRecord && !relevance.isTable(holder) ? true : undefined);
    const taken = new Set<Expr>();
    (this.isNearby ? places.nearby(holder) : places.of(holder)).each((place) => {
      // Losing track of an object hides no call, as its methods are also found by name. Losing a list does.
      if (place.cut) return void (this.#isCallable && !isRecord && this.#cutAt(place.cut));
      const expr = rewrap(place.expr);
      const { parent } = expr;
      if (!addNew(taken, expr)) return;
      if (parent.kind === 'element' || (parent.kind === 'spread' && parent.parent.kind === 'call'))
        this.#add(parent, state);
      else if (parent.kind === 'index' && parent.object === expr && mayBe(parent.key)) {
        this.#add(
          parent,
          isRecord && !isCalled(parent) && keysOf(definitions, parent.key).open
            ? { ...state, amongOthers }
            : state,
        );
      } else if (
        parent.kind === 'call' &&
        /^Object\.(?:values|entries)$/.test(globalName(parent.callee) ?? '')
      ) {
        if (this.#isNew(parent, state)) this.#item(parent, ANY_KEY, { ...from, amongOthers });
      }
      if (parent.kind !== 'member') return;
      if (holder.kind === 'call' && keys.known.includes(parent.name)) return this.#add(parent, state);
      const isPosition = /^\d+$/.test(parent.name);
      if (isRecord ? (keys.open && isCalled(parent)) || keys.known.includes(parent.name) : isPosition) {
        const written = holder.kind === 'array' ? holder.items[Number(parent.name)] : undefined;
        const isOther =
          written && from.expr.parent === holder && written !== from.expr && written.kind !== 'spread';
        return void (!isOther && this.#add(parent, state));
      }
      const call = holder.kind === 'object' ? undefined : callOf(parent);
      if (call && builtIn.ITEM_METHODS.has(call.name) && mayBe(keyOf(call))) this.#add(call, state);
      const position = call?.args[0] && builtIn.ITERATORS.get(call.name);
      if (position !== undefined)
        values
          .of(call!.args[0]!)
          .each(({ kind, node }) => kind === 'function' && this.#parameter(node, position, state));
    });
  }

  #parameter(fn: Fn, position: number, state: State): void {
    const last = fn.parameters.at(-1);
    const isRest = last?.rest && position >= fn.parameters.length - 1;
    const variable = fn.unit.variable((isRest ? last : fn.parameters[position])?.slot);
    const list = variable?.reads[0];
    if (!isRest) this.#variable(variable, state);
    else if (list && this.#isNew(variable, state)) this.#item(list, ANY_KEY, { ...state, expr: list });
  }

  #accessed(member: Member, place: Place): void {
    const call = callOf(member);
    const { name } = member;
    if (name === '1' && this.#isCallable) return this.#add(member, place);
    if (!call) return;
    if (name === 'bind' && this.#isCallable) this.#add(call, { ...place, bound: place.bound ?? call });
    else if (name === 'catch' || name === 'finally') this.#add(call, place);
    else if (name === 'then' && call.args[0]) {
      this.graph.values
        .of(call.args[0])
        .each(({ kind, node }) => kind === 'function' && this.#parameter(node, 0, place));
    } else if (builtIn.SAME_ITEMS.has(name) && !this.#isCallable && this.subject.kind !== 'object')
      this.#add(call, place);
  }

  #returned(expr: Expr, place: Place): void {
    const fn = expr.owner;
    // What came in as an argument goes back to that call alone.
    if (place.frame?.fn === fn && inputsOf(expr).some((input) => inputOwner(input) === fn)) {
      const visits = this.#visitsOf(fn);
      if (!visits.returns) for (const call of visits.calls) this.#add(call.expr, call);
      visits.returns = true;
      return;
    }
    const state = stored(place, place.bound);
    const maker = callGiven(fn);
    if (maker && this.graph.adapters.results.has(maker.name)) this.#add(maker, state);
    if (place.wrapped && place.frame) return;
    if (!this.#isCallable && place.amongOthers) return;
    if (!this.#isCallable && ++this.#returns > LIMITS.objectVisits) return this.#cutAt(expr);
    if (this.isNearby) {
      const calls = fn.name ? fn.unit.calls.get(fn.name) : undefined;
      return calls?.forEach(
        (call) => this.graph.definitions.functionOf(call.callee) === fn && this.#add(call, state),
      );
    }
    this.graph.invocations.of(fn).each(({ at, builtIn }) => {
      if (builtIn && at.kind === 'call' && /^(?:map|flatMap)$/.test(at.name)) {
        if (this.#isNew(at, state)) this.#item(at, ANY_KEY, place);
      } else this.#add(at, state);
    });
  }

  #visitsOf(fn: Fn): Visits {
    return remember(this.#visits, fn, () => ({ calls: [], returns: false }));
  }

  #passed(call: Call, argument: Expr, place: Place): void {
    const { calls, values, locators, relevance } = this.graph;
    const global = globalName(call.callee) ?? '';
    const isCopied = builtIn.COLLECTORS.has(global) && !/^Object\.(?:values|entries)$/.test(global);
    if (builtIn.PASS_THROUGH.has(global) || ((isCopied || call.name === 'concat') && !this.#isCallable)) {
      return this.#add(call, place);
    }
    if (this.subject.kind === 'object' && this.graph.adapters.results.has(call.name)) this.#add(call, place);
    if (builtIn.INSPECTORS.test(global) || (!this.#isCallable && relevance.isDataCall(call))) return;
    if (addedAt(argument)) this.#addedTo(receiverOf(call)!, keyOf(call), place);
    if (this.#isCallable && relevance.isRoute(call)) return;
    if (this.isNearby) return this.#enteredNearby(call, argument, place);
    const bound = call.name === 'bind' ? receiverOf(call) : undefined;
    if (bound && call.args[0] !== argument) {
      const position = call.args.indexOf(argument) - 1;
      values
        .of(bound)
        .each(
          ({ kind, node }) =>
            kind === 'function' && this.#parameter(node, position, stored(place, place.bound)),
        );
    }
    const lookups = locators.lookupsOf(call, argument, this.subject);
    if (lookups) return this.#stored(lookups, place);
    calls.targets(call).each(({ invocation }) => this.#entered(invocation, argument, place));
    if (!this.#isCallable || !this.graph.wrappers.mayWrap(call) || calls.runsCallbacks(call)) return;
    values.of(call.callee).each((callee) => isOpaque(callee) && this.#add(call, { ...place, wrapped: true }));
  }

  #enteredNearby(call: Call, argument: Expr, place: Place): void {
    const fn = this.graph.definitions.functionOf(call.callee);
    if (fn && !place.frame) this.#entered({ fn, at: call, args: call.args }, argument, place);
  }

  #entered(invocation: Invocation, argument: Expr, place: Place): void {
    const { frames, adapters } = this.graph;
    const { fn, args = [] } = invocation;
    const call = invocation.at as Call;
    const position = args.indexOf(argument);
    if (position < 0 || (!this.#isCallable && this.graph.relevance.isDataMethod(fn))) return;
    if (!this.#isCallable && !this.#visits.has(fn) && this.#visits.size >= LIMITS.objectVisits)
      return this.#cutAt(call);
    const visits = this.#visitsOf(fn);
    visits.calls.push(placeAt(call, place));
    if (visits.returns) this.#add(call, place);
    const through =
      place.through ?? (this.#isCallable && adapters.registrars.has(call.name) ? call : undefined);
    // Only a function's frames are read later, and each frame is another walk of the callee.
    const caller = place.frame && frames.of(place.frame, undefined, undefined);
    const frame = this.#isCallable
      ? frames.of(invocation, caller, undefined)
      : frames.of({ fn, at: fn }, undefined, undefined);
    const isSpread = unwrap(argument).kind === 'spread';
    for (
      let at = position;
      at < (isSpread ? Math.max(fn.parameters.length, position + 1) : position + 1);
      at++
    ) {
      this.#parameter(fn, at, placeAt(argument, place, frame, through));
    }
  }
}
