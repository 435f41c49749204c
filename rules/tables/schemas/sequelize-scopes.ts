import type { Call, Expr } from '../../facts/syntax.js';
import { chainNames } from '../../program/nodes.js';
import type { ProgramServices } from '../../program/services.js';
import type { TableScope } from '../table-scope.js';
import { decoratorCalls, decoratorName } from './decorators.js';
import { modelCalled, modelFor, type SequelizeModel } from './sequelize-models.js';
import { functionBehind, listedIn, membersOf, option } from './syntax.js';
import { scopesOfHook } from './tenant-hooks.js';

const HOOKS = [
  ...['beforeFind', 'beforeCount', 'beforeValidate', 'beforeCreate', 'beforeSave'],
  ...['beforeBulkCreate', 'beforeBulkUpdate', 'beforeBulkDestroy', 'beforeBulkRestore'],
];

/** Gives each model its default scope, its named scopes and the hooks that add the tenant. */
export function addSequelizeScopes(models: SequelizeModel[], services: ProgramServices): void {
  const { program, definitions } = services;
  const joinsWithAnd = program
    .properties('whereMergeStrategy')
    .some(({ value }) => value && definitions.textOf(value) === 'and');
  const scope = (name: string, filter: Expr | undefined): TableScope => ({
    name,
    label: name === 'defaultScope' ? 'the default scope' : `the scope ${name}`,
    isDefault: name === 'defaultScope',
    filter,
    member: 'where',
    yields: !joinsWithAnd,
  });
  const membersIn = (object: Expr | undefined): [string, Expr | undefined][] =>
    object
      ? membersOf(definitions, object).flatMap((member) => (member ? [[member.name, member.value]] : []))
      : [];

  for (const { table, definition, options } of models) {
    const classes = definition.kind === 'class' ? definitions.lineage(definition) : [];
    const decorated = (name: RegExp): Expr | undefined =>
      classes.flatMap((node) => decoratorCalls(node, name))[0]?.args[0];
    const fallback = option(definitions, options, 'defaultScope') ?? decorated(/^DefaultScope$/);
    const hooks = [
      ...membersIn(option(definitions, options, 'hooks')),
      ...classes
        .flatMap(({ properties }) => properties)
        .flatMap(({ decorators = [], value }) =>
          decorators.map((item): [string, Expr | undefined] => [
            decoratorName(item).replace(/^B/, 'b'),
            value,
          ]),
        ),
    ];
    table.scopes.push(
      ...(fallback ? [scope('defaultScope', fallback)] : []),
      ...membersIn(option(definitions, options, 'scopes') ?? decorated(/^Scopes$/)).map((named) =>
        scope(...named),
      ),
      ...hooks.flatMap(([event, hook]) => hookScopes(services, event, hook)),
    );
  }
  for (const call of program.calls('addScope')) {
    const name = call.args[0] && definitions.textOf(call.args[0]);
    if (name) modelFor(models, modelCalled(call, services))?.table.scopes.push(scope(name, call.args[1]));
  }
  for (const call of ['addHook', ...HOOKS].flatMap((name) => program.calls(name))) {
    const event = call.name === 'addHook' ? call.args[0] && definitions.textOf(call.args[0]) : call.name;
    const scopes = hookScopes(services, event ?? '', call.args.at(-1));
    for (const { table } of scopes.length > 0 ? hookedBy(models, call, services) : [])
      table.scopes.push(...scopes);
  }
}

/** A hook on the connection runs for every model. */
function hookedBy(models: SequelizeModel[], call: Call, services: ProgramServices): SequelizeModel[] {
  const receiver = modelCalled(call, services);
  const model = modelFor(models, receiver);
  if (model) return [model];
  return receiver && /^sequelize/i.test(chainNames(receiver)[0] ?? '') ? models : [];
}

function hookScopes(services: ProgramServices, event: string, hooks: Expr | undefined): TableScope[] {
  if (!HOOKS.includes(event)) return [];
  return listedIn(services.definitions, hooks).flatMap((hook) => {
    const fn = functionBehind(services.definitions, hook);
    if (!fn) return [];
    const isOptions = (expr: Expr): boolean =>
      expr.kind === 'ref' && /^(?:options|opts)$/.test(expr.variable.parameter?.name ?? '');
    const runsBefore = (other: string): boolean => other === event;
    return scopesOfHook(services, { fn, runsBefore, isOptions }).map((scope) => ({
      ...scope,
      offWith: [...(scope.offWith ?? []), { option: 'hooks', is: false }],
    }));
  });
}
