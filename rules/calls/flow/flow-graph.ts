import type { Adapters } from '../../program/active-adapters.js';
import type { Definitions } from '../../program/definitions.js';
import type { Program } from '../../program/program.js';
import type { Types } from '../../program/types/types.js';
import type { Expr } from '../../facts/syntax.js';
import { Buses } from './buses.js';
import { Calls } from './calls.js';
import { Collections } from './collections.js';
import { Frames } from './frame.js';
import { Invocations } from './invocations.js';
import { Locators } from './locators.js';
import { Members } from './members.js';
import { Mixins } from './mixins.js';
import { Places } from './places.js';
import { Relevance } from './relevance.js';
import { Solver } from './solver.js';
import { ValueCell, ValuePool } from './value.js';
import { Values } from './values.js';
import { Allowances } from './allowance.js';
import { Wrappers } from './wrappers.js';

/**
 * The parts of value flow. They answer in cells and may ask each other anything, in any cycle. None may
 * act on the absence of an item, since it may yet arrive: that is for `Flow`, once cells are solved.
 */
export class FlowGraph {
  readonly solver = new Solver();
  readonly allowances = new Allowances();
  readonly frames = new Frames();
  readonly pool = new ValuePool();
  readonly relevance: Relevance = new Relevance(this);
  readonly values: Values = new Values(this);
  readonly members: Members = new Members(this);
  readonly mixins: Mixins = new Mixins(this);
  readonly calls: Calls = new Calls(this);
  readonly collections: Collections = new Collections(this);
  readonly places: Places = new Places(this);
  readonly invocations: Invocations = new Invocations(this);
  readonly buses: Buses = new Buses(this);
  readonly wrappers: Wrappers = new Wrappers(this);
  readonly locators: Locators = new Locators(this);

  constructor(
    readonly program: Program,
    readonly definitions: Definitions,
    readonly types: Types,
    readonly adapters: Adapters,
  ) {}

  /** Its steps are charged to the file of `at`. The members of a library have none, and take no steps. */
  valueCell(at: Expr | undefined, fill?: (cell: ValueCell) => void): ValueCell {
    return this.solver.start(new ValueCell(this.solver, at, at && this.allowances.for(at)), fill);
  }
}
