/** Stands for the name of a table or a column that a migration computes. */
export const UNREAD_NAME = 'unread_in_migration';

/** One statement of a script, without its comments. */
interface ScriptStatement {
  text: string;
  /** Counted from one. */
  line: number;
}

const TOKEN = /--.*|\/\*[^]*?\*\/|'(?:[^']|'')*'|"[^"]*"|\$(\w*)\$[^]*?\$\1\$|;|\bcreate\s+table\b/gi;
const DOWN_SECTION = /^\s*--\s*(?:migrate:down|\+(?:goose|migrate) down|down migration)[^]*/im;
const BODY = /\$(\w*)\$([^]*)\$\1\$/;
const DEFINITION = /\b(?:create|alter|drop)\s|\bexecute\s/i;
const LITERAL = /'((?:[^']|'')*)'|\$(\w*)\$([^]*?)\$\2\$/g;
const LIST = /\barray\s*\[([^\]]*)\]|\bvalues\s*((?:\([^)]*\)\s*,?\s*)+)|\bin\s*\((\s*'[^)]*)\)/gi;

/** The statements that a migration runs, those of its `DO` blocks included. */
export function statementsOf(script: string): ScriptStatement[] {
  return split(script.replace(DOWN_SECTION, '')).flatMap(({ text, line }) => {
    const body = /^do\b/i.test(text) ? bodyOf(text) : undefined;
    return body === undefined
      ? { text, line }
      : inBlock(body, listedIn(body)).map((inner) => ({ text: inner, line }));
  });
}

/** The code of a function or a block. */
export function bodyOf(statement: string): string | undefined {
  return BODY.exec(statement)?.[2] ?? /\bas\s+'((?:[^']|'')*)'/i.exec(statement)?.[1]?.replaceAll("''", "'");
}

/**
 * The definitions in a block of PL/pgSQL, as if every branch ran. One that it puts together, as in
 * `EXECUTE format('ALTER TABLE %I …', name)`, runs once for each of `names`.
 */
export function inBlock(body: string, names: string[]): string[] {
  return split(body).flatMap(({ text }) => {
    const start = DEFINITION.exec(text.replace(LITERAL, (found) => ' '.repeat(found.length)))?.index;
    const statement = start === undefined ? '' : text.slice(start);
    if (!/^execute\b/i.test(statement)) return statement || [];
    const template = templateOf(statement);
    const each = !template.includes('%') ? [''] : names.length > 0 ? names : [UNREAD_NAME];
    return each.flatMap((name) =>
      split(template.replace(/%(?:\d+\$)?[Is]/g, name).replace(/%(?:\d+\$)?L/g, "''")).map((one) => one.text),
    );
  });
}

export function literalsIn(text: string): string[] {
  return [...text.matchAll(LITERAL)].map(([, quoted, , dollar]) => dollar ?? quoted!.replaceAll("''", "'"));
}

/** The names that a block lists, to loop over them. */
function listedIn(body: string): string[] {
  const lists = [...body.replace(/\bexecute\b[^]*/i, '').matchAll(LIST)];
  return lists.flatMap(([list]) => literalsIn(list)).filter((name) => /^[\w.]+$/.test(name));
}

/** The text of `format('…', name)`, or of `'…' || name || '…'` with `%s` for the name. */
function templateOf(statement: string): string {
  const isFormat = /^execute\s+format\b/i.test(statement);
  let [template, end] = ['', 0];
  for (const found of statement.matchAll(LITERAL)) {
    const between = statement.slice(end, found.index);
    if (end > 0 && isFormat && between.includes(',')) return template;
    template += (end > 0 && /\w/.test(between) ? '%s' : '') + literalsIn(found[0])[0]!;
    end = found.index + found[0].length;
  }
  return template;
}

function split(script: string): ScriptStatement[] {
  const statements: ScriptStatement[] = [];
  let [text, at, line, first] = ['', 0, 1, 0];
  const take = (part: string, isKept: boolean): void => {
    const start = isKept && !first ? part.search(/\S/) : -1;
    if (start >= 0) first = line + countLines(part.slice(0, start));
    line += countLines(part);
    text += isKept ? part : ' ';
  };
  const end = (): void => {
    if (first) statements.push({ text: text.trim(), line: first });
    [text, first] = ['', 0];
  };
  for (const { 0: token, index } of script.matchAll(TOKEN)) {
    take(script.slice(at, index), true);
    at = index + token.length;
    // Some tools leave out the semicolon between two tables.
    if (token === ';' || /^create/i.test(token)) end();
    take(token, !/^(?:--|\/\*|;)/.test(token));
  }
  take(script.slice(at), true);
  end();
  return statements;
}

function countLines(text: string): number {
  return text.split('\n').length - 1;
}
