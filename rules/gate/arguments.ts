import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { ConfigOverrides } from '../config/load-config.js';
import { InputError } from '../support/input-error.js';
import { didYouMean, nearest } from '../support/nearest.js';
import { type Format, formatOfFile, FORMATS } from './formats/index.js';

const OPTIONS = {
  format: { type: 'string' },
  output: { type: 'string' },
  config: { type: 'string' },
  preset: { type: 'string' },
  'tenant-key': { type: 'string', multiple: true },
  since: { type: 'string' },
  baseline: { type: 'string' },
  'no-baseline': { type: 'boolean' },
  all: { type: 'boolean' },
  watch: { type: 'boolean' },
  prune: { type: 'boolean' },
  'no-cache': { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

type Option = keyof typeof OPTIONS;
type Values = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'];

const SHARED: Option[] = ['config', 'preset', 'tenant-key', 'no-cache', 'help', 'version'];
const REPORTING: Option[] = [...SHARED, 'format', 'output', 'since', 'baseline', 'no-baseline'];
const OPTIONS_OF = {
  check: [...REPORTING, 'all', 'watch'],
  census: [...REPORTING, 'all'],
  routes: REPORTING,
  why: [...SHARED, 'format', 'output'],
  baseline: [...SHARED, 'baseline', 'output', 'prune'],
  init: SHARED,
} satisfies Record<string, Option[]>;

export type Command = keyof typeof OPTIONS_OF;

const COMMANDS = Object.keys(OPTIONS_OF) as Command[];

/** A command line that makes sense. Paths are absolute. */
export interface Invocation {
  command: Command;
  cwd: string;
  folder?: string;
  /** What `why` is asked about. */
  target?: string;
  format: Format;
  output?: string;
  overrides: ConfigOverrides;
  cache: boolean;
  since?: string;
  /** A file to use in place of the usual one, or false for none. */
  baseline?: string | false;
  all: boolean;
  watch: boolean;
  prune: boolean;
}

export function parseArguments(args: string[], cwd: string): Invocation | 'help' | 'version' {
  const { values, positionals } = readOptions(args);
  if (values.help || positionals[0] === 'help') return 'help';
  if (values.version) return 'version';

  const { command, target, folder } = readPositionals(positionals, cwd);
  const misplaced = (Object.keys(values) as Option[]).find((name) => !optionsOf(command).includes(name));
  if (misplaced) {
    const takers = COMMANDS.filter((other) => optionsOf(other).includes(misplaced));
    throw new InputError(`"${command}" does not take --${misplaced}. Use it with: ${takers.join(', ')}.`);
  }
  if (values.baseline && values['no-baseline']) {
    throw new InputError('--baseline and --no-baseline contradict each other. Give one of them.');
  }
  if (values.watch && values.since) {
    throw new InputError(
      '--watch compares each report with the last, and --since with a commit. Give one of them.',
    );
  }

  const path = (given: string | undefined): string | undefined => given && resolve(cwd, given);
  return {
    command,
    cwd,
    folder: path(folder),
    target,
    format: choice('format', values.format, FORMATS) ?? formatOfFile(values.output),
    output: values.output === '-' ? undefined : path(values.output),
    overrides: {
      configFile: path(values.config),
      preset: choice('preset', values.preset, ['recommended', 'strict']),
      tenantKeys: values['tenant-key']?.flatMap(namesIn),
    },
    cache: !values['no-cache'],
    since: values.since,
    baseline: values['no-baseline'] ? false : path(values.baseline),
    all: values.all ?? false,
    watch: values.watch ?? false,
    prune: values.prune ?? false,
  };
}

function namesIn(list: string): string[] {
  const names = list.split(/[,\s]+/).filter(Boolean);
  if (names.length > 0) return names;
  throw new InputError('--tenant-key needs a name, such as accountId.');
}

function optionsOf(command: Command): Option[] {
  return OPTIONS_OF[command];
}

/** Node's strict mode would refuse the same mistakes, in words that name no next step. */
function readOptions(args: string[]): { values: Values; positionals: string[] } {
  const { values, positionals, tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const { name, rawName, value, inlineValue } = token;
    if (!Object.hasOwn(OPTIONS, name)) {
      const known = Object.keys(OPTIONS).map((option) => `--${option}`);
      throw new InputError(`Unknown option ${rawName}. ${didYouMean(name, known)} --help lists them all.`);
    }
    if (OPTIONS[name as Option].type === 'boolean') {
      if (value !== undefined) throw new InputError(`${rawName} takes no value. Leave out "=${value}".`);
    } else if (!value || (!inlineValue && /^-./.test(value))) {
      throw new InputError(`${rawName} needs a value. --help shows what it takes.`);
    }
  }
  return { values: values as Values, positionals };
}

function readPositionals(given: string[], cwd: string): Pick<Invocation, 'command' | 'target' | 'folder'> {
  const [first = ''] = given;
  const named = COMMANDS.find((command) => command === first);
  if (!named && /^[a-z]+$/i.test(first) && !existsSync(resolve(cwd, first))) {
    throw new InputError(
      `"${first}" is neither a command nor a folder. The nearest command is "${nearest(first, COMMANDS)}".`,
    );
  }
  const command = named ?? 'check';
  const rest = given.slice(named ? 1 : 0);
  const target = command === 'why' ? rest.shift() : undefined;
  if (command === 'why' && !target) {
    throw new InputError('"why" needs a target. Give FILE:LINE, or the name of a function.');
  }
  const [folder, extra] = rest;
  if (extra !== undefined) {
    throw new InputError(`Unexpected argument "${extra}". Give one folder that holds the whole backend.`);
  }
  return { command, target, folder };
}

function choice<Choice extends string>(
  option: Option,
  given: string | undefined,
  choices: readonly Choice[],
): Choice | undefined {
  const chosen = choices.find((candidate) => candidate === given?.toLowerCase());
  if (chosen || given === undefined) return chosen;
  throw new InputError(`Unknown ${option} "${given}". Choose one of: ${choices.join(', ')}.`);
}
