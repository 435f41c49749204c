import type { Config } from '../config/config.js';
import type { LoadedProject } from '../project/assemble.js';
import { digest } from '../support/digest.js';

/**
 * A digest of all that a project can tell the analyser. Imports count by where they lead, so whatever
 * steers them (a tsconfig, a manifest, a link) is covered without being named here.
 */
export function inputsOf(project: LoadedProject, config: Config): string {
  const files = [...project.sources].map(([file, { hash, facts }]) => [
    file,
    hash,
    facts?.specifiers.map((specifier) => project.resolve(specifier, file)),
  ]);
  const { schemas, dependencies, gaps } = project;
  return digest(JSON.stringify([config, files, [...schemas], [...dependencies], gaps]));
}
