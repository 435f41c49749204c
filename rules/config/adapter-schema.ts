import type * as Form from '../adapters/adapter.js';
import { listOf, objectOf, type Schema, TEXT, TEXTS } from '../support/schema.js';
import { LIBRARY_SCHEMA } from './library-schema.js';

const FLAG: Schema = { type: 'boolean' };
const POSITION: Schema = { type: 'integer', minimum: 0 };
const ENTRY = {
  kind: { enum: ['request', 'background'] },
  label: TEXT,
  from: TEXTS,
  parameters: listOf({ enum: ['request', 'input', 'other'] }),
};

const CALL_ENTRY = objectOf<Form.CallEntry>(
  {
    ...ENTRY,
    calls: TEXTS,
    receivers: TEXTS,
    route: FLAG,
    topics: TEXTS,
    handlers: TEXTS,
    namedBy: TEXTS,
    triggers: TEXTS,
  },
  'kind',
  'calls',
);

const DECORATOR_ENTRY = objectOf<Form.DecoratorEntry>(
  { ...ENTRY, decorators: TEXTS, methods: TEXTS, prefix: TEXT, base: TEXT, middleware: TEXTS },
  'kind',
  'decorators',
);

const EXPORT_ENTRY = objectOf<Form.ExportEntry>(
  { ...ENTRY, exports: TEXTS, files: TEXTS, beside: TEXTS, pragma: TEXT, methods: TEXTS, roots: TEXTS },
  'kind',
  'exports',
);

const MEMBER_ENTRY = objectOf<Form.MemberEntry>(
  { ...ENTRY, members: TEXTS, implements: TEXTS, named: TEXTS, beside: TEXTS, route: FLAG },
  'kind',
  'members',
);

const ROUTERS = objectOf<Form.RouterPattern>({
  from: TEXTS,
  receivers: TEXTS,
  unlike: TEXTS,
  parameters: TEXTS,
  prefixes: TEXTS,
  hooks: TEXTS,
  exact: TEXTS,
});

const PARTS: Schema = { type: 'object', additionalProperties: TEXTS };

const ORIGINS = objectOf<Form.OriginPattern>({
  input: PARTS,
  readers: PARTS,
  holders: TEXTS,
  requests: TEXTS,
  slots: TEXTS,
  sessions: TEXTS,
  signatures: TEXTS,
  responses: TEXTS,
  exits: TEXTS,
});

const DATA_CALL = objectOf<Form.DataCallPattern>(
  {
    calls: TEXTS,
    access: { enum: ['read', 'write'] },
    table: POSITION,
    options: POSITION,
    payload: POSITION,
    receivers: TEXTS,
  },
  'calls',
  'access',
  'table',
  'options',
);

const LOCATOR = objectOf<Form.LocatorPattern>(
  {
    provide: TEXTS,
    lookup: TEXTS,
    receivers: TEXTS,
    properties: TEXTS,
    factories: FLAG,
    modules: TEXTS,
    yields: FLAG,
    bindings: objectOf<NonNullable<Form.LocatorPattern['bindings']>>(
      { token: TEXT, values: TEXTS },
      'token',
      'values',
    ),
  },
  'provide',
  'lookup',
);

const BUS = objectOf<Form.BusPattern>(
  { send: TEXTS, decorators: TEXTS, method: TEXT },
  'send',
  'decorators',
  'method',
);

const HOOK = objectOf<Form.HookPattern>(
  { calls: TEXTS, events: { type: 'object', additionalProperties: TEXTS }, filter: TEXT },
  'calls',
);

const SWEEP = objectOf<Form.SweepPattern>(
  { from: TEXTS, receivers: TEXTS, calls: TEXTS, table: TEXT },
  'from',
  'receivers',
  'calls',
);

export const ADAPTER_SCHEMA = objectOf<Form.Adapter>(
  {
    name: TEXT,
    packages: TEXTS,
    entries: listOf({ title: 'entry', anyOf: [CALL_ENTRY, DECORATOR_ENTRY, EXPORT_ENTRY, MEMBER_ENTRY] }),
    libraries: listOf({ title: 'library', ...LIBRARY_SCHEMA }),
    dataCalls: listOf(DATA_CALL),
    locators: listOf(LOCATOR),
    events: listOf(
      objectOf<Form.EventPattern>({ listen: TEXTS, emit: TEXTS, decorators: TEXTS }, 'listen', 'emit'),
    ),
    buses: listOf(BUS),
    hooks: listOf(HOOK),
    objects: listOf(objectOf<Form.ObjectPattern>({ name: TEXT, tenancy: TEXTS }, 'name', 'tenancy')),
    callbacks: TEXTS,
    callbackPackages: TEXTS,
    deferred: listOf(objectOf<Form.DeferredPattern>({ from: TEXTS, calls: TEXTS }, 'from')),
    results: TEXTS,
    routers: ROUTERS,
    origins: ORIGINS,
    mounts: TEXTS,
    sweeps: listOf(SWEEP),
    inventory: TEXTS,
  },
  'name',
);
