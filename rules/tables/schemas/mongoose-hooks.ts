import type { Call, Expr, Fn, Variable } from '../../facts/syntax.js';
import { callGiven, receiverOf, unwrap } from '../../program/nodes.js';
import type { ProgramServices } from '../../program/services.js';
import { append } from '../../support/collections.js';
import { isPosition, locate } from '../../values/locate.js';
import type { TableScope } from '../table-scope.js';
import { flagOption, functionBehind, listedIn } from './syntax.js';
import { scopesOfHook } from './tenant-hooks.js';

const SCHEMA_METHODS = ['pre', 'plugin', 'add'];
const EVERY_SCHEMA = 'every schema';

/** A schema where it is made, a plugin's parameter, or all schemas at once. */
type Holder = Expr | Variable | typeof EVERY_SCHEMA;

/** Finds what is done to each Mongoose schema: directly, by its plugins, and by helpers that are given it. */
export class SchemaCalls {
  readonly #calls = new Map<Holder, Call[]>();

  constructor(private readonly services: ProgramServices) {
    for (const call of SCHEMA_METHODS.flatMap((name) => services.program.calls(name))) {
      const receiver = receiverOf(call);
      if (receiver) append(this.#calls, this.#holderOf(receiver), call);
    }
  }

  /** `isWhole` is false where a plugin could not be read, and may have added fields. */
  of(schema: Expr): { made: Expr; uses: Call[]; isWhole: boolean } {
    const made = this.#made(schema);
    const holders = new Set<Holder>([made, EVERY_SCHEMA, ...this.#helpersGiven(made)]);
    const uses: Call[] = [];
    let isWhole = true;
    for (const holder of holders) {
      for (const call of this.#calls.get(holder) ?? []) {
        uses.push(call);
        if (call.name !== 'plugin') continue;
        const plugin = functionBehind(this.services.definitions, call.args[0]);
        if (!plugin) isWhole &&= this.#isGeneral(call.args[0]);
        else for (const parameter of parameterOf(plugin, 0)) holders.add(parameter);
      }
    }
    return { made, uses, isWhole };
  }

  scopesIn(uses: Call[]): TableScope[] {
    const { definitions } = this.services;
    return uses.flatMap(({ name, args }) => {
      const fn = name === 'pre' ? functionBehind(definitions, args.at(-1)) : undefined;
      // `{ query: false }` makes it a hook of the document alone.
      if (!fn || flagOption(definitions, args[1], 'query') === false) return [];
      const runsBefore = this.#events(args[0]!);
      return scopesOfHook(this.services, { fn, runsBefore, isOptions });
    });
  }

  /** A package's plugin, such as one that paginates, knows nothing of tenants unless its name says so. */
  #isGeneral(plugin: Expr | undefined): boolean {
    const { definitions, program } = this.services;
    const found = plugin && definitions.of(plugin);
    const module = found?.kind === 'member' ? found.object : found;
    const target = module?.kind === 'module' ? program.resolve(module) : undefined;
    return target?.kind === 'package' && !/tenan/i.test(target.name);
  }

  /** A name, a pattern, a list of either, or each item of such a list in a loop. */
  #events(given: Expr): (event: string) => boolean {
    const { definitions } = this.services;
    const { root, path } = locate({ expr: given });
    const items = listedIn(definitions, path.every(isPosition) ? root : given);
    const patterns = items.flatMap((item) => regExpOf(item) ?? []);
    const names = items.map((item) => definitions.textOf(item));
    return (event) => names.includes(event) || patterns.some((pattern) => pattern.test(event));
  }

  #holderOf(receiver: Expr): Holder {
    const made = this.#made(receiver);
    if (made.kind === 'ref' && made.variable.parameter) return made.variable;
    const module = made.kind === 'member' && made.name === 'default' ? made.object : made;
    return module.kind === 'module' && module.specifier === 'mongoose' ? EVERY_SCHEMA : made;
  }

  /** Looks through `schema.plugin(a).index(b)`, which gives the schema again. */
  #made(schema: Expr): Expr {
    const seen = new Set<Expr>();
    let expr = this.services.definitions.of(schema);
    while (expr.kind === 'call' && !expr.form && expr.name !== 'createForClass' && !seen.has(expr)) {
      seen.add(expr);
      const receiver = receiverOf(expr);
      if (!receiver) break;
      expr = this.services.definitions.of(receiver);
    }
    return expr;
  }

  /** The parameters in which `applyTenancy(schema)` and its like receive it. */
  #helpersGiven(made: Expr): Variable[] {
    let holder: Expr['parent'] = made.parent;
    while (holder.kind === 'cast') holder = holder.parent;
    const reads =
      holder.kind === 'assign' && holder.target.kind === 'ref' ? holder.target.variable.reads : [];
    return reads.flatMap((read) => {
      const call = callGiven(read);
      const helper = call && this.services.definitions.functionOf(call.callee);
      return helper
        ? parameterOf(
            helper,
            call.args.findIndex((arg) => unwrap(arg) === read),
          )
        : [];
    });
  }
}

function parameterOf(fn: Fn, position: number): Variable[] {
  const variable = fn.unit.variable(fn.parameters[position]?.slot);
  return variable ? [variable] : [];
}

/** `this.getOptions()` or `this.options`. */
function isOptions(expr: Expr): boolean {
  return (
    (expr.kind === 'call' || expr.kind === 'member') && /^(?:getOptions|options|\$locals)$/.test(expr.name)
  );
}

function regExpOf(expr: Expr): RegExp | undefined {
  const [text] = expr.kind === 'operation' ? expr.operands : [];
  // Only plain words, anchors and groups are run, so a pattern in analysed code cannot stall the analysis.
  const [, source, flags] =
    /^\/((?:[\w^$|()]|\?:)*)(?:\.\*)?\/(i?)$/.exec(text?.kind === 'literal' ? String(text.value) : '') ?? [];
  try {
    return source === undefined ? undefined : new RegExp(source, flags);
  } catch {
    return undefined;
  }
}
