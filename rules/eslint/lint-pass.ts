import { resolve } from 'node:path';
import type { Diagnostic } from '../model/report.js';
import { RULE_NAMES, type RuleName } from '../model/rules.js';
import { describeError, InputError } from '../support/input-error.js';
import { LiveAudit } from './live-audit.js';
import { locate } from './locate.js';
import { pluginSettings } from './settings.js';

/** What the analysis needs of a rule's context. */
interface LintedFile {
  cwd: string;
  filename: string;
  physicalFilename: string;
  settings: Record<string, unknown>;
  sourceCode: { text: string };
}

interface Verdict {
  diagnostics: Diagnostic[];
  /** Why the file was not checked. */
  failure?: string;
}

const PASSES = new WeakMap<object, LintPass>();

/**
 * One run of our rules over one text. A site gets the first rule that applies of those switched on, so the
 * analysis waits until all have joined: ESLint creates every rule before it calls any listener.
 */
export class LintPass {
  readonly #enabled = new Set<RuleName>();
  #verdict: Verdict | undefined;

  static join(linted: LintedFile, rule: RuleName): LintPass {
    let pass = PASSES.get(linted.sourceCode);
    // One parsed file can be linted again, under other rules.
    if (!pass || pass.#verdict) PASSES.set(linted.sourceCode, (pass = new LintPass(linted)));
    pass.#enabled.add(rule);
    return pass;
  }

  private constructor(private readonly linted: LintedFile) {}

  /** One rule's share. A failure is reported once, by the first rule that is on. */
  verdictOf(rule: RuleName): Verdict {
    const { diagnostics, failure } = (this.#verdict ??= this.#run());
    return {
      diagnostics: diagnostics.filter(({ finding }) => finding.rule === rule),
      failure: rule === RULE_NAMES.find((name) => this.#enabled.has(name)) ? failure : undefined,
    };
  }

  #run(): Verdict {
    try {
      return { diagnostics: this.#diagnose() };
    } catch (error) {
      // Whatever a rule throws ends the whole lint run, and in an editor every other rule's reports with it.
      const fault = `This is a fault in the plugin; "tenant-audit check" shows more: ${describeError(error)}`;
      return { diagnostics: [], failure: error instanceof InputError ? error.message : fault };
    }
  }

  #diagnose(): Diagnostic[] {
    const { cwd, filename, physicalFilename, settings, sourceCode } = this.linted;
    // A block that a processor cut out of a page, as of Markdown, is no part of the program.
    if (filename !== physicalFilename) return [];
    const { root: chosenRoot, config, cache, baseline = true } = pluginSettings(settings);
    const { root, file } = locate(filename, cwd, chosenRoot);
    const live = LiveAudit.of({ root, configFile: config && resolve(cwd, config), cache });
    return live.diagnostics({ file, text: sourceCode.text }, this.#enabled, baseline);
  }
}
