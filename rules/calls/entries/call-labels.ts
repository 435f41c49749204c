import { NAME_OPTIONS } from '../../adapters/http/vocabulary.js';
import type { CallEntry } from '../../adapters/adapter.js';
import { MODULE_NAME, nameOf } from '../../facts/names.js';
import type { Call, Expr, Property } from '../../facts/syntax.js';
import { derive } from '../../support/tracking/derive.js';
import type { FlowServices } from './services.js';
import type { Frame } from '../flow/frame.js';
import { functionName, rewrap } from '../../program/nodes.js';
import { linksBefore } from './arguments.js';
import type { Mounts } from './mounts.js';
import type { Route } from './routes.js';
import { choicesIn, isUnread, joinPaths, type Spelling } from './spelling.js';

/** What a reader calls an entry that a call registers: `POST /api/users`, `cron 0 * * * *`, `query users.list`. */
export class CallLabels {
  constructor(
    private readonly services: FlowServices,
    private readonly spelling: Spelling,
    private readonly mounts: Mounts,
  ) {}

  ofRoute({ label }: CallEntry, call: Call, { method, path }: Route, frame: Frame | undefined): string {
    const verb = method && this.spelling.full(method);
    const prefix = this.mounts.prefixOf(call, frame);
    const name = verb ? (isUnread(verb) ? 'ALL' : verb.toUpperCase()) : (label ?? call.name.toUpperCase());
    const paths = choicesIn(path ? this.spelling.full(path) : '');
    return `${name} ${paths.map((each) => joinPaths(prefix, each)).join('|')}`;
  }

  ofCall({ label, namedBy }: CallEntry, call: Call, frame: Frame | undefined, member?: string): string {
    const links = namedBy ? linksBefore(call, (expr) => this.services.definitions.of(expr)) : [];
    const names = links
      .filter(({ name }) => namedBy!.includes(name))
      .map((link) => this.#nameIn(link, frame));
    const name =
      member ||
      names.reverse().filter(Boolean).join(' ') ||
      (namedBy && this.#keyPath(call, namedBy)) ||
      this.#nameIn(call, frame) ||
      this.#storedAs(call, namedBy) ||
      where(call);
    return `${label ?? call.name} ${name}`.trim();
  }

  /** The text that a call starts with, or the name in its options. */
  #nameIn({ args: [first] }: Call, frame: Frame | undefined): string {
    const term = first && { expr: first, frame };
    if (!term) return '';
    const { expr } = this.spelling.resolve(term);
    // A function that is written in the call is named only after the variable that takes the call's result.
    if (expr.kind === 'function') return expr === first && expr.selfSlot === undefined ? '' : expr.name;

    const named = this.spelling.option(term, NAME_OPTIONS);
    const text = named ? this.spelling.full(named) : expr.kind === 'object' ? '' : this.spelling.full(term);
    return isUnread(text) || /^\d+$/.test(text) ? '' : text;
  }

  #storedAs(call: Call, namedBy: string[] | undefined): string {
    const { parent } = rewrap(call);
    if (!namedBy) return '';
    if (parent.kind === 'return') return call.owner.name;
    return parent.kind === 'property' ? parent.name : parent.kind === 'assign' ? nameOf(parent.target) : '';
  }

  /** `users.list`, for what `router({ users: router({ list }) })` holds. */
  #keyPath(call: Call, namedBy: string[]): string {
    const holders = this.#holders(namedBy);
    const path = new Set<Property>();
    for (let property = holders.get(call); property && !path.has(property);) {
      path.add(property);
      const object = property.parent as Expr;
      property = holders.get(object) ?? holders.get(rewrap(object).parent as Expr);
    }
    return [...path]
      .map(({ name }) => name)
      .reverse()
      .join('.');
  }

  readonly #holders = derive((namedBy: string[]): Map<Expr, Property> => {
    const { program, definitions } = this.services;
    const holders = new Map<Expr, Property>();
    const visit = (object: Expr): void => {
      for (const item of object.kind === 'object' ? object.properties : []) {
        const value = item.kind === 'property' && item.value && definitions.of(item.value);
        if (!value || holders.has(value)) continue;
        holders.set(value, item);
        visit(value);
      }
    };
    for (const { args } of namedBy.flatMap((name) => program.calls(name))) {
      if (args[0]) visit(definitions.of(args[0]));
    }
    return holders;
  });
}

function where({ owner }: Call): string {
  const name = functionName(owner);
  return name === MODULE_NAME ? '' : `in ${name}`;
}
