import type { Arm, Block, Element, Exit, Statement } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { oneOf } from '../origins/choices.js';
import { truthOf } from '../origins/conditions.js';
import { asList, list, witnessOf } from '../origins/containers.js';
import { all, ALWAYS, factsSince, substitute } from '../origins/fact.js';
import { TRUE, UNDEFINED, unknown, type List, type Origin } from '../origins/origin.js';
import type { Activation, JumpTarget, Outcome, State } from './activation.js';
import { assign } from './assignments.js';
import { isCacheHit } from './caches.js';
import { evaluate } from './expressions.js';
import { awaited } from './promises.js';

export function execute(run: Activation, statements: readonly Statement[]): void {
  for (let at = 0; at < statements.length && !run.isDead; at++) {
    const statement = statements[at]!;
    switch (statement.kind) {
      case 'branch':
        branch(run, statement);
        break;
      case 'loop':
        loop(run, statement.arms[0]!);
        break;
      case 'try': {
        const count = statement.finalizers ?? 0;
        attempt(run, statement, statements.slice(at + 1, at + 1 + count));
        at += count;
        break;
      }
      case 'return':
      case 'yield':
      case 'throw':
      case 'jump':
        leave(run, statement);
        break;
      case 'export':
        evaluate(run, statement.value);
        break;
      default:
        evaluate(run, statement);
    }
  }
}

function leave(run: Activation, exit: Exit): void {
  const { kind, value, continues } = exit;
  const given = value ? evaluate(run, value) : UNDEFINED;
  const origin = kind === 'return' && run.fn.async ? awaited(run, given) : given;
  if (run.isDead) return;
  const target = run.targets.findLast((each) => !continues || each.continues);
  if (kind === 'return' && !isCacheHit(exit, run.path, origin)) run.returns.push(run.save(origin));
  else if (kind === 'jump') target?.[continues ? 'continues' : 'breaks']!.push(run.save());
  run.stop();
}

function branch(run: Activation, { arms, breakable }: Block): void {
  const start = run.save();
  const target: JumpTarget = { breaks: [] };
  if (breakable) run.targets.push(target);
  const outcomes: Outcome[] = [];
  for (const { test, body } of arms) {
    const tested = test && evaluate(run, test);
    if (run.isDead) break;
    const before = run.save();
    outcomes.push(...run.branch(before, tested ? truthOf(tested, true) : ALWAYS, () => execute(run, body)));
    run.restore(before);
    if (tested) run.suppose(truthOf(tested, false));
    else run.isDead = true;
  }
  if (!run.isDead) outcomes.push(run.save());
  if (breakable) run.targets.pop();
  run.merge(start, target.breaks.length > 0 ? outcomes.concat(target.breaks) : outcomes);
}

/** The handler may be reached from anywhere in the body, so it has none of the body's facts. Nor has `finally`. */
function attempt(run: Activation, { arms: [body, handler] }: Block, finalizers: Statement[]): void {
  const start = run.save();
  const exits = run.returns.length;
  const ends = run.branch(start, ALWAYS, () => execute(run, body!.body));
  // With no check in the body, the handler runs on a failure of the machinery, which is none of the client's choosing.
  const hasCheck = run.narrowings - start.narrowings! > run.returns.length - exits;
  const failure = hasCheck ? ALWAYS : truthOf(unknown(handler, [], 'failure'), true);
  const failed: State = { variables: start.variables, path: start.path };
  if (handler) ends.push(...run.branch(failed, failure, () => execute(run, handler.body)));
  if (finalizers.length > 0)
    run.branch({ variables: (ends[0] ?? start).variables, path: start.path }, ALWAYS, () =>
      execute(run, finalizers),
    );
  run.merge(start, ends);
}

function loop(run: Activation, { body }: Arm): void {
  const [head, ...rest] = body;
  const element = head?.kind === 'assign' && head.value.kind === 'element' ? head : undefined;
  if (!element) return void repeat(run, roundsOf(run, head), () => execute(run, body));
  const items = asList(evaluate(run, (element.value as Element).value));
  repeat(run, items, (item) => {
    assign(run, element.target, item);
    execute(run, rest);
  });
}

/** `for (let i = 0; i < ids.length; i++)` has a round for each id, in which `ids[i]` is the typical one. */
function roundsOf(run: Activation, test: Statement | undefined): List {
  const [counter, bound] = test?.kind === 'operation' && test.operator === '<' ? test.operands : [];
  const start = counter?.kind === 'ref' ? run.get(counter.variable) : undefined;
  const size =
    start?.kind === 'constant' && start.value === 0 && bound?.kind === 'member'
      ? evaluate(run, bound)
      : undefined;
  if (size?.kind !== 'size') return list([UNDEFINED]);
  assign(run, counter!, unknown(counter));
  const { whenEmpty, whenFilled } = asList(size.of);
  return list([UNDEFINED], whenEmpty, whenFilled);
}

/**
 * Runs a body for each item of a list, and gives what it made of them. A short list that is known in full is unrolled.
 * Any other is run on its typical item, so what each round has established holds of every item afterwards.
 */
export function repeat(run: Activation, items: List, body: (item: Origin) => Origin | void): Origin[] {
  if (run.isDead) return [];
  const start = run.save();
  const target: Required<JumpTarget> = { breaks: [], continues: [] };
  const round = (item: Origin): Origin => {
    const before = run.save();
    target.continues = [];
    const ends = run.branch(before, ALWAYS, () => body(item));
    return run.merge(before, [...ends, ...target.continues]);
  };
  run.targets.push(target);
  const results: Origin[] = [];
  if (items.items.length === 0 || (items.isExact && items.items.length <= LIMITS.unrolledItems)) {
    for (const item of items.items) if (!run.isDead) results.push(round(item));
    run.merge(start, [...(run.isDead ? [] : [run.save()]), ...target.breaks]);
  } else {
    const item = oneOf(items.items);
    const pass = (from: State): Outcome[] => run.branch(from, items.whenFilled, () => round(item));
    const skipped = (): Outcome[] => run.branch(start, items.whenEmpty, () => undefined);
    const marks = [run.events.length, run.returns.length] as const;
    let ends = pass(start);
    if (ends[0] && carriesOver(start, ends[0])) {
      // A later round sees what an earlier one assigned.
      run.merge(start, [start, ...ends]);
      [run.events.length, run.returns.length, target.breaks.length] = [...marks, 0];
      ends = pass({ variables: run.save().variables, path: start.path });
    }
    results.push(...ends.map(({ value }) => value));
    // `return true` at one of the client's items says nothing of the others.
    if (item.kind === 'input')
      for (const early of run.returns.slice(marks[1])) if (early.value === TRUE) early.path = start.path;
    // A `break` has seen only some of the items, so its facts are about one row, or else about nothing.
    const ofOne = ({ path }: State): State['path'] => {
      if (item.kind !== 'row' && item.kind !== 'column') return start.path;
      const fact = substitute(all(factsSince(path, start.path)), (origin) => witnessOf(origin, target));
      return { fact, before: start.path };
    };
    run.merge(start, [
      ...ends,
      ...skipped(),
      ...target.breaks.map((each) => ({ ...each, path: ofOne(each) })),
    ]);
  }
  run.targets.pop();
  return results;
}

function carriesOver(start: State, end: State): boolean {
  return start.variables.some((before, position) => {
    const after = end.variables[position]!;
    if (!before || after === before) return false;
    const options = after.kind === 'choice' ? after.options.map(({ origin }) => origin) : [after];
    return options.some(({ kind }) => kind === 'input' || kind === 'column');
  });
}
