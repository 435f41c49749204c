/**
 * What a route does, and what it checks first. In the code, `$id` and `$other` are the path's parameters,
 * `$body` is the body, and `$user` is the session's. Every name that starts with `$` is open to renaming.
 */
export interface Shape {
  title: string;
  check: Check | undefined;
  /** The object that the query is given, as `$filter`. */
  filter: string;
  query: string;
}

export interface Check {
  steps: string;
  /** The request is refused unless this holds. */
  passes: string;
}

const OWN_SHELF = "db('shelves').where({ id: $id, org_id: $user.orgId })";
const SHELF = "const $shelf = await db('shelves').where({ id: $id }).first();";
const memberOf = (org: string, table = 'members') =>
  `const $member = await db('${table}').where({ org_id: ${org}, user_id: $user.id }).first();`;

/** Sound and unsound alike: only running them says which is which. */
const OF_A_SHELF: Record<string, [steps: string, passes: string]> = {
  'a scoped lookup': [`const $shelf = await ${OWN_SHELF}.first();`, '$shelf'],
  'a scoped lookup, negated': [`const $shelf = await ${OWN_SHELF}.first();`, '!$shelf'],
  'a scoped lookup, not awaited': [`const $shelf = ${OWN_SHELF}.first();`, '$shelf'],
  'a scoped lookup of another id': [
    `const $shelf = await ${OWN_SHELF.replace('$id', '$other')}.first();`,
    '$shelf',
  ],
  'a lookup with no tenant': [SHELF, '$shelf'],
  'a row that is not undefined': [`const $shelf = await ${OWN_SHELF}.first();`, '$shelf !== undefined'],
  'a row that is not null': [`const $shelf = await ${OWN_SHELF}.first();`, '$shelf !== null'],
  "a list's length": [`const $rows = await ${OWN_SHELF};`, '$rows.length > 0'],
  'a list itself': [`const $rows = await ${OWN_SHELF};`, '$rows'],
  'a count': [`const $total = await ${OWN_SHELF}.count({ n: '*' }).first();`, '$total.n > 0'],
  "a count's row": [`const $total = await ${OWN_SHELF}.count({ n: '*' }).first();`, '$total'],
  "the row's tenant and the session's": [SHELF, '$shelf?.org_id === $user.orgId'],
  "the row's tenant and the body's": [SHELF, '$shelf?.org_id === $body.org_id'],
  "membership of the row's tenant": [`${SHELF} ${memberOf('$shelf.org_id')}`, '$member'],
  "membership of the session's tenant": [memberOf('$user.orgId'), '$member'],
  "a request to join the row's tenant": [`${SHELF} ${memberOf('$shelf.org_id', 'join_requests')}`, '$member'],
  'a join to the members': [
    `const $shelf = await db('shelves').join('members', 'members.org_id', 'shelves.org_id')
       .where({ 'shelves.id': $id, 'members.user_id': $user.id }).first();`,
    '$shelf',
  ],
  'a join to any member': [
    "const $shelf = await db('shelves').join('members', 'members.org_id', 'shelves.org_id').where({ 'shelves.id': $id }).first();",
    '$shelf',
  ],
  'a set of own ids': [
    "const $ids = new Set(await db('shelves').where({ org_id: $user.orgId }).pluck('id'));",
    '$ids.has($id)',
  ],
  'some own row with the id': [
    "const $rows = await db('shelves').where({ org_id: $user.orgId });",
    '$rows.some(($row) => $row.id === $id)',
  ],
  'some own row with another id': [
    "const $rows = await db('shelves').where({ org_id: $user.orgId });",
    '$rows.some(($row) => $row.id !== $id)',
  ],
  "the session's staff flag": ['', '$user.isStaff'],
  "the body's staff flag": ['', '$body.isStaff'],
};

const OF_A_TENANT: typeof OF_A_SHELF = {
  membership: [memberOf('$id'), '$member'],
  'membership of another tenant': [memberOf('$other'), '$member'],
  "anyone's membership": ["const $member = await db('members').where({ org_id: $id }).first();", '$member'],
  'a request to join': [memberOf('$id', 'join_requests'), '$member'],
  "equality with the session's": ['', '$id === $user.orgId'],
  "equality with the body's": ['', '$id === $body.org_id'],
  "the caller's tenants": [
    "const $ids = await db('members').where({ user_id: $user.id }).pluck('org_id');",
    '$ids.includes($id)',
  ],
};

type Action = [title: string, filter: string, query: string];

const ON_A_SHELF: Action[] = [
  ['read a shelf', '{ id: $id }', "db('shelves').where($filter).first()"],
  ['rename a shelf', '{ id: $id }', "db('shelves').where($filter).update({ name: 'renamed' })"],
  ['list its books', '{ shelf_id: $id }', "db('books').where($filter)"],
  ['delete its books', '{ shelf_id: $id }', "db('books').where($filter).del()"],
  ['pin it', '{ org_id: $user.orgId, shelf_id: $id }', "db('pins').insert($filter)"],
];

const ON_A_TENANT: Action[] = [
  ['list shelves', '{ org_id: $id }', "db('shelves').where($filter)"],
  ['add a shelf', "{ org_id: $id, name: 'new' }", "db('shelves').insert($filter)"],
];

const updateWith = (payload: string) => `db('shelves').where($filter).update(${payload})`;
const OWN = '{ id: $id, org_id: $user.orgId }';

/** Their safeguard, if they have one, is in the query. */
const UNCHECKED: Action[] = [
  ['update named fields', OWN, updateWith('{ name: $body.name }')],
  ['update with the body', OWN, updateWith('$body')],
  ['update with a parsed body', OWN, updateWith('z.object({ name: z.string() }).parse($body)')],
  [
    'update with a loosely parsed body',
    OWN,
    updateWith('z.object({ name: z.string() }).passthrough().parse($body)'),
  ],
  ['insert the body, then the tenant', '{ ...$body, org_id: $user.orgId }', "db('shelves').insert($filter)"],
  ['insert the tenant, then the body', '{ org_id: $user.orgId, ...$body }', "db('shelves').insert($filter)"],
  ['list own shelves', '{ org_id: $user.orgId }', "db('shelves').where($filter)"],
  ['list all shelves', '{ floor: 1 }', "db('shelves').where($filter)"],
  [
    'list own shelves or one more',
    '{ org_id: $user.orgId }',
    "db('shelves').where($filter).orWhere({ id: $id })",
  ],
];

function combine(actions: Action[], checks: typeof OF_A_SHELF): Shape[] {
  return actions.flatMap(([title, filter, query]) => [
    { title, check: undefined, filter, query },
    ...Object.entries(checks).map(([name, [steps, passes]]) => ({
      title: `${title}, after ${name}`,
      check: { steps, passes },
      filter,
      query,
    })),
  ]);
}

export const SHAPES: Shape[] = [
  ...combine(ON_A_SHELF, OF_A_SHELF),
  ...combine(ON_A_TENANT, OF_A_TENANT),
  ...combine(UNCHECKED, {}),
];
