import fc from 'fast-check';
import type { Shape } from './shapes.js';

/** Ways to write one route, none of which changes what it does. */
export interface Style {
  check: 'inline' | 'helper that answers' | 'helper that throws' | 'middleware';
  extractsQuery: boolean;
  invertsCondition: boolean;
  hoistsFilter: boolean;
  renames: boolean;
}

export const PLAIN: Style = {
  check: 'inline',
  extractsQuery: false,
  invertsCondition: false,
  hoistsFilter: false,
  renames: false,
};

const SEED = Number(process.env.PROOF_SEED ?? 1);

export function styles(count: number): Style[] {
  const style = fc.record<Style>({
    check: fc.constantFrom('inline', 'helper that answers', 'helper that throws', 'middleware'),
    extractsQuery: fc.boolean(),
    invertsCondition: fc.boolean(),
    hoistsFilter: fc.boolean(),
    renames: fc.boolean(),
  });
  return fc.sample(style, { seed: SEED, numRuns: count, unbiased: true });
}

const VALUES = '$id, $other, $body, $user';
const READ_REQUEST = `const { id: $id, other: $other } = c.req.param();
  const $body = await c.req.json();
  const $user = c.get('user');`;
const REFUSE = "return c.text('Forbidden', 403);";

/** The module of one route, which answers at `/<name>/:id/:other`. */
export function render(name: string, { check, filter, query }: Shape, style: Style): string {
  const helpers: string[] = [];
  const helper = (title: string, body: string) => {
    helpers.push(`async function ${title}(${VALUES}) {\n${body}\n}`);
    return `await ${title}(${VALUES})`;
  };
  const only = (passes: string, then: string, otherwise: string) =>
    style.invertsCondition
      ? `if (${passes}) {\n${then}\n}\n${otherwise}`
      : `if (!(${passes})) ${otherwise}\n${then}`;

  const hoisted = style.hoistsFilter ? `const $filter = ${filter};\n` : '';
  const call = style.hoistsFilter ? query : query.replace('$filter', () => filter);
  let body = style.extractsQuery
    ? `return c.json(${helper('$act', `${hoisted}return ${call};`)});`
    : `${hoisted}return c.json(await ${call});`;

  let middleware = '';
  if (check) {
    const { steps, passes } = check;
    if (style.check === 'inline') body = `${steps}\n${only(passes, body, REFUSE)}`;
    else if (style.check === 'helper that answers')
      body = only(helper('$mayAct', `${steps}\nreturn Boolean(${passes});`), body, REFUSE);
    else if (style.check === 'helper that throws')
      body = `${helper('$requireAccess', `${steps}\n${only(passes, 'return;', 'throw new Error();')}`)};\n${body}`;
    else
      middleware = `async (c, next) => {\n${READ_REQUEST}\n${steps}\n${only(passes, 'return next();', REFUSE)}\n}, `;
  }

  const source = `import { z } from 'zod';
import { app, db } from './app.js';
${helpers.join('\n')}
app.post('/${name}/:id/:other', ${middleware}async (c) => {
${READ_REQUEST}
${body}
});`;
  const names = [...new Set(source.match(/\$\w+/g))];
  return source.replace(/\$(\w+)/g, (whole, plain) => (style.renames ? `v${names.indexOf(whole)}` : plain));
}
