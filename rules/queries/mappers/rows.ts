import type { Frame, Term } from '../../calls/flow/frame.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr, Node, Ref } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { ADDERS, ITEM_METHODS, SAME_ITEMS } from '../../program/built-ins.js';
import { callGiven, callOf, globalName, receiverOf, rewrap, thisClass, unwrap } from '../../program/nodes.js';
import { uniqueBy } from '../../support/collections.js';
import { isIdName } from '../../support/names.js';
import type { Relation } from '../../tables/table-schema.js';
import { calleesOf } from '../../values/callees.js';
import { isPosition, locate } from '../../values/locate.js';
import { meaningOf, type Context } from '../context.js';
import type { Source } from '../query.js';
import { definedSource } from '../sources.js';
import { alternativesOf } from './alternatives.js';
import { associationNames, associationOf } from './associations.js';
import { modelsBehind, namedModel, ownModel, receiverIn, tableOfType } from './models.js';
import { targetsOf } from './targets.js';

/** One of the mapper's rows, by how it came to be. */
export interface Row {
  source: Source;
  /** The `new`, or the maker, that made it in sight. Without one it was loaded. */
  made?: { call: Call; frame: Frame | undefined };
  /** A method that is a data call itself has made it, and answers for storing it. */
  isDeferred?: boolean;
  /** It is only a reference to the row with this id. */
  id?: Term;
}

/** Each row that a value, or an item of a list, may be. */
export function rowsBehind(context: Context, term: Term): Row[] {
  const rows = new Tracer(context).of(term);
  return uniqueBy(rows, (row) => row.made?.call ?? row.id?.expr ?? `${row.isDeferred} ${row.source.table}`);
}

/** A row that reached this point by a way that cannot be followed, as `req.user` does, is known by its name. */
export function rowsNamed(context: Context, expr: Expr): Row[] {
  const isUntyped = context.services.types
    .of(expr)
    .every(({ kind }) => /^(?:any|unknown|other|undefined|null)$/.test(kind));
  const source = isUntyped ? namedModel(context, nameOf(expr)) : undefined;
  return source ? [{ source }] : [];
}

/** Goes back from a value to the calls that loaded or made it, through lists, maps and helpers. */
class Tracer {
  readonly #seen: Term[] = [];

  constructor(private readonly context: Context) {}

  of(term: Term): Row[] {
    const isSeen = this.#seen.some(({ expr, frame }) => expr === term.expr && frame === term.frame);
    if (isSeen || this.#seen.push(term) > LIMITS.rowSteps) return [];
    const { root, path, frame } = locate(term);
    const fields = path.filter((name) => !isPosition(name) && !/^(?:rows|items)$/.test(name));
    const rows = this.#ofRoot({ expr: root, frame });
    const traced = fields.length > 0 ? rows.flatMap((row) => this.#related(row, fields)) : rows;
    if (traced.some(({ source }) => source.table)) return traced;
    const declared = tableOfType(this.context, this.context.services.types.of(term.expr));
    return declared ? [{ ...traced[0], source: declared }] : traced;
  }

  #each(exprs: (Expr | undefined)[], frame: Frame | undefined): Row[] {
    return exprs.flatMap((expr) =>
      expr ? this.of({ expr: expr.kind === 'spread' ? expr.value : expr, frame }) : [],
    );
  }

  #related({ source }: Row, fields: string[]): Row[] {
    const { catalogue } = this.context.services;
    const schema = fields.reduce(
      (holder, name) =>
        catalogue.schemaOf(holder?.relation(name)?.target ?? populated(holder?.foreignKey(name))),
      catalogue.schemaOf(source.table),
    );
    return schema ? [{ source: { table: schema.name } }] : [];
  }

  #ofRoot(term: Term): Row[] {
    const { expr, frame } = term;
    switch (expr.kind) {
      case 'call':
        return [...this.#ofCall(expr, frame), ...this.#added(rewrap(expr).parent, frame)];
      case 'array':
        return [...this.#each(expr.items, frame), ...this.#added(rewrap(expr).parent, frame)];
      case 'this':
      case 'super': {
        if (thisClass(expr)?.static) return [];
        const given = receiverIn(expr, frame);
        const rows = given ? this.of(given) : [];
        return rows.length > 0 ? rows : ownModel(this.context, expr);
      }
      case 'ref': {
        const rows = alternativesOf(term).flatMap((other) => this.of(other));
        const declared =
          rows.length > 0 ? undefined : tableOfType(this.context, this.context.services.types.of(expr));
        return declared ? [{ source: declared }] : [...rows, ...this.#handedOver(expr, frame)];
      }
      default:
        return alternativesOf(term).flatMap((other) => this.of(other));
    }
  }

  /** What is put into the list or the map that a variable is given. */
  #added(holder: Node, frame: Frame | undefined): Row[] {
    if (holder.kind !== 'assign' || holder.target.kind !== 'ref' || !isCollection(holder.value)) return [];
    return holder.target.variable.reads.flatMap(({ parent }) => {
      const call = parent.kind === 'member' ? callOf(parent) : undefined;
      const first = call && ADDERS.get(call.name);
      return first === undefined ? [] : this.#each(call!.args.slice(first), frame);
    });
  }

  /** In `Hive.inBatches(options, (hives) => ...)`, a model's own method hands its callback rows of that model. */
  #handedOver({ variable: { parameter, owner } }: Ref, frame: Frame | undefined): Row[] {
    const call = parameter && parameter === owner.parameters[0] ? callGiven(owner) : undefined;
    const receiver = call && receiverOf(call);
    return receiver
      ? modelsBehind(this.context, { expr: receiver, frame }).map(({ source }) => ({ source }))
      : [];
  }

  #ofCall(call: Call, frame: Frame | undefined): Row[] {
    const { context } = this;
    const { services, library } = context;
    const { rowMethods, steps, assigners } = library.mapper!;
    const receiver = receiverOf(call);
    const [first] = call.args;
    if (isCollection(call)) return this.#each([first], frame);
    const own = this.#ofLibraryCall(call, frame);
    if (own.length > 0 || call.form) return own;
    // What a row's own write gives is the row as it is now stored.
    if (meaningOf(rowMethods, call.name) && !services.definitions.functionOf(call.callee))
      return this.#each([receiver], frame).map(({ source }) => ({ source }));
    const keepsRows =
      !!(meaningOf(steps, call.name) ?? assigners?.includes(call.name)) ||
      [ITEM_METHODS, SAME_ITEMS].some((names) => names.has(call.name)) ||
      call.name === 'getItems';
    const kept = keepsRows ? this.#each([receiver], frame) : [];
    if (kept.length > 0) return kept;
    if (call.name === 'assign' || call.name === 'wrap') return this.#each([first], frame);
    if (call.name === 'map' && first?.kind === 'function') return this.#each(first.returned, frame);
    return calleesOf(services, call, frame).flatMap((callee) => {
      const declared = tableOfType(context, services.types.resolve(callee.fn.returns, callee.fn.unit));
      const rows = this.#each(callee.fn.returned, callee);
      return rows.length > 0 || !declared ? rows : [{ source: declared }];
    });
  }

  #ofLibraryCall(call: Call, frame: Frame | undefined): Row[] {
    const { context } = this;
    const { methods, makers, references } = context.library.mapper!;
    const receiver = receiverOf(call);
    const modelsIn = (expr: Expr | undefined): Source[] =>
      expr ? modelsBehind(context, { expr, frame }).map(({ source }) => source) : [];
    if (call.form === 'new' || makers?.includes(call.name))
      return modelsIn(call.form ? call.callee : receiver).map((source) => ({
        source,
        made: { call, frame },
      }));
    const [first, second] = call.args.map((expr) => ({ expr, frame }));
    if (references?.includes(call.name) && first) {
      const source = second ? definedSource(context, first) : modelsIn(receiver)[0];
      return source ? [{ source, id: second ?? first }] : this.of(first);
    }
    if (associationNames(context).has(call.name)) {
      return this.#each([receiver], frame).flatMap(({ source }) => {
        const association = associationOf(context, call, frame, source.table);
        return association ? { source: { table: association.table } } : [];
      });
    }
    const method = meaningOf(methods, call.name);
    const targets = method ? targetsOf(context, call, frame) : [];
    return targets.map(({ source }) => ({ source, isDeferred: method!.deferred }));
  }
}

/** A key that has no field of its own beside it is replaced by the row when that is loaded. */
function populated(relation: Relation | undefined): string | undefined {
  return relation && !isIdName(relation.column ?? '') ? relation.target : undefined;
}

function isCollection(expr: Expr): boolean {
  const made = unwrap(expr);
  return (
    made.kind === 'array' || (made.kind === 'call' && /^(?:Map|Set)$/.test(globalName(made.callee) ?? ''))
  );
}
