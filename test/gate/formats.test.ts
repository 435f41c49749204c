import { marked } from 'marked';
import { describe, expect, it } from 'vitest';
import { FORMATS } from '../../rules/gate/formats/index.js';
import {
  CONTROLS,
  entry,
  finding,
  MARKUP,
  outcome,
  outcomeSaying,
  recordOf,
  render,
  site,
} from './support/reports.js';

const warning = finding({
  rule: 'require-sweep-warrant',
  severity: 'warning',
  file: 'src/a,b.ts',
  line: 8,
  endLine: 8,
  message: 'The bypass has no reason. Add one.',
  advice: 'Add one.',
  path: [],
});
const timer = entry('setInterval', { kind: 'background', file: 'src/dispatcher.ts', line: 7 });
const claim = site({
  line: 20,
  function: 'Outbox.claim',
  reach: 'background',
  path: [{ ...timer, function: timer.label }],
});
const sample = outcome({
  entries: [entry('POST /redeliver'), timer],
  sites: [
    claim,
    site(),
    site({ line: 60, access: 'read', operation: 'find', scope: 'tenant', reason: 'tenantId is passed' }),
  ],
  findings: [finding(), warning],
  gaps: [{ file: 'src/plugins.ts', line: 4, kind: 'dynamic-code', reason: 'a computed import' }],
  sweeps: [
    { ...claim, warrant: { file: 'src/outbox.ts', line: 19, reason: 'one queue for all' }, entries: [timer] },
  ],
  waivers: [
    {
      file: 'src/settings.ts',
      line: 2,
      rule: 'no-request-bypass',
      reason: 'no tenant owns it',
      findings: [finding({ line: 3 })],
    },
  ],
  tables: [
    { name: 'delivery', tenant: true, evidence: 'has tenant_id' },
    { name: 'plan', tenant: false, evidence: 'has no tenant column' },
  ],
  accepted: [finding({ line: 90 })],
  stale: [recordOf(finding({ function: 'Outbox.old' }))],
});

describe('text', () => {
  it('gives each finding with its path and advice, then a summary', async () => {
    expect(await render('text', sample)).toMatchInlineSnapshot(`
      "Gaps: what the analysis could not read or follow
        dynamic-code (1)
          May hide: Calls made by \`eval\`, \`new Function\` or a module whose name is computed. Mark what it calls with \`tenant-audit: entry\`.
          src/plugins.ts:4  a computed import

      Stale baseline records, whose findings are gone. Run "tenant-audit baseline --prune" to drop them.
        src/outbox.ts  no-request-bypass in Outbox.old (update delivery)

      Warnings by cause. --all gives each in full.
           1  require-sweep-warrant  src/a,b.ts:8  The bypass has no reason.

      src/outbox.ts:41:11  error  no-request-bypass
        Outbox.ack bypasses the tenant audit, and a request reaches it.
          POST /redeliver    src/routes.ts:12
          Service.redeliver  src/service.ts:30  (through a service key)
          Outbox.ack         src/outbox.ts:41   update delivery
        Pass the tenant.

      1 error, 1 warning; 1 accepted by the baseline; 1 waived; 1 stale baseline record.
      3 files, 1 request entry, 1 background entry, 2 writes, 1 read, 1 gap.
      "
    `);
  });

  it('lists sites, sweeps, waivers and tables in a census', async () => {
    const text = await render('text', sample, { command: 'census' });
    expect(text.slice(0, text.indexOf('\nGaps'))).toMatchInlineSnapshot(`
      "src/outbox.ts
          20  write  bypass  background  update delivery  Outbox.claim  flag set at src/sweep.ts:8; from setInterval
          41  write  bypass  request     update delivery  Outbox.ack    flag set at src/sweep.ts:8; from POST /redeliver
          60  read   tenant  request     find delivery    Outbox.ack    tenantId is passed; from POST /redeliver

      Sweeps
        Warrant: one queue for all (src/outbox.ts:19)
          src/outbox.ts:20  Outbox.claim  delivery  reach: background
            entries: setInterval (src/dispatcher.ts:7)

      Waivers
        src/settings.ts:2  allow no-request-bypass  waives 1 finding
          reason: no tenant owns it
          reached from: POST /redeliver

      Tenant tables
        delivery  has tenant_id

      Exempt tables
        plan  has no tenant column

      Sites by scope and reach
                request  possible  background    none
        bypass        1         0           1       0
        tenant        1         0           0       0
      "
    `);
  });

  it('shows a few gaps in a check, and all in a census', async () => {
    const gaps = Array.from({ length: 30 }, (_, line) => ({
      file: 'a.ts',
      line,
      kind: 'computed-call' as const,
      reason: `cause ${line % 15}`,
    }));
    expect(await render('text', outcome({ gaps }))).toContain(
      'a.ts:2  cause 2 (and in 1 more place)\n    and 24 more',
    );
    expect(await render('text', outcome({ gaps }), { command: 'census' })).toContain('a.ts:29');
  });
});

describe('github', () => {
  it("annotates each finding, with paths from the repository's root", async () => {
    const lines = (
      await render('github', { ...sample, warnings: ['No entry point found.'] }, { prefix: 'api/' })
    ).split('\n');
    expect(lines.filter((line) => line.startsWith('::'))).toMatchInlineSnapshot(`
      [
        "::warning title=tenant-audit::No entry point found.",
        "::error file=api/src/outbox.ts,line=41,endLine=43,title=tenant-audit/no-request-bypass::Outbox.ack bypasses the tenant audit, and a request reaches it.%0A  POST /redeliver    src/routes.ts:12%0A  Service.redeliver  src/service.ts:30  (through a service key)%0A  Outbox.ack         src/outbox.ts:41   update delivery%0APass the tenant.",
        "::warning file=api/src/a%2Cb.ts,line=8,endLine=8,col=11,title=tenant-audit/require-sweep-warrant::The bypass has no reason.%0A  src/a,b.ts:8%0AAlso on POST /redeliver.%0AAdd one.",
      ]
    `);
  });
});

describe('markdown', () => {
  it('tells a reviewer how each write is discharged', async () => {
    expect(await render('markdown', sample)).toMatchInlineSnapshot(`
      "## Tenant audit: failed

      **1 error, 1 warning; 1 accepted by the baseline; 1 waived; 1 stale baseline record.** 3 files, 1 request entry, 1 background entry, 2 writes, 1 read, 1 gap.

      ### Findings

      | Finding | Site | Path from the entry | What is wrong |
      | --- | --- | --- | --- |
      | **error** \`no-request-bypass\` | \`src/outbox.ts:41\`<br>\`Outbox.ack\` | \`POST /redeliver\` → \`Service.redeliver\` → \`Outbox.ack\` | Outbox.ack bypasses the tenant audit, and a request reaches it. Pass the tenant. |

      ### Warnings by cause

      | Count | Rule | First at | What is wrong |
      | --- | --- | --- | --- |
      | 1 | \`require-sweep-warrant\` | \`src/a,b.ts:8\` | The bypass has no reason. |

      ### Writes and bypasses

      | Site | Reachable from | Classification | How it is discharged |
      | --- | --- | --- | --- |
      | \`src/outbox.ts:20\`<br>\`Outbox.claim\`: update delivery | background: \`setInterval\` | global sweep | Warrant: one queue for all |
      | \`src/outbox.ts:41\`<br>\`Outbox.ack\`: update delivery | request: \`POST /redeliver\` | **bypass on a request path** | **Not discharged:** \`no-request-bypass\`<br>flag set at src/sweep.ts:8 |

      ### Gaps

      | Kind | Place | What the analysis could not read or follow |
      | --- | --- | --- |
      | \`dynamic-code\` | \`src/plugins.ts:4\` | a computed import |

      ### Stale baseline records

      | File | Finding that is gone |
      | --- | --- |
      | \`src/outbox.ts\` | no-request-bypass in Outbox.old (update delivery) |
      "
    `);
  });

  it.each(['census', 'routes'])(
    'renders the text of a project as that text, inside its cell, in %s',
    async (command) => {
      const htmlOf = async (text: string) =>
        marked.parse(await render('markdown', outcomeSaying(text), { command }));
      const [rich, plain] = [await htmlOf(MARKUP), await htmlOf('PLAIN')];
      const tags = (html: string) => html.replaceAll('<!---->', '').match(/<[^>]*>/g);
      const named: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"' };
      const textOf = (html: string) =>
        html
          .replace(/<[^>]*>/g, '')
          .replace(/&(#?)(\w+);/g, (_, numeric, name) =>
            numeric ? String.fromCharCode(name) : named[name]!,
          );
      expect(tags(rich)).toEqual(tags(plain));
      expect(textOf(rich)).toBe(textOf(plain).replaceAll('PLAIN', () => MARKUP));
    },
  );
});

describe.each([
  ...FORMATS.map((format) => ['census', format]),
  ...['text', 'json', 'markdown'].map((format) => ['routes', format]),
])('%s in %s, shown in a terminal or a CI log', (command, format) => {
  const commandsIn = (text: string) => text.split('\n').filter((line) => /^\s*::|##\[/.test(line));

  it.each([MARKUP, CONTROLS])('gives no orders for %j', async (text) => {
    const shown = await render(format, outcomeSaying(text), { command });
    const plain = await render(format, outcomeSaying('PLAIN'), { command });
    expect(shown).toContain(text === MARKUP ? '::error' : 'forged');
    expect(shown.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    expect(commandsIn(shown)).toHaveLength(commandsIn(plain).length);
  });
});

describe('findings by cause', () => {
  const inHelper = (line: number, route: string) =>
    finding({ line, cause: 'helper', site: { file: 'src/outbox.ts', line }, entries: [entry(route)] });
  const doubt = (line: number, cause: string) => ({ ...warning, line, cause });
  const grouped = outcome({
    findings: [
      doubt(1, 'rare'),
      doubt(2, 'common'),
      doubt(3, 'common'),
      { ...inHelper(41, 'POST /redeliver'), input: { file: 'src/routes.ts', line: 12, text: 'req.body.id' } },
      inHelper(50, 'POST /retry'),
    ],
  });

  it('gives one item for the errors of a cause, and counts warnings', async () => {
    expect(await render('text', grouped)).toMatchInlineSnapshot(`
      "Warnings by cause. --all gives each in full.
           2  require-sweep-warrant  src/a,b.ts:2  The bypass has no reason.
           1  require-sweep-warrant  src/a,b.ts:1  The bypass has no reason.

      src/outbox.ts:41:11  error  no-request-bypass
        Outbox.ack bypasses the tenant audit, and a request reaches it.
          POST /redeliver    src/routes.ts:12   req.body.id
          Service.redeliver  src/service.ts:30  (through a service key)
          Outbox.ack         src/outbox.ts:41   update delivery
        Pass the tenant.
        The same edit fixes 1 more finding:
          src/outbox.ts:50:11  no-request-bypass  update delivery
        Also on 1 route:
          POST /retry  src/routes.ts:12

      2 errors, 3 warnings.
      3 files, 1 request entry, 0 background entries, 0 writes, 0 reads, 0 gaps.
      "
    `);
    const markdown = await render('markdown', grouped);
    expect(markdown.split('\n').filter((line) => /^\| (\*\*|\d)/.test(line))).toMatchInlineSnapshot(`
      [
        "| **error** \`no-request-bypass\` | \`src/outbox.ts:41\`<br>\`Outbox.ack\`<br>The same edit fixes \`src/outbox.ts:50\` | \`POST /redeliver\` → \`Service.redeliver\` → \`Outbox.ack\`<br>Input: \`req.body.id\` at \`src/routes.ts:12\`<br>Also on \`POST /retry\` | Outbox.ack bypasses the tenant audit, and a request reaches it. Pass the tenant. |",
        "| 2 | \`require-sweep-warrant\` | \`src/a,b.ts:2\` | The bypass has no reason. |",
        "| 1 | \`require-sweep-warrant\` | \`src/a,b.ts:1\` | The bypass has no reason. |",
      ]
    `);
  });

  it.each(['text', 'markdown'])('gives each finding in full in %s with --all', async (format) => {
    const shown = await render(format, grouped, { all: true });
    expect([shown.match(/Add one\./g).length, shown.match(/Pass the tenant\./g).length]).toEqual([3, 2]);
  });

  it('keeps many warnings and routes to a few lines, and counts the rest', async () => {
    const findings = Array.from({ length: 300 }, (_, line) => doubt(line, `cause ${line % 100}`));
    const entries = Array.from({ length: 40 }, (_, index) => entry(`GET /${index}`));
    const text = await render('text', outcome({ findings: [...findings, finding({ entries })] }));
    expect(text).toContain('270  of 90 other causes');
    expect(text).toContain('and 30 more, which --all lists');
    expect(text.split('\n').length).toBeLessThan(40);
  });

  it.each([
    ['src/routes.ts', 14, /POST \/redeliver +src\/routes.ts:12 +req.id \(line 14\)/],
    ['src/service.ts', 28, /Service.redeliver +src\/service.ts:30 +req.id \(line 28\)/],
    ['src/auth.ts', 3, /input +src\/auth.ts:3 +req.id\n +Service/],
  ])('shows an input at %s:%i, which is on no step', async (file, line, row) => {
    const findings = [finding({ input: { file, line, text: 'req.id' } })];
    expect(await render('text', outcome({ findings }))).toMatch(row);
  });

  it.each(['text', 'github', 'sarif', 'markdown'])(
    'names only the new routes of an accepted site in %s',
    async (format) => {
      const newEntries = [entry('POST /redeliver'), entry('POST /new')];
      const findings = [{ ...finding({ entries: [entry('POST /old'), ...newEntries] }), newEntries }];
      const shown = await render(format, outcome({ findings }));
      expect([shown.includes('POST /new'), shown.includes('POST /old')]).toEqual([true, false]);
    },
  );
});

it('keeps every character in JSON', async () => {
  const shown = outcomeSaying(MARKUP + CONTROLS);
  expect(JSON.parse(await render('json', shown))).toEqual(shown);
});
