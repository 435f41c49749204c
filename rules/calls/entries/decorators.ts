import { GLOBAL_GUARDS, PATH_OPTIONS } from '../../adapters/http/vocabulary.js';
import type { DecoratorEntry } from '../../adapters/adapter.js';
import { Mention } from '../../facts/keys.js';
import { nameOf } from '../../facts/names.js';
import type { Class, Expr, Property } from '../../facts/syntax.js';
import { append } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import type { FlowServices } from './services.js';
import type { Term } from '../flow/frame.js';
import { unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { describeLimit, LIMITS } from '../../model/limits.js';
import { globalGuardsOf } from './global-guards.js';
import type { Packages } from './packages.js';
import type { Registration } from './registration.js';
import { isUnread, joinPaths, type Spelling } from './spelling.js';

/** A decorator as it takes effect: one that is written down, or one that it is composed of. */
interface Applied extends Term {
  name: string;
  written: Expr;
}

/** Methods that a decorator on them, or on their class, hands to a framework. */
export class DecoratorEntries {
  readonly #patterns = new Map<string, DecoratorEntry[]>();

  constructor(
    private readonly services: FlowServices,
    private readonly spelling: Spelling,
    private readonly packages: Packages,
  ) {
    for (const pattern of services.adapters.entries) {
      if ('decorators' in pattern)
        for (const name of pattern.decorators) append(this.#patterns, name, pattern);
    }
  }

  at(property: Property): Registration[] {
    const { parent: owner, value } = property;
    if (this.#patterns.size === 0 || owner.kind !== 'class' || !value) return [];
    return (property.decorators ?? owner.decorators) ? this.#registrations(property) : [];
  }

  readonly #registrations = derive((property: Property): Registration[] => {
    const owner = property.parent as Class;
    const find = (node: Class | Property, fits: (pattern: DecoratorEntry) => boolean): Registration[] =>
      this.#applied(node).flatMap((applied) => {
        const pattern = this.#patterns
          .get(applied.name)
          ?.find((each) => fits(each) && this.#isFrom(each, applied));
        if (!pattern) return [];
        return {
          kind: pattern.kind,
          pattern,
          node: node === property ? applied.written : property,
          handlers: [property.value!],
          direct: true,
          label: () => this.#label(pattern, applied, property),
          middleware: () => this.#middleware(pattern, property),
        };
      });
    const isListed = ({ methods }: DecoratorEntry): boolean =>
      methods !== undefined && !property.private && matchesAny(methods, property.name);
    return [...find(property, ({ methods }) => !methods), ...find(owner, isListed)];
  });

  all(): Registration[] {
    const { program } = this.services;
    if (this.#patterns.size === 0) return [];
    // A project's own decorator may be composed of known ones, so no name narrows the search.
    const classes = program
      .filesWithStart(Mention.decorator, '')
      .flatMap((file) => program.unit(file)!.classes);
    return classes.flatMap(({ properties }) =>
      this.services.questions.each(properties, 'looking for entries', (property) => this.at(property)),
    );
  }

  #applied({ decorators = [] }: Class | Property): Applied[] {
    const { definitions, flow } = this.services;
    const expand = ({ expr: given, frame }: Term, written: Expr, depth: number): Applied[] => {
      const expr = unwrap(given);
      const own = { expr, frame, written, name: expr.kind === 'call' ? expr.name : nameOf(expr) };
      if (expr.kind !== 'call' || this.#patterns.has(own.name)) return [own];
      const fn = definitions.functionOf(expr.callee);
      if (depth > LIMITS.decoratorDepth) {
        if (fn) this.services.gap(written, 'limit', describeLimit('decoratorDepth'));
        return [own];
      }
      const inner = fn && flow.frames.of({ fn, at: expr, args: expr.args }, frame, undefined);
      const parts = fn
        ? fn.returned.map((part) => ({ expr: part, frame: inner }))
        : expr.args.filter((arg) => depth > 0 && arg.kind === 'call').map((part) => ({ expr: part, frame }));
      return [own, ...parts.flatMap((part) => expand(part, written, depth + 1))];
    };
    return decorators.flatMap((expr) => expand({ expr }, expr, 0));
  }

  #isFrom({ from }: DecoratorEntry, { expr }: Applied): boolean {
    return !from || this.packages.isFrom({ expr }, from);
  }

  #label({ label, prefix, base }: DecoratorEntry, applied: Applied, property: Property): string {
    const owner = property.parent as Class;
    if (prefix === undefined) {
      const text = this.#argument(applied);
      const subject = text && !isUnread(text) ? text : `${owner.name}.${property.name}`;
      return `${label ?? applied.name} ${subject}`;
    }
    const controller = this.#applied(owner).find(({ name }) => matchesAny([prefix], name));
    const path = joinPaths(
      this.#globalPrefix(base),
      controller ? this.#argument(controller) : '',
      this.#argument(applied),
    );
    return `${label ?? applied.name.toUpperCase()} ${path}`;
  }

  #argument({ expr, frame }: Term): string {
    const first = expr.kind === 'call' && expr.args[0] && { expr: expr.args[0], frame };
    if (!first) return '';
    const { kind } = this.spelling.resolve(first).expr;
    const term = kind === 'object' ? this.spelling.option(first, [...PATH_OPTIONS, 'name']) : first;
    return term && kind !== 'function' ? this.spelling.full(term) : '';
  }

  /** A prefix that a call gives to every route of the application. */
  #globalPrefix(base: string | undefined): string {
    const calls = base === undefined ? [] : this.services.program.calls(base);
    return calls.length === 1 ? this.#argument({ expr: calls[0]! }) : '';
  }

  #middleware({ middleware = [] }: DecoratorEntry, property: Property): Term[] {
    const everywhere = middleware.includes(GLOBAL_GUARDS.like) ? globalGuardsOf(this.services, property) : [];
    const own = [...this.#applied(property.parent as Class), ...this.#applied(property)].flatMap(
      ({ name, expr, frame }) =>
        middleware.includes(name) && expr.kind === 'call'
          ? expr.args.map((arg) => ({ expr: arg, frame }))
          : [],
    );
    return [...everywhere.map((expr) => ({ expr })), ...own];
  }
}
