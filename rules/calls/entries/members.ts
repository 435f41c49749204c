import { METHOD_OPTIONS, PATH_OPTIONS } from '../../adapters/http/vocabulary.js';
import type { MemberEntry } from '../../adapters/adapter.js';
import { Mention } from '../../facts/keys.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Class, ObjectLiteral, Property } from '../../facts/syntax.js';
import type { TypeNode } from '../../facts/type-syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { derive, derivePair } from '../../support/tracking/derive.js';
import type { FlowServices } from './services.js';
import type { Term } from '../flow/frame.js';
import { callGiven, rewrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { ownValue } from './arguments.js';
import type { Mounts } from './mounts.js';
import { packagesIn } from './packages.js';
import type { Registration } from './registration.js';
import { isUnread, isUrlPath, joinPaths, type Spelling } from './spelling.js';

type Holder = Class | ObjectLiteral;

/** Members that a framework finds by name: life-cycle methods, the rows of a route table, resolvers. */
export class MemberEntries {
  readonly #patterns: MemberEntry[];

  constructor(
    private readonly services: FlowServices,
    private readonly spelling: Spelling,
    private readonly mounts: Mounts,
  ) {
    this.#patterns = services.adapters.entries.filter((pattern) => 'members' in pattern);
  }

  at(property: Property): Registration | undefined {
    const { name, value, accessor } = property;
    const mayMatch = this.#patternsFor(name).length > 0 && value && !accessor && !isOperator(property);
    return mayMatch ? this.#registration(property) : undefined;
  }

  readonly #patternsFor = derive((name: string): MemberEntry[] =>
    this.#patterns.filter(({ members }) => matchesAny(members, name)),
  );

  readonly #registration = derive((property: Property): Registration | undefined => {
    const owner = property.parent as Holder;
    const pattern = this.#patternsFor(property.name).find((each) =>
      this.#matches(each, each.route ? rowOf(owner) : owner),
    );
    if (!pattern) return undefined;
    if (pattern.route) return this.#row(pattern, owner);
    const label = (): string => labelOf(pattern, property);
    return { kind: pattern.kind, pattern, node: property, handlers: [property.value!], direct: true, label };
  });

  /** One entry for all the functions of a row. The pattern lists the names of the handler proper first. */
  readonly #row = derivePair(({ kind, members }: MemberEntry, owner: Holder): Registration => {
    const holder = rowOf(owner);
    const own = [...owner.properties].filter(
      (item): item is Property => item.kind === 'property' && !!item.value && matchesAny(members, item.name),
    );
    const main = members.flatMap((name) => own.filter((item) => matchesAny([name], item.name)))[0]!;
    const before = own.filter((item) => item !== main).map(({ value }) => ({ expr: value! }));
    const path = this.spelling.option({ expr: holder }, PATH_OPTIONS)!;
    const forwards = isUnread(this.spelling.plain(path));
    const call = routerCallGiven(holder);
    return {
      kind,
      handlers: [...before.map(({ expr }) => expr), main.value!],
      direct: true,
      node: holder,
      forwards,
      label: () => this.#routeLabel(holder, path, call),
      middleware: () => [...(call ? this.mounts.middleware(call, { path, handlers: [] }) : []), ...before],
    };
  });

  all(): Registration[] {
    const { program } = this.services;
    const files = new Set<string>();
    for (const { members, named = [] } of this.#patterns) {
      // Where the owner is a property, its name may narrow the search more than the members' do.
      const isKeyed =
        (named.length > 0 && named.every((name) => name.startsWith('/'))) || members.includes('*');
      for (const name of isKeyed ? named : members) {
        const [start = ''] = name.split('*');
        const found =
          start === name
            ? program.filesWith(Mention.property, name)
            : program.filesWithStart(Mention.property, start);
        for (const file of found) files.add(file);
      }
    }
    return [...files].flatMap((file) => this.#in(program.unit(file)!));
  }

  readonly #in = derive((unit: SourceUnit): Registration[] => {
    const named = [...unit.properties].filter(([name]) => this.#patternsFor(name).length > 0);
    const properties = named.flatMap(([, found]) => found);
    return this.services.questions.each(properties, 'looking for entries', (item) => this.at(item) ?? []);
  });

  #matches({ from, implements: types, named, beside, route }: MemberEntry, holder: Holder): boolean {
    if (named && !matchesAny(named, givenName(holder))) return false;
    if (beside && !beside.every((names) => names.split('|').some((name) => this.#has(holder, name))))
      return false;
    if (types && !this.#typeNames(holder).some((name) => matchesAny(types, name))) return false;
    if (from && !this.#packages(holder).some((name) => matchesAny(from, name))) return false;
    if (!route) return true;
    const path = this.spelling.option({ expr: holder }, PATH_OPTIONS);
    const text = path && this.spelling.plain(path);
    const hasMethod = METHOD_OPTIONS.some((name) => this.#has(holder, name));
    return text !== undefined && (isUrlPath(text) || (hasMethod && !text.includes('://')));
  }

  #packages(holder: Holder): string[] {
    const { types, flow } = this.services;
    return (holder.kind === 'class' ? [types.instanceOf(holder)] : flow.expectedTypes(holder)).flatMap(
      packagesIn,
    );
  }

  #has(holder: Holder, name: string): boolean {
    if (holder.kind === 'object') return ownValue(holder, name) !== undefined;
    return this.services.definitions.classMember(holder, name) !== undefined;
  }

  /** Written names count as well as resolved ones, since the package that declares a type is not analysed. */
  #typeNames(holder: Holder): string[] {
    const { definitions, flow } = this.services;
    if (holder.kind === 'class') {
      return definitions
        .lineage(holder)
        .flatMap(({ heritage, extends: base }) => [
          ...heritage.flatMap(written),
          ...(base ? [base.kind === 'call' ? base.name : nameOf(base)] : []),
        ]);
    }
    const { parent } = holder;
    const declared =
      parent.kind === 'assign' && parent.target.kind === 'ref' ? parent.target.variable.type : undefined;
    const type =
      parent.kind === 'cast' ? parent.type : parent.kind === 'return' ? holder.owner.returns : declared;
    const resolved = flow.expectedTypes(holder).flatMap((item) => ('name' in item ? [item.name] : []));
    return [...(type ? written(type) : []), ...resolved];
  }

  #routeLabel(holder: Holder, path: Term, call: Call | undefined): string {
    const method = this.spelling.option({ expr: holder }, METHOD_OPTIONS);
    const verb = method && this.spelling.full(method);
    const url = joinPaths(call ? this.mounts.prefixOf(call) : '', this.spelling.full(path));
    return `${verb && !isUnread(verb) ? verb.toUpperCase() : 'ALL'} ${url}`;
  }
}

/** A lone `/` among the keys of a table is division, and not the root of a site. */
function isOperator({ name, parent }: Property): boolean {
  const isPath = (item: Holder['properties'][number]): boolean =>
    item.kind === 'property' && /^\/./.test(item.name);
  return name === '/' && !(parent as Holder).properties.some(isPath);
}

/** The row of a route table, which may keep its functions in `options`. */
function rowOf(holder: Holder): Holder {
  const { parent } = holder;
  const isOptions = parent.kind === 'property' && /^(?:options|config)$/.test(parent.name);
  return isOptions && parent.parent.kind === 'object' ? parent.parent : holder;
}

/** The call that adds a row, or a list of rows, to a router. */
function routerCallGiven(row: Holder): Call | undefined {
  return callGiven(row.parent.kind === 'array' ? row.parent : row);
}

function written(type: TypeNode): string[] {
  if (type.kind === 'intersection' || type.kind === 'union') return type.types.flatMap(written);
  return type.kind === 'name' ? [type.name.slice(type.name.lastIndexOf('.') + 1)] : [];
}

function labelOf({ label }: MemberEntry, { name, parent: holder }: Property): string {
  if (name.includes('/')) return name.startsWith('/') ? `ALL ${name}` : name;
  const owner = givenName(holder as Holder);
  if (owner.startsWith('/')) return `${name.toUpperCase()} ${owner}`;
  return [label, owner ? `${owner}.${name}` : name].filter(Boolean).join(' ');
}

function givenName(holder: Holder): string {
  if (holder.kind === 'class') return holder.name;
  const { parent } = rewrap(holder);
  if (parent.kind === 'property') return parent.name;
  if (parent.kind === 'assign') return nameOf(parent.target);
  return parent.kind === 'return' ? holder.owner.name : '';
}
