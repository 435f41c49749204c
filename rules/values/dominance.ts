import { ASSERTIONS, NEVER_RETURN } from '../adapters/origins/vocabulary.js';
import type { Arm, Call, Expr, Fn, Node, Statement } from '../facts/syntax.js';
import { forEachChild } from '../facts/children.js';
import { remember } from '../support/collections.js';
import type { Frame } from '../calls/flow/frame.js';
import type { Definitions } from '../program/definitions.js';
import { globalName, isModule, unwrap } from '../program/nodes.js';
import { LIMITS } from '../model/limits.js';
import { locate } from './locate.js';
import { bodyOf } from './reaching.js';

/** What a caller is looking for, on the way to some point. */
interface Evidence {
  /** A call has run and has not thrown. */
  ran?(call: Call, frame: Frame | undefined): boolean;
  /** A value was found truthy or falsy. `!`, `&&` and `||` have been taken apart. */
  tested?(expr: Expr, holds: boolean, frame: Frame | undefined): boolean;
  /** The code that may hold what is sought. The rest is skipped. */
  within?: { has(node: Node, frame: Frame | undefined): boolean };
  /** The steps that are left. Once they run out nothing more is found, which errs toward reporting. */
  budget?: { steps: number };
}

/** Answers whether something has happened on every path to a point. */
export class Dominance {
  readonly #statements = new Map<Frame | undefined, Map<Node, boolean>>();

  constructor(
    private readonly definitions: Definitions,
    private readonly evidence: Evidence,
  ) {}

  /** It looks through the function, the functions around it and the calls of `frame`, up to `limit`. */
  before(node: Node, frame: Frame | undefined, limit?: Fn): boolean {
    for (let at = node; at !== limit && !isModule(at.owner);) {
      if (at.kind === 'function' && frame?.fn === at) [at, frame] = [frame.at, frame.caller];
      else if (this.#precedes(at, frame)) return true;
      else at = at.parent;
    }
    return false;
  }

  /** Whether it has happened whenever a function comes back without throwing. */
  whenReturned(frame: Frame): boolean {
    return this.#eachExit(frame.fn.body, frame);
  }

  implies(test: Expr, holds: boolean, frame: Frame | undefined): boolean {
    const { root, path, frame: inner } = locate({ expr: test, frame });
    if (root.kind === 'call' && root.name === 'Boolean' && root.args[0])
      return this.implies(root.args[0], holds, inner);
    if (root.kind !== 'operation' || path.length > 0)
      return this.evidence.tested?.(test, holds, frame) ?? false;
    const each = (operand: Expr): boolean => this.implies(operand, holds, inner);
    switch (root.operator) {
      case '!':
        return this.implies(root.operands[0]!, !holds, inner);
      case '&&':
        return holds ? root.operands.some(each) : root.operands.every(each);
      case '||':
      case '??': {
        const operands = root.operands.filter((operand) => !holds || !isFalsy(operand));
        return holds ? operands.every(each) : operands.some(each);
      }
      default:
        return this.evidence.tested?.(root, holds, inner) ?? false;
    }
  }

  /** Whether control never reaches the end of these statements. */
  leaves(body: readonly Statement[], onlyByThrowing = false, depth = 0): boolean {
    return body.some((statement) => {
      if (statement.kind === 'throw') return true;
      if (statement.kind === 'return' || statement.kind === 'jump') {
        return !onlyByThrowing || (!!statement.value && this.#neverReturns(statement.value, depth));
      }
      if (statement.kind !== 'branch' && statement.kind !== 'try')
        return this.#neverReturns(statement, depth);
      const { arms } = statement;
      return !arms.at(-1)?.test && arms.every((arm) => this.leaves(arm.body, onlyByThrowing, depth));
    });
  }

  #neverReturns(statement: Statement, depth = 0): boolean {
    const call = statement.kind === 'await' ? statement.value : statement;
    if (call.kind !== 'call') return false;
    const fn = this.definitions.functionOf(call.callee);
    if (!fn) return NEVER_RETURN.has(call.name) || globalName(call.callee) === 'Promise.reject';
    if (fn.returns?.kind === 'keyword' && fn.returns.name === 'never') return true;
    const isStraight = fn.body.every(({ kind }) => kind !== 'branch' && kind !== 'try');
    return isStraight && depth < LIMITS.throwingHelpers && this.leaves(fn.body, true, depth + 1);
  }

  /** What the parent of a node has done before it comes to the node. */
  #precedes(node: Node, frame: Frame | undefined): boolean {
    const { parent } = node;
    const body = bodyOf(parent);
    const position = body?.indexOf(node as Statement) ?? -1;
    if (body && position >= 0) {
      if (parent.kind === 'arm' && parent.test && this.#settles(parent.test, true, frame)) return true;
      return body.slice(0, position).some((statement) => this.#after(statement, frame));
    }
    if (parent.kind === 'branch')
      return this.#skipped(parent.arms.slice(0, parent.arms.indexOf(node as Arm)), frame);
    if (parent.kind === 'call' && parent.name === 'then' && parent.args[0] === node)
      return this.#after(parent.callee, frame);
    if (parent.kind === 'choice' && parent.test && parent.test !== node) {
      return this.#decided(parent.test, node === parent.then, frame);
    }
    if (parent.kind !== 'operation' || !/^(?:&&|\|\||\?\?)$/.test(parent.operator)) return false;
    const earlier = parent.operands.slice(0, parent.operands.indexOf(node as Expr));
    return earlier.some((operand) => this.#decided(operand, parent.operator === '&&', frame));
  }

  #decided(test: Expr, holds: boolean, frame: Frame | undefined): boolean {
    return this.implies(test, holds, frame) || this.#after(test, frame);
  }

  #skipped(arms: Arm[], frame: Frame | undefined): boolean {
    return arms.some(({ test }) => test && this.#settles(test, false, frame));
  }

  #settles(test: Expr, holds: boolean, frame: Frame | undefined): boolean {
    return (this.evidence.within?.has(test, frame) ?? true) && this.#decided(test, holds, frame);
  }

  /** Whether it has happened whenever control passes the end of a node. */
  #after(node: Node, frame: Frame | undefined): boolean {
    const { budget, within } = this.evidence;
    if (within && !within.has(node, frame)) return false;
    if (node.kind === 'ref' || node.kind === 'literal' || (budget && budget.steps-- <= 0)) return false;
    if (node.parent.kind !== 'arm' && node.parent.kind !== 'function') return this.#search(node, frame);
    return remember(
      remember(this.#statements, frame, () => new Map()),
      node,
      () => this.#search(node, frame),
    );
  }

  #search(node: Node, frame: Frame | undefined): boolean {
    const passes = ({ body }: Arm): boolean =>
      this.leaves(body) || body.some((inner) => this.#after(inner, frame));
    switch (node.kind) {
      case 'branch':
        for (const arm of node.arms) {
          if (!passes(arm) && !(arm.test && this.#decided(arm.test, true, frame))) return false;
          if (!arm.test || this.#decided(arm.test, false, frame)) return true;
        }
        return false;
      case 'try':
        // With no handler, what follows may be its `finally`, which runs after a throw too.
        return node.arms.length > 1 && node.arms.every(passes);
      case 'loop':
      case 'function':
      case 'class':
        return false;
      case 'choice':
        return node.test !== undefined && this.#after(node.test, frame);
      case 'operation':
        if (!/^(?:&&|\|\||\?\?|default)$/.test(node.operator)) break;
        if (this.#after(node.operands[0]!, frame)) return true;
        return (
          this.#neverReturns(node.operands.at(-1)!) &&
          this.implies(node.operands[0]!, node.operator !== '&&', frame)
        );
      case 'call':
        if (ASSERTIONS.has(node.name) && node.args[0] && this.implies(node.args[0], true, frame)) return true;
        if (this.evidence.ran?.(node, frame)) return true;
    }
    let found = false;
    forEachChild(node, (child) => (found ||= this.#after(child, frame)));
    return found;
  }

  /** Whether it has happened at the end of a block, and at every `return` and `continue` on the way. */
  #eachExit(body: readonly Statement[], frame: Frame | undefined): boolean {
    const exits: Node[] = [];
    const collect = (statements: readonly Statement[]): void => {
      for (const statement of statements) {
        if (statement.kind === 'return' || statement.kind === 'jump') exits.push(statement);
        else if ('arms' in statement) statement.arms.forEach((arm) => collect(arm.body));
      }
    };
    collect(body);
    const isCovered = (exit: Node): boolean =>
      this.leaves([exit as Statement], true) ||
      this.#after(exit, frame) ||
      this.before(exit, frame, exit.owner);
    const ends = this.leaves(body) || body.some((statement) => this.#after(statement, frame));
    return ends && exits.every(isCovered) && (exits.length > 0 || !this.leaves(body));
  }
}

function isFalsy(expr: Expr): boolean {
  const value = unwrap(expr);
  return value.kind === 'literal' && !value.value;
}
