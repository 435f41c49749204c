import type { Gap } from '../../model/report.js';
import { parseJson, recordOf } from '../../support/json.js';
import { relativePosix } from '../../support/paths.js';
import { type Disk, UNREADABLE } from '../disk.js';
import { memoise } from '../../support/collections.js';

/** Reads manifests and tsconfigs. One that does not parse reads as empty, and is a gap. */
export class JsonFiles {
  readonly gaps: Gap[] = [];

  constructor(
    private readonly root: string,
    readonly disk: Disk,
  ) {}

  readonly read = memoise((path): Record<string, unknown> => {
    const text = this.disk.text(path);
    const { value, problem } = parseJson(text?.trim() === '' ? '{}' : (text ?? '{}'));
    if (text === undefined) this.reportUnread(path, 1, UNREADABLE);
    if (problem) this.reportUnread(path, problem.line, `is not valid JSON (${problem.reason})`);
    return recordOf(value);
  });

  reportUnread(path: string, line: number, cause: string): void {
    const reason = `the file ${cause}, so imports that rely on it are not followed`;
    this.gaps.push({ file: relativePosix(this.root, path), line, kind: 'unreadable-manifest', reason });
  }
}
