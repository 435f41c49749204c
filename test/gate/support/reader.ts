import type { Frame } from 'puppeteer-core';

/** What a reader does in the HTML report, by mouse and by the words on the page. */
export function readerOf(frame: Frame) {
  const texts = (selector: string) =>
    frame.$$eval(selector, (found) => found.map(({ textContent }) => textContent));

  async function click(selector: string, text = '') {
    const index = (await texts(selector)).findIndex((each) => each.includes(text));
    if (index < 0) throw new Error(`No ${selector} says "${text}".`);
    await (await frame.$$(selector))[index].click();
  }

  return {
    texts,
    click,
    tab: (title: string) => click('.tabs a', title),
    row: (text: string) => click('.row', text),
    follow: (section: string, text = '') => click(`[aria-label="${section}"] a`, text),
    links: (section: string) => texts(`[aria-label="${section}"] a`),
    filter: (facet: string, value: string) => frame.select(`[name=${facet}]`, value),
    rows: () => texts('.row b'),
    title: () => frame.$eval('.pane h2', ({ firstChild }) => firstChild.textContent),
    focused: () => frame.evaluate(() => document.activeElement.getAttribute('aria-label')),
    /** Back takes effect a moment after it is asked for. */
    back: () =>
      frame.evaluate(
        () =>
          new Promise<void>((resolve) => {
            addEventListener('popstate', () => resolve(), { once: true });
            history.back();
          }),
      ),
  };
}
