import type { Frame, Term } from '../../calls/flow/frame.js';
import { Mention } from '../../facts/keys.js';
import type { Call, Expr } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { PROMISE_METHODS } from '../../program/built-ins.js';
import { receiverOf, unitOf } from '../../program/nodes.js';
import { locate } from '../../values/locate.js';
import { membersOf, optionOf } from '../calls/options.js';
import type { Context } from '../context.js';
import { mapLeaves, type Predicate } from '../predicate.js';
import type { FoundCall, Query, Written } from '../query.js';

/** The steps that may run a prepared statement. None, in a project that prepares none. */
export function runSteps({ services, library }: Context): string[] {
  const steps = Object.entries(library.builder?.steps ?? {});
  const isUsed = steps.some(
    ([name, { prepares }]) => prepares && services.program.filesWith(Mention.call, name).length > 0,
  );
  if (!isUsed) return [];
  return steps.flatMap(([name, { runs, prepares }]) =>
    runs && !prepares && !PROMISE_METHODS.has(name) ? name : [],
  );
}

export function preparedRunsIn(context: Context, unit: SourceUnit): Call[] {
  return runSteps(context)
    .flatMap((name) => unit.calls.get(name) ?? [])
    .filter((call) => preparationOf(context, call));
}

/** Whether a builder ends in a prepared statement whose runs are in sight, and are the sites in its place. */
export function isRunElsewhere(context: Context, { call }: FoundCall): boolean {
  if (!context.starts.ruleOf(call.name)?.prepares) return false;
  const unit = unitOf(call);
  return [unit, ...context.services.program.importers(unit)].some((other) =>
    preparedRunsIn(context, other).some((run) => preparationOf(context, run) === call),
  );
}

/** The data call of one run, with the values that it gives to the statement's placeholders. */
export function preparedRun(
  context: Context,
  run: Call,
  read: (start: Expr) => FoundCall | undefined,
): FoundCall | undefined {
  const prepared = preparationOf(context, run)!;
  const statement = read(context.starts.beneath(receiverOf(prepared)!)!);
  if (!statement) return undefined;
  const { outcome, immediate } = context.starts.ruleOf(run.name)!;
  const queries = (frame?: Frame): Query[] => {
    const values = run.args[0] && { expr: run.args[0], frame };
    const own = frame && prepared.owner === run.owner ? statement.read(frame) : statement.queries;
    return own.map((query) => ({
      ...bind(context, query, values),
      outcome: outcome ?? query.outcome,
      immediate,
    }));
  };
  return { ...statement, call: run, prepared, results: [run], queries: queries(), read: queries };
}

/** The step that prepared the statement which a call is made on. */
function preparationOf({ services: { definitions }, starts }: Context, run: Call): Call | undefined {
  const receiver = receiverOf(run);
  const held = receiver && definitions.of(receiver);
  const [made, ...others] = (held?.kind === 'call' && definitions.functionOf(held.callee)?.returned) || [
    held,
  ];
  const step = made && others.length === 0 ? definitions.of(made) : undefined;
  const builder = step?.kind === 'call' && starts.ruleOf(step.name)?.prepares && receiverOf(step);
  return builder && starts.beneath(builder) ? step : undefined;
}

function bind(context: Context, query: Query, values: Term | undefined): Query {
  const valueOf = (term: Term): Term => {
    const { root } = locate(term);
    const isPlaceholder = root.kind === 'call' && context.library.builder!.placeholders?.includes(root.name);
    const name = isPlaceholder && root.args[0] && context.services.definitions.textOf(root.args[0]);
    const [given, ...others] = name && values ? optionOf(context, values, name) : [];
    // Values that are out of sight still come from where the whole object does.
    return given ? (others.length > 0 ? values! : given.value) : term;
  };
  const filled = (predicate: Predicate): Predicate =>
    mapLeaves(predicate, (leaf) => {
      if (leaf.kind === 'subquery') return { ...leaf, query: bind(context, leaf.query, values) };
      return leaf.kind === 'equals' && leaf.value ? { ...leaf, value: valueOf(leaf.value) } : leaf;
    });
  const stored = (part: Written): Written[] => {
    const { onConflict, optional } = part;
    const fields = part.kind === 'object' && !part.path ? membersOf(context, part.value) : [];
    const bound = fields.filter(([, value]) => valueOf(value) !== value);
    return [
      part,
      ...bound.map(([column, value]): Written => ({
        kind: 'column',
        column,
        value: valueOf(value),
        onConflict,
        optional,
      })),
    ];
  };
  return {
    ...query,
    where: filled(query.where),
    row: query.row && filled(query.row),
    written: query.written?.flatMap(stored),
  };
}
