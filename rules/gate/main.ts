import { InputError } from '../support/input-error.js';
import { type Command, type Invocation, parseArguments } from './arguments.js';
import { HELP } from './help.js';
import { ownPackage } from '../support/own-package.js';
import { type Host, Terminal } from './terminal.js';
import { COULD_NOT_RUN, describeFault } from './failure.js';

/** Runs one command and gives its exit code. */
type Run = (invocation: Invocation, terminal: Terminal) => Promise<number> | number;

const COMMANDS: Record<Command | 'watch', () => Promise<Run>> = {
  check: async () => (await import('./commands/check.js')).check,
  watch: async () => (await import('./commands/watch.js')).watch,
  census: async () => (await import('./commands/check.js')).census,
  routes: async () => (await import('./commands/check.js')).routes,
  why: async () => (await import('./commands/why.js')).why,
  baseline: async () => (await import('./commands/baseline.js')).baseline,
  init: async () => (await import('./commands/init.js')).init,
};

export async function main(args: string[], host: Host): Promise<number> {
  const terminal = new Terminal(host);
  try {
    const invocation = parseArguments(args, host.cwd());
    if (invocation === 'help' || invocation === 'version') {
      terminal.print(invocation === 'help' ? HELP : `${ownPackage().version}\n`);
      return 0;
    }
    const run = await COMMANDS[invocation.watch ? 'watch' : invocation.command]();
    return await run(invocation, terminal);
  } catch (error) {
    // Left uncaught, a fault of ours would exit with 1 and pass for a finding.
    terminal.fail(error instanceof InputError ? error.message : describeFault(error));
    terminal.trace(error);
    return COULD_NOT_RUN;
  }
}
