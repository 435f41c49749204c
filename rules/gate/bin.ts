#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { describeError, errorCode } from '../support/input-error.js';
import { COULD_NOT_RUN } from './failure.js';
import { supervise } from './supervise.js';

// A run is over in seconds. With less inlining the optimiser is done sooner, and leaves the cores to the analysis.
setFlagsFromString('--max-inlined-bytecode-size-cumulative=100');
// One long trace would teach the engine that what traces make lives long, and all later ones would fill the old space.
setFlagsFromString('--no-allocation-site-pretenuring');
// By default the heap may grow to four times what is in use before it is collected.
setFlagsFromString('--heap-growing-percent=40');

// A reader that has seen enough, such as `head`, closes the pipe. That changes no verdict.
process.stdout.on('error', (error) => {
  if (errorCode(error) === 'EPIPE') return;
  process.stderr.write(`tenant-audit: Cannot write the output: ${describeError(error)}.\n`);
  process.exit(COULD_NOT_RUN);
});
process.stderr.on('error', () => undefined);

// Not `process.exit`, which would cut off what a slow pipe has yet to take.
process.exitCode = await supervise(process.argv.slice(2), process);
