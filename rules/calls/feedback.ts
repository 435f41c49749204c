import type { Assign, Call, ObjectLiteral } from '../facts/syntax.js';
import type { Term } from './flow/frame.js';

/**
 * The few questions that an earlier layer must ask of a later one. A data hook, for example, is called by the writes
 * to its table, so the call graph needs to know what those are.
 */
export interface Feedback {
  /** The strings that an expression may be. */
  stringsOf(term: Term): string[];
  /** The strings that an option holds, alone or in a list. Nothing, unless all of them are known. */
  optionStrings(options: Term, name: string): string[] | undefined;
  isEngineCall(call: Call): boolean;
  engineCalls(operation: string): Call[];
  engineTables(call: Call): { names: string[]; open: boolean };
  /** Assignments in other functions that put a bypass flag on an object. */
  flagsSetOn(literal: ObjectLiteral): Assign[];
}
