/** How a file mentions a name. A key is one of these prefixes followed by the name. */
export const Mention = {
  /** `x.name`, an imported name or a destructured one. */
  read: '.',
  /** `x.name = ...`. */
  write: '=',
  call: '(',
  /** A member of an object literal or a class; the name is empty when it is computed. */
  property: '{',
  function: 'f',
  /** A function-typed member of an interface or a type literal. */
  signature: ':',
  decorator: '@',
  export: '>',
  /** Extended or implemented. */
  heritage: '<',
  /** A declared interface or type alias. */
  type: 't',
  /** The value of a string constant, which may be used as a computed key. */
  text: '"',
  /** A name that the file does not declare. */
  global: 'g',
  /** A fact about the whole file: one of `Trait`. */
  trait: '!',
} as const;

export type Mention = (typeof Mention)[keyof typeof Mention];

export const Trait = {
  directives: 'directives',
  pragma: 'pragma',
  /** Uses another module's namespace as a value. */
  namespace: 'namespace',
  /** Holds code that no analysis can follow: `eval`, or a computed `import()`. */
  dynamic: 'dynamic',
  /** Lists the members of something, and has another module's namespace to list. */
  listing: 'listing',
  /** Calls a computed member, at once or through a variable. */
  computedCall: 'computed call',
} as const;
