import { nameOf } from '../facts/names.js';
import type { Call, Expr } from '../facts/syntax.js';
import { LIMITS } from '../model/limits.js';
import type { ValueServices } from './services.js';
import type { Frame, Term } from '../calls/flow/frame.js';
import { unwrap } from '../program/nodes.js';
import type { Condition } from './read/reading.js';
import { calleesOf } from './callees.js';
import { Dominance } from './dominance.js';
import { Mentions } from './mentions.js';
import { isPartOf, locate } from './locate.js';

const ASSERTION = /^(?:assert|ensure|require)/;
const VALIDATOR = /^(?:is(?:Valid|Defined|String|UUID|Uuid)|validate|test$)/;

/** What a test says of a value: that it is there, or that it is not. A count is there when it is not zero. */
interface Presence {
  expr: Expr;
  present: boolean;
}

function presenceOf(test: Expr, holds: boolean): Presence | undefined {
  if (test.kind !== 'operation') return { expr: test, present: holds };
  const [left, right] = test.operands.map(unwrap);
  const constant = [right, left].find((operand) => operand?.kind === 'literal');
  const other = test.operands[constant === left ? 1 : 0];
  if (!constant || !other) return undefined;
  const { value } = constant;
  if (test.operator === '<') {
    if (constant === left) return value === 0 ? { expr: other, present: holds } : undefined;
    return value === 1 ? { expr: other, present: !holds } : undefined;
  }
  if (test.operator !== '==' && test.operator !== '!=') return undefined;
  const isEqual = holds === (test.operator === '==');
  // `typeof value` is lowered to an operation of one operand.
  const expr =
    other.kind === 'operation' && other.operands.length === 1 && typeof value === 'string'
      ? other.operands[0]!
      : other;
  if (!value || (expr !== other && value === 'undefined')) return { expr, present: !isEqual };
  return isEqual ? { expr, present: true } : undefined;
}

/** Whether a test may go this way. A tenant that is passed is not missing, nor is a list empty that has an item. */
export function isPossible(services: ValueServices, { test, holds }: Condition): boolean {
  const isDenied = (expr: Expr, truth: boolean, frame: Frame | undefined): boolean => {
    const found = presenceOf(expr, truth);
    if (!found || found.present) return false;
    const { expr: value } = found;
    const isLength = value.kind === 'member' && value.name === 'length';
    return isLength
      ? hasItem(services, { expr: value.object, frame })
      : isSupplied(services, { expr: value, frame });
  };
  return !new Dominance(services.definitions, { tested: isDenied }).implies(test.expr, holds, test.frame);
}

function hasItem({ reader }: ValueServices, list: Term): boolean {
  const { root, path } = locate(list);
  const isNear =
    root.kind === 'array' || root.kind === 'ref' || (root.kind === 'call' && root.name === 'filter');
  const readings = isNear && path.length === 0 ? reader.readLocally(list) : [];
  const isCertain = ({ expr }: Term): boolean =>
    /^(?:call|template|object)$/.test(unwrap(expr).kind) || (expr.kind === 'literal' && !!expr.value);
  return (
    readings.length > 0 &&
    readings.every(
      (reading) => reading.kind === 'list' && reading.node.kind === 'array' && reading.items.some(isCertain),
    )
  );
}

/** Whether a value is a tenant that the call of its frame surely passes. */
function isSupplied(services: ValueServices, term: Term): boolean {
  const { source } = locate(term);
  if (source.frame === term.frame || !services.tenancy.isTenantKey(nameOf(term.expr))) return false;
  const types = services.types.of(source.expr);
  const isDeclared =
    types.length > 0 &&
    types.every(({ kind }) => kind === 'primitive') &&
    !services.types.mayBeUndefined(source.expr);
  return isDeclared || isNarrowed(services, source);
}

/** Whether a value has been found to be there on every path to the place where it is read. */
function isNarrowed(services: ValueServices, value: Term): boolean {
  const place = locate(value);
  let depth = 0;
  /** Looks inside a helper that is given the value. Nothing, where there is none to look into. */
  const inHelper = (
    call: Call,
    frame: Frame | undefined,
    test: (callee: Frame) => boolean,
  ): boolean | undefined => {
    if (
      depth >= LIMITS.presenceHelpers ||
      !call.args.some((expr) => isPartOf(place, locate({ expr, frame })))
    )
      return false;
    const callees = calleesOf(services, call, frame);
    depth++;
    const found = callees.length > 0 ? callees.every(test) : undefined;
    depth--;
    return found;
  };
  const dominance: Dominance = new Dominance(services.definitions, {
    tested(test, holds, frame) {
      const found = presenceOf(test, holds);
      const tested = found && locate({ expr: found.expr, frame });
      if (!found || !tested) return false;
      // `session?.orgId` is there once `session` is, unless the member is itself optional.
      const isAbout =
        isPartOf(tested, place) || (isPartOf(place, tested) && !isOptionalMember(services, value.expr));
      if (isAbout || tested.root.kind !== 'call' || tested.path.length > 0) return isAbout && found.present;
      const answers = (callee: Frame): boolean =>
        callee.fn.returned.every((result) => {
          const isOther = result.kind === 'literal' && !!result.value !== found.present;
          return (
            isOther ||
            dominance.before(result, callee, callee.fn) ||
            dominance.implies(result, found.present, callee)
          );
        });
      return (
        inHelper(tested.root, tested.frame, answers) ?? (found.present && VALIDATOR.test(tested.root.name))
      );
    },
    ran: (call, frame) =>
      inHelper(call, frame, (callee) => dominance.whenReturned(callee)) ?? ASSERTION.test(call.name),
    within: new Mentions(place),
    budget: { steps: LIMITS.presenceSteps },
  });
  return dominance.before(value.expr, value.frame);
}

function isOptionalMember({ types }: ValueServices, expr: Expr): boolean {
  const read = locateMember(expr);
  if (!read) return true;
  const members = types.of(read.object).flatMap((type) => types.member(type, read.name) ?? []);
  return members.some((member) => member.optional || member.types().some(({ kind }) => kind === 'undefined'));
}

function locateMember(expr: Expr): (Expr & { kind: 'member' }) | undefined {
  const { expr: source } = locate({ expr }).source;
  return source.kind === 'member' ? source : undefined;
}

/** Whether a point is reached only where a value that passes the test is null or missing. */
export function isWhereMissing(
  services: ValueServices,
  at: Term,
  test: (value: Term, name: string) => boolean,
): boolean {
  const tested = (condition: Expr, holds: boolean, frame: Frame | undefined): boolean => {
    const found = presenceOf(condition, holds);
    if (!found || found.present) return false;
    const value = { expr: found.expr, frame };
    const { expr } = found;
    return test(value, nameOf(expr.kind === 'member' && expr.name === 'length' ? expr.object : expr));
  };
  return new Dominance(services.definitions, { tested }).before(at.expr, at.frame);
}
