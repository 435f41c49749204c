/**
 * The small language that every file is lowered to. Destructuring, imports, `switch`, JSX and parameter
 * properties are all rewritten into these few forms, so that the census has little syntax to know.
 */
import type { Span } from '../model/report.js';
import type { SourceUnit } from './unit.js';
import type { Parameter, Signature, TypeNode } from './type-syntax.js';

/** Filled in when a summary is unpacked; never stored. */
interface Links {
  parent: Node;
  /** The function whose call runs this node. Top-level code is owned by the module's own function. */
  owner: Fn;
}

export interface Literal extends Links {
  kind: 'literal';
  /** Missing for `undefined`. */
  value?: string | number | boolean | null;
}

/** A template string or a concatenation: `parts` has one more item than `values`. */
export interface Template extends Links {
  kind: 'template';
  parts: string[];
  values: Expr[];
}

export interface Ref extends Links {
  kind: 'ref';
  slot: number;
  variable: Variable;
}

export interface Global extends Links {
  kind: 'global';
  name: string;
}

export interface This extends Links {
  kind: 'this' | 'super';
}

export interface Member extends Links {
  kind: 'member';
  object: Expr;
  name: string;
  optional?: true;
  /** The offset just past the name. */
  end: number;
}

export interface Index extends Links {
  kind: 'index';
  object: Expr;
  key: Expr;
}

/** One item of an iterable, as `for...of` yields it. */
export interface Element extends Links {
  kind: 'element';
  value: Expr;
}

/** A tagged template is a call whose only argument is the template. */
export interface Call extends Links, Span {
  kind: 'call';
  callee: Expr;
  args: Expr[];
  form?: 'new' | 'tagged' | 'jsx';
  typeArgs?: TypeNode[];
  /** The member's name, or the name that a plain callee was declared or exported under. */
  name: string;
}

export interface Wrapper extends Links {
  kind: 'spread' | 'await';
  value: Expr;
}

export interface Cast extends Links {
  kind: 'cast';
  value: Expr;
  type: TypeNode;
}

/** `const { a, ...rest } = value`. */
export interface Rest extends Links {
  kind: 'rest';
  value: Expr;
  without: string[];
}

/** A member of an object literal or of a class. */
export interface Property extends Links, Span {
  kind: 'property';
  /** Empty when `key` is computed. */
  name: string;
  key?: Expr;
  value?: Expr;
  accessor?: 'get' | 'set';
  type?: TypeNode;
  optional?: true;
  static?: true;
  private?: true;
  decorators?: Expr[];
}

export interface ObjectLiteral extends Links, Span {
  kind: 'object';
  properties: (Property | Wrapper)[];
}

export interface ArrayLiteral extends Links {
  kind: 'array';
  items: Expr[];
}

export interface Choice extends Links {
  kind: 'choice';
  /** Missing where either side may be taken for a reason that is not written down. */
  test?: Expr;
  then: Expr;
  else: Expr;
}

/** Operators that the census does not model are `other`, and keep their operands for their effects. */
export interface Operation extends Links {
  kind: 'operation';
  operator: '&&' | '||' | '??' | 'default' | '!' | '==' | '!=' | '<' | ',' | 'delete' | 'jsx' | 'other';
  operands: Expr[];
  /** Written `==` or `!=`, so that `null` equals `undefined`. */
  loose?: true;
  /** For some `other` operators, which one it is. `keys` gives the keys of a `for…in`. */
  symbol?: 'typeof' | 'plus' | 'minus' | 'in' | 'instanceof' | 'keys';
}

export interface Assign extends Links, Span {
  kind: 'assign';
  target: Expr;
  value: Expr;
  declares?: true;
}

/** The namespace of another module, from `import`, `import()` or `require`. */
export interface ModuleRef extends Links {
  kind: 'module';
  /** Missing where it is computed. */
  specifier?: string;
  start: number;
}

export interface Fn extends Links, Span, Signature {
  kind: 'function';
  /** The name it is declared, assigned or stored under; empty for an anonymous callback. */
  name: string;
  nameStart: number;
  body: Statement[];
  arrow?: true;
  async?: true;
  /** Abstract or ambient. */
  bodiless?: true;
  /** A leading directive such as `use server`. */
  pragma?: string;
  /** The variable by which a named function expression calls itself. */
  selfSlot?: number;
  overloads?: (Signature & { nameStart: number })[];
  unit: SourceUnit;
  readonly returned: Expr[];
}

export interface Class extends Links, Span {
  kind: 'class';
  name: string;
  extends?: Expr;
  /** The `extends` and `implements` clauses as types. */
  heritage: TypeNode[];
  construct: Fn;
  properties: Property[];
  decorators?: Expr[];
}

export type Expr =
  | Literal
  | Template
  | Ref
  | Global
  | This
  | Member
  | Index
  | Element
  | Call
  | Wrapper
  | Cast
  | Rest
  | ObjectLiteral
  | ArrayLiteral
  | Choice
  | Operation
  | Assign
  | ModuleRef
  | Fn
  | Class;

/** `branch` takes its first arm whose test holds; `try` has the body, then the handler if there is one. */
export interface Block extends Links {
  kind: 'branch' | 'loop' | 'try';
  arms: Arm[];
  /** A `switch`, which a `break` leaves. */
  breakable?: true;
  /** How many of the statements after a `try` are its `finally`. */
  finalizers?: number;
}

export interface Arm extends Links {
  kind: 'arm';
  test?: Expr;
  body: Statement[];
}

export interface Exit extends Links {
  kind: 'return' | 'yield' | 'throw' | 'jump';
  value?: Expr;
  /** The jump is a `continue`. */
  continues?: true;
}

/** `name` is `=` for `module.exports`, and `*` for `export * from`. */
export interface Export extends Links {
  kind: 'export';
  name: string;
  value: Expr;
  start: number;
}

export type Statement = Expr | Block | Exit | Export;
export type Node = Statement | Arm | Property;

export interface Variable {
  name: string;
  type?: TypeNode;
  /** The rest is filled in when a summary is unpacked. */
  owner: Fn;
  parameter?: Parameter;
  /** The named function expression that it stands for. */
  self?: Fn;
  readonly reads: Ref[];
  readonly writes: Assign[];
}

/** Fields that unpacking adds, and that lowering therefore leaves out. */
type Unpacked = keyof Links | 'variable' | 'unit' | 'returned';
type Draft<T> = T extends Call ? Omit<T, Unpacked | 'name'> : T extends Node ? Omit<T, Unpacked> : never;

export function draft<T extends Node>(fields: Draft<T>): T {
  return fields as unknown as T;
}
