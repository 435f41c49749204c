import { LIMITS } from '../../model/limits.js';

/** How far one evaluation may go. What lies beyond is opaque, and is never taken for empty. */
export interface Effort {
  /** How many expressions it may look at. */
  steps: number;
  /** The longest function that it follows, in nodes. Longer ones give rows and results, and not options. */
  longest: number;
  /** Whether it asks who calls a function. */
  asksCallers: boolean;
}

export const FULL: Effort = { steps: LIMITS.readSteps, longest: 600, asksCallers: true };
export const OPTIONS: Effort = { steps: LIMITS.optionSteps, longest: 160, asksCallers: true };
export const BRIEF: Effort = { steps: 60, longest: 60, asksCallers: true };
export const LOCAL: Effort = { steps: 120, longest: 300, asksCallers: false };
/** A test that cannot be decided just leaves both of its branches open. */
export const GLANCE: Effort = { steps: 24, longest: 30, asksCallers: false };
