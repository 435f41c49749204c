import { Mention } from '../../facts/keys.js';
import type { Call, Expr } from '../../facts/syntax.js';
import { COMMON_METHODS } from '../../program/built-ins.js';
import { callGiven, receiverOf, rewrap, unwrap } from '../../program/nodes.js';
import type { FlowGraph } from './flow-graph.js';
import { isCalled } from './places.js';

const WRAPPER_WORD =
  /wrap|promisify|debounce|throttle|memo|once|curry|partial|handler|^with|retry|catch|async|middleware|cache|trace|instrument/i;
const VERB = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/;

/** Library calls that may return a function which calls the one that they are given. */
export class Wrappers {
  constructor(private readonly graph: FlowGraph) {}

  /**
   * Whether a call may return a wrapper of its argument. A plain call such as `debounce(fn)` may. A method such as
   * `Result.fromThrowable(fn)` needs a wrapper's name, or a result that is used as a function.
   */
  mayWrap(call: Call): boolean {
    const receiver = receiverOf(call);
    if (!receiver) return true;
    if (COMMON_METHODS.has(call.name)) return false;
    if (unwrap(receiver).kind !== 'call' && WRAPPER_WORD.test(call.name)) return true;
    return this.#isUsedAsFunction(call) && this.functionsGiven(call).length > 0;
  }

  functionsGiven({ args }: Call): Expr[] {
    return args.filter((arg) => {
      const found = this.graph.definitions.of(arg);
      return found.kind === 'function' || (found.kind === 'call' && found.name === 'bind');
    });
  }

  #isUsedAsFunction(call: Call): boolean {
    const { parent } = rewrap(call);
    if (parent.kind === 'property') return parent.parent.kind === 'class' && this.#isNameCalled(parent.name);
    const variable =
      parent.kind === 'assign' && parent.target.kind === 'ref' ? parent.target.variable : undefined;
    return isCalled(call) || [call, ...(variable?.reads ?? [])].some((use) => this.#isHandedOut(use));
  }

  /** As a route's handler, as a server action, or as an export that is called. */
  #isHandedOut(use: Expr): boolean {
    const { parent } = rewrap(use);
    if (parent.kind === 'export')
      return use.owner.pragma === 'use server' || VERB.test(parent.name) || this.#isNameCalled(parent.name);
    const given = callGiven(use);
    return given !== undefined && this.graph.relevance.isRoute(given);
  }

  #isNameCalled(name: string): boolean {
    return this.graph.program.filesWith(Mention.call, name).length > 0;
  }
}
