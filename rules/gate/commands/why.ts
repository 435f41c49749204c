import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Place } from '../../model/report.js';
import { findProjectRoot } from '../../project/find-root.js';
import type { Project } from '../../project/project.js';
import { InputError } from '../../support/input-error.js';
import { relativePosix } from '../../support/paths.js';
import { Analysis } from '../analysis.js';
import type { Invocation } from '../arguments.js';
import { json } from '../formats/json.js';
import { explanationText } from '../formats/text/explanation.js';
import type { Terminal } from '../terminal.js';
import { count, placeOf, someOf } from '../../model/wording.js';

/** A column is allowed, so that a place can be pasted from a finding. */
const PLACE = /^(.+?):(\d+)(?::\d+)?$/;

export async function why(invocation: Invocation, terminal: Terminal): Promise<number> {
  const { target = '', format, output, cwd } = invocation;
  if (format !== 'text' && format !== 'json') {
    throw new InputError(`"why" has no ${format} format. Choose text or json.`);
  }
  const [, path, line] = PLACE.exec(target) ?? [];
  const isAtHand = path !== undefined && existsSync(resolve(cwd, path));
  const folder = invocation.folder ?? (isAtHand ? findProjectRoot(dirname(resolve(cwd, path))) : undefined);
  const analysis = Analysis.of({ ...invocation, folder }, terminal);

  const place: Place | undefined = path
    ? { file: analysedFile(path, cwd, analysis.project()), line: Number(line) }
    : undefined;
  const explanations = (await analysis.audit()).explain(place ?? { name: target });
  if (explanations.length === 0) {
    throw new InputError(
      place
        ? `No data call or function is at ${placeOf(place)}. "tenant-audit census" lists the data calls.`
        : `No function is named "${target}". Give a name such as Outbox.ack, or a place as FILE:LINE.`,
    );
  }
  terminal.print(
    format === 'json'
      ? json({ version: 1, explanations })
      : explanationText(explanations, terminal.palette(output)),
    output,
  );
  const unread = analysis.project().unreadable.map(({ file }) => file);
  if (unread.length > 0) {
    terminal.warn(
      `Callers may be missing: ${count(unread.length, 'file')} could not be read in full (${someOf(unread, 3)}).`,
    );
  }
  return 0;
}

/** A path may be given from the current folder, from the project's root, or by its ending alone. */
function analysedFile(path: string, cwd: string, { root, files }: Project): string {
  const given = path.replaceAll('\\', '/');
  const exact = [cwd, root]
    .map((from) => relativePosix(root, resolve(from, given)))
    .find((file) => files.has(file));
  const matches = exact ? [exact] : [...files.keys()].filter((file) => file.endsWith(`/${given}`));
  if (matches.length === 1) return matches[0]!;
  throw new InputError(
    matches.length > 1
      ? `"${path}" could be ${someOf(matches, 3)}. Give more of its path.`
      : `"${path}" is not among the analysed files of ${root}. Check the path. Tests, build output and ` +
          'what git ignores are left out, unless the config lists them under "include".',
  );
}
