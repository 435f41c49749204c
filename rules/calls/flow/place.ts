import type { Call, Expr } from '../../facts/syntax.js';
import type { Frame } from './frame.js';

/** An expression that may hold the thing that is being followed. */
export interface Place {
  expr: Expr;
  /** The call that passed it to the function that this place is in, unless it has been stored since. */
  frame?: Frame | undefined;
  /** The registration of a listener or a hook through which it came. */
  through?: Call | undefined;
  bound?: Call | undefined;
  /** This is what a library returned for it, which may call it. */
  wrapped?: true | undefined;
  /** It is here only as any member of its object would be: by a computed key, or `Object.values`. */
  amongOthers?: true | undefined;
  /** A bound stopped the search here, for it or for a list that holds it. `expr` is then the thing itself. */
  cut?: Expr | undefined;
}

export function exprOf({ expr }: Place): Expr {
  return expr;
}

/** How it came to a place. */
export type State = Omit<Place, 'expr'>;

/** The fields are listed, here and below, because a spread gives V8 many hidden classes and slows every reader. */
export function placeAt(expr: Expr, state: State, frame = state.frame, through = state.through): Place {
  return {
    expr,
    frame,
    through,
    bound: state.bound,
    wrapped: state.wrapped,
    amongOthers: state.amongOthers,
    cut: undefined,
  };
}

/** Once stored, it no longer belongs to the call that passed it. */
export function stored({ through, wrapped, amongOthers }: State, bound: Call | undefined): State {
  return { frame: undefined, through, bound, wrapped, amongOthers };
}

/** Whether following it in one state leaves nothing to learn in another. */
export function covers(one: State, other: State): boolean {
  return (
    one.frame === other.frame &&
    one.through === other.through &&
    one.bound === other.bound &&
    one.wrapped === other.wrapped &&
    (!one.amongOthers || other.amongOthers === true)
  );
}
