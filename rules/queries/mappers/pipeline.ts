import type { Term } from '../../calls/flow/frame.js';
import type { List } from '../../values/read/reading.js';
import { membersOf, possibleReadings } from '../calls/options.js';
import { meaningOf, type Context } from '../context.js';
import { condition } from '../filters/conditions.js';
import { all, either, unread, type Predicate } from '../predicate.js';

/** What the stages of an aggregation say of the rows that go in: `[{ $match }, { $group }]`. */
export function pipelineFilter(context: Context, pipeline: Term, table: string | undefined): Predicate {
  const lost = unread('its pipeline could not be read', pipeline);
  const readings = possibleReadings(context, pipeline);
  return readings.length === 0
    ? lost
    : either(
        readings.map((reading) => (reading.kind === 'list' ? ofStages(context, reading, table, lost) : lost)),
      );
}

function ofStages(context: Context, list: List, table: string | undefined, lost: Predicate): Predicate {
  const { stages } = context.library.mapper!;
  const parts: Predicate[] = list.unread.length > 0 ? [lost] : [];
  let isReshaped = false;
  for (const item of [...list.items, ...(list.sometimes ?? [])]) {
    const members = membersOf(context, item);
    const beyond = members.find(([name]) => meaningOf(stages, name) === 'unread');
    if (beyond) return unread(`its ${beyond[0]} stage reaches another collection`);
    const filters = members.filter(([name]) => meaningOf(stages, name) === 'filter');
    if (members.length === 0 && !isReshaped) parts.push(lost);
    if (filters.length > 0 && filters.length === members.length && !isReshaped && list.items.includes(item))
      parts.push(either(filters.map(([, filter]) => condition(context, filter, table))));
    isReshaped ||= members.some(([name]) => !meaningOf(stages, name));
  }
  return all(parts);
}
