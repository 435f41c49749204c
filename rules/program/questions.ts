import type { Node } from '../facts/syntax.js';
import { LIMITS } from '../model/limits.js';
import type { Gap } from '../model/report.js';
import { gather, remember } from '../support/collections.js';
import { describeError } from '../support/input-error.js';
import { OutOfSteps, withinSteps } from '../support/steps.js';
import { placeOf, unitOf } from './nodes.js';

export interface QuestionOptions {
  /** Told the file that the work has moved on to. */
  onFile?: ((file: string) => void) | undefined;
  /** Told of each internal error, for its stack. */
  onFault?: ((error: unknown) => void) | undefined;
}

/** Keeps one question that cannot be answered from taking the others with it. */
export class Questions {
  /** One for each question that ran out of steps or met an internal error. */
  readonly failures: Gap[] = [];
  /** Why a question failed, by its node and its topic, so that its steps are spent only once. */
  readonly #reasons = new Map<Node, Map<string, string>>();
  #budget = LIMITS.questionSteps;
  #file: string | undefined;

  constructor(private readonly options: QuestionOptions = {}) {}

  /**
   * The result of `work`, or else a gap at the node and the result of `fallback`, which must claim nothing.
   * `topic` completes "while ...", as in "reading this query". Questions may nest, each with its own budget.
   */
  ask<Answer>(node: Node, topic: string, work: () => Answer, fallback: (reason: string) => Answer): Answer {
    const known = this.#reasons.get(node)?.get(topic);
    if (known) return fallback(known);
    const { file } = unitOf(node);
    if (file !== this.#file) this.options.onFile?.((this.#file = file));
    try {
      return withinSteps(this.#budget, work);
    } catch (error) {
      const failure = this.#failureOf(error, topic);
      this.failures.push({ ...placeOf(node), ...failure });
      remember(this.#reasons, node, () => new Map()).set(topic, failure.reason);
      return fallback(failure.reason);
    }
  }

  /** `flatMap`, with each node a question of its own. One that fails gives its gap, and no results. */
  each<Item extends Node, Result>(
    nodes: readonly Item[],
    topic: string,
    work: (node: Item) => Result | Result[],
  ): Result[] {
    return gather(nodes, (node) =>
      this.ask(
        node,
        topic,
        () => work(node),
        () => [],
      ),
    );
  }

  #failureOf(error: unknown, topic: string): Pick<Gap, 'kind' | 'reason'> {
    if (error instanceof OutOfSteps) {
      // A thousand queries may share the helper that used up this budget.
      this.#budget = Math.max(this.#budget / 2, LIMITS.leastQuestionSteps);
      return { kind: 'limit', reason: `the analysis ran out of steps while ${topic}` };
    }
    this.options.onFault?.(error);
    return { kind: 'internal-error', reason: `the analysis failed while ${topic}: ${describeError(error)}` };
  }
}
