import type { ClientMaker } from '../../adapters/data/library.js';
import type { Term } from '../../calls/flow/frame.js';
import { descendants } from '../../facts/children.js';
import type { Call, Expr, Node, Property } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { receiverOf, unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { locate } from '../../values/locate.js';
import type { Opaque, Reading } from '../../values/read/reading.js';
import { meaningOf, type Context } from '../context.js';

/** Whom the database takes a client for. Row-level security holds for a `user`, and not for the `service`. */
export type Role = 'user' | 'service' | 'unknown';

/** With no frame, a parameter is whatever any caller passes. Where they differ, the role is unknown. */
export function roleOf(context: Context, client: Term): Role {
  const roles = new Set(new Roles(context).of(client, 0));
  return roles.size === 1 ? [...roles][0]! : 'unknown';
}

class Roles {
  readonly #slots = new Set<string>();

  constructor(private readonly context: Context) {}

  of(client: Term, depth: number): Role[] {
    if (depth > LIMITS.clientAliases) return ['unknown'];
    return this.context.services.reader.read(client).flatMap((reading) => {
      // A client that is made on first use is null until then.
      if (reading.kind === 'constant') return [];
      return reading.kind === 'opaque'
        ? this.#ofOpaque(reading, depth + 1)
        : this.#ofMade(reading.node, reading.frame, depth + 1);
    });
  }

  #ofOpaque({ node, frame, path, limit }: Opaque, depth: number): Role[] {
    const slot = path.at(-1);
    if (limit) return ['unknown'];
    return slot === undefined ? this.#ofMade(node, frame, depth) : this.#ofSlot(slot, depth);
  }

  #ofMade(node: Expr, frame: Term['frame'], depth: number): Role[] {
    if (node.kind === 'function')
      return node.returned.flatMap((result) => this.#ofBuilder(result, frame, depth));
    if (node.kind !== 'call') return ['unknown'];
    const { services, library } = this.context;
    const maker = meaningOf(library.postgrest!.makers, node.name);
    if (maker && !services.definitions.functionOf(node.callee)) return [this.#ofMaker(maker, node, frame)];
    const [receiver, [first]] = [receiverOf(node), node.args];
    if (receiver && node.name === 'schema') return this.of({ expr: receiver, frame }, depth);
    const slot = node.name === 'get' && first ? services.definitions.textOf(first) : undefined;
    if (slot) return this.#ofSlot(slot, depth);
    // `cache(() => createClient())` gives a function that stands for the one that it wraps.
    const wrapper = services.definitions.of(node.callee);
    const wrapped =
      wrapper.kind === 'call' && wrapper.args[0]
        ? services.definitions.functionOf(wrapper.args[0])
        : undefined;
    return wrapped ? wrapped.returned.flatMap((expr) => this.of({ expr }, depth)) : ['unknown'];
  }

  /** The client of a builder that a helper returns. */
  #ofBuilder(builder: Expr, frame: Term['frame'], depth: number): Role[] {
    const start = this.context.starts.beneath(builder);
    if (start?.kind !== 'call') return ['unknown'];
    const client = this.context.starts.kindOf(start) === 'step' ? receiverOf(start)! : start.callee;
    return this.of({ expr: client, frame }, depth);
  }

  /** A framework hands `locals.supabase` over out of sight, so it is whatever the project puts under that name. */
  #ofSlot(name: string, depth: number): Role[] {
    if (this.#slots.has(name)) return [];
    this.#slots.add(name);
    const { program, definitions } = this.context.services;
    const stored = program.calls('set').filter(({ args }) => args[0] && definitions.textOf(args[0]) === name);
    const values = [...program.properties(name), ...program.writes(name)].flatMap(({ value }) => value ?? []);
    // A name as common as `client` is no one slot.
    if (
      values.length + stored.length > LIMITS.clientSlotValues &&
      !name.toLowerCase().includes(this.context.library.name)
    )
      return ['unknown'];
    const roles = [...values, ...stored.flatMap(({ args }) => args[1] ?? [])].flatMap((expr) =>
      this.of({ expr }, depth),
    );
    return roles.length > 0 ? roles : ['unknown'];
  }

  /** A key is known by the name of the setting that holds it. A session takes the place of any other key. */
  #ofMaker({ key, hasSession }: ClientMaker, call: Call, frame: Term['frame']): Role {
    const { services, library } = this.context;
    const { serviceKeys, userKeys, sessionOptions } = library.postgrest!;
    const namesOf = (expr: Expr): string[] =>
      services.reader.read({ expr, frame }).flatMap((reading) => this.#namesIn(reading, expr));
    const options = call.args.slice(key === undefined ? 0 : key + 1).flatMap((expr) => {
      const { root } = locate({ expr, frame });
      return descendants(root, (node: Node): node is Property => node.kind === 'property');
    });
    const given = key === undefined ? options.find(({ name }) => /key$/i.test(name))?.value : call.args[key];
    const names = given ? namesOf(given) : [];
    const session = options.find(({ name }) => sessionOptions.includes(name.toLowerCase()))?.value;
    const sessionNames = session ? mentionsIn(session) : [];
    if ([...names, ...sessionNames].some((name) => matchesAny(serviceKeys, name))) return 'service';
    if (session ?? hasSession) return 'user';
    if (!given) return 'service';
    return names.length > 0 && names.every((name) => matchesAny(userKeys, name)) ? 'user' : 'unknown';
  }

  /** `env.ANON_KEY`, `config.get('ANON_KEY')`, or the start of the key itself. */
  #namesIn(reading: Reading, written: Expr): string[] {
    if (reading.kind === 'constant')
      return reading.value ? [String(reading.value).slice(0, 16).toLowerCase()] : [];
    const { node } = reading;
    const receiver = node.kind === 'call' && node.name === 'trim' && receiverOf(node);
    if (receiver) return mentionsIn(receiver);
    const [argument] = node.kind === 'call' ? node.args : [];
    const own = reading.kind === 'opaque' ? reading.path.at(-1) : undefined;
    const name =
      own ?? (argument && this.context.services.definitions.textOf(argument)) ?? mentionsIn(written)[0];
    return [name?.toLowerCase() ?? ''];
  }
}

/** The names of the values that an expression is made of: `token` in `Bearer ${token}`. */
function mentionsIn(given: Expr): string[] {
  const expr = unwrap(given);
  if (expr.kind === 'template') return expr.values.flatMap(mentionsIn);
  const name =
    expr.kind === 'ref'
      ? expr.variable.name
      : expr.kind === 'member' || expr.kind === 'call'
        ? expr.name
        : undefined;
  return name ? [name.toLowerCase()] : [];
}
