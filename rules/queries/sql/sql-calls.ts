import { ONLY_SQL, RUNS_TEMPLATE, STATEMENT_METHOD, TEXT_FIELD } from '../../adapters/data/vocabulary.js';
import { RUNNER_NAME } from '../../adapters/data/client-names.js';
import { Mention } from '../../facts/keys.js';
import type { Call, Expr, Fn } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { callGiven, receiverOf, unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { LIMITS } from '../../model/limits.js';
import { unique } from '../../support/collections.js';
import { chainAfter, withoutCasts } from '../builders/chains.js';
import { attempted } from '../calls/attempt.js';
import { isProjectCall, originOf } from '../calls/clients.js';
import type { Context } from '../context.js';
import type { FoundCall, Query } from '../query.js';
import { locate } from '../../values/locate.js';
import { isOnlyRunElsewhere, preparedBehind, runNames } from './prepared.js';
import { resultsOf } from './results.js';
import { sqlQueries, STATEMENT } from './sql-reader.js';

/** The statements that a file writes as text. One that `isNested` is read with the query around it. */
export function sqlCalls(context: Context, unit: SourceUnit, isNested: (call: Call) => boolean): FoundCall[] {
  if (!context.library.sql) return [];
  return [...unit.calls.values()].flat().flatMap((call) => {
    // A statement that is prepared once and kept is a site wherever it runs.
    const prepared = preparedBehind(context, call);
    const text = statementOf(context, prepared ?? call);
    if (!text || (!prepared && (isNested(call) || isFragment(call) || isOnlyRunElsewhere(context, call))))
      return [];
    return attempted(context, () => dataCall(context, prepared ?? call, text, prepared && call))(call);
  });
}

/** The calls that run a statement in this project, beside those that the adapter lists. */
export function runnerNames(context: Context): string[] {
  return [...wrapperNames(context), ...runNames(context)];
}

/** The functions, beside the driver's import, that take a statement and hand it to the driver. */
function wrapperNames({ services, library }: Context): string[] {
  const { program } = services;
  const importsDriver = (file: string): boolean =>
    [...program.resolutions(file).keys()].some((specifier) =>
      matchesAny(library.packages, specifier.replace(/^node:|(?<=^[^@/]+)\/.*/g, '')),
    );
  return (library.sql?.calls ?? []).flatMap((name) =>
    program
      .filesWith(Mention.call, name)
      .filter(importsDriver)
      .flatMap((file) => program.unit(file)!.calls.get(name) ?? [])
      .flatMap(({ args: [first] }) => {
        const { parameter, owner } = first?.kind === 'ref' ? first.variable : {};
        return parameter && owner?.name && owner.parameters[0] === parameter ? owner.name : [];
      }),
  );
}

function statementOf(context: Context, call: Call): Expr | undefined {
  const [first] = call.args;
  const { calls = [], tags } = context.library.sql!;
  if (!first || call.form === 'new' || call.form === 'jsx') return undefined;
  if (call.form === 'tagged') return tags && startsStatement(context, first, true) ? call : undefined;
  const isListed = calls.includes(call.name);
  if (startsStatement(context, first, isListed)) {
    const fn = context.services.definitions.functionOf(call.callee);
    return isListed || (fn ? forwards(context, fn) : RUNNER_NAME.test(call.name)) ? first : undefined;
  }
  return isListed && ONLY_SQL.test(call.name) && isUnreadStatement(context, call, first) ? first : undefined;
}

/** Whether an expression is text that starts like a statement. Only a `deep` look leaves the function. */
function startsStatement(context: Context, given: Expr, deep: boolean, depth = 0): boolean {
  const expr = deep ? context.services.definitions.of(given) : unwrap(given);
  const inner = (other: Expr | undefined): boolean =>
    !!other && depth < LIMITS.sqlTextDepth && startsStatement(context, other, deep, depth + 1);
  switch (expr.kind) {
    case 'literal':
      return typeof expr.value === 'string' && STATEMENT.test(expr.value);
    case 'template':
      return expr.parts[0]!.trim() ? STATEMENT.test(expr.parts[0]!) : inner(expr.values[0]);
    case 'choice':
      return inner(expr.then) || inner(expr.else);
    case 'ref':
      return inner(expr.variable.writes.find(({ value }) => value.kind !== 'literal' || value.value)?.value);
    case 'object':
      return (
        deep &&
        expr.properties.some(
          (item) => item.kind === 'property' && TEXT_FIELD.test(item.name) && inner(item.value),
        )
      );
    case 'array':
      return deep && inner(expr.items[0]);
    case 'call':
      if (!deep || expr.form) return false;
      return /^(?:join|trim)$/.test(expr.name)
        ? inner(receiverOf(expr))
        : inner(context.services.definitions.functionOf(expr.callee)?.returned[0]);
    default:
      return false;
  }
}

/** Whether a function hands its first parameter to the driver, so that its callers hold the statements. */
function forwards(context: Context, fn: Fn, depth = 0): boolean {
  return (fn.unit.variable(fn.parameters[0]?.slot)?.reads ?? []).some((read) => {
    const call = callGiven(read);
    if (!call || unwrap(call.args[0]!) !== read) return false;
    if (context.library.sql!.calls?.includes(call.name)) return true;
    const next = context.services.definitions.functionOf(call.callee);
    return next ? depth < 2 && forwards(context, next, depth + 1) : RUNNER_NAME.test(call.name);
  });
}

/** The driver is given something that is neither text in sight nor a site of its own. */
function isUnreadStatement(context: Context, call: Call, text: Expr): boolean {
  const receiver = receiverOf(call);
  const isElsewhere = (expr: Expr): boolean => {
    const { root, path } = locate({ expr });
    if (root.kind === 'call') return root.form === 'tagged';
    if (root.kind !== 'ref' || path.length > 0) return root.kind === 'literal' || root.kind === 'function';
    return (
      root.variable.parameter !== undefined && root.variable.owner.parameters[0] === root.variable.parameter
    );
  };
  // A filter object, or anything else that is spelt out, is no text.
  if (/^(?:object|array|literal|function)$/.test(context.services.definitions.of(text).kind)) return false;
  if (!receiver || (!call.name.startsWith('$') && originOf(context, receiver) !== 'own')) return false;
  if (isProjectCall(context, call, receiver)) return false;
  const { root } = locate({ expr: text });
  if (!isElsewhere(text)) return true;
  if (root.kind !== 'ref') return false;
  const { hops } = context.services.graph.callers(root.variable.owner);
  return hops.some(
    ({ args }) => args?.[0] && !isElsewhere(args[0]) && !startsStatement(context, args[0], true),
  );
}

/** A tagged template that is only put inside others is a part of those statements. */
function isFragment(call: Call): boolean {
  const isInside = (expr: Expr): boolean =>
    expr.parent.kind === 'cast' || (expr.parent.kind === 'choice' && expr.parent.test !== expr)
      ? isInside(expr.parent)
      : expr.parent.kind === 'template';
  const { parent } = call;
  const reads = parent.kind === 'assign' && parent.target.kind === 'ref' ? parent.target.variable.reads : [];
  const isStatement = (read: Expr): boolean =>
    isInside(read) && read.parent.kind === 'template' && STATEMENT.test(read.parent.parts[0]!);
  return isInside(call) || (call.form === 'tagged' && reads.length > 0 && reads.every(isStatement));
}

/** `db.execute(sql`…`)` runs the template, while `res.json(await sql`…`)` is only given its rows. */
function runnerOf(template: Call): Call | undefined {
  const outer = callGiven(template);
  const isGiven =
    outer && !outer.form && outer.args.length === 1 && withoutCasts(outer.args[0]!) === template;
  return isGiven && receiverOf(outer) && RUNS_TEMPLATE.test(outer.name) ? outer : undefined;
}

function dataCall(context: Context, call: Call, text: Expr, run?: Call): FoundCall[] {
  const first = (call.form === 'tagged' ? runnerOf(call) : undefined) ?? call;
  const chain = [run ?? first, ...chainAfter(run ?? first).filter(({ name }) => STATEMENT_METHOD.test(name))];
  const { binders = [] } = context.library.sql!;
  const binder = chain.slice(run ? 0 : 1).find(({ name, args }) => binders.includes(name) && args.length > 0);
  const last = chain.at(-1)!;
  const client = receiverOf(first) ?? first.callee;
  const withResult = resultsOf(context, last, client, call.name === 'prepare');
  const read = (frame?: Frame): Query[] => {
    const term = (expr: Expr): Term => ({ expr, frame });
    const bindings =
      binder?.args ?? (text.kind === 'object' && call.args.length === 1 ? call.args : call.args.slice(1));
    return sqlQueries(context, term(text), bindings.map(term)).map(withResult);
  };
  const queries = read();
  const results = unique(run ? chain : [call, ...chain]);
  return queries.length > 0 ? [{ call: last, form: 'sql', client, results, queries, read }] : [];
}
