import { createRequire } from 'node:module';
import { dirname } from 'node:path';

export const PACKAGE_NAME = 'eslint-plugin-tenant-audit';

/** This package, whether it runs from its source or from `dist`. */
export function ownPackage(): { folder: string; version: string } {
  const require = createRequire(import.meta.url);
  const manifest = require.resolve(`${PACKAGE_NAME}/package.json`);
  return { folder: dirname(manifest), version: (require(manifest) as { version: string }).version };
}
