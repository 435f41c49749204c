import type * as Form from '../adapters/data/library.js';
import { SCHEMA_FORMATS } from '../adapters/data/library.js';
import type * as Mapper from '../adapters/data/mapper.js';
import { listOf, objectOf, type Schema, TEXT, TEXTS } from '../support/schema.js';

const YES: Schema = { enum: [true] };
const FLAG: Schema = { type: 'boolean' };
const POSITION: Schema = { type: 'integer', minimum: 0 };
const PATH: Schema = {
  title: 'argument',
  type: 'array',
  items: [POSITION, TEXT],
  additionalItems: false,
  minItems: 1,
};

/** The type argument makes the compiler refuse a word that the form does not have. */
function oneOf<Word extends string | undefined>(...words: NonNullable<Word>[]): Schema {
  return { enum: words };
}

function byName(meaning: Schema): Schema {
  return { type: 'object', additionalProperties: meaning };
}

function flags<const Name extends string>(...names: Name[]): Record<Name, Schema> {
  return Object.fromEntries(names.map((name) => [name, YES])) as Record<Name, Schema>;
}

const ACTION = oneOf<Form.Action>('read', 'insert', 'update', 'delete', 'upsert', 'save');
const OUTCOME = oneOf<Form.Outcome>('one', 'many', 'throws');
const GIVES = {
  title: 'gives',
  ...objectOf<Form.Gives>({
    shape: oneOf('count', 'summary'),
    under: TEXT,
    missing: oneOf('null', 'undefined'),
  }),
};
const OPERATORS: Form.Operator[] = [
  'and',
  'or',
  'equal',
  'in',
  'null',
  'exists',
  'raw',
  'group',
  'not',
  'other',
];
const CALL = { action: ACTION, outcome: OUTCOME, where: PATH, rows: PATH, changes: PATH, gives: GIVES };

const METHODS = byName({
  title: 'method',
  ...objectOf<Form.Method>(
    {
      ...CALL,
      computes: POSITION,
      ignores: PATH,
      conflict: POSITION,
      key: POSITION,
      ...flags('unread', 'unique'),
    },
    'action',
    'outcome',
  ),
});

const STEP = objectOf<Form.StepRule>({
  filter: oneOf<Form.StepRule['filter']>('and', 'or', 'replace'),
  test: oneOf<Form.StepRule['test']>(
    'in',
    'null',
    'raw',
    'exists',
    'columns',
    'ids',
    'entities',
    'options',
    'postgrest',
    'other',
  ),
  action: ACTION,
  outcome: OUTCOME,
  gives: GIVES,
  clears: TEXT,
  writes: oneOf<Form.StepRule['writes']>('values', 'computed'),
  selects: oneOf<Form.StepRule['selects']>('fields', 'tables', 'column'),
  join: oneOf<Form.StepRule['join']>('inner', 'outer', 'raw'),
  joinAt: POSITION,
  returns: POSITION,
  conflict: POSITION,
  applies: { enum: [0, 1] },
  ...flags('table', 'joinsUpdate', 'unfiltered', 'unjoined', 'listens', 'binds', 'rows', 'groups', 'loads'),
  ...flags('ignores', 'overwrites', 'defines', 'embeds', 'scopes', 'copies', 'restarts', 'leaves'),
  ...flags('runs', 'prepares', 'immediate'),
});

const BUILDER = objectOf<Form.BuilderStyle>(
  {
    starts: TEXTS,
    hints: TEXTS,
    subqueryMakers: TEXTS,
    callable: FLAG,
    mutable: FLAG,
    conditions: oneOf<Form.BuilderStyle['conditions']>('columns', 'text', 'expression'),
    steps: byName(STEP),
    harmless: TEXTS,
    getters: byName(oneOf('or', 'not')),
    nests: TEXTS,
    dropsJoins: listOf(ACTION),
    placeholders: TEXTS,
  },
  'starts',
  'mutable',
  'conditions',
  'steps',
);

/** Empty for the value itself. */
const PLACE: Schema = { type: 'string' };

const MODELS = objectOf<Form.ModelStyle>(
  {
    through: TEXT,
    methods: METHODS,
    ambiguous: TEXTS,
    options: TEXTS,
    nested: byName(
      objectOf<Form.NestedWrite>({
        action: oneOf('update', 'delete'),
        where: PLACE,
        connects: PLACE,
        rows: PLACE,
        changes: PLACE,
        bare: YES,
      }),
    ),
    commands: TEXTS,
    fluent: YES,
    statementFiles: objectOf<NonNullable<Form.ModelStyle['statementFiles']>>(
      { calls: TEXTS, folder: TEXT },
      'calls',
      'folder',
    ),
    typeSuffix: TEXT,
    extensions: objectOf<NonNullable<Form.ModelStyle['extensions']>>(
      { calls: TEXTS, option: TEXT, self: TEXT },
      'calls',
      'option',
      'self',
    ),
  },
  'methods',
);

const REPOSITORIES = objectOf<Form.RepositoryStyle>(
  {
    sources: TEXTS,
    types: TEXTS,
    managers: TEXTS,
    makers: TEXTS,
    own: TEXTS,
    extenders: byName(oneOf('receiver', 'argument')),
    transactions: TEXTS,
    options: TEXTS,
    harmless: TEXTS,
    methods: METHODS,
  },
  'sources',
  'types',
  'managers',
  'makers',
  'own',
  'methods',
);

const OPERATION = {
  ...CALL,
  id: PATH,
  options: POSITION,
  pipeline: POSITION,
  defaults: PATH,
  hooks: TEXTS,
  ...flags('takesIds', 'deferred', 'unscoped'),
};
const BATCH = byName(objectOf<Omit<Mapper.MapperMethod, 'batch'>>(OPERATION, 'action', 'outcome'));
const MAPPER_METHODS = byName({
  title: 'mapperMethod',
  ...objectOf<Mapper.MapperMethod>({ ...OPERATION, batch: BATCH }, 'action', 'outcome'),
});

const MAPPER = objectOf<Mapper.MapperStyle>(
  {
    methods: MAPPER_METHODS,
    rowMethods: MAPPER_METHODS,
    associations: byName(oneOf<Mapper.AssociationVerb>('read', 'count', 'insert', 'link', 'unlink')),
    client: objectOf<Mapper.MapperClient>(
      { names: TEXTS, table: TEXT, rowMethods: MAPPER_METHODS, flushes: TEXTS },
      'names',
    ),
    sources: TEXTS,
    types: TEXTS,
    variants: byName(oneOf('same', 'scopes', 'bare')),
    makers: TEXTS,
    references: TEXTS,
    assigners: TEXTS,
    steps: byName(
      objectOf<Mapper.MapperStep>({
        filter: oneOf<Mapper.MapperStep['filter']>('and', 'or', 'merge', 'replace'),
        compares: oneOf<Mapper.MapperStep['compares']>('equal', 'in'),
        ...flags('options', 'changes', 'loads', 'throws', 'reshapes', 'unread'),
      }),
    ),
    options: byName(
      oneOf<Mapper.OptionMeaning>(
        'throws',
        'answers',
        'upserts',
        'ignores',
        'overwrites',
        'unfiltered',
        'conflict',
        'columns',
        'joins',
        'scopes',
      ),
    ),
    updates: byName(oneOf('values', 'computed')),
    stages: byName(oneOf('filter', 'keeps', 'unread')),
    harmless: TEXTS,
  },
  'methods',
);

const POLICIES = objectOf<Mapper.PolicyClient>(
  {
    wraps: TEXT,
    makers: TEXTS,
    features: objectOf<NonNullable<Mapper.PolicyClient['features']>>(
      { at: PATH, needs: TEXT },
      'at',
      'needs',
    ),
  },
  'wraps',
  'makers',
);

const NOTHING = oneOf('undefined', 'null');

const FILTERS = objectOf<Form.FilterStyle>({
  drops: listOf(NOTHING),
  dropsIn: objectOf<NonNullable<Form.FilterStyle['dropsIn']>>(
    { package: TEXT, range: TEXT },
    'package',
    'range',
  ),
  dropSetting: TEXT,
  skips: TEXTS,
  validators: TEXTS,
  values: TEXTS,
  symbols: TEXT,
  keys: byName({ enum: [...OPERATORS, 'through'] }),
  functions: byName({ enum: OPERATORS }),
});

/** The form in which the built-in data libraries are written. */
export const LIBRARY_SCHEMA = objectOf<Form.DataLibrary>(
  {
    name: TEXT,
    packages: TEXTS,
    clients: TEXTS,
    lentBy: TEXTS,
    builder: BUILDER,
    models: MODELS,
    repositories: REPOSITORIES,
    mapper: MAPPER,
    policies: POLICIES,
    postgrest: objectOf<Form.PostgrestStyle>(
      {
        makers: byName(objectOf<Form.ClientMaker>({ key: POSITION, hasSession: YES })),
        serviceKeys: TEXTS,
        userKeys: TEXTS,
        sessionOptions: TEXTS,
        otherServices: TEXTS,
        procedures: TEXTS,
      },
      ...(['makers', 'serviceKeys', 'userKeys', 'sessionOptions', 'otherServices', 'procedures'] as const),
    ),
    sql: objectOf<Form.SqlStyle>({ calls: TEXTS, tags: TEXTS, binders: TEXTS, verbatim: TEXTS }),
    filters: FILTERS,
    results: objectOf<Form.ResultStyle>(
      { missing: NOTHING, includes: TEXTS, aggregates: TEXTS, nestsJoins: YES },
      'missing',
    ),
    schema: oneOf(...SCHEMA_FORMATS),
  },
  'name',
  'packages',
);
