import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Finding, Place, Step } from '../../model/report.js';
import { RULE_DESCRIPTIONS } from '../../config/rule-descriptions.js';
import { presetRules, RULE_NAMES, type RuleName } from '../../model/rules.js';
import { digest } from '../../support/digest.js';
import { identityWithFile } from '../../baseline/record.js';
import { openEntriesOf } from '../../baseline/reopened.js';
import type { Outcome } from '../outcome.js';
import { ownPackage } from '../../support/own-package.js';
import { count, someOf } from '../../model/wording.js';
import { ROUTES_SHOWN } from './causes.js';
import type { Context } from './index.js';
import { json } from './json.js';
import { errorsFirst, overflowOf } from './summary.js';
import { visible } from '../../support/printable.js';

/** GitHub code scanning refuses a whole upload that has more results, or more bytes once gzipped. */
const MAX_RESULTS = 25_000;
const MAX_BYTES = 10_000_000;
/** It shows no more steps of a path than this. */
const MAX_STEPS = 1000;

/** Accepted findings are left out and not marked as suppressed, since GitHub ignores `suppressions`. */
export function sarif(outcome: Outcome, { prefix }: Context): string {
  for (let limit = Math.min(outcome.findings.length, MAX_RESULTS); ; limit = Math.floor(limit * 0.7)) {
    const log = json(logOf(outcome, limit, prefix));
    if (limit === 0 || Buffer.byteLength(log) <= MAX_BYTES || gzipSync(log).length <= MAX_BYTES) return log;
  }
}

function logOf(outcome: Outcome, limit: number, prefix: string): object {
  const { findings, warnings, gaps } = outcome;
  const omitted = findings.length - limit;
  const cut = `Left out ${count(omitted, 'finding')} to stay within GitHub's limits. --format json has them all.`;
  const overflow = overflowOf(outcome);
  const occurrences = new Map<string, number>();
  const results = errorsFirst(findings)
    .slice(0, limit)
    .map((finding) => {
      const identity = digest(JSON.stringify(identityWithFile(finding))).slice(0, 16);
      occurrences.set(identity, (occurrences.get(identity) ?? 0) + 1);
      return resultOf(finding, `${identity}:${occurrences.get(identity)}`, prefix);
    });
  const toolExecutionNotifications = [
    ...[...warnings, ...(omitted > 0 ? [cut] : []), ...(overflow ? [overflow] : [])].map((text) => ({
      level: 'warning',
      message: messageOf(text),
    })),
    ...gaps.map((gap) => ({
      level: 'note',
      message: messageOf(gap.reason),
      locations: [locationOf(gap, prefix)],
    })),
  ];
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: {
          driver: {
            name: 'tenant-audit',
            semanticVersion: ownPackage().version,
            rules: RULE_NAMES.map(ruleOf),
          },
        },
        columnKind: 'utf16CodeUnits',
        invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
        results,
      },
    ],
  };
}

function ruleOf(name: RuleName): object {
  const text = `${RULE_DESCRIPTIONS[name]}.`;
  const page = join(ownPackage().folder, 'docs', 'rules', `${name}.md`);
  const setting = presetRules('recommended')[name];
  return {
    id: name,
    shortDescription: { text },
    fullDescription: { text },
    help: { text, markdown: existsSync(page) ? readFileSync(page, 'utf8') : undefined },
    defaultConfiguration: { enabled: setting !== 'off', level: setting === 'warn' ? 'warning' : 'error' },
    properties: { tags: ['security', 'multi-tenancy'] },
  };
}

function resultOf(finding: Finding, fingerprint: string, prefix: string): object {
  const { rule, severity, message, path, column, endLine } = finding;
  const routes = openEntriesOf(finding).map(({ label }) => label);
  const location = locationOf(finding, prefix, { startColumn: column, endLine });
  return {
    ruleId: rule,
    ruleIndex: RULE_NAMES.indexOf(rule),
    level: severity,
    message: messageOf(routes.length > 0 ? `${message} On ${someOf(routes, ROUTES_SHOWN)}.` : message),
    locations: [
      { ...location, logicalLocations: [{ fullyQualifiedName: finding.function, kind: 'function' }] },
    ],
    partialFingerprints: { 'tenantAuditIdentity/v1': fingerprint },
    codeFlows:
      path.length > 0 ? [{ threadFlows: [{ locations: flowOf(fromInput(finding), prefix) }] }] : undefined,
  };
}

/** The client's value takes the place of the route's registration, and names the route. */
function fromInput({ path, input }: Finding): Step[] {
  const [entry, ...steps] = path;
  if (!entry || !input) return path;
  return [
    { file: input.file, line: input.line, function: input.text, note: `input of ${entry.function}` },
    ...steps,
  ];
}

/** A path that is too long loses its middle, and keeps the entry and the site. */
function flowOf(path: Step[], prefix: string): object[] {
  return path.toSpliced(MAX_STEPS / 2, path.length - MAX_STEPS).map((step) => ({
    location: {
      ...locationOf(step, prefix),
      message: messageOf(step.function + (step.note ? ` (${step.note})` : '')),
    },
  }));
}

function locationOf({ file, line }: Place, prefix: string, region: object = {}): object {
  const uri = (prefix + file).split('/').map(encodeURIComponent).join('/');
  return {
    physicalLocation: {
      artifactLocation: { uri, uriBaseId: '%SRCROOT%' },
      region: { startLine: line, ...region },
    },
  };
}

/** In a SARIF message, braces mark placeholders and `[text](target)` is a link. */
function messageOf(text: string): { text: string } {
  const plain = visible(text).replace(/[{}]/g, '$&$&');
  return { text: plain.includes('](') ? plain.replace(/[\\[\]]/g, '\\$&') : plain };
}
