import { Frame, type Term } from '../../calls/flow/frame.js';
import { keysOf } from '../../calls/flow/keys.js';
import type { Call, Expr, Property } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import type { Definitions } from '../../program/definitions.js';
import { receiverOf } from '../../program/nodes.js';
import { locate } from '../../values/locate.js';

/** The library's own call that makes a table, as one use of the project's helpers reaches it. */
export interface Definition {
  name: string;
  /** Its name in the database, where a table creator changes that. */
  stored: string | undefined;
  columns: Term;
  /** Its keys, indexes and policies. */
  extras: Expr | undefined;
}

const MAKES_TABLE = /table$|^withRLS$/i;

/** A table is a call with a name and columns, or a call of a helper that returns one. */
export function definitionOf(definitions: Definitions, expr: Expr, frame?: Frame): Definition | undefined {
  const call = definitions.of(expr);
  if (call.kind !== 'call' || (frame?.depth ?? 0) > LIMITS.columnSpreads) return undefined;
  if (call.name === 'enableRLS') return definitionOf(definitions, receiverOf(call) ?? call.callee, frame);
  const [first, second, extras] = call.args;
  const helper = definitions.functionOf(call.callee);
  if (helper) {
    const [result, ...others] = first ? helper.returned : [];
    const inner = new Frame({ fn: helper, at: call, args: call.args }, frame, undefined);
    return result && others.length === 0 ? definitionOf(definitions, result, inner) : undefined;
  }
  const creator = creatorOf(definitions, call);
  if (!first || !second || !(creator ?? MAKES_TABLE.test(call.name))) return undefined;
  const name = textOf(definitions, first, frame);
  if (name === undefined || definitions.of(second).kind === 'literal') return undefined;
  const namer = creator?.args[0] && definitions.functionOf(creator.args[0]);
  const named = namer && new Frame({ fn: namer, at: call, args: call.args }, frame, undefined);
  const stored = namer?.returned[0] && textOf(definitions, namer.returned[0], named);
  return { name, stored, columns: { expr: second, frame }, extras };
}

/** `pgTableCreator((name) => `app_${name}`)`, for a call of what it returns. */
function creatorOf(definitions: Definitions, { callee }: Call): Call | undefined {
  const made = definitions.of(callee);
  return made.kind === 'call' && made.name.endsWith('TableCreator') ? made : undefined;
}

function textOf(definitions: Definitions, expr: Expr, frame: Frame | undefined): string | undefined {
  const { known, open } = keysOf(definitions, expr, frame);
  return !open && known.length === 1 && typeof known[0] === 'string' ? known[0] : undefined;
}

/** The members of a table's object of columns. `undefined` stands for some that could not be read. */
export function columnsOf(definitions: Definitions, term: Term, depth = 0): (Property | undefined)[] {
  const { expr, frame } = locate(term).source;
  const found = definitions.of(expr);
  const inner = (one: Expr, innerFrame = frame): (Property | undefined)[] =>
    columnsOf(definitions, { expr: one, frame: innerFrame }, depth + 1);
  if (depth > LIMITS.columnSpreads) return [undefined];
  if (found.kind === 'object')
    return found.properties.flatMap((item) =>
      item.kind !== 'property' ? inner(item.value) : item.key ? undefined : item,
    );
  if (found.kind === 'choice') return [...inner(found.then), ...inner(found.else)];
  if (found.kind === 'function') return found.returned[0] ? inner(found.returned[0]) : [undefined];
  if (found.kind !== 'call') return [undefined];
  const callee = locate({ expr: found.callee, frame });
  const fn = definitions.functionOf(callee.source.expr);
  if (!fn?.returned[0]) return [undefined];
  return inner(fn.returned[0], new Frame({ fn, at: found, args: found.args }, frame, callee.frame));
}
