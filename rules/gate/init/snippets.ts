import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { foldersUpward, relativePosix, repositoryRoot } from '../../support/paths.js';
import { PACKAGE_NAME } from '../../support/own-package.js';

interface PackageManager {
  lockFile: string;
  install: string;
  /** Runs an installed package's command. */
  run: string;
}

const NPM: PackageManager = { lockFile: 'package-lock.json', install: 'npm ci', run: 'npx' };
const PACKAGE_MANAGERS: PackageManager[] = [
  NPM,
  {
    lockFile: 'pnpm-lock.yaml',
    install: 'corepack enable && pnpm install --frozen-lockfile',
    run: 'pnpm exec',
  },
  { lockFile: 'yarn.lock', install: 'corepack enable && yarn install', run: 'yarn' },
  { lockFile: 'bun.lock', install: 'npm install --global bun && bun install --frozen-lockfile', run: 'bunx' },
];

export const ESLINT_SNIPPET = [
  `import tenantAudit from '${PACKAGE_NAME}';`,
  "import { defineConfig } from 'eslint/config';",
  "import tseslint from 'typescript-eslint';",
  'export default defineConfig(tseslint.configs.base, tenantAudit.configs.recommended);',
];

/** How to run the command on `root` from the folder `from`, with the project's own package manager. */
export function commandLine(command: string, root: string, from: string): string {
  const folder = relativePosix(from, root);
  const isInside = folder.split('/').every((step) => step === '' || step === '..');
  const quoted = /^[\w@./-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`;
  return `${packageManagerOf(root).run} tenant-audit ${command}${isInside ? '' : ` ${quoted}`}`;
}

/** The steps of a GitHub Actions job. */
export function ciSnippet(root: string): string[] {
  const { lockFile, install } = packageManagerOf(root);
  const home = foldersUpward(root).find((folder) => existsSync(join(folder, lockFile))) ?? root;
  const below = relativePosix(repositoryRoot(root) ?? home, home);
  const where = below ? [`  working-directory: ${JSON.stringify(below)}`] : [];
  return [
    '- uses: actions/checkout@v4',
    '- uses: actions/setup-node@v4',
    '  with: { node-version: 22 }',
    `- run: ${install}`,
    ...where,
    `- run: ${commandLine('check --format github', root, home)}`,
    ...where,
  ];
}

function packageManagerOf(root: string): PackageManager {
  const found = foldersUpward(root).flatMap((folder) =>
    PACKAGE_MANAGERS.filter(({ lockFile }) => existsSync(join(folder, lockFile))),
  );
  return found[0] ?? NPM;
}
