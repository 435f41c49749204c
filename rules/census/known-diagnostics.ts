import type { Diagnostic } from '../model/report.js';
import type { Audit } from './audit.js';
import type { Config } from '../config/config.js';
import { RULE_NAMES } from '../model/rules.js';
import type { LoadedProject } from '../project/assemble.js';
import { CacheFile } from '../project/cache.js';
import { isStillInstalled, type Installed } from '../project/installed.js';
import { digest } from '../support/digest.js';
import { inputsOf } from './inputs.js';

interface Kept {
  inputs: string;
  installed: Installed;
  /** Missing for a file that has none. */
  byFile: Map<string, Diagnostic[] | 'unknown'>;
}

/** What an editor would show in each file, as the command left it. It spares ESLint the census until something changes. */
export class KnownDiagnostics {
  readonly #file: CacheFile<Kept>;
  readonly #config: Config;

  constructor(root: string, config: Config, rules: Config['rules']) {
    const enabled = RULE_NAMES.filter((name) => rules[name] !== 'off');
    this.#file = new CacheFile(root, `editor_${digest(...enabled).slice(0, 8)}`);
    // Which rules are on is in the file's name, and ESLint has severities of its own.
    this.#config = { ...config, preset: 'recommended', rules: {} as Config['rules'] };
  }

  write(project: LoadedProject, audit: Audit): void {
    const byFile = audit.diagnosticsByFile();
    this.#file.write({
      inputs: inputsOf(project, this.#config),
      installed: audit.alsoRead.installed,
      byFile,
    });
  }

  /** Nothing unless they were made from this very project. */
  read(project: LoadedProject): Kept['byFile'] | undefined {
    const kept = this.#file.read();
    const holds = kept && isStillInstalled(kept.installed) && kept.inputs === inputsOf(project, this.#config);
    return holds ? kept.byFile : undefined;
  }
}
