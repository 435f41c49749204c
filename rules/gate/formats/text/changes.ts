import type { Changes } from '../../since/changes.js';
import { number } from '../../../model/wording.js';
import { type ChangeGroup, changesTitle, NO_CHANGES, whereIs } from '../change-list.js';
import type { Page } from './page.js';

export function addChanges(page: Page, changes: Changes, groups: ChangeGroup[]): void {
  const { dim, yellow } = page.palette;
  page.heading(changesTitle(changes));
  if (groups.length === 0) page.line(1, NO_CHANGES);
  for (const { title, weakens, changes: list } of groups) {
    page.line(1, [`${title} (${number(list.length)})`, weakens ? yellow : String]);
    for (const change of list) page.line(2, [whereIs(change), dim], change.text).path(3, change.path ?? []);
  }
}
