import { expect } from 'vitest';
import type { Settings } from '../../rules/census/index.js';
import { Audit } from '../../rules/census/audit.js';
import { resolveConfig } from '../../rules/config/load-config.js';
import { loadProject } from '../../rules/project/load-project.js';
import { tree } from '../support/tree.js';

const APP = `import express from 'express';
import { createEngine } from 'some-engine';
import { PrismaClient } from '@prisma/client';
export const app = express();
export const engine: any = createEngine();
export const prisma = new PrismaClient();`;

const SCHEMA = `model Invoice {
  id       String @id
  tenantId String
  status   String
}
model Task {
  id       String @id
  tenantId String
}`;

type Sources = string | Record<string, string>;

/**
 * Audits a small Express project, in which `a.ts` is the file under test. Whatever else a test asks,
 * an editor that opens any one file must be told exactly what the report says of it.
 */
export function inspect(sources: Sources, settings: Settings = {}) {
  const own = typeof sources === 'string' ? { 'a.ts': sources } : sources;
  const files = Object.fromEntries(
    Object.entries(own).map(([file, text]) => [
      file,
      /^[^/]+\.[jt]sx?$/.test(file) ? `${text}\nimport { app, engine, prisma } from './app.js';` : text,
    ]),
  );
  const root = tree({
    'package.json': { dependencies: { express: '^5', '@prisma/client': '^6' } },
    'app.ts': APP,
    'schema.prisma': SCHEMA,
    ...files,
  });
  const config = resolveConfig({ preset: 'strict', ...settings });
  const open = () => Audit.of(loadProject(root, config, { cache: false }), config);
  const report = open().report();
  const diagnostics = Object.fromEntries(Object.keys(files).map((file) => [file, open().diagnostics(file)]));
  for (const [file, all] of Object.entries(diagnostics)) {
    expect(all.filter(({ at }) => at === 'site').map(({ finding }) => finding)).toEqual(
      report.findings.filter((finding) => finding.file === file),
    );
  }

  return {
    report,
    files,
    /** What an editor shows in a file: the underlined text, the message, and the file after each suggestion. */
    shown: (file = 'a.ts') =>
      diagnostics[file].map(({ at, span, message, suggestions }) => ({
        at,
        underlines: files[file].slice(span.start, span.end),
        message,
        suggestions: suggestions.map(({ description, edits }) => [
          description,
          edits.reduceRight(
            (text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end),
            own[file],
          ),
        ]),
      })),
  };
}

/** The findings must be exactly those that `//! rule, rule` comments announce on their lines. */
export function expectMarked(sources: Sources, settings: Settings = {}) {
  const result = inspect(sources, settings);
  const marked = Object.entries(result.files).flatMap(([file, text]) =>
    text.split('\n').flatMap(
      (line, at) =>
        line
          .split('//! ')[1]
          ?.split(', ')
          .map((rule) => `${file}:${at + 1} ${rule}`) ?? [],
    ),
  );
  expect(marked, 'a test of silence needs a finding beside it').not.toEqual([]);
  const found = result.report.findings.map(({ file, line, rule }) => `${file}:${line} ${rule}`);
  expect(found.sort()).toEqual(marked.sort());
  return result;
}

/** The file after the only suggestion of its only finding. */
export function suggested(source: string, settings: Settings = {}) {
  const shown = inspect(source, settings).shown();
  expect(shown).toHaveLength(1);
  return shown[0].suggestions[0]?.[1];
}
