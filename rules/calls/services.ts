import type { Gap } from '../model/report.js';
import type { Entries } from './entries/entries.js';
import type { FlowServices } from './entries/services.js';
import type { CallGraph } from './graph/call-graph.js';
import type { Reaches } from './graph/reach.js';

/** What the `calls` layer adds to value flow: entries, callers and reach. */
export interface CallServices extends FlowServices {
  readonly entries: Entries;
  readonly graph: CallGraph;
  readonly reach: Reaches;
  /** What the questions so far could not read or follow. */
  gaps(): Gap[];
}
