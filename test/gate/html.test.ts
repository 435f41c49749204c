import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { Context } from '../../rules/gate/formats/index.js';
import type { Outcome } from '../../rules/gate/outcome.js';
import { tree } from '../support/tree.js';
import { chromiumPath, launchChromium } from './support/chromium.js';
import { FIXTURE, outcomeOf } from './support/command.js';
import { finding, MARKUP, outcome, outcomeSaying, render, site } from './support/reports.js';

const skipped = !chromiumPath && process.env.TENANT_AUDIT_REQUIRE_BROWSER !== '1';
if (skipped) console.warn('Skipping the tests of the HTML report: chromium is not on PATH.');

describe.skipIf(skipped)('the HTML report in Chromium', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  /** Also requires that the page logs no error and loads nothing but itself. */
  async function open(shown: Outcome, context: Partial<Context> = {}) {
    const root = tree({ 'report.html': await render('html', shown, { command: 'census', ...context }) });
    const url = pathToFileURL(join(root, 'report.html')).href;
    const page = await browser.newPage();
    const trouble: string[] = [];
    page.on('pageerror', (error) => trouble.push(error.message));
    page.on('console', (message) => trouble.push(message.text()));
    page.on('request', (request) => request.url().startsWith(url) || trouble.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(trouble).toEqual([]);
    });
    await page.goto(url);
    return { page, texts: (selector: string) => page.locator(selector).allTextContents() };
  }

  const sample = outcome({
    sites: [
      site({
        line: 5,
        endLine: 5,
        function: 'Files.list',
        access: 'read',
        scope: 'tenant',
        table: 'file',
        path: [],
      }),
      site({ line: 9, endLine: 9, function: 'Files.rename', scope: 'tenant', table: 'file', path: [] }),
      site(),
    ],
    findings: [finding()],
    gaps: [{ file: 'src/plugins.ts', line: 4, kind: 'dynamic-code', reason: 'a computed import' }],
  });

  it('opens on the gravest site, with its path from entry to write and the source lines', async () => {
    const { texts } = await open(sample);
    expect(await texts('h1 .badge, .total h2, .legend button')).toEqual([
      'Failing',
      '2 writes',
      '1 bypass',
      '1 tenant',
      '1 read',
      '1 tenant',
    ]);
    expect(await texts('.notice h3, .advice')).toEqual(['no-request-bypass', 'Pass the tenant.']);
    expect(await texts('.path b')).toEqual(['POST /redeliver', 'Service.redeliver', 'Outbox.ack']);
    expect(await texts('.marked')).toEqual([
      'line 12 of src/routes.ts',
      'line 30 of src/service.ts',
      ...[41, 42, 43].map((line) => `line ${line} of src/outbox.ts`),
    ]);
  });

  it('filters by total, by facet and by search, and keeps the view in the address', async () => {
    const { page, texts } = await open(sample);
    await page.getByRole('button', { name: '1 tenant' }).first().click();
    expect(await texts('.row b')).toEqual(['Files.rename']);
    await page.getByLabel('access').selectOption('');
    await page.getByRole('option', { name: 'Files.list' }).click();
    await page.reload();
    expect(await texts('.row b')).toEqual(['Files.rename', 'Files.list']);
    expect(await texts('[aria-selected] b')).toEqual(['Files.list']);

    await page.keyboard.press('/');
    await page.keyboard.type('post /redeliver');
    expect(await texts('.pane')).toEqual(['Nothing matches these filters.']);
    await page.getByLabel('scope').selectOption('');
    expect(await texts('.row b')).toEqual(['Outbox.ack']);
  });

  it('shows a real project, and leads from a table to its sites', async () => {
    const root = join(FIXTURE, '../gate-billing');
    const source = (file: string) => readFileSync(join(root, file), 'utf8');
    const { page, texts } = await open(await outcomeOf(root, 'census', '.'), { source });
    await page.getByRole('button', { name: 'Tables' }).click();
    expect(await texts('.row b')).toEqual(['plans', 'customers', 'invoices', 'reminders']);
    await page.getByRole('option', { name: 'reminders' }).click();
    await page.getByRole('button', { name: 'Show its sites' }).click();
    expect(await texts('.row b')).toEqual(['Reminders.claimDue', 'Reminders.prune', 'Reminders.schedule']);
    expect(await texts('.path b')).toEqual([
      'POST /invoices/:id/send',
      'Invoices.send',
      'Reminders.claimDue',
    ]);
    expect((await texts('.marked')).at(-1)).toContain("update({ status: 'claimed' })");
  });

  it('shows gaps and warnings', async () => {
    const { page, texts } = await open({ ...sample, warnings: ['No entry point found.'] });
    await page.getByRole('button', { name: 'Gaps' }).click();
    expect(await texts('[role=alert], .pane h2, .marked')).toEqual([
      'No entry point found.',
      'a computed import',
      'line 4 of src/plugins.ts',
    ]);
  });

  it('shows the text of a project as text, on every tab', async () => {
    const text = `${MARKUP} <script>console.log(1)</script><img src=x>`;
    const { page, texts } = await open(outcomeSaying(text), { name: text, source: () => text });
    const tabs = await page.locator('.tabs button').all();
    expect(tabs).toHaveLength(9);
    for (const tab of tabs) {
      await tab.click();
      expect((await texts('.pane h2'))[0]).toContain(text);
      expect(await page.locator('img, body b:text-is("x")').count()).toBe(0);
    }
    await tabs[0]!.click();
    expect(await texts('.marked')).toEqual([text, text]);
  });

  it('draws only the rows in reach of 5,000, and can scroll, search and step to any', async () => {
    const sites = Array.from({ length: 5000 }, (_, index) =>
      site({ function: `write${index}`, file: `src/${index % 500}.ts` }),
    );
    const { page, texts } = await open(outcome({ sites }));
    const rows = page.locator('.row');
    expect(await rows.count()).toBe(100);
    await rows.last().scrollIntoViewIfNeeded();
    await rows.nth(150).waitFor();

    await page.getByLabel('Search').fill('write499');
    expect(await texts('.tally')).toEqual(['11 of 5,000']);
    await page.getByRole('listbox').press('End');
    await page.keyboard.press('ArrowUp');
    expect(await texts('[aria-selected] b')).toEqual(['write4998']);
  });
});
