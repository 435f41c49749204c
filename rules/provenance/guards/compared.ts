import type { Expr } from '../../facts/syntax.js';
import { callGiven, callOf } from '../../program/nodes.js';
import { isIdName } from '../../tables/names.js';
import { isPosition, ITEM, locate, type Place } from '../../values/place.js';
import { Guard, type Knowledge } from './guard.js';
import { isTest } from './settled.js';
import { subjectOf } from './subject.js';

const MAX_RETURNS = 2;
const MAX_ALIASES = 6;

/** The guards that prove a row by a check of its own id, or of a parent that it points at. */
export function parentGuards(knowledge: Knowledge, table: string | null, row: Place): Guard[] {
  const { catalogue } = knowledge.services;
  const keys = catalogue.schemaOf(table)?.relations.filter(({ column }) => column) ?? [];
  return [{ column: 'id', name: undefined }, ...keys].flatMap(({ column = '', name }) => {
    const subject = subjectOf(catalogue, table, column);
    const paths = subject ? [[column], ...(name ? [[name, 'id']] : [])] : [];
    return paths.map((path) => new Guard(knowledge, { ...row, path: [...row.path, ...path] }, subject));
  });
}

/** Whether the row that a call loads has its tenant compared, or its parent checked, before any other use. */
export function isComparedBeforeUse(knowledge: Knowledge, result: Expr, table: string | null): boolean {
  const { graph, tenancy } = knowledge.services;
  let isCompared = false;
  const passes = (guarded: boolean): boolean => {
    isCompared ||= guarded;
    return guarded;
  };

  const isHarmless = (expr: Expr, returns: number, aliases: number): boolean => {
    const { parent } = expr;
    const guard = (path: string[] = []): Guard => new Guard(knowledge, locate({ expr }, path));
    const isChecked = (): boolean => {
      const place = locate({ expr });
      const row = { ...place, path: place.path.filter(isPosition) };
      return passes(
        [guard(), ...parentGuards(knowledge, table, row)].some((each) => each.before(expr, undefined)),
      );
    };
    if (parent.kind === 'await' || parent.kind === 'cast') return isHarmless(parent, returns, aliases);
    if (parent.kind === 'member') {
      const call = callOf(parent);
      const [callback] = call?.args ?? [];
      if (tenancy.isTenantKey(parent.name) && !call) return passes(isComparison(parent)) || true;
      // An id shows nothing of the row, and the check itself needs one.
      if (!call && isIdName(parent.name)) return isChecked() || true;
      if (!call) return isHarmless(parent, returns, aliases);
      if (call.name === 'then' || call.name === 'catch')
        return locate({ expr: call }).root === locate({ expr }).root && isHarmless(call, returns, aliases);
      const keeps =
        /^(?:filter|find)$/.test(call.name) && callback?.kind === 'function' ? callback.returned : [];
      return (
        passes(
          keeps.length > 0 && keeps.every((test) => guard([ITEM]).dominance.implies(test, true, undefined)),
        ) || isChecked()
      );
    }
    if (isChecked() || isTest(expr)) return true;
    if (parent.kind === 'assign' && parent.target.kind === 'ref') {
      return (
        aliases < MAX_ALIASES &&
        parent.target.variable.reads.every((read) => isHarmless(read, returns, aliases + 1))
      );
    }
    if (parent.kind === 'operation' && parent.operator === '??') return isHarmless(parent, returns, aliases);
    if (parent.kind === 'return' && returns < MAX_RETURNS && expr.owner.name) {
      const { hops, entries, escapes } = graph.callers(expr.owner);
      return (
        entries.length + escapes.length === 0 &&
        hops.length > 0 &&
        hops.every(({ at }) => isHarmless(at, returns + 1, aliases))
      );
    }
    const call = callGiven(expr);
    return !!call && passes(guard().passed(call, undefined));
  };

  /** The key goes into a test that holds only for the caller's rows, or into a helper that has one. */
  const isComparison = (key: Expr & { kind: 'member' }): boolean => {
    const guard = new Guard(knowledge, locate({ expr: key.object }));
    const call = callGiven(key);
    if (call && guard.passed(call, undefined)) return true;
    const test = call ?? key.parent;
    return (
      (test.kind === 'operation' || test.kind === 'call') &&
      [true, false].some((holds) => guard.dominance.implies(test, holds, undefined))
    );
  };

  return isHarmless(result, 0, 0) && isCompared;
}
