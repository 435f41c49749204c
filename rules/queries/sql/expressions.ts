import type { A_Expr, BoolExpr, Node, SubLink } from 'libpg-query';
import type { Term } from '../../calls/flow/frame.js';
import { bare, calledName, namesIn, view, within } from '../../tables/postgres/syntax.js';
import { all, any, ANY_ROW, either, unread, type ColumnRef, type Predicate } from '../predicate.js';
import type { Query } from '../query.js';
import { EITHER, LOST } from './markers.js';
import type { Rendered, Value } from './render.js';

const EQUALITY = /^(?:==?|<=>)$/;
/** Functions whose result names the same rows as their argument. */
const SAME_VALUE = /^(?:lower|upper|btrim|trim)$/;
/** Functions that make rows of a list. */
export const UNPACKS = /^(?:unnest|jsonb?_(?:each|array_elements(?:_text)?))$/;
export const UNREAD_PART = 'a part of its SQL could not be read';

/** A column of rows that the statement itself spells out, as `VALUES`, `unnest($1)` and `EXCLUDED` do. */
export interface Given {
  nodes: Node[];
  many?: boolean;
}

/** What the expressions of a statement may refer to. */
interface Surroundings {
  /** The queries of a subquery. */
  queries(select: Node): Query[];
  given(column: ColumnRef): Given | undefined;
  /** The values of a subquery that reads no table. */
  listed(select: Node): Given | undefined;
  /** Reads a bound value that stands where a condition does. */
  embedded(value: Term): Predicate;
}

/** Turns the conditions and values of one statement into predicates and terms. */
export class Expressions {
  /** The parser folds names to lower case. */
  readonly #spellings = new Map<string, string>();

  constructor(
    private readonly sql: Rendered,
    private readonly around: Surroundings,
  ) {
    for (const [word] of sql.text.matchAll(/\b\w*(?:[a-z][A-Z]|[A-Z][a-z])\w*/g))
      this.#spellings.set(word.toLowerCase(), word);
  }

  spelt(name: string): string {
    return new RegExp(`\\b${name.replace(/\W/g, '.')}\\b`).test(this.sql.text)
      ? name
      : (this.#spellings.get(name) ?? name);
  }

  condition(node: Node | undefined): Predicate {
    const { BoolExpr, A_Expr, SubLink, FuncCall, ParamRef, ColumnRef, BooleanTest } = view(bare(node));
    if (BoolExpr) return this.#combined(BoolExpr);
    if (A_Expr) return this.#compared(A_Expr);
    if (SubLink) return this.#subquery(SubLink);
    if (BooleanTest?.booltesttype === 'IS_TRUE') return this.condition(BooleanTest.arg);
    if (FuncCall && calledName(node) === EITHER) return either(this.#possible(FuncCall.args));
    const value = ParamRef && this.bound(node)?.term;
    if (value) return this.around.embedded(value);
    return (ColumnRef ?? FuncCall) && mentionsLost(node) ? unread(UNREAD_PART) : ANY_ROW;
  }

  /** What it says of a column that it is equal to an expression. */
  equality(column: ColumnRef, expr: Node | undefined, many = false): Predicate {
    const node = bare(expr);
    const { SubLink, A_ArrayExpr, A_Const } = view(node);
    const other = this.column(node);
    const given = other ? this.around.given(other) : SubLink && this.around.listed(SubLink.subselect!);
    if (given) return any(given.nodes.map((one) => this.equality(column, one, many || given.many)));
    if (column.name.includes(LOST)) return unread('the name of a column could not be read');
    if (other && !many)
      return other.name.includes(LOST)
        ? { kind: 'equals', column }
        : { kind: 'link', left: column, right: other };
    if (SubLink) return this.#selected(column, SubLink.subselect!);
    if (A_ArrayExpr?.elements) return this.#oneOf(column, A_ArrayExpr.elements);
    if (A_Const?.isnull) return { kind: 'null', column, at: this.sql.origin };
    const bound = this.bound(node);
    if (bound?.isNull) return { kind: 'null', column, at: bound.term };
    // `tenant_id = COALESCE($1, tenant_id)` is no condition at all when the value is null.
    if (within(node, 'ColumnRef').length > 0) return mentionsLost(node) ? unread(UNREAD_PART) : ANY_ROW;
    return { kind: 'equals', column, value: this.valueOf(node), many };
  }

  column(expr: Node | undefined): ColumnRef | undefined {
    const node = bare(expr);
    const { ColumnRef, FuncCall } = view(node);
    if (FuncCall?.args?.length === 1 && SAME_VALUE.test(calledName(node)!))
      return this.column(FuncCall.args[0]);
    const [name, of] = namesIn(ColumnRef?.fields).reverse();
    if (name === undefined) return undefined;
    return { name: this.spelt(name), of: of === undefined || of.includes(LOST) ? undefined : this.spelt(of) };
  }

  bound(node: Node | undefined): Value | undefined {
    return this.sql.values[(view(bare(node)).ParamRef?.number ?? 0) - 1];
  }

  /** The one bound value that an expression is made of: `$1`, `lower($1)` or `COALESCE($1, title)`. */
  valueOf(node: Node | undefined): Term | undefined {
    const column = this.column(node);
    const given = column && this.around.given(column);
    if (given) return given.nodes.length === 1 ? this.valueOf(given.nodes[0]) : undefined;
    const { CaseExpr, A_Expr } = view(bare(node));
    const [only, ...others] = (CaseExpr ?? A_Expr) ? [] : within(node, 'ParamRef', 'SubLink');
    return only && others.length === 0 ? this.sql.values[only.number! - 1]?.term : undefined;
  }

  #combined({ boolop, args = [] }: BoolExpr): Predicate {
    if (boolop === 'OR_EXPR') return any(this.#possible(args));
    if (boolop !== 'AND_EXPR') return ANY_ROW;
    // `$1 IS NULL AND tenant_id IS NULL` is the branch on which the tenant is null.
    const asksValue = args.some((arg) => {
      const { lexpr, rexpr } = view(arg).A_Expr ?? {};
      return this.bound(lexpr) && this.bound(rexpr)?.isNull;
    });
    const parts = args.map((arg) => this.condition(arg));
    return all(parts.map((part) => (asksValue && part.kind === 'null' ? { ...part, at: undefined } : part)));
  }

  /** An arm that is `FALSE` or `1 = 0` adds no rows. */
  #possible(arms: Node[] = []): Predicate[] {
    return arms.filter((arm) => !isFalse(arm)).map((arm) => this.condition(arm));
  }

  #compared({ kind, name, lexpr, rexpr }: A_Expr): Predicate {
    if (!EQUALITY.test(namesIn(name).at(-1) ?? '')) return ANY_ROW;
    const items = view(rexpr).List?.items ?? [];
    const column = this.#tableColumn(lexpr);
    switch (kind) {
      case 'AEXPR_OP':
      case 'AEXPR_NOT_DISTINCT':
        return this.#pair(lexpr, rexpr);
      case 'AEXPR_OP_ANY':
        return column ? this.equality(column, rexpr, true) : ANY_ROW;
      case 'AEXPR_IN':
        if (!column) return any(items.map((item) => this.#pair(lexpr, item)));
        return items.length === 1 && this.bound(items[0])
          ? this.equality(column, items[0], true)
          : this.#oneOf(column, items);
      default:
        return ANY_ROW;
    }
  }

  #tableColumn(node: Node | undefined): ColumnRef | undefined {
    const column = this.column(node);
    return column && !this.around.given(column) ? column : undefined;
  }

  /** `meta ->> 'boardId'` narrows the rows as a column would, and is never taken for a key. */
  #jsonField(node: Node | undefined): ColumnRef | undefined {
    const { name, lexpr } = view(bare(node)).A_Expr ?? {};
    const column = namesIn(name)[0] === '->>' ? this.#tableColumn(lexpr) : undefined;
    return column && { ...column, name: `${column.name} field` };
  }

  #oneOf(column: ColumnRef, items: Node[]): Predicate {
    if (items.every((item) => view(bare(item)).A_Const))
      return { kind: 'equals', column, many: items.length > 1 };
    return any(items.map((item) => this.equality(column, item)));
  }

  /** `(a, b) = ($1, $2)` compares item by item. */
  #pair(left: Node | undefined, right: Node | undefined): Predicate {
    const [lefts, rights] = [view(left).RowExpr?.args, view(right).RowExpr?.args];
    if (lefts && rights) return all(lefts.map((item, at) => this.#pair(item, rights[at])));
    const [column, other] = [this.#tableColumn(left) ?? this.#jsonField(left), this.#tableColumn(right)];
    // `= NULL` is never true, so it is not the test that `IS NULL` is.
    if ([left, right].some((side) => view(bare(side)).A_Const?.isnull)) return ANY_ROW;
    if (column) return this.equality(column, right);
    return other ? this.equality(other, left) : ANY_ROW;
  }

  #subquery({ subLinkType, testexpr, operName, subselect }: SubLink): Predicate {
    if (subLinkType === 'EXISTS_SUBLINK') return this.#selected(undefined, subselect!);
    if (subLinkType !== 'ANY_SUBLINK' || !EQUALITY.test(namesIn(operName).at(-1) ?? '=')) return ANY_ROW;
    const [first] = view(testexpr).RowExpr?.args ?? [testexpr];
    const column = this.#tableColumn(first);
    return column ? this.equality(column, { SubLink: { subselect } }) : ANY_ROW;
  }

  #selected(column: ColumnRef | undefined, select: Node): Predicate {
    const queries = this.around.queries(select);
    if (queries.length === 0 && column) return { kind: 'equals', column };
    // A count has a row whether or not any matches.
    const isAlways = (query: Query): boolean => !column && query.result?.shape === 'summary';
    return any(queries.map((query) => (isAlways(query) ? ANY_ROW : { kind: 'subquery', column, query })));
  }
}

function mentionsLost(node: Node | undefined): boolean {
  return within(node, 'ColumnRef').some(({ fields }) => namesIn(fields).at(-1)!.includes(LOST));
}

function isFalse(node: Node): boolean {
  const { A_Const, A_Expr } = view(node);
  if (A_Const?.boolval) return !A_Const.boolval.boolval;
  const [left, right] = [A_Expr?.lexpr, A_Expr?.rexpr].map((side) => view(side).A_Const?.ival);
  const isEquality = A_Expr?.kind === 'AEXPR_OP' && namesIn(A_Expr.name)[0] === '=';
  return isEquality && !!left && !!right && left.ival !== right.ival;
}
