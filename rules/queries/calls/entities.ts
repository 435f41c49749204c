import type { DataLibrary, RepositoryStyle } from '../../adapters/data/library.js';
import { nameOf } from '../../facts/names.js';
import type { Expr } from '../../facts/syntax.js';
import type { Term } from '../../calls/flow/frame.js';
import { receiverOf, thisClass, unitOf, unwrap } from '../../program/nodes.js';
import type { Type } from '../../program/types/type.js';
import { matchesAny } from '../../program/wildcards.js';
import { meaningOf, type Context } from '../context.js';
import type { Source } from '../query.js';
import { definedSource, sourceOf } from '../sources.js';
import { locate } from '../../values/locate.js';
import { describeLimit, LIMITS } from '../../model/limits.js';

/** The entity whose repository, or whose class, a value is. Its table is null where it could not be read. */
export function entityBehind(context: Context, term: Term, above: Expr[] = []): Source | undefined {
  const { services, library } = context;
  const { sources, extenders } = holdersOf(library);
  const { expr: written, frame } = locate(term).source;
  const expr = services.definitions.of(written);
  const inner = (other: Expr | undefined): Source | undefined => {
    if (!other || above.includes(expr)) return undefined;
    if (above.length < LIMITS.entityDepth)
      return entityBehind(context, { expr: other, frame }, [...above, expr]);
    services.gap(above[0]!, 'limit', describeLimit('entityDepth'));
    return undefined;
  };
  if (expr.kind === 'class') return definedSource(context, { expr });
  if (expr.kind === 'call' && sources.includes(expr.name) && expr.args[0]) {
    const entity = { expr: expr.args[0], frame };
    return repositoryIn(context, services.types.of(expr)) ?? looseSource(context, entity);
  }
  const original = expr.kind === 'call' && meaningOf(extenders, expr.name);
  if (original) return inner(original === 'receiver' ? receiverOf(expr) : expr.args[0]);
  const declared =
    repositoryIn(context, services.types.of(term.expr)) ?? repositoryIn(context, services.types.of(expr));
  if (declared?.table) return declared;
  switch (expr.kind) {
    case 'choice':
      return inner(expr.then) ?? inner(expr.else) ?? declared;
    case 'operation':
      return inner(expr.operands.at(-1)) ?? declared;
    case 'ref':
      return inner(expr.variable.writes.find(({ value }) => value.kind !== 'literal')?.value) ?? declared;
    case 'this': {
      // `getRepository(Document).extend({ find() { this... } })`, or a static method of the entity.
      const self = thisClass(expr);
      const holder = expr.owner.parent.parent.parent;
      return (
        (self?.static
          ? inner(self.class)
          : holder.kind === 'call' && meaningOf(extenders, holder.name)
            ? inner(holder)
            : undefined) ?? declared
      );
    }
    case 'member':
      return inner(fieldValue(context, expr)) ?? declared;
    case 'call':
      return inner(services.definitions.functionOf(expr.callee)?.returned[0]) ?? declared;
    default:
      return declared;
  }
}

/** A mapper's models are injected, declared and looked up as repositories are. */
function holdersOf({
  repositories,
  mapper,
}: DataLibrary): Pick<RepositoryStyle, 'sources' | 'types' | 'extenders'> {
  return repositories ?? { sources: mapper?.sources ?? [], types: mapper?.types ?? [] };
}

/** Entities are also handed round in a table of their names, as in `entities['Document']`. */
function looseSource(context: Context, entity: Term): Source {
  const source = sourceOf(context, entity);
  const named =
    source.table === null &&
    !source.candidates &&
    context.services.catalogue.schemaOf(nameOf(unwrap(entity.expr)));
  return named ? { table: named.name } : source;
}

/** What a field of `this` is given: by a decorator that injects it, a getter or an assignment. */
function fieldValue({ services, library }: Context, read: Expr & { kind: 'member' }): Expr | undefined {
  const self = read.object.kind === 'this' ? thisClass(read) : undefined;
  const property = self && services.definitions.classMember(self.class, read.name, self.static);
  const parameter = self?.class.construct.parameters.find(({ name }) => name === read.name);
  const injected = [...(property?.decorators ?? []), ...(parameter?.decorators ?? [])].find(
    (decorator) => decorator.kind === 'call' && holdersOf(library).sources.includes(decorator.name),
  );
  if (property?.accessor && property.value?.kind === 'function') return property.value.returned[0];
  return injected ?? (self && unitOf(read).writes.get(read.name)?.[0]?.value);
}

function repositoryIn(context: Context, types: Type[]): Source | undefined {
  const { library } = context;
  const repository = types
    .flatMap((type) => (type.kind === 'object' ? type.libraries : type.kind === 'library' ? [type] : []))
    .find(
      (type) =>
        holdersOf(library).types.includes(type.name) && matchesAny(library.packages, type.package ?? ''),
    );
  return repository && (entityOfType(context, repository.args()[0] ?? []) ?? { table: null });
}

/** The entity that a declared type, or a list of it, is. */
function entityOfType(context: Context, types: Type[]): Source | undefined {
  for (const type of types) {
    const found =
      type.kind === 'collection'
        ? entityOfType(context, type.items())
        : type.kind === 'object' && type.declarations[0] && 'construct' in type.declarations[0]
          ? definedSource(context, { expr: type.declarations[0] })
          : undefined;
    if (found) return found;
  }
  return undefined;
}

/** The entity that a value is an instance of: by its type, or by the call that loaded or made it. */
export function entityOfValue(context: Context, term: Term, depth = 0): Source | undefined {
  const { root, frame } = locate(term);
  const { types } = context.services;
  const declared = entityOfType(context, types.of(term.expr));
  if (declared ?? depth > LIMITS.entityDepth) return declared;
  const inner = (expr: Expr | undefined): Source | undefined =>
    expr && entityOfValue(context, { expr, frame }, depth + 1);
  if (root.kind === 'array') return inner(root.items[0]);
  if (root.kind === 'ref')
    return inner(root.variable.writes.find(({ value }) => value.kind !== 'literal')?.value);
  if (root.kind !== 'call') return undefined;
  const receiver = receiverOf(root);
  const [first] = root.args;
  return (
    (first && definedSource(context, { expr: first, frame })) ??
    (receiver && entityBehind(context, { expr: receiver, frame })) ??
    inner(context.services.flow.callees({ expr: root, frame })[0]?.fn.returned.at(-1)) ??
    inner(first?.kind === 'function' ? first.returned[0] : root.name === 'assign' ? first : receiver)
  );
}
