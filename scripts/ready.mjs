// Installs and builds whatever is missing or stale, so that every npm script works on a fresh clone.
import { compile, isCompiled } from './compile.mjs';
import { install, installSqlite } from './install.mjs';

// `prepare` follows an install, and must not start another one inside it.
if (!['install', 'ci'].includes(process.env.npm_command)) install();
if (process.argv.includes('--sqlite')) installSqlite();
if (!isCompiled()) {
  console.error('Building.');
  await compile({ checkTypes: false });
}
