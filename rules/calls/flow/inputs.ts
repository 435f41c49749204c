import { forEachChild } from '../../facts/children.js';
import type { Expr, Fn, Node, Variable } from '../../facts/syntax.js';
import { NO_ITEMS } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import { globalName, isInside, isModule, rewrap, thisOwner } from '../../program/nodes.js';
import { ADDERS, COLLECTORS } from '../../program/built-ins.js';
import { frameOf, type Frame, type Term } from './frame.js';

/** A parameter, or a function standing for its `this`. */
export type Input = Variable | Fn;

const known = derive((root: Expr | Variable) => collect(root, true), { weak: true });
const choosing = derive((root: Expr | Variable) => collect(root, false), { weak: true });

export function inputOwner(input: Input): Fn {
  return 'kind' in input ? input : input.owner;
}

/** The inputs of the functions around an expression that its value may depend on. */
export function inputsOf(expr: Expr): readonly Input[] {
  if (expr.kind === 'literal' || expr.kind === 'global' || isModule(expr.owner)) return NO_ITEMS;
  return known(expr.kind === 'ref' ? expr.variable : expr);
}

/** The inputs that decide which function or object it is. What a function captures does not. */
export function choosingInputsOf(expr: Expr): readonly Input[] {
  return inputsOf(expr).length === 0 ? NO_ITEMS : choosing(expr.kind === 'ref' ? expr.variable : expr);
}

/** Drops the frames that an expression does not depend on, so that equal questions share one answer. */
export function trim(expr: Expr, frame: Frame | undefined): Frame | undefined {
  const inputs = frame ? inputsOf(expr) : NO_ITEMS;
  if (inputs.length === 0) return undefined;
  while (frame && !binds(frame, inputs)) frame = frame.outer;
  return frame;
}

/** Whether the frame ties down every input that the expression depends on. */
export function isBound({ expr, frame }: Term): boolean {
  return inputsOf(expr).every(
    (input) => frameOf(inputOwner(input), frame)?.args ?? frameOf(inputOwner(input), frame)?.source,
  );
}

function binds({ fn }: Frame, inputs: readonly Input[]): boolean {
  return inputs.some((input) => inputOwner(input) === fn);
}

function collect(root: Expr | Variable, intoFunctions: boolean): readonly Input[] {
  const inputs = new Set<Input>();
  const variables = new Set<Variable>();
  const visit = (node: Node): void => {
    if (node.kind === 'this' || node.kind === 'super') inputs.add(thisOwner(node));
    else if (node.kind === 'function' && !intoFunctions) return;
    else if (node.kind !== 'ref') forEachChild(node, visit);
    else if (!isModule(node.variable.owner)) variables.add(node.variable);
  };
  const expr = 'kind' in root ? root : undefined;
  if (expr) visit(expr);
  else if (!isModule(root.owner)) variables.add(root as Variable);
  // Each instance has a list of its own in a field, though nothing in `[]` says so.
  if (expr && root.owner.parent.kind === 'class' && isEmptyCollection(expr)) inputs.add(root.owner);
  for (const variable of variables) {
    if (variable.parameter) inputs.add(variable);
    // What is declared inside the expression has been visited with it.
    if (expr?.kind === 'function' && isInside(variable.owner, expr)) continue;
    for (const change of changesOf(variable)) {
      visit(change);
      if (change.kind === 'assign' && change.declares) continue;
      for (let at = change.parent; at.kind !== 'function'; at = at.parent) {
        if (at.kind === 'branch') for (const { test } of at.arms) if (test) visit(test);
      }
    }
  }
  const around = [...inputs].filter((input) => isInside(root.owner, inputOwner(input)));
  return around.length > 0 ? around : NO_ITEMS;
}

/** The assignments to a variable or to its members, and the calls that add to it. */
function changesOf(variable: Variable): Expr[] {
  const changes: Expr[] = [...variable.writes];
  for (const read of variable.reads) {
    let at = rewrap(read);
    while ((at.parent.kind === 'member' || at.parent.kind === 'index') && at.parent.object === at)
      at = rewrap(at.parent);
    const { parent } = at;
    if (parent.kind === 'assign' && parent.target === at) changes.push(parent);
    if (parent.kind !== 'call') continue;
    if (parent.callee === at ? ADDERS.has(parent.name) : parent.name === 'assign' && parent.args[0] === at) {
      changes.push(parent);
    }
  }
  return changes;
}

function isEmptyCollection(expr: Expr): boolean {
  if (expr.kind === 'array') return expr.items.length === 0;
  return expr.kind === 'call' && expr.args.length === 0 && COLLECTORS.has(globalName(expr.callee) ?? '');
}
