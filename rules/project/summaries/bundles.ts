/** Anything smaller costs little to analyse, and a person may have written it. */
const SMALLEST_BUNDLE = 20_000;
const LONG_LINE = 500;
/** Enough of a pattern to rule out chance. */
const MANY = 100;

/** The helpers that bundlers write at the top of their output. */
const BUNDLER_RUNTIME = /\bfunction __webpack_require__\(|^var __commonJS = |\bparcelRequire\w* = /m;
const DECLARED_NAME = /\b(?:var|let|const|function) +([\w$]+)/g;

/** Whether a script is the output of a tool, by its text alone. */
export function bundleKind(text: string): 'minified' | 'generated' | undefined {
  if (text.length <= SMALLEST_BUNDLE) return undefined;
  if (hasLongLinesOfCode(text) || hasMangledNames(text)) return 'minified';
  return BUNDLER_RUNTIME.test(text) ? 'generated' : undefined;
}

/** Long lines alone may be embedded data. A bundle has long lines of code, and little else. */
function hasLongLinesOfCode(text: string): boolean {
  const most = text.length / LONG_LINE;
  return text.split('\n', most + 1).length < most && text.split(/[;}][a-z]/, MANY + 1).length > MANY;
}

/** A formatter gives a minified file its lines back, but not its names. */
function hasMangledNames(text: string): boolean {
  const names = Array.from(text.matchAll(DECLARED_NAME), ([, name]) => name!);
  return names.length > MANY && names.filter(({ length }) => length <= 2).length > names.length * 0.8;
}
