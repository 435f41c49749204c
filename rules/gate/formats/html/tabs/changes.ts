import { type ChangeGroup, whereIs } from '../../change-list.js';
import type { Item } from '../item.js';
import type { Sources } from './sources.js';

export function changeItems({ ids, excerpts }: Sources, groups: ChangeGroup[]): Item[] {
  return groups.flatMap(({ title, weakens, changes }) =>
    changes.map((change): Item => {
      const { file, line, text, route, path = [] } = change;
      const to = route !== undefined && line !== undefined && ids.ofEntry({ label: route, file, line });
      return {
        id: ids.fresh('change', [title, file, text]),
        title: text,
        detail: title,
        place: whereIs(change),
        badges: weakens ? [['review', 'doubt']] : [],
        facets: { change: title },
        steps:
          line === undefined
            ? []
            : excerpts.along(path, path.at(-1)?.function ?? route ?? title, { file, line }),
        sections: [['Route', to ? [{ to }] : []]],
      };
    }),
  );
}
