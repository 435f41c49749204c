/** A name, or a chain of members, that a component's markup mentions. */
export interface MarkupUse {
  names: string[];
  start: number;
  end: number;
  how: 'call' | 'tag' | 'value';
}

/** An Astro, Svelte or Vue file, taken apart without moving any of its code. */
export interface ComponentText {
  /** The file with all but its scripts blanked, so that every offset stays. */
  code: string;
  hasJsx: boolean;
  /** The scripts that run once for each rendering, and not once for the module. */
  rendered: [start: number, end: number][];
  uses: MarkupUse[];
}

const FRONTMATTER = /^(\s*(?:<!--[^]*?-->\s*)*---)([^]*?)^[ \t]*---/m;
const BLOCK =
  /<!--[^]*?-->|<svelte:head>[^]*?<\/svelte:head>|<(script|style)((?:\s(?:"[^"]*"|'[^']*'|[^'">])*)?)(?<!\/)>([^]*?)<\/\1\s*>/g;
const NOT_CODE =
  /\b(?:src=|type=(?!["'](?:module|text\/(?:java|type)script))|lang=(?!["']?(?:[jt]sx?|typescript|javascript)\b))/;
const DIRECTIVE_VALUE = /\s(?:v-|[:@#])[^\s=>]*=("[^"]*"|'[^']*')/g;
const CHAIN = /(?<![\w$.])[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$][\w$]*)*(\s*\()?/g;
const TAG = /<([A-Z][\w$]*(?:\.[\w$]+)*)/g;

export function componentText(file: string, text: string): ComponentText {
  const isAstro = file.endsWith('.astro');
  const scripts: { start: number; end: number; attributes: string }[] = [];
  const front = isAstro ? FRONTMATTER.exec(text) : null;
  const markupStart = front?.index === 0 ? front[0].length : 0;
  if (markupStart > 0)
    scripts.push({ start: front![1]!.length, end: front![1]!.length + front![2]!.length, attributes: '' });
  const markup = (blank(text.slice(0, markupStart)) + text.slice(markupStart)).replace(
    BLOCK,
    (block: string, tag: string | undefined, attributes: string, body: string, at: number) => {
      // An Astro `<script>` is the browser's, and so is one that a template writes out.
      const isTopLevel = /(?:^|[\n>])[ \t]*$/.test(text.slice(Math.max(at - 80, 0), at));
      if (tag === 'script' && !isAstro && isTopLevel && !NOT_CODE.test(attributes)) {
        const start = at + `<script${attributes}>`.length;
        scripts.push({ start, end: start + body.length, attributes });
      }
      return block.startsWith('<svelte:') ? block : blank(block);
    },
  );
  let code = '';
  // A semicolon takes the place of the character after each script, so that two scripts never join.
  for (const { start, end } of scripts)
    code += `${blank(text.slice(code.length, start))}${text.slice(start, end)};`;
  const isModuleScript = (attributes: string): boolean =>
    file.endsWith('.vue') ? !/\bsetup\b/.test(attributes) : /\smodule\b|\bcontext=/.test(attributes);
  return {
    code: code + blank(text.slice(code.length)),
    hasJsx: scripts.some(({ attributes }) => /\blang=["']?[jt]sx/.test(attributes)),
    rendered: scripts
      .filter(({ attributes }) => !isModuleScript(attributes))
      .map(({ start, end }) => [start, end]),
    uses: usesIn(markup),
  };
}

function blank(text: string): string {
  return text.replace(/[^\r\n]/g, ' ');
}

function usesIn(markup: string): MarkupUse[] {
  const values = [...markup.matchAll(DIRECTIVE_VALUE)].map(
    ({ 0: whole, 1: value, index }): [number, number] => [
      index + whole.length - value!.length,
      index + whole.length,
    ],
  );
  const chains = [...inBraces(markup), ...values].flatMap(([from, to]) =>
    [...markup.slice(from, to).matchAll(CHAIN)].map(({ 0: whole, 1: opening = '', index }) =>
      useOf(whole.slice(0, whole.length - opening.length), from + index, opening ? 'call' : 'value'),
    ),
  );
  const tags = [...markup.matchAll(TAG)].map(({ 1: name, index }) => useOf(name!, index + 1, 'tag'));
  return [...new Map([...chains, ...tags].map((use) => [use.start, use])).values()].sort(
    (a, b) => a.start - b.start,
  );
}

function useOf(chain: string, start: number, how: MarkupUse['how']): MarkupUse {
  return { names: chain.split(/\??\./), start, end: start + chain.length, how };
}

/** The outermost pairs of braces. One that is never closed reaches the end. */
function inBraces(markup: string): [start: number, end: number][] {
  const ranges: [number, number][] = [];
  let depth = 0;
  for (const { 0: brace, index } of markup.matchAll(/[{}]/g)) {
    if (brace === '{' && depth++ === 0) ranges.push([index, markup.length]);
    if (brace === '}' && depth > 0 && --depth === 0) ranges.at(-1)![1] = index;
  }
  return ranges;
}
