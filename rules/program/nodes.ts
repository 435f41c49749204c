import { nameOf } from '../facts/names.js';
import type { Call, Class, Expr, Fn, Node, ObjectLiteral, Property, Statement } from '../facts/syntax.js';
import type { SourceUnit } from '../facts/unit.js';
import { words } from '../support/collections.js';
import { compareText } from '../support/paths.js';
import type { Place, Span } from '../model/report.js';
import { step } from '../support/steps.js';
import { derive } from '../support/tracking/derive.js';

const GLOBAL_OBJECTS = words('globalThis global window self');

export function unitOf(node: Node): SourceUnit {
  return node.owner.unit;
}

export function isModule(fn: Fn): boolean {
  return fn === fn.unit.main;
}

/** The span of a node or, where it has none, of the nearest node around it that has. */
export function spanOf(node: Node): Span {
  while (!('start' in node && 'end' in node)) node = node.parent;
  return node;
}

/** Where a reader would look for a node: a call or a read is at its member's name, however long the chain. */
export function offsetOf(node: Node): number {
  const named = node.kind === 'call' ? unwrap(node.callee) : node;
  if (named.kind === 'member') return named.end - 1;
  if (node.kind === 'function') return node.nameStart;
  return 'start' in node ? node.start : spanOf(node).start;
}

export function placeOf(node: Node): Place {
  const unit = unitOf(node);
  return { file: unit.file, line: unit.lineAt(offsetOf(node)) };
}

/** Derived, so that an answer which names a place outlasts the edits that leave it on its line. */
export const describePlace = derive(
  (node: Node): string => {
    const { file, line } = placeOf(node);
    return `${file}:${line}`;
  },
  { weak: true },
);

export function compareNodes(a: Node, b: Node): number {
  return compareText(unitOf(a).file, unitOf(b).file) || offsetOf(a) - offsetOf(b);
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** Whether `inner` is `outer`, or is written inside it. */
export function isInside(inner: Fn, outer: Fn): boolean {
  while (inner !== outer && !isModule(inner)) inner = inner.owner;
  return inner === outer;
}

/** Looks through casts and `await`, which leave a value as it is. */
export function unwrap(expr: Expr): Expr {
  step();
  while (expr.kind === 'cast' || expr.kind === 'await') expr = expr.value;
  return expr;
}

/** The expression with the casts and `await` around it. */
export function rewrap(expr: Expr): Expr {
  while (expr.parent.kind === 'cast' || expr.parent.kind === 'await') expr = expr.parent;
  return expr;
}

/** The call that has this expression as its callee. */
export function callOf(expr: Expr): Call | undefined {
  const outer = rewrap(expr);
  return outer.parent.kind === 'call' && outer.parent.callee === outer ? outer.parent : undefined;
}

/** The call that has this expression as an argument. */
export function callGiven(expr: Expr): Call | undefined {
  const outer = rewrap(expr);
  return outer.parent.kind === 'call' && outer.parent.callee !== outer ? outer.parent : undefined;
}

export function receiverOf(call: Call): Expr | undefined {
  const callee = unwrap(call.callee);
  return callee.kind === 'member' || callee.kind === 'index' ? callee.object : undefined;
}

/** `setTimeout` or `Object.assign`, where the callee is that global and nothing shadows it. */
export function globalName(expr: Expr): string | undefined {
  const inner = unwrap(expr);
  if (inner.kind === 'global') return inner.name;
  if (inner.kind !== 'member') return undefined;
  const object = unwrap(inner.object);
  if (object.kind !== 'global') return undefined;
  return GLOBAL_OBJECTS.has(object.name) ? inner.name : `${object.name}.${inner.name}`;
}

/** The names along a chain, last first: `this.app.route('/').get` gives get, route, app. */
export function chainNames(expr: Expr): string[] {
  return namesAlong(expr, Infinity);
}

/** The second of those: `logger` in `this.logger.warn`. */
export function holderName(expr: Expr): string {
  return namesAlong(expr, 2)[1] ?? '';
}

/** The first two, as they are written: `logger.warn`. */
export function dottedName(expr: Expr): string {
  const [name = '', holder] = namesAlong(expr, 2);
  return holder ? `${holder}.${name}` : name;
}

function namesAlong(expr: Expr, most: number): string[] {
  const names: string[] = [];
  for (let link = unwrap(expr); names.length < most; link = unwrap(link)) {
    const name = nameOf(link);
    if (name) names.push(name);
    if (link.kind === 'call') link = link.callee;
    else if (link.kind === 'member' || link.kind === 'index') link = link.object;
    else break;
  }
  return names;
}

/** The member that a function is the value of, if it is one. */
export function propertyOf(fn: Fn): Property | undefined {
  const { parent } = rewrap(fn);
  return parent.kind === 'property' ? parent : undefined;
}

export function holderOf(fn: Fn): Class | ObjectLiteral | undefined {
  return fn.parent.kind === 'class'
    ? fn.parent
    : (propertyOf(fn)?.parent as Class | ObjectLiteral | undefined);
}

/** The function that decides what `this` is at a node. */
export function thisOwner(node: Node): Fn {
  let fn = node.owner;
  while (fn.arrow) fn = fn.owner;
  return fn;
}

/** The class that `this` belongs to at a node, and whether it is the class itself or an instance. */
export function thisClass(node: Node): { class: Class; static: boolean } | undefined {
  for (let at = node; at.parent !== at; at = at.parent) {
    if (at.parent.kind === 'class' && (at.kind === 'property' || at === at.parent.construct)) {
      return { class: at.parent, static: at.kind === 'property' && at.static === true };
    }
    const isMember = at.parent.kind === 'property' && at.parent.parent.kind === 'class';
    if (at !== node && at.kind === 'function' && !at.arrow && !isMember) return undefined;
  }
  return undefined;
}

/** `Class.method`. An anonymous callback goes by its route, or else by the function that it is written in. */
export function functionName(fn: Fn): string {
  for (; !fn.name; fn = fn.owner) {
    const call = callGiven(fn);
    const [first] = call?.args ?? [];
    if (!call || !first) continue;
    const text = first.kind === 'literal' && typeof first.value === 'string' ? first.value : undefined;
    const subject = text === undefined ? nameOf(first) : `'${text}'`;
    if (text?.startsWith('/') ?? false) return `${call.name}(${subject}) handler`;
    if (isModule(fn.owner)) return `${call.name}(${subject}) callback`;
  }
  const holder = holderOf(fn);
  if (holder?.kind === 'class') return holder.name ? `${holder.name}.${fn.name}` : fn.name;
  const stored = holder && rewrap(holder).parent;
  const owner = stored?.kind === 'assign' ? nameOf(stored.target) : '';
  return owner ? `${owner}.${fn.name}` : fn.name;
}

/** Whether a statement is a `return`, or has one in some branch. */
export function mayReturn(statement: Statement): boolean {
  return 'arms' in statement
    ? statement.arms.some(({ body }) => body.some(mayReturn))
    : statement.kind === 'return';
}
