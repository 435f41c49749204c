import type { Span } from '../model/report.js';
import type { Expr } from './syntax.js';

/** A declared type, as far as the census reads types without a checker. */
export type TypeNode =
  | { kind: 'keyword'; name: Keyword }
  | { kind: 'text'; value: string }
  /** `name` may be dotted. `from` is the specifier of an `import('...')` type. */
  | { kind: 'name'; name: string; args?: TypeNode[]; from?: string }
  | { kind: 'typeof'; name: string }
  | { kind: 'shape'; slot: number }
  | { kind: 'union' | 'intersection'; types: TypeNode[] }
  | { kind: 'array'; element: TypeNode }
  | { kind: 'indexed'; object: TypeNode; key: string }
  | ({ kind: 'signature' } & Signature)
  /** Mapped, conditional and other types that only a checker can read. */
  | { kind: 'other' };

export type Keyword = 'any' | 'unknown' | 'undefined' | 'null' | 'never' | 'object' | 'primitive';

export interface Parameter extends Span {
  /** Empty for a destructuring pattern. */
  name: string;
  type?: TypeNode;
  /** Marked `?`, or given a default. */
  optional?: true;
  rest?: true;
  /** The variable that holds it; missing in a signature with no body. */
  slot?: number;
  default?: Expr;
  decorators?: Expr[];
}

export interface Signature {
  parameters: Parameter[];
  /** The offset just past the last parameter, or past the opening parenthesis. */
  parametersEnd: number;
  returns?: TypeNode;
}

export interface ShapeMember extends Span {
  name: string;
  type?: TypeNode;
  optional?: true;
}

/** An interface body or a type literal. */
export interface Shape extends Span {
  name: string;
  members: ShapeMember[];
  extends?: TypeNode[];
  /** Has an index signature, so that any member may be there. */
  open?: true;
}

export interface TypeDeclaration {
  name: string;
  parameters?: string[];
  type: TypeNode;
}
