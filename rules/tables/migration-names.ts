import { keysOf } from '../calls/flow/keys.js';
import type { Expr } from '../facts/syntax.js';
import { LIMITS } from '../model/limits.js';
import { globalName, receiverOf } from '../program/nodes.js';
import type { ProgramServices } from '../program/services.js';
import { unique } from '../support/collections.js';
import { isPosition, ITEM, locate } from '../values/locate.js';
import { UNREAD_NAME } from './sql-script.js';

/**
 * Every text that a value of a migration takes, as a loop goes over its list or a helper is called again.
 * What cannot be read is `UNREAD_NAME`.
 */
export function textsIn(
  services: ProgramServices,
  expr: Expr,
  path: readonly string[] = [],
  depth = 0,
): string[] {
  const { definitions, program } = services;
  const { known, open } = path.length === 0 ? keysOf(definitions, expr) : { known: [], open: true };
  if (!open) return known.filter((key) => typeof key === 'string');
  if (depth > LIMITS.keyDepth) return [UNREAD_NAME];
  const { root, path: rest } = locate({ expr }, path);
  const [step = '', ...inside] = rest;
  const each = (exprs: Expr[], inner: readonly string[]): string[] =>
    unique(exprs.flatMap((one) => textsIn(services, one, inner, depth + 1)));
  const defined = definitions.of(root);
  if (defined !== root) return each([defined], rest);
  if (root.kind === 'literal' && rest.length === 0) return [String(root.value)];
  if (root.kind === 'spread') return each([root.value], [ITEM, ...rest]);
  if (root.kind === 'array' && isPosition(step)) return each(root.items, inside);
  if (root.kind === 'template' && rest.length === 0)
    return filledIn(root.parts, root.values, (one) => each([one], []));
  if (root.kind === 'ref' && root.variable.parameter && root.variable.owner.name) {
    const { owner, parameter } = root.variable;
    const calls = program.calls(owner.name).filter(({ callee }) => definitions.functionOf(callee) === owner);
    const given = calls.flatMap(({ args }) => args[owner.parameters.indexOf(parameter)] ?? []);
    if (given.length > 0) return each(given, rest);
  }
  if (root.kind === 'call' && step === ITEM) {
    const receiver = receiverOf(root);
    if (receiver && /^(?:filter|reverse|slice|sort)$/.test(root.name)) return each([receiver], rest);
    const object =
      globalName(root.callee)?.startsWith('Object.') && root.args[0] && definitions.of(root.args[0]);
    const members = object && object.kind === 'object' ? object.properties : [];
    const half = root.name === 'entries' ? inside.shift() : root.name === 'keys' ? '0' : '1';
    if (members.length > 0 && members.every((member) => member.kind === 'property'))
      return half === '0'
        ? members.map(({ name }) => name)
        : each(
            members.map(({ value }) => value!),
            inside,
          );
  }
  return [UNREAD_NAME];
}

/** A name that a template uses twice has the same text in both places, and several lists go in step. */
function filledIn(parts: string[], values: Expr[], textsOf: (value: Expr) => string[]): string[] {
  const lists = values.map(textsOf);
  const rounds = Math.max(1, ...lists.map(({ length }) => length));
  const textAt = (at: number, round: number): string => {
    const list = lists[at]!;
    return list.length === 1 ? list[0]! : list.length === rounds ? list[round]! : UNREAD_NAME;
  };
  return Array.from({ length: rounds }, (_, round) =>
    parts.reduce((text, part, at) => text + textAt(at - 1, round) + part),
  );
}
