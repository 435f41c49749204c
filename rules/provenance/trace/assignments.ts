import type { Expr } from '../../facts/syntax.js';
import { unwrap } from '../../program/nodes.js';
import { mapOptions } from '../origins/choices.js';
import { struct } from '../origins/containers.js';
import { REQUEST, textOf, unknown, type Origin } from '../origins/origin.js';
import type { Activation } from './activation.js';
import { evaluate } from './expressions.js';
import { copiedBy } from './key-copies.js';
import { withItems } from './lists.js';
import { assigned, withFields } from './members.js';
import { respond } from './request.js';

export function assign(run: Activation, target: Expr, value: Origin): Origin {
  if (target.kind === 'ref') {
    if (value.kind === 'unknown') value.name ||= target.variable.name;
    run.set(target.variable, value);
  } else if (target.kind === 'member' || target.kind === 'index') {
    const holder = evaluate(run, target.object);
    const key = target.kind === 'index' ? evaluate(run, target.key) : undefined;
    const name = target.kind === 'member' ? target.name : textOf(key);
    // Koa's response is `ctx.body`, where Express has the request's.
    if (holder === REQUEST && name === 'body') respond(run, [value], false);
    const changed = (option: Origin): Origin => {
      if (option.kind === 'list') return withItems(option, [value]);
      return name === undefined
        ? assigned(run, option, copiedBy(key) ?? struct([], [unknown(target, [value])]))
        : withFields(run, option, [[name, value]]);
    };
    replace(run, target.object, holder, mapOptions(holder, changed));
  }
  return value;
}

/** Origins never change, so a change to an object gives a new version to the place that holds it. */
export function replace(run: Activation, given: Expr, before: Origin, after: Origin): void {
  const place = unwrap(given);
  if (after === before) return;
  if (place.kind === 'member') return void assign(run, place, after);
  const binding = place.kind === 'ref' ? place.variable : place.kind === 'this' ? 'this' : undefined;
  if (!binding || !run.get(binding)) return;
  run.set(binding, after);
  run.mutated.add(binding);
  // After `const body = req.body` or `{ list }`, the object has another holder.
  const source =
    binding !== 'this' && binding.writes.length === 1 ? unwrap(binding.writes[0]!.value) : undefined;
  const isAlias =
    source?.kind === 'ref' || (source?.kind === 'member' && run.values.get(source.object)?.kind !== 'input');
  if (source && isAlias && run.values.get(source)) replace(run, source, before, after);
}
