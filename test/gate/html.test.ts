import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'puppeteer-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { Context } from '../../rules/gate/formats/index.js';
import type { Outcome } from '../../rules/gate/outcome.js';
import { tree } from '../support/tree.js';
import { BROWSERS } from './support/browsers.js';
import { FIXTURE, run } from './support/command.js';
import { readerOf } from './support/reader.js';
import { entry, MARKUP, outcome, outcomeSaying, render, site } from './support/reports.js';
import { DOUBT, LEAK, SHOP, waysTo } from './support/shop.js';

const pageOf = (shown: Outcome, context: Partial<Context> = {}) =>
  render('html', shown, { command: 'census', waysTo, ...context });

const saved = (html: string) => pathToFileURL(join(tree({ 'report.html': html }), 'report.html')).href;

/** Serves the report inside a frame, as a CI system shows an artifact. */
async function framed(html: string, sandbox: string, attribute: 'src' | 'srcdoc') {
  const value = attribute === 'src' ? '/report' : html.replaceAll('&', '&amp;').replaceAll('"', '&quot;');
  const outer = `<!doctype html><link rel="icon" href="data:,"><iframe sandbox="${sandbox}" ${attribute}="${value}" width="1200" height="760"></iframe>`;
  const server = createServer(({ url }, response) =>
    response.setHeader('content-type', 'text/html; charset=utf-8').end(url === '/report' ? html : outer),
  );
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/`;
}

describe.each(BROWSERS.filter(({ isSkipped }) => !isSkipped))('the HTML report in $name', ({ launch }) => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser?.close());

  /** Also requires that the page logs no error and loads nothing but itself. */
  async function visit(url: string, width = 1280) {
    const page = await browser.newPage();
    await page.setViewport({ width, height: 800 });
    const trouble: string[] = [];
    const isOwn = (asked: string) => asked.startsWith(url.split('#')[0]) || asked === 'data:,';
    page.on('pageerror', (error) => trouble.push(error.message));
    page.on('console', (message) => trouble.push(message.text()));
    page.on('request', (request) => isOwn(request.url()) || trouble.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(trouble).toEqual([]);
    });
    await page.goto(url);
    return { page, trouble, ...readerOf(page.mainFrame()) };
  }

  const open = async (shown = SHOP, context: Partial<Context> = {}) =>
    visit(saved(await pageOf(shown, context)));

  it('opens on the routes, the worst first, with totals that filter', async () => {
    const { texts, rows, click } = await open();
    expect(await rows()).toEqual(['POST /close', 'POST /cancel', 'GET /orders', 'GET /plans', 'GET /health']);
    expect(await texts('h1 .badge, .total h2')).toEqual(['Failing', '5 routes', '2 writes', '2 reads']);
    await click('.legend a', '2 unscoped');
    expect(await rows()).toEqual(['Orders.close', 'Orders.purge']);
    expect((await texts('.row:last-child .badge')).slice(1)).toEqual(['unscoped', 'uncalled']);
  });

  it('leads from a route to its finding, site and table, and from each of them back', async () => {
    const { follow, links, title, texts, focused } = await open();
    await follow('Findings');
    expect(await texts('.pane > .path b')).toEqual([
      'POST /close',
      'Input',
      'handle POST /close',
      'Orders.close: update order',
    ]);
    expect(await texts('.pane > .path em')).toEqual(['from the client: req.params.id', 'reported here']);
    expect([await links('Routes'), await focused()]).toEqual([['POST /close'], 'Details']);

    await follow('Sites');
    expect([await title(), await texts('.notice h3')]).toEqual(['Orders.close', [LEAK.rule]]);
    expect(await links('Findings')).toEqual([`${LEAK.rule} in handle POST /close`]);

    await follow('Table');
    expect(await texts('.where code, .marked')).toEqual(['schema.sql:3', 'line 3 of schema.sql']);
    expect(await links('Routes')).toEqual(['POST /cancel', 'POST /close', 'GET /orders']);
    expect([(await links('Sites')).length, (await links('Findings')).length]).toEqual([3, 2]);

    await follow('Routes', '/cancel');
    expect(await texts('[aria-label=Checks] .head > :first-child')).toEqual(['requireOrder(id)']);
    expect(await links('Tables')).toEqual(['order']);
  });

  it('gives a site each of its routes with its own path, starting with the one that led there', async () => {
    const { row, follow, links, texts, click } = await open();
    await row('POST /cancel');
    await follow('Sites');
    expect(await links('Reached from')).toEqual(['POST /cancel', 'POST /close']);
    expect(await texts('[aria-label="Reached from"] .badge')).toEqual(['guarded', 'unscoped']);
    await click('.fold[aria-expanded=false]');
    expect(await texts('.unfolded b')).toEqual(
      ['POST /cancel', 'POST /close'].flatMap((route) => [route, `handle ${route}`, 'Orders.close']),
    );
  });

  it('shows the findings of one cause as one item, and unfolds the one that a link names', async () => {
    const second = { ...DOUBT, severity: 'error', cause: LEAK.cause };
    const { tab, row, follow, rows, texts } = await open({ ...SHOP, findings: [LEAK, second] });
    await tab('Sites');
    await row('Orders.purge');
    await follow('Findings');
    expect([await rows(), await texts('.row .badge')]).toEqual([[LEAK.function], ['error', '2 findings']]);
    expect(await texts('.unfolded .advice')).toEqual([DOUBT.advice]);
  });

  it.each([
    ['post /cancel', ['Routes1', 'Findings0', 'Sites1', 'Tables1']],
    ['plan', ['Routes2', 'Findings0', 'Sites1', 'Tables1']],
  ])('finds every row that concerns "%s"', async (words, counts) => {
    const { page, texts } = await open();
    await page.keyboard.press('/');
    await page.keyboard.type(words);
    expect((await texts('.tabs a')).slice(0, 4)).toEqual(counts);
  });

  it('filters findings by reach, with counts that follow, and clears the filters', async () => {
    const { tab, filter, rows, texts, click } = await open();
    await tab('Findings');
    await filter('reach', 'uncalled');
    expect(await rows()).toEqual(['Orders.purge']);
    expect(await texts('[name=status] option, [name=reach] option')).toEqual([
      ...['Any status', 'warning (1)'],
      ...['Any reach', 'request (1)', 'uncalled (1)'],
    ]);
    await click('.filters button', 'Clear');
    expect(await texts('.tally')).toEqual(['2 of 2']);
  });

  it('goes back to the previous selection, and keeps the focus on the list', async () => {
    const { page, row, back, title, focused } = await open();
    await row('GET /orders');
    await page.keyboard.press('ArrowDown');
    expect([await title(), await focused()]).toEqual(['GET /plans', 'Results']);
    await back();
    expect(await title()).toBe('GET /orders');
    await back();
    expect(await title()).toBe('POST /close');
  });

  it('opens a copied link on the same item in a newer report, or says that it is gone', async () => {
    const { page, tab, row } = await open();
    await tab('Sites');
    await row('Orders.list');
    const hash = await page.evaluate(() => location.hash);
    const moved = SHOP.sites.map((each) => ({ ...each, line: each.line + 5, endLine: each.line + 5 }));
    const newer = await visit(saved(await pageOf({ ...SHOP, sites: [site(), ...moved] })) + hash);
    expect(await newer.texts('[aria-selected] b, .where code')).toEqual(['Orders.list', 'src/orders.ts:25']);
    const without = await visit(saved(await pageOf({ ...SHOP, sites: [site()] })) + hash);
    expect(await without.texts('.empty')).toEqual([expect.stringContaining('not in this report')]);
  });

  it('groups gaps, says what they hide and what to do, and marks a line that it cuts', async () => {
    const source = () => `${'x'.repeat(300)}\n`.repeat(10);
    const { tab, rows, texts, click } = await open({ ...SHOP, warnings: ['No table found.'] }, { source });
    await tab('Gaps');
    expect([await rows(), await texts('[role=alert], dt')]).toEqual([
      ['dynamic-code'],
      ['No table found.', 'May hide', 'What to do'],
    ]);
    expect(await texts('.head > :first-child')).toEqual(['a computed import', 'a call of eval']);
    await click('.fold');
    expect(await texts('.marked .cut')).toEqual(['… 60 more characters']);
  });

  it('opens the detail on screen in a narrow window, and returns to the list', async () => {
    const { page, row, click, focused } = await visit(saved(await pageOf(SHOP)), 500);
    await row('GET /orders');
    const { y } = await (await page.$('.pane h2')).boundingBox();
    expect([y >= 0 && y < 100, await focused()]).toEqual([true, 'Details']);
    await click('.close');
    expect([await (await page.$('.pane')).isVisible(), await focused()]).toEqual([false, 'Results']);
  });

  it.each(['src', 'srcdoc'] as const)('works in a sandboxed frame with %s', async (attribute) => {
    const { page } = await visit(await framed(await pageOf(SHOP), 'allow-scripts', attribute));
    const { row, follow, title, back } = readerOf(await (await page.$('iframe')).contentFrame());
    await row('POST /cancel');
    await follow('Sites');
    expect(await title()).toBe('Orders.close');
    await back();
    expect(await title()).toBe('POST /cancel');
  });

  it('lists the routes as text where the sandbox runs no script', async () => {
    const { page, trouble } = await visit(await framed(await pageOf(outcomeSaying(MARKUP)), '', 'src'));
    const { texts } = readerOf(await (await page.$('iframe')).contentFrame());
    expect(await texts('noscript pre')).toEqual([expect.stringContaining('</script><b>x</b>')]);
    // The browser says that it blocked the script.
    trouble.length = 0;
  });

  it('traces a real project from a route to the query', async () => {
    const { stdout } = await run(join(FIXTURE, '../gate-billing'), ['routes', '.', '--format', 'html']);
    const { row, follow, texts } = await visit(saved(stdout));
    await row('POST /invoices/:id/send');
    await follow('Findings', 'claimDue');
    expect(await texts('.pane > .path b')).toEqual([
      'POST /invoices/:id/send',
      'Invoices.send',
      'Reminders.claimDue: update reminders',
    ]);
    expect((await texts('.pane > .path .marked')).at(-1)).toContain("update({ status: 'claimed' })");
  });

  it('shows the text of a project as text, on every tab', async () => {
    const text = `${MARKUP} <script>console.log(1)</script><img src=x>`;
    const shown = outcomeSaying(text);
    shown.entries.push(entry(text, { kind: 'background' }));
    const { page, texts } = await open(shown, { name: text, source: () => text });
    const tabs = await page.$$('.tabs a');
    expect(tabs).toHaveLength(10);
    for (const tab of tabs) {
      await tab.click();
      expect((await texts('.pane h2, .head')).join()).toContain(text);
      expect([await texts('img'), (await texts('b')).includes('x')]).toEqual([[], false]);
    }
  });

  it('draws only the rows in reach of 10,000, and can scroll, search and step to any', async () => {
    const sites = Array.from({ length: 10_000 }, (_, index) =>
      site({ function: `write${index}`, file: `src/${index % 500}.ts`, line: index + 1, endLine: index + 1 }),
    );
    const { page, tab, rows, row, texts, title } = await open(outcome({ sites }));
    await tab('Sites');
    expect(await rows()).toHaveLength(100);
    await page.$eval('.list', (list) => list.scrollTo(0, list.scrollHeight));
    await page.waitForSelector('#row-150');

    await row('write1');
    await page.keyboard.press('End');
    expect([await title(), (await rows()).length < 300]).toEqual(['write9999', true]);
    await page.$eval('.list', (list) => list.scrollTo(0, 0));
    await page.waitForSelector('#row-9900');

    await page.type('input', 'write499');
    expect(await texts('.tally')).toEqual(['11 of 10,000']);
  });
});
