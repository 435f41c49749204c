/** An import that was found in text which no parser reads. */
export interface WrittenImport {
  specifier: string;
  /** Missing where it takes the whole module. */
  names?: string[];
}

const FENCED_CODE = /^[ \t]*(`{3,}|~{3,}).*\n[^]*?^[ \t]*\1/gm;
const IMPORT =
  /^[ \t]*(?:import|export)\s(?!type\s)([\w$\s,*{}]{1,2000}?)\bfrom\s*['"]([^'"\n]+)['"]|\b(?:require|import)[ (]['"]([^'"\n]+)['"]/gm;

/** Examples in a Markdown fence import nothing. */
export function importsIn(text: string): WrittenImport[] {
  return [...text.replace(FENCED_CODE, '').matchAll(IMPORT)].map(([, clause, named, whole]) => {
    if (!clause || clause.includes('*')) return { specifier: named ?? whole! };
    const [head = '', list = ''] = clause.split(/[{}]/);
    const listed = list.split(',').flatMap((item) => /[\w$]+/.exec(item) ?? []);
    return { specifier: named!, names: /\w/.test(head) ? ['default', ...listed] : listed };
  });
}
