import { Mention } from '../../facts/keys.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr } from '../../facts/syntax.js';
import { callOf, receiverOf, rewrap, unitOf, unwrap } from '../../program/nodes.js';
import { unique } from '../../support/collections.js';
import { chainLinks } from '../builders/chains.js';
import type { Context } from '../context.js';

/** For `remove.run(id)`: the `db.prepare(text)` that a constant or a field holds. */
export function preparedBehind(context: Context, run: Call): Call | undefined {
  const receiver = context.library.sql?.binders?.includes(run.name) ? receiverOf(run) : undefined;
  return receiver && unwrap(receiver).kind !== 'call' ? preparedIn(context, receiver) : undefined;
}

/** Whether a statement is kept, and every use of it is a call that runs it. */
export function isOnlyRunElsewhere(context: Context, call: Call): boolean {
  const uses = usesOf(context, call);
  return uses.length > 0 && uses.every((use) => runOf(context, use));
}

/** The names of the calls that run the project's kept statements. */
export function runNames(context: Context): string[] {
  const prepared = context.library.sql?.binders ? context.services.program.calls('prepare') : [];
  return prepared.flatMap((call) => usesOf(context, call)).flatMap((use) => runOf(context, use)?.name ?? []);
}

function preparedIn({ services }: Context, holder: Expr): Call | undefined {
  const { definitions } = services;
  const defined = definitions.of(holder);
  const made = defined.kind === 'member' ? assignedTo(defined, (expr) => definitions.of(expr)) : defined;
  const first = made && chainLinks(made).find(({ name }) => name !== 'pluck' && name !== 'raw');
  return first?.name === 'prepare' ? first : undefined;
}

/** `this.remove`, or `this.statements.remove`, where one assignment sets the field. */
function assignedTo(read: Expr, defined: (expr: Expr) => Expr): Expr | undefined {
  if (read.kind !== 'member') return undefined;
  const holder = unwrap(read.object);
  if (holder.kind === 'this') {
    const [write, ...others] = unitOf(read).writes.get(read.name) ?? [];
    return write && others.length === 0 ? defined(write.value) : undefined;
  }
  const object = assignedTo(holder, defined);
  const members = object?.kind === 'object' ? object.properties : [];
  const value = members.findLast((item) => item.kind === 'property' && item.name === read.name)?.value;
  return value && defined(value);
}

function runOf(context: Context, use: Expr): Call | undefined {
  const { parent } = rewrap(use);
  const call = parent.kind === 'member' ? callOf(parent) : undefined;
  return call && preparedBehind(context, call) && call;
}

/** The reads, in any file, of the constant or the field that keeps a prepared statement. */
function usesOf(context: Context, call: Call): Expr[] {
  if (call.name !== 'prepare' || !context.library.sql?.binders) return [];
  const { parent } = rewrap(call);
  const target = parent.kind === 'assign' ? parent.target : undefined;
  const name = target ? nameOf(target) : parent.kind === 'property' ? parent.name : '';
  if (!name) return [];
  const isLocal = target?.kind === 'ref' && call.owner !== unitOf(call).main;
  const units = isLocal ? [] : context.services.program.unitsWith(Mention.read, name);
  const through = (read: Expr): Expr[] => {
    const { parent: holder } = read;
    if (holder.kind === 'export' || (holder.kind === 'assign' && holder.target === read)) return [];
    return holder.kind === 'assign' && holder.target.kind === 'ref' ? holder.target.variable.reads : [read];
  };
  const reads = [
    ...(target?.kind === 'ref' ? target.variable.reads : []),
    ...units.flatMap((unit) => unit.reads.get(name) ?? []),
  ];
  return unique(reads.flatMap(through)).filter((read) => preparedIn(context, read) === call);
}
