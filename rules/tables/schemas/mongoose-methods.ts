import type { Expr, Fn } from '../../facts/syntax.js';
import { callGiven, receiverOf, rewrap } from '../../program/nodes.js';
import type { ProgramServices } from '../../program/services.js';
import { mongooseTableOf } from './mongoose-models.js';

/** What `this` is in a function that a schema gives to its model, or to its rows. */
export interface Self {
  is: 'model' | 'row';
  /** Null in a plugin, which serves any schema. */
  table: string | null;
}

const KINDS: Record<string, Self['is']> = {
  statics: 'model',
  static: 'model',
  methods: 'row',
  method: 'row',
};

export function mongooseSelfOf(fn: Fn, services: ProgramServices): Self | undefined {
  const { program, definitions } = services;
  const [name = '', schema] = registrationOf(fn) ?? [];
  if (!schema || !Object.hasOwn(KINDS, name)) return undefined;
  const made = definitions.of(schema);
  const model = program.calls('model').find(({ args }) => args[1] && definitions.of(args[1]) === made);
  const table = model && mongooseTableOf(model, services)?.table;
  const isPlugin = made.kind === 'ref' && /schema/i.test(made.variable.parameter?.name ?? '');
  return table || isPlugin ? { is: KINDS[name]!, table: table ?? null } : undefined;
}

/** `schema.statics.name = fn`, `schema.statics = { fn }`, `schema.static('name', fn)` or `new Schema(fields, { statics })`. */
function registrationOf(fn: Fn): [kind: string, schema: Expr | undefined] | undefined {
  const { parent } = rewrap(fn);
  const given = parent.kind === 'property' && parent.parent.kind === 'object' ? parent.parent : fn;
  const call = callGiven(given);
  if (call) return [call.name, receiverOf(call)];
  const holder = rewrap(given).parent;
  if (holder.kind === 'property' && holder.parent.kind === 'object')
    return [holder.name, callGiven(holder.parent)];
  if (holder.kind !== 'assign' || holder.target.kind !== 'member') return undefined;
  const list = given === fn ? holder.target.object : holder.target;
  return list.kind === 'member' ? [list.name, list.object] : undefined;
}
