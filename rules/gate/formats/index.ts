import { extname } from 'node:path';
import type { Place, Way } from '../../model/report.js';
import { InputError } from '../../support/input-error.js';
import type { Outcome } from '../outcome.js';
import type { Palette } from './text/palette.js';

/** What a format may need besides the outcome. */
export interface Context {
  command: 'check' | 'census' | 'routes';
  /** Whether each finding is given in full, warnings too. */
  all: boolean;
  /** The analysed folder's name. */
  name: string;
  /** The path from the repository's root to the analysed folder: empty, or ending in a slash. */
  prefix: string;
  palette: Palette;
  /** The text of an analysed file. */
  source(file: string): string;
  /** The path from each entry to a site. Only `html` is given any, since they take the analyser. */
  waysTo(site: Place): Way[];
}

export type Reporter = (outcome: Outcome, context: Context) => string;

const REPORTERS = {
  text: async () => (await import('./text/text.js')).text,
  json: async () => (await import('./json.js')).json,
  sarif: async () => (await import('./sarif.js')).sarif,
  github: async () => (await import('./github.js')).github,
  markdown: async () => (await import('./markdown/markdown.js')).markdown,
  html: async () => (await import('./html/html.js')).html,
} satisfies Record<string, () => Promise<Reporter>>;

export type Format = keyof typeof REPORTERS;

const ROUTE_REPORTERS: Partial<Record<Format, () => Promise<Reporter>>> = {
  text: async () => (await import('./text/routes.js')).routesText,
  json: async () => (await import('./routes-json.js')).routesJson,
  markdown: async () => (await import('./markdown/routes.js')).routesMarkdown,
  html: REPORTERS.html,
};

export const FORMATS = Object.keys(REPORTERS) as Format[];

const BY_EXTENSION: Record<string, Format> = {
  '.json': 'json',
  '.sarif': 'sarif',
  '.md': 'markdown',
  '.html': 'html',
};

export function loadReporter(format: Format, command: Context['command']): Promise<Reporter> {
  const load = (command === 'routes' ? ROUTE_REPORTERS : REPORTERS)[format];
  if (load) return load();
  throw new InputError(
    `"routes" has no ${format} format. Choose one of: ${Object.keys(ROUTE_REPORTERS).join(', ')}.`,
  );
}

export function formatOfFile(file = ''): Format {
  return BY_EXTENSION[extname(file.toLowerCase().replace(/(?<=\.sarif)\.json$/, ''))] ?? 'text';
}
