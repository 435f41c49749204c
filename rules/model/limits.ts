/** A bound on the analysis. docs/limits.md is generated from these. */
export interface Limit {
  value: number;
  /** What is counted. */
  of: string;
  /** Why there is a bound. */
  reason: string;
  /** What happens when it is met. Unless that is a gap, it must show why nothing is hidden. */
  past: string;
}

export const LIMIT_TABLE = {
  // Every question
  questionSteps: {
    value: 20_000_000,
    of: 'Steps of one question, such as what a call filters by or who reaches it.',
    reason:
      'The bounds below multiply, and this one holds whatever they allow. Each question that meets it halves it for the rest.',
    past: 'A gap. Scope `unknown`, or reach `possible`.',
  },
  leastQuestionSteps: {
    value: 200_000,
    of: 'Steps that a question keeps after such halving.',
    reason: 'Ordinary questions must still be answered.',
    past: 'The same.',
  },

  // Files
  fileBytes: {
    value: 10 * 2 ** 20,
    of: 'The size of one file.',
    reason: 'A larger one is data, and parsing it would take most of the heap.',
    past: 'A gap, and exit 2 for `check`.',
  },
  syntaxDepth: {
    value: 500,
    of: 'Levels of nesting in one file. A call in a flat chain counts as two thirds of a level, so a chain may have over 700.',
    reason: 'Deeper than written code, and shallow enough for a recursive walk.',
    past: 'A gap, and exit 2 for `check`.',
  },
  plainText: {
    value: 200,
    of: 'Characters that are kept of a string with no SQL in it.',
    reason: 'Prose and embedded documents make up much of a large project.',
    past: 'In a statement, the rest counts as text that could not be read.',
  },

  // Names and types
  aliasSteps: {
    value: 200,
    of: 'Aliases and re-exports between a name and its definition.',
    reason: 'They may form a cycle.',
    past: 'The name is left to value flow.',
  },
  mixinDepth: {
    value: 8,
    of: 'Mixins applied inside one `extends`.',
    reason: 'They may call each other.',
    past: 'Inner bases are left to value flow.',
  },
  typeSteps: {
    value: 120,
    of: 'Expressions looked at to find one type.',
    reason: 'A type only narrows a search.',
    past: 'The type is unknown, which rules out nothing.',
  },
  typeDepth: {
    value: 40,
    of: 'Type aliases and bases inside one another.',
    reason: 'Only a type that names itself goes so deep.',
    past: 'The type is unknown, which rules out nothing.',
  },
  genericSteps: {
    value: 2000,
    of: 'Parts of generic types that are unfolded to find one type.',
    reason: 'A generic alias that uses another twice doubles them.',
    past: 'The type is unknown, which rules out nothing.',
  },
  inferredTypeDepth: {
    value: 24,
    of: 'Links of a validation schema whose type is inferred.',
    reason: 'A schema may name itself.',
    past: 'The type is unknown, which rules out nothing.',
  },
  unionMembers: {
    value: 64,
    of: 'Members of an intersection of unions.',
    reason: 'The unions multiply.',
    past: 'The type is unknown, which rules out nothing.',
  },

  // Value flow
  flowSteps: {
    value: 3_000_000,
    of: 'Steps of value flow inside one file.',
    reason: 'Generated code can send every function to every call.',
    past: 'A gap. Values in the file are unknown, and functions are not followed through it.',
  },
  dataTypeDepth: {
    value: 4,
    of: 'Levels of a type that are searched for a function.',
    reason: 'A type may contain itself.',
    past: 'The value is followed as if it held one.',
  },
  dataTypeParts: {
    value: 500,
    of: 'Objects and lists in a type that are searched for a function.',
    reason: 'A generic type may unfold for ever.',
    past: 'The value is followed as if it held one.',
  },
  everydayReads: {
    value: 60,
    of: 'Reads of a name before it counts as an everyday word, such as `get`.',
    reason: 'Most such reads are of rows and other data.',
    past: 'It is not looked for on what is known to be a row, a text or a list.',
  },
  dataMemberDepth: {
    value: 8,
    of: 'Members and aliases between a row and a call of an everyday word.',
    reason: 'They may form a cycle.',
    past: 'It is followed as if it held a function.',
  },
  frameDepth: {
    value: 3,
    of: 'Nested calls whose results are told apart by their arguments.',
    reason: 'Each level multiplies the contexts.',
    past: 'Callers are merged, which may report too much.',
  },
  plainObjects: {
    value: 12,
    of: 'Plain objects held by one variable or parameter.',
    reason: 'A place that holds more is a channel for data.',
    past: 'The rest are unknown, and calls on them are matched by name.',
  },
  objectVisits: {
    value: 24,
    of: 'Functions that one object or list is followed through.',
    reason: 'Past that it is being copied and walked as data.',
    past: 'Its methods are still found by name. A function in a list is `possible`.',
  },
  objectHolders: {
    value: 8,
    of: 'Objects and lists that one object is followed into.',
    reason: 'Past that it is being copied and walked as data.',
    past: 'Its methods are still found by name. A function in a list is `possible`.',
  },
  objectReaders: {
    value: 12,
    of: 'Files that read a name under which an object is stored.',
    reason: 'A common name would lead everywhere.',
    past: 'Only its own file is searched. Its methods are still found by name.',
  },
  locatorHelpers: {
    value: 2,
    of: 'Helpers that hand a key on to a service locator.',
    reason: 'Each level searches all callers.',
    past: 'The methods of the service are matched by name.',
  },
  keyDepth: {
    value: 12,
    of: 'Expressions between a computed key and its text.',
    reason: 'They may form a cycle.',
    past: 'It may be any key.',
  },
  keyTexts: {
    value: 64,
    of: 'Texts that a computed key may be.',
    reason: 'The parts of a template multiply.',
    past: 'It may be any key.',
  },

  // Callers
  routerTargets: {
    value: 8,
    of: "Targets of one call before it counts as a router's own.",
    reason: 'Whatever runs a router would seem to reach all of its handlers.',
    past: 'A request handler that it calls is reached by its route alone.',
  },
  blurredHandlers: {
    value: 16,
    of: 'Functions of a wrapper whose callers were not told apart, for each to be listed with all of those callers.',
    reason: 'A thousand routes may share one wrapper.',
    past: 'A finding lists only the entries that are known to lead to it. Its reach still counts all of them.',
  },
  listedEntries: {
    value: 200,
    of: 'Entries of one wrapper that are listed for a call under it which no request was followed to.',
    reason: 'As above.',
    past: 'As above.',
  },
  wrapperDepth: {
    value: 40,
    of: 'Wrappers that call wrappers.',
    reason: 'They may form a cycle.',
    past: 'Callers are merged, which may report too much.',
  },
  handoverDepth: {
    value: 3,
    of: 'Objects and lists around a function that is handed to a library.',
    reason: 'Each level follows another object.',
    past: 'The function counts as lost, and its reach is `possible`.',
  },
  functionHolders: {
    value: 24,
    of: 'Objects, lists and results that hold one function.',
    reason: 'Each is followed through the project.',
    past: 'Its reach is `possible`.',
  },
  listenerHelpers: {
    value: 3,
    of: 'Helpers that hand on the name of an event.',
    reason: 'Each level searches all callers.',
    past: 'The name is unknown.',
  },
  callerChainLength: {
    value: 128,
    of: 'Callers in one chain that is judged by itself.',
    reason: 'A chain may be recursive.',
    past: 'The rest are judged together, with a gap.',
  },
  callerChains: {
    value: 400,
    of: 'Chains of callers that are judged one by one.',
    reason: 'Their number doubles with each diamond of calls.',
    past: 'The rest are judged together, with a gap.',
  },
  callerSplits: {
    value: 32,
    of: 'Functions whose callers are told apart for one data call.',
    reason: 'Each adds a chain for every caller.',
    past: 'The rest are judged together, with a gap.',
  },
  mixedChains: {
    value: 16,
    of: 'Chains that stay undecided, beyond two for each split.',
    reason: "When so many do, the doubt is the function's own.",
    past: 'The rest are judged together, with a gap.',
  },

  // Entries
  handlerDepth: {
    value: 4,
    of: 'Objects and lists around a registered handler.',
    reason: 'Each level follows another object.',
    past: 'It is not an entry, and its reach is `possible`.',
  },
  registrationDepth: {
    value: 6,
    of: 'Wrappers, lists and constants around an argument of a registration.',
    reason: 'They may form a cycle.',
    past: 'The handler is left to value flow, and the label has a placeholder.',
  },
  mountDepth: {
    value: 8,
    of: 'Routers mounted inside one another.',
    reason: 'They may form a cycle.',
    past: 'The entry lacks the outer prefixes and middleware, which then prove nothing for it.',
  },
  mountsOfRouter: {
    value: 16,
    of: 'Places where one router is mounted.',
    reason: 'Each repeats all of its routes.',
    past: 'A gap. Its routes are listed under the first ones only.',
  },
  routerSteps: {
    value: 2000,
    of: 'Calls and aliases between a route and its router.',
    reason: 'They may form a cycle.',
    past: 'The entry lacks the outer prefixes and middleware, which then prove nothing for it.',
  },
  receiverSteps: {
    value: 600,
    of: 'Expressions looked at to find the package that a router comes from.',
    reason: 'A parameter leads to all of its callers.',
    past: 'The package is unknown, and the call is judged by its shape.',
  },
  receiverSources: {
    value: 4,
    of: 'Values of one variable that are asked for their package.',
    reason: 'The first few say enough.',
    past: 'The rest do not count towards its package. A handler that is not recognised is `possible`.',
  },
  decoratorDepth: {
    value: 3,
    of: 'Decorators composed of other decorators.',
    reason: 'They may form a cycle.',
    past: 'A gap. The innermost is not recognised.',
  },
  labelChoices: {
    value: 4,
    of: "Texts for one part of an entry's label.",
    reason: 'More would be unreadable.',
    past: 'The label has a placeholder.',
  },
  labelItems: {
    value: 16,
    of: "Paths or methods in an entry's label.",
    reason: 'More would be unreadable.',
    past: 'The label leaves out the rest.',
  },

  // Values
  readSteps: {
    value: 2000,
    of: 'Expressions read for one value.',
    reason: 'A value may depend on most of the program.',
    past: 'The value is unknown.',
  },
  optionSteps: {
    value: 600,
    of: "Expressions read for one call's options.",
    reason: 'They are read again for each chain of callers.',
    past: 'Scope `unknown`, and a gap.',
  },
  readDepth: {
    value: 300,
    of: 'Expressions inside one another in one reading.',
    reason: 'The stack must hold them.',
    past: 'The value is unknown. For options, a gap.',
  },
  readCallees: {
    value: 8,
    of: 'Targets of a call whose results are read.',
    reason: 'A call with more is a dispatcher.',
    past: 'The result is unknown.',
  },
  alternatives: {
    value: 16,
    of: 'Alternatives that one value is kept as.',
    reason: 'Each conditional spread doubles them.',
    past: 'They are merged, and fields that differ may be absent.',
  },
  conditions: {
    value: 8,
    of: 'Tests that are remembered for one alternative.',
    reason: 'The nearest tell why a field is missing.',
    past: 'Outer tests excuse nothing.',
  },
  mutatingHelpers: {
    value: 16,
    of: 'Helpers that hand on an object which the last of them changes.',
    reason: 'The stack must hold them.',
    past: 'The object is unknown. For options, a gap.',
  },
  texts: {
    value: 32,
    of: 'Texts that one string may be.',
    reason: 'The parts of a template multiply.',
    past: 'The text is unknown.',
  },
  textDepth: {
    value: 6,
    of: 'Templates and conditionals inside one another in a name.',
    reason: 'They may form a cycle.',
    past: 'The text is unknown.',
  },
  accessSteps: {
    value: 80,
    of: 'Aliases and members between a value and where it comes from.',
    reason: 'They may form a cycle.',
    past: 'It is equal to no other value, so it proves nothing.',
  },
  throwingHelpers: {
    value: 1,
    of: 'Helpers between a call and the `throw` that it stands for.',
    reason: 'Every call would be searched to its end.',
    past: 'The call may return, so it proves nothing.',
  },
  presenceHelpers: {
    value: 5,
    of: 'Helpers inside a check that a value is present.',
    reason: 'They may be recursive.',
    past: 'The value may be absent.',
  },
  presenceSteps: {
    value: 2000,
    of: 'Tests looked at to show that a value is present.',
    reason: 'Each helper brings its own.',
    past: 'The value may be absent.',
  },

  // Tables and queries
  columnSpreads: {
    value: 8,
    of: "Spreads inside one another in a table's columns.",
    reason: 'They may form a cycle.',
    past: 'The table may have other columns.',
  },
  optionKeyDepth: {
    value: 3,
    of: 'Spreads and helpers searched for the keys that mark an argument as options.',
    reason: 'It is asked of every call with a name such as `update`.',
    past: 'Deeper keys are no evidence. The receiver and its type still are.',
  },
  entityDepth: {
    value: 12,
    of: 'Aliases between a repository and its entity.',
    reason: 'They may form a cycle.',
    past: 'A gap for a repository. The table of an entity is unknown.',
  },
  rowSteps: {
    value: 80,
    of: 'Expressions between a row that writes itself and the call that loaded it.',
    reason: 'A helper leads to all of its results.',
    past: 'The row is known by its declared type or its name alone.',
  },
  clientAliases: {
    value: 12,
    of: 'Aliases between a call and a client that the config declares as scoping.',
    reason: 'They may form a cycle.',
    past: 'The client scopes nothing.',
  },
  builderHelpers: {
    value: 8,
    of: 'Helpers that one builder is followed through.',
    reason: 'They may be recursive.',
    past: 'What they add is unknown.',
  },
  filterDepth: {
    value: 24,
    of: 'Conditions inside one another in a filter.',
    reason: 'Helpers that build them may be recursive.',
    past: 'The condition is unknown.',
  },
  relationDepth: {
    value: 8,
    of: 'Relations inside one another in what a call loads or writes.',
    reason: 'Helpers that build them may be recursive.',
    past: 'A deeper write is unknown. Deeper rows that are loaded prove nothing.',
  },
  selectionDepth: {
    value: 4,
    of: 'Lists and objects inside one another in the fields of a result.',
    reason: 'They may form a cycle.',
    past: 'Deeper fields prove nothing.',
  },
  rowDepth: {
    value: 8,
    of: 'Lists and helpers between an insert and its rows.',
    reason: 'They may be recursive.',
    past: 'The rows are unknown.',
  },
  sqlSteps: {
    value: 5000,
    of: 'Expressions read for the text of one statement, and the pieces that it has.',
    reason: 'A fragment that is used twice at each step doubles.',
    past: 'Scope `unknown`, and a gap.',
  },
  sqlPieces: {
    value: 6000,
    of: 'Pieces of text in all the statements that one SQL text stands for.',
    reason: 'Fragments that hold each other twice double the text at each level.',
    past: 'A gap, and the query is `unknown`.',
  },
  sqlStatements: {
    value: 32,
    of: 'Different statements that one text may be. Optional conditions do not count.',
    reason: 'Choices of a table or a column multiply.',
    past: 'Scope `unknown`, and a gap.',
  },
  sqlRepairs: {
    value: 12,
    of: 'Column lists, orderings and function calls in another dialect that are left out of one statement.',
    reason: 'Each costs another parse.',
    past: 'Scope `unknown`.',
  },
  sqlTextDepth: {
    value: 6,
    of: 'Constants and helpers between a call and the start of its statement.',
    reason: 'They may form a cycle.',
    past: "A driver's call has scope `unknown`.",
  },

  // Rules
  redeliveryDepth: {
    value: 3,
    of: 'Calls between a function and the write that it exists for.',
    reason: "A service, its store and the store's helper. A deeper write is another function's purpose.",
    past: '`require-tenant-param` asks nothing of the function. The write is still judged.',
  },

  // Following input
  entrySteps: {
    value: 24_000,
    of: 'Expressions evaluated for one request entry.',
    reason: 'One route may lead into a whole workflow engine.',
    past: 'A gap. The calls that are left are judged from the query outward, and are warnings at most.',
  },
  fullyTracedEntries: {
    value: 500,
    of: 'Request entries of a project whose traces have the bounds that are given here.',
    reason: 'A census of two thousand routes must end too.',
    past: 'The steps of an entry and of a call, and the work of its proofs, are halved each time that the number doubles.',
  },
  functionSteps: {
    value: 3000,
    of: 'The same for a function that no request was followed into.',
    reason: 'Its proof is near, if it has one.',
    past: 'The call keeps the verdict of the function below, which is unproven.',
  },
  tracedDepth: {
    value: 100,
    of: 'Calls open at once in one trace.',
    reason: 'The call stack is finite.',
    past: 'As for the steps of an entry.',
  },
  tracedRecursion: {
    value: 3,
    of: 'Times that one closure is open at once in a trace.',
    reason: 'A wrapper may wrap itself, and recursion has no end.',
    past: 'The inner call gives an unknown value. Its queries were judged in the outer one.',
  },
  tracedTargets: {
    value: 6,
    of: 'Functions that one call may run, for input to be followed into them.',
    reason: 'An interface with more implementations is a plug-in point.',
    past: 'Their queries are judged from the query outward, and are warnings at most.',
  },
  tracedEvents: {
    value: 20_000,
    of: 'Queries and responses reviewed for one entry.',
    reason: 'Helpers that call each other multiply the ways to a query.',
    past: 'A gap.',
  },
  contractUses: {
    value: 4,
    of: 'Calls of one function with the same arguments that are judged for one entry.',
    reason: 'As above.',
    past: 'Later calls take the verdicts of the earlier ones.',
  },
  originOptions: {
    value: 24,
    of: 'Different origins of one value.',
    reason: 'Each later test of it looks at them all.',
    past: 'Its origin is unknown, so a write by it is a warning.',
  },
  unrolledItems: {
    value: 6,
    of: 'Items of a list in the code that a loop is run for one by one.',
    reason: 'A longer one is data.',
    past: 'The loop is run once, for any of them.',
  },
  queryCallers: {
    value: 4,
    of: 'Callers through which a filter or a table is read.',
    reason: 'Each has the query read again.',
    past: 'The filter is `unknown`.',
  },
  checkAtoms: {
    value: 40,
    of: 'Tests in the checks that relate the caller to one input, for a case that passes them to be an error.',
    reason: 'Among roles, grants and overrides, such a case is mostly one that was misread.',
    past: 'The row is unproven, so a write is a warning.',
  },
  proofWork: {
    value: 50_000,
    of: 'Facts looked at for one proof.',
    reason: 'Checks in many branches multiply.',
    past: 'The row is unproven, so a write is a warning.',
  },
  entryProofWork: {
    value: 200_000,
    of: 'The same for all the proofs of one entry.',
    reason: 'One route may lead to hundreds of queries.',
    past: 'Its other proofs get the next bound. After half as much again they are not tried, and there is a gap.',
  },
  quickProofWork: {
    value: 2000,
    of: 'The same for a proof that no finding hangs on, as of a read whose rows never leave. Those of one entry share four times as much.',
    reason: 'Authentication makes many such reads, for every entry.',
    past: 'The row is unproven.',
  },
  computingSize: {
    value: 700,
    of: 'Nodes in and below a function with no query and no session, for it to be traced.',
    reason: 'Parsers, formatters and clients are large, and are called from everywhere.',
    past: 'It is taken for a call of a package. If it may be a check, what it is given is unproven.',
  },
  computingSteps: {
    value: 300,
    of: 'Expressions evaluated in one run of such a function by itself.',
    reason: 'A small one may call itself, or its helpers many times.',
    past: 'As above.',
  },
  rehearsalSteps: {
    value: 900,
    of: 'The same for one with queries that signs nobody in, if it is named like a check or is given no input and no row.',
    reason: 'An engine of roles or of billing runs for every entry, and no proof or input comes through it.',
    past: 'Its queries are judged from the query outward, and are warnings at most. What a check is given is unproven.',
  },
  surveyedSize: {
    value: 8000,
    of: 'Nodes below a function that are searched for a query or a session.',
    reason: 'Finding what a call runs takes value flow.',
    past: 'It is taken to have neither.',
  },
  callShare: {
    value: 4,
    of: 'Calls that share the steps of a trace, if they are given neither the request nor a function. None gets fewer than a rehearsal.',
    reason: 'One call of a large subsystem must not use up the steps of its entry.',
    past: 'As for the steps of an entry, with no gap if it is given no input and no row. The code after the call is traced as usual.',
  },
  witnessFacts: {
    value: 150,
    of: 'Facts about the items of a list that are restated for one item of it.',
    reason: 'Each search of a list copies them.',
    past: 'The rest are not known of that item.',
  },
  clientSlotValues: {
    value: 8,
    of: "Values that the project stores under the name of a client's slot.",
    reason: 'Each is read to tell whose client it is.',
    past: 'The role of the client is unknown, and so is the query.',
  },
  idleSteps: {
    value: 2500,
    of: 'Expressions evaluated since the last query, before functions that cannot wait are passed over.',
    reason: 'Parsers and formatters are large, and decide nothing about tenants.',
    past: 'Their results are unknown, and they may have checked what they were given.',
  },
  callerDepth: {
    value: 5,
    of: 'Callers above a query that no request was followed to, in which a proof is sought.',
    reason: 'Each is traced anew.',
    past: 'It is unproven, so a write is a warning.',
  },
  callersJudged: {
    value: 24,
    of: 'The number of such callers for one query.',
    reason: 'As above.',
    past: 'As above.',
  },
} satisfies Record<string, Limit>;

export type LimitName = keyof typeof LIMIT_TABLE;

export const LIMITS = Object.fromEntries(
  Object.entries(LIMIT_TABLE).map(([name, { value }]) => [name, value]),
) as Readonly<Record<LimitName, number>>;

/** The reason of the gap that meeting a limit gives. */
export function describeLimit(name: LimitName): string {
  const { value, of } = LIMIT_TABLE[name];
  return `over the limit of ${value}: ${of[0]!.toLowerCase()}${of.slice(1, -1)}`;
}
