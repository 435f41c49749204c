type Tone = 'bad' | 'doubt' | 'system' | 'sweep' | 'guarded' | 'good' | 'plain';

export type Badge = [text: string, tone: Tone];

export interface Notice {
  tone: Tone;
  heading: string;
  text: string;
  advice?: string;
}

/** One line of a pane's section: a link to another item, or a label. It unfolds if it has a notice or steps. */
export interface Line {
  /** The `id` of the item that it links to. */
  to?: string;
  /** Stands in for the linked item's title. */
  label?: string;
  place?: string;
  badge?: Badge;
  notice?: Notice;
  /** Positions among the excerpts. */
  steps?: number[];
  /** Lets an address name this line, as one finding of a cause. */
  id?: string;
}

/** One row of a list, and the pane that it opens. */
export interface Item {
  /** Made from what the item is and never from its position, so that a link holds in a later report. */
  id: string;
  title: string;
  detail?: string;
  place: string;
  badges: Badge[];
  /** The values that the list can be filtered by. */
  facets: Record<string, string | string[]>;
  notices?: Notice[];
  facts?: [label: string, text: string][];
  /** Positions among the excerpts, from the entry to the item itself. */
  steps?: number[];
  sections?: [title: string, lines: Line[]][];
}
