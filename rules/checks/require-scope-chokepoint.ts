import { INSERT_STEP, STARTS_QUERY } from '../adapters/data/vocabulary.js';
import type { SiteServices } from '../provenance/services.js';
import { callGiven, callOf, describePlace, mayReturn, unwrap } from '../program/nodes.js';
import { matchesAny } from '../program/wildcards.js';
import { leaves } from '../values/read/control.js';
import type { Gap } from '../model/report.js';
import { nameOf } from '../facts/names.js';
import type { Call, Expr, Fn, Node, Statement, Variable } from '../facts/syntax.js';
import type { SourceUnit } from '../facts/unit.js';
import { atCall, type Problem } from './problem.js';
import { actor, listed } from './support/wording.js';

export function chokepointProblemsIn(services: SiteServices, unit: SourceUnit): Problem[] {
  const { builders, scopes } = services.config.chokepoint;
  if (builders.length === 0) return [];
  const calls = [...unit.calls].flatMap(([name, found]) => (matchesAny(builders, name) ? found : []));
  return calls.flatMap((call): Problem[] => {
    const run = new BuilderTrail(services).unscopedRun(call);
    if (!run) return [];
    const scope = scopes.length > 0 ? listed(scopes) : 'a scope function';
    return [
      {
        ...atCall(call),
        rule: 'require-scope-chokepoint',
        fault: `${actor(call.owner)} makes a builder that can run without passing ${scope} (${describePlace(run)}).`,
        advice: `Hand it to ${scope} first, on every branch.`,
      },
    ];
  });
}

/** A name that nothing calls would leave the rule with nothing to say, and look like a pass. */
export function chokepointGaps({ config, program }: SiteServices): Gap[] {
  const missing = config.chokepoint.builders.filter(
    (name) => !name.includes('*') && program.calls(name).length === 0,
  );
  return missing.map((name) => ({
    file: config.file?.split(/[\\/]/).at(-1) ?? '.',
    line: 1,
    kind: 'unused-setting',
    reason: `chokepoint.builders names ${name}, and nothing calls it`,
  }));
}

/** Follows one builder through chains, variables and returns, to wherever it may run. */
class BuilderTrail {
  readonly #seen = new Set<Variable | Fn>();

  constructor(private readonly services: SiteServices) {}

  /** A place where the builder that this expression holds may run unscoped. */
  unscopedRun(start: Expr): Node | undefined {
    const { end, links } = chainFrom(start);
    if (links.some((link) => INSERT_STEP.test(link.name) || this.#scopesReceiver(link))) return undefined;
    if (links.some(({ name }) => STARTS_QUERY.test(name))) return end;
    const { parent } = end;
    if (parent.kind === 'arm' || parent.kind === 'function') return undefined;
    if (parent.kind === 'choice' || (parent.kind === 'operation' && /^(?:\?\?|\|\|)$/.test(parent.operator)))
      return this.unscopedRun(parent);
    if (parent.kind === 'assign' && parent.target.kind === 'ref')
      return this.#inVariable(parent.target.variable, parent);
    if (parent.kind === 'return') return this.#inCallers(end);
    const given = parent.kind === 'call' ? callGiven(end) : undefined;
    if (!given) return end;
    if (this.#scopesArgument(given, end, [])) return undefined;
    // A helper such as `applyFilters(builder)` adds to it, and may give it back.
    const inner = this.#parametersFor(given, end).map((variable) =>
      this.#inVariable(variable, undefined, true),
    );
    return inner.find(Boolean) ?? this.unscopedRun(given);
  }

  #inVariable(variable: Variable, since: Node | undefined, isLent = false): Node | undefined {
    if (this.#seen.size === this.#seen.add(variable).size) return undefined;
    const isScoping = (statement: Statement): boolean => this.#scopes(statement, variable, []);
    for (const read of variable.reads) {
      if (isLent && chainFrom(read).end.parent.kind === 'return' && !read.owner.async) continue;
      const run = isPrecededBy(read, isScoping, since) ? undefined : this.unscopedRun(read);
      if (run) return run;
    }
    return undefined;
  }

  /** An async function runs the builder that it returns. Another leaves it to its callers. */
  #inCallers(returned: Expr): Node | undefined {
    const fn = returned.owner;
    if (matchesAny(this.services.config.chokepoint.builders, fn.name)) return undefined;
    if (this.#seen.size === this.#seen.add(fn).size) return undefined;
    const { hops, isOpen } = this.services.graph.resolvedCallers(fn);
    if (fn.async ?? isOpen) return returned;
    return hops.map(({ at }) => this.unscopedRun(at)).find(Boolean);
  }

  /** Whether a statement, on every way through it, scopes the builder in a variable or inserts through it. */
  #scopes(statement: Statement, variable: Variable, open: Variable[]): boolean {
    const inArm = ({ body }: { body: Statement[] }): boolean =>
      body.some((inner) => this.#scopes(inner, variable, open));
    if (statement.kind === 'branch' || statement.kind === 'try') {
      const isTotal = statement.kind === 'try' || !statement.arms.at(-1)?.test;
      return isTotal && statement.arms.every((arm) => inArm(arm) || leaves(arm.body));
    }
    return variable.reads.some((read) => {
      const { end, links } = chainFrom(read);
      const given = callGiven(end);
      const isScoped =
        links.some((link) => INSERT_STEP.test(link.name) || this.#scopesReceiver(link)) ||
        (given !== undefined && this.#scopesArgument(given, end, open));
      return isScoped && alwaysRunsIn(read, statement);
    });
  }

  /** `builder.applyScope()`, or `builder.modify(applyScope)`. */
  #scopesReceiver({ name, args }: Call): boolean {
    const { scopes } = this.services.config.chokepoint;
    return (
      matchesAny(scopes, name) || (name === 'modify' && !!args[0] && matchesAny(scopes, nameOf(args[0])))
    );
  }

  #scopesArgument(call: Call, argument: Expr, open: Variable[]): boolean {
    if (matchesAny(this.services.config.chokepoint.scopes, call.name)) return true;
    const parameters = this.#parametersFor(call, argument);
    const scopesAtOnce = (variable: Variable): boolean => {
      if (open.includes(variable)) return false;
      const { body } = variable.owner;
      const at = body.findIndex((statement) => this.#scopes(statement, variable, [...open, variable]));
      return at >= 0 && !body.slice(0, at).some(mayReturn);
    };
    return parameters.length > 0 && parameters.every(scopesAtOnce);
  }

  #parametersFor(call: Call, argument: Expr): Variable[] {
    const position = call.args.findIndex((arg) => unwrap(arg) === unwrap(argument));
    return this.services.flow
      .callees({ expr: call })
      .flatMap(({ fn }) => fn.unit.variable(fn.parameters[position]?.slot) ?? []);
  }
}

/** The method calls that are chained onto an expression, and the expression that they make. */
function chainFrom(start: Expr): { end: Expr; links: Call[] } {
  const links: Call[] = [];
  for (let end = start; ;) {
    const { parent } = end;
    const link = parent.kind === 'member' ? callOf(parent) : undefined;
    if (link) links.push(link);
    else if (parent.kind !== 'cast') return { end, links };
    end = link ?? (parent as Expr);
  }
}

/** Whether a statement that passes a test runs before a node on every way to it, and after `since`. */
function isPrecededBy(node: Node, test: (statement: Statement) => boolean, since: Node | undefined): boolean {
  for (let at = node; at.parent !== at; at = at.parent) {
    const { parent } = at;
    if (parent.kind !== 'arm' && parent.kind !== 'function') continue;
    const before = parent.body.slice(0, Math.max(0, parent.body.indexOf(at as Statement)));
    const from = before.indexOf(since as Statement);
    if (before.slice(from + 1).some(test)) return true;
    if (from >= 0) return false;
  }
  return false;
}

function alwaysRunsIn(node: Node, statement: Statement): boolean {
  let at = node;
  while (at !== statement && !/^(?:arm|function|choice|operation)$/.test(at.kind)) at = at.parent;
  return at === statement && !/^(?:choice|operation|function)$/.test(at.kind);
}
