import { rootOf } from '../analysis.js';
import type { Invocation } from '../arguments.js';
import { loadReporter } from '../formats/index.js';
import { textThenUpdates } from '../formats/text/updates.js';
import type { Terminal } from '../terminal.js';
import { FolderWatch } from '../watch/folder-watch.js';
import { LiveCheck } from '../watch/live-check.js';

/** `check --watch`. Only a signal ends it. */
export async function watch(invocation: Invocation, terminal: Terminal): Promise<never> {
  const { format, output } = invocation;
  const reporter = format === 'text' && !output ? textThenUpdates() : await loadReporter(format, 'check');
  const check = new LiveCheck(rootOf(invocation, terminal), invocation, terminal, reporter);
  const disk = new FolderWatch((message) => terminal.warn(message));
  await check.run();
  terminal.note('Watching for changes. Press Ctrl-C to stop.');
  for (;;) {
    await disk.next(check.folders());
    await check.run();
  }
}
