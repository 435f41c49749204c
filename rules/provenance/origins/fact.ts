import type { Node } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { step } from '../../support/steps.js';
import { ingredientsOf, ITEM, pathOf, type Origin, type Row } from './origin.js';

/** What is known at one point of a trace. A part that may be absent is one `any`: nothing lists combinations. */
export type Fact = Atom | All | Any;

interface Compound {
  parts: readonly Fact[];
  /** Two bits for each `hasAtom` test: whether it was asked, and its answer. A `WeakMap` of these slows the collector. */
  answers: number;
  atoms: readonly Atom[] | undefined;
}

export interface All extends Compound {
  kind: 'all';
  /** Which arm of which fork these facts come from. Two arms of one fork exclude each other. */
  arm: { fork: object; position: number } | undefined;
}

export interface Any extends Compound {
  kind: 'any';
}

/** No origin in an atom is a choice: a fact about a choice is a fact about each of its options. */
export type Atom = Truth | Equality | Vouched | Scoped | Authority | Doubt;

/** A value is truthy, or is not. A row is truthy when it was found. */
export interface Truth {
  kind: 'truth';
  of: Origin;
  holds: boolean;
}

export interface Equality {
  kind: 'equal';
  left: Origin;
  right: Origin;
  holds: boolean;
  /** `left` is one of the items that `right` stands for, so what holds of `left` need not hold of `right`. */
  isAmong?: boolean | undefined;
  /** A query asks for it, as opposed to the program testing it. `left` is then the query's column. */
  isFilter?: boolean | undefined;
  /** `right` is raw input, which may be an operator or absent and then match any row. */
  isWeak?: boolean | undefined;
}

/** A declared guard or a verified signature answers for a value and all that it holds. */
interface Vouched {
  kind: 'vouched';
  /** Missing for a guard that is middleware: it answers for any row that input names by its id. */
  of?: Origin | undefined;
  reason: string;
  at: Node;
}

/** A declared scope, a policy or a client keeps a row to the caller's tenant. */
export interface Scoped {
  kind: 'scoped';
  row: Row;
  reason: string;
}

/** The caller may touch any tenant's rows. */
interface Authority {
  kind: 'authority';
  reason: string;
  at: Node;
}

/** Code that could not be read may have checked these values or, with none, anything. */
export interface Doubt {
  kind: 'doubt';
  of?: readonly Origin[] | undefined;
  reason: string;
  at: Node;
  /** The unread function, which the config could declare. */
  helper?: string | undefined;
  /** Everything that `of` is made of, once that has been asked. */
  ingredients?: Origin[] | undefined;
}

/** The inputs, rows and other values that unread code was given, alone or inside something. */
export function givenTo(doubt: Doubt): Origin[] {
  return (doubt.ingredients ??= [...ingredientsOf(doubt.of ?? [])].filter(({ kind }) =>
    /^(?:input|row|column|unknown)$/.test(kind),
  ));
}

export const ALWAYS = compound('all', []);
export const NEVER = compound('any', []);

/** Both kinds have one layout, so that what walks facts stays fast. */
export function compound(kind: 'all' | 'any', parts: readonly Fact[], arm?: All['arm']): All | Any {
  return { kind, parts, answers: 0, atoms: undefined, arm };
}

export function isAtom(fact: Fact): fact is Atom {
  const { kind } = fact;
  return kind !== 'all' && kind !== 'any';
}

/** `all` of two, which mostly needs no list. */
export function both(one: Fact, other: Fact): Fact {
  step();
  if (one === NEVER || other === ALWAYS) return one;
  return other === NEVER || one === ALWAYS ? other : compound('all', [one, other]);
}

export function all(facts: readonly Fact[]): Fact {
  step();
  if (facts.includes(NEVER)) return NEVER;
  const parts = without(facts, ALWAYS);
  return parts.length > 1 ? compound('all', parts) : (parts[0] ?? ALWAYS);
}

export function any(facts: readonly Fact[]): Fact {
  if (facts.includes(ALWAYS)) return ALWAYS;
  const parts = without(facts, NEVER);
  return parts.length > 1 ? compound('any', parts) : (parts[0] ?? NEVER);
}

function without(facts: readonly Fact[], idle: Fact): readonly Fact[] {
  return facts.includes(idle) ? facts.filter((fact) => fact !== idle) : facts;
}

/** The facts on the way to a point, latest first. Branches share what came before them. */
export interface Path {
  fact: Fact;
  before: Path | undefined;
}

/** The facts that a path has gained since an earlier point on it. */
export function factsSince(path: Path | undefined, start?: Path): Fact[] {
  let count = 0;
  for (let link = path; link && link !== start; link = link.before) count++;
  // A list that grew by `push` would keep room for sixteen more.
  const facts = new Array<Fact>(count);
  for (let link = path; count > 0; link = link!.before) facts[--count] = link!.fact;
  return facts;
}

let answerBits = 0;

/** A test of whether a fact has some atom. Facts share their parts, so each keeps its answer. Make tests at the top level. */
export function hasAtom(test: (atom: Atom) => boolean): (fact: Fact) => boolean {
  const [asked, found] = [1 << answerBits++, 1 << answerBits++];
  const visit = (fact: Fact): boolean => {
    if (isAtom(fact)) return test(fact);
    if ((fact.answers & asked) === 0) fact.answers |= fact.parts.some(visit) ? asked | found : asked;
    return (fact.answers & found) !== 0;
  };
  return visit;
}

export function atomsOf(fact: Fact): readonly Atom[] {
  if (isAtom(fact)) return [fact];
  if (!fact.atoms) {
    const found = new Set<Fact>([fact]);
    for (const each of found) if (!isAtom(each)) for (const part of each.parts) found.add(part);
    fact.atoms = [...found].filter(isAtom);
  }
  return fact.atoms;
}

/** Only a fact about a typical item or about a row can be about a witness instead. */
const isAboutItems = hasAtom((atom) => {
  const isItem = (origin: Origin): boolean =>
    origin.kind === 'input'
      ? pathOf(origin).includes(ITEM)
      : origin.kind === 'column'
        ? isItem(origin.row)
        : origin.kind === 'row' && !origin.group.isSingle;
  if (atom.kind === 'equal') return isItem(atom.left) || isItem(atom.right);
  return atom.kind === 'truth'
    ? isItem(atom.of)
    : atom.kind === 'scoped' || (atom.kind === 'doubt' && !!atom.of?.some(isItem));
});

/** The same fact with witnesses in place of typical items. */
export function substitute(root: Fact, replace: (origin: Origin) => Origin): Fact {
  const known = new Map<Fact, Fact>();
  const rebuild = (fact: Fact): Fact => {
    switch (fact.kind) {
      case 'all':
      case 'any': {
        const parts = fact.parts.map(visit);
        return parts.every((part, at) => part === fact.parts[at]) ? fact : compound(fact.kind, parts);
      }
      case 'truth':
        return replace(fact.of) === fact.of
          ? fact
          : { kind: 'truth', of: replace(fact.of), holds: fact.holds };
      case 'equal': {
        const [left, right] = [replace(fact.left), replace(fact.right)];
        return left === fact.left && right === fact.right ? fact : { ...fact, left, right };
      }
      case 'scoped':
        return { ...fact, row: replace(fact.row) as Row };
      case 'doubt':
        return { ...fact, of: fact.of?.map(replace), ingredients: undefined };
      default:
        return fact;
    }
  };
  const visit = (fact: Fact): Fact => {
    if (!isAboutItems(fact)) return fact;
    // To forget a part is always safe.
    if (known.size > LIMITS.witnessFacts) return known.get(fact) ?? ALWAYS;
    if (!known.has(fact)) known.set(fact, rebuild(fact));
    return known.get(fact)!;
  };
  return visit(root);
}
