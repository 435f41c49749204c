import { descendants } from '../../facts/children.js';
import { Mention, Trait } from '../../facts/keys.js';
import type { Call, Expr, Fn, Node } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { unique } from '../../support/collections.js';
import { derive, deriveOnce } from '../../support/tracking/derive.js';
import type { SiteServices } from '../services.js';
import type { Frame } from '../../calls/flow/frame.js';
import type { EntryPoint } from '../../calls/graph/hop.js';
import {
  chainNames,
  functionName,
  isModule,
  offsetOf,
  receiverOf,
  unitOf,
  unwrap,
} from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { hasFinished, isAsked } from '../guards/settled.js';
import { Dominance } from '../../values/dominance.js';
import { enclosing } from '../../values/mentions.js';
import { locate } from '../../values/place.js';
import { presenceOf } from '../../values/presence.js';
import { callsNamed, isNamed } from '../../queries/filters/trusted.js';
import { onEveryPath, wrappersOf } from './paths.js';

const MAX_HELPERS = 2;
const MAX_LINKS = 12;

/** Access that is granted by other means than a tenant: by the `authority` directive, or by a named function. */
export class Authority {
  #depth = 0;

  constructor(
    private readonly services: SiteServices,
    private readonly names: readonly string[],
    /** Whether the directive counts too, and not only the names. */
    private readonly byDirective: boolean,
  ) {}

  readonly #isDeclared = deriveOnce((): boolean => {
    const { program, directives } = this.services;
    const units = this.byDirective ? program.unitsWith(Mention.trait, Trait.directives) : [];
    return (
      this.names.length > 0 ||
      units.some((unit) => directives.in(unit).some(({ kind }) => kind === 'authority'))
    );
  });

  /** The authority that every request path to a call passes, in words. */
  over(call: Call): string | undefined {
    if (!this.#isDeclared()) return undefined;
    return onEveryPath(this.services, call, {
      before: (node) => (this.byDirective ? this.#passedBefore(node) : undefined),
      atEntry: (entry) => this.#atEntry(entry),
      requestsOnly: true,
    });
  }

  /** The code of a file that holds a directive, or a call that may lead to an authority. */
  readonly #near = derive((unit: SourceUnit): ReadonlySet<Node> => {
    const calls = [...unit.calls].flatMap(([name, some]) => (this.#leadsToOne(name) ? some : []));
    const isMarked = (node: Node): node is Node =>
      (node.kind === 'call' || node.kind === 'member') && !!this.#marked(node);
    return enclosing([...calls, ...(unit.directives.length > 0 ? descendants(unit.main, isMarked) : [])]);
  });

  /** By name alone: whether a function is an authority, or calls one through a few helpers. */
  #leadsToOne(name: string): boolean {
    return name !== '' && this.#helpers().has(name);
  }

  readonly #helpers = deriveOnce((): Set<string> => {
    const { program, project } = this.services;
    const own = this.names.map((pattern) => pattern.slice(pattern.lastIndexOf('.') + 1));
    const called = [...project.files.keys()].flatMap((file) =>
      own.some((one) => one.includes('*')) ? (program.keysIn(file).match(/(?<=^\().+/gm) ?? []) : [],
    );
    const marked = program
      .unitsWith(Mention.trait, Trait.directives)
      .flatMap(({ functions, main }) => [
        ...functions.filter((fn) => this.#marked(fn)),
        ...descendants(main, (node): node is Call => node.kind === 'call' && !!this.#marked(node)).map(
          ({ owner }) => owner,
        ),
      ]);
    const helpers = new Set([
      ...own,
      ...unique(called).filter((other) => matchesAny(own, other)),
      ...marked.map((fn) => fn.name),
    ]);
    for (let level = 0; level < MAX_HELPERS; level++) {
      const callers = [...helpers].flatMap((helper) => (helper ? program.calls(helper) : []));
      for (const { owner } of callers) helpers.add(owner.name);
    }
    return helpers;
  });

  #marked(node: Node): string | undefined {
    if (!this.byDirective) return undefined;
    const offset = offsetOf(node);
    const [directive] = this.services.directives.over(
      unitOf(node),
      { start: offset, end: offset },
      'authority',
    );
    return directive && `an authority: ${directive.reason}`;
  }

  #named(name: string): string | undefined {
    return matchesAny(this.names, name) ? `${name} grants it` : undefined;
  }

  readonly #passedBefore = derive((node: Node): string | undefined => {
    let found = this.#marked(node);
    for (let fn = node.owner; !found && !isModule(fn); fn = fn.owner)
      found = fn.name ? (this.#named(fn.name) ?? this.#named(functionName(fn))) : undefined;
    for (const wrapper of wrappersOf(node)) found ??= this.#isAuthority(wrapper, undefined);
    return found ?? this.#search((dominance) => dominance.before(node, undefined));
  });

  #search(ask: (dominance: Dominance) => boolean): string | undefined {
    let found: string | undefined;
    const note = (reason: string | undefined): boolean =>
      (found = reason ?? found) !== undefined && reason !== undefined;
    const dominance = new Dominance(this.services.definitions, {
      within: { has: (node) => this.#near(unitOf(node)).has(node) },
      ran: (node, frame) => node.kind === 'call' && note(this.#ran(node, frame)),
      tested: (test, holds, frame) => {
        const { root } = locate({ expr: presenceOf(test, holds)?.expr ?? test, frame });
        if (root.kind === 'call')
          return !!presenceOf(test, holds)?.present && note(this.#isAuthority(root, frame));
        return note(this.#marked(test.kind === 'operation' ? (test.operands[0] ?? test) : test));
      },
    });
    return ask(dominance) ? found : undefined;
  }

  #ran(call: Call, frame: Frame | undefined): string | undefined {
    if (!this.#leadsToOne(call.name) && !this.#marked(call)) return undefined;
    const callees = this.services.flow.callees({ expr: call, frame });
    const own = this.#isAuthority(call, frame);
    const found = own ? (isAsked(call) ? undefined : own) : this.#inside(callees);
    return found &&
      hasFinished(
        this.services,
        call,
        callees.some(({ fn }) => fn.async),
      )
      ? found
      : undefined;
  }

  /** The authority that a helper always passes before it comes back. */
  #inside(callees: Frame[]): string | undefined {
    if (callees.length === 0 || this.#depth >= MAX_HELPERS) return undefined;
    this.#depth++;
    const found = this.#search((dominance) => callees.every((callee) => dominance.whenReturned(callee)));
    this.#depth--;
    return found;
  }

  #isAuthority(call: Call, frame: Frame | undefined): string | undefined {
    if (callsNamed(this.services, this.names, call)) return `${call.name} grants it`;
    const [callee] =
      this.byDirective && this.#leadsToOne(call.name)
        ? this.services.flow.callees({ expr: call, frame })
        : [];
    return this.#marked(call) ?? (callee && this.#marked(callee.fn));
  }

  readonly #atEntry = derive((entry: EntryPoint): string | undefined => {
    const { node } = entry;
    const decorators =
      node.kind === 'call' && 'decorators' in node.parent
        ? [node.parent, node.parent.parent].flatMap((holder) =>
            'decorators' in holder ? (holder.decorators ?? []) : [],
          )
        : [];
    const receiver = node.kind === 'call' ? receiverOf(node) : undefined;
    const passed = [...this.services.entries.middleware(entry).map(({ expr }) => expr), ...decorators];
    let found = this.#marked(node) ?? (receiver && this.#inChain(receiver));
    for (const expr of passed) found ??= this.#asMiddleware(expr);
    return found;
  });

  readonly #asMiddleware = derive((expr: Expr): string | undefined => this.#middleware(expr));

  /** `adminProcedure.input(...)`, wherever that procedure was put together. */
  #inChain(receiver: Expr): string | undefined {
    let link: Expr | undefined = unwrap(receiver);
    for (let links = 0; link && links < MAX_LINKS; links++) {
      const found: string | undefined =
        link.kind === 'call' ? undefined : this.#named(chainNames(link)[0] ?? '');
      if (found) return found;
      const defined: Expr = this.services.definitions.of(link);
      if (defined !== link && this.#marked(defined)) return this.#marked(defined);
      link = defined.kind === 'call' ? receiverOf(defined) : undefined;
    }
    return undefined;
  }

  #middleware(given: Expr, depth = 0): string | undefined {
    const { services } = this;
    const expr = unwrap(given);
    const named = expr.kind === 'call' ? expr.callee : expr;
    if (isNamed(services, this.names, named)) return `${chainNames(named)[0]} grants it`;
    const defined = services.definitions.of(expr);
    const values = services.flow.values({ expr }).flatMap(({ node }) => node ?? []);
    let found =
      this.#marked(expr) ??
      this.#marked(defined) ??
      (defined.kind === 'call' ? this.#isAuthority(defined, undefined) : undefined);
    for (const value of values) found ??= this.#marked(value) ?? this.#inBody(value);
    const parts = defined.kind === 'array' ? defined.items : defined.kind === 'call' ? defined.args : [];
    for (const part of depth < MAX_HELPERS ? parts : []) found ??= this.#middleware(part, depth + 1);
    return found;
  }

  /** A middleware or a guard class is an authority if it passes one before it lets a request go on. */
  #inBody(value: Expr): string | undefined {
    const fn: Fn | undefined = value.kind === 'function' ? value : undefined;
    if (value.kind === 'class')
      return value.properties.map((property) => this.#marked(property)).find(Boolean);
    if (!fn || !this.#near(fn.unit).has(fn)) return undefined;
    const goesOn = fn.unit.calls
      .get('next')
      ?.filter(
        (call) =>
          call.start > fn.start &&
          call.end < fn.end &&
          (call.args.length === 0 || call.args[0]!.kind === 'object'),
      );
    const passed = goesOn?.map((call) => this.#search((dominance) => dominance.before(call, undefined, fn)));
    return passed?.every(Boolean) ? passed[0] : undefined;
  }
}
