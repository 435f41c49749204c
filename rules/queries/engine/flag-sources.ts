import { Mention } from '../../facts/keys.js';
import type { Assign, Call, Expr, Member, Property, Variable } from '../../facts/syntax.js';
import { unique } from '../../support/collections.js';
import type { TableServices } from '../../tables/services.js';
import { argumentAt } from '../../calls/flow/frame.js';
import { resultOperands } from '../../calls/flow/values.js';
import { constantValue } from '../../program/definitions.js';
import { globalName, unwrap } from '../../program/nodes.js';

/** Calls that answer yes or no, where a schema's `z.boolean()` describes a field. */
const QUESTION = /^(?:(?:is|has|can|should)(?:[A-Z]|$)|includes|some|every|test|startsWith|endsWith)/;

/** The members of objects and classes that are a bypass flag, by name or by a computed key. */
export function flagProperties({ program, config, flow }: TableServices): Property[] {
  return config.bypassFlags.flatMap((flag) => {
    const declaring = program.unitsWith(Mention.text, flag);
    const isFlag = (given: Expr | undefined): boolean => {
      const value = given && unwrap(given);
      return value?.kind === 'literal' && value.value === flag;
    };
    const names = declaring.flatMap(({ topLevel }) =>
      [...topLevel.values()].filter((variable) => isFlag(constantValue(variable))).map(({ name }) => name),
    );
    const computed = unique([...declaring, ...program.unitsWithAny(Mention.read, names)]).flatMap(
      ({ properties }) => properties.get('') ?? [],
    );
    return [
      ...program.properties(flag),
      ...computed.filter(({ key }) => key && flow.keys({ expr: key }).known.includes(flag)),
    ];
  });
}

/** The assignments of a bypass flag, with `Reflect.set` and `defineProperty` as those that they amount to. */
export function flagWrites({ program, config, definitions }: TableServices): Assign[] {
  return config.bypassFlags.flatMap((flag) => {
    const setters = program.unitsWith(Mention.text, flag).flatMap(({ calls }) => calls.get('set') ?? []);
    const reflective = [...setters, ...program.calls('defineProperty')]
      .filter(({ callee, args }) => /^(?:Reflect|Object)\./.test(globalName(callee) ?? '') && args.length > 2)
      .filter(({ args }) => definitions.textOf(args[1]!) === flag);
    return [...program.writes(flag), ...reflective.map((call) => assignmentOf(call, flag))];
  });
}

function assignmentOf({ args, start, end, parent, owner }: Call, name: string): Assign {
  // These nodes hold copies of the call's positions.
  owner.unit.version.observe();
  const given = args[2]!;
  const descriptor = given.kind === 'object' ? given.properties : [];
  const value = descriptor.find((item) => item.kind === 'property' && item.name === 'value')?.value ?? given;
  const target: Member = { kind: 'member', object: args[0]!, name, end, parent, owner };
  return { kind: 'assign', target, value, start, end, parent, owner };
}

export function mayBeTrue({ definitions, flow }: TableServices, value: Expr): boolean {
  const found = definitions.of(value);
  if (found.kind === 'literal') return Boolean(found.value) && typeof found.value !== 'string';
  if (found.kind !== 'call') return !/^(?:object|array|function|template)$/.test(found.kind);
  return (
    QUESTION.test(found.name) ||
    globalName(found.callee) === 'Boolean' ||
    flow.callees({ expr: found }).length > 0
  );
}

/** The object literals that an expression may be. Value flow leaves data out, so this goes by what is written. */
export function literalsAt(services: TableServices, start: Expr): Expr[] {
  const found = new Set([services.definitions.of(start)]);
  for (const expr of found)
    for (const source of sourcesOf(services, expr)) found.add(services.definitions.of(source));
  return [...found].filter(({ kind }) => kind === 'object');
}

function sourcesOf(services: TableServices, expr: Expr): Expr[] {
  const { flow, definitions } = services;
  switch (expr.kind) {
    case 'choice':
      return [expr.then, expr.else];
    case 'operation':
      return resultOperands(expr);
    case 'element': {
      const list = definitions.of(expr.value);
      return list.kind === 'array' ? list.items : [];
    }
    case 'ref':
      // What a helper does to its argument is replayed where it is called by name.
      return expr.variable.parameter
        ? argumentsFor(services, expr.variable, ({ callee }) => !definitions.functionOf(callee))
        : expr.variable.writes.map(({ value }) => value);
    case 'member': {
      const object = unwrap(expr.object);
      if (object.kind !== 'ref' || !object.variable.parameter)
        return (flow.fieldTerms(expr, undefined) ?? []).map((term) => term.expr);
      return argumentsFor(services, object.variable, () => true)
        .map((argument) => definitions.of(argument))
        .flatMap((bag) => (bag.kind === 'object' ? bag.properties : []))
        .flatMap((item) => (item.kind === 'property' && item.name === expr.name ? (item.value ?? []) : []));
    }
    default:
      return [];
  }
}

function argumentsFor(
  { flow }: TableServices,
  { owner, parameter }: Variable,
  isWanted: (call: Call) => boolean,
): Expr[] {
  const position = owner.parameters.indexOf(parameter!);
  return flow
    .sightings(owner)
    .flatMap(({ at, args }) =>
      at.kind === 'call' && args && isWanted(at) ? argumentAt(args, position).exprs : [],
    );
}
