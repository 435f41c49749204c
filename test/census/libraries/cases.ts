import { expect, it } from 'vitest';
import type { Report, Settings } from '../../../rules/census/index.js';
import { auditOf } from '../../support/audit.js';
import type { Files } from '../../support/tree.js';

export interface Stack {
  files: Files;
  imports: string;
  settings?: Settings;
}

/** What it shows, the scopes of its sites in order, a function's body, and any code beside that function. */
type Case = [title: string, scopes: string, body: string, beside?: string];

export const PARAMETERS =
  'tenantId: string, id: string, maybe: string | undefined, flag: boolean, input: any';

/** One test for each case. They share one project, in which each has a file of its own. */
export function cases({ files, imports, settings }: Stack, list: Case[]): void {
  const fileOf = (position: number) => `src/case-${position}.ts`;
  const sources = list.map(([, , body, beside = ''], position) => [
    fileOf(position),
    `${imports}\n${beside}\nexport async function case${position}(${PARAMETERS}) {\n${body}\n}\n`,
  ]);
  let report: Report | undefined;
  list.forEach(([title, scopes], position) => {
    it(title, { timeout: 60_000 }, () => {
      report ??= auditOf({ ...files, ...Object.fromEntries(sources) }, settings);
      const own = ({ file }: { file: string }) => file === fileOf(position);
      const sites = report.sites.filter(own);
      expect(report.gaps.filter(own).filter(({ reason }) => reason.includes('parse:'))).toEqual([]);
      expect(sites.map(({ scope }) => scope).join(' '), sites.map(({ reason }) => reason).join('; ')).toBe(
        scopes,
      );
    });
  });
}
