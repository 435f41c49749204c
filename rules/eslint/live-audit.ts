import { existsSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';
import { LiveCensus } from '../census/live-census.js';
import type { Diagnostic, Finding, Place, Way } from '../model/report.js';
import { Audit } from '../census/audit.js';
import type { Config } from '../config/config.js';
import { presetRules, RULE_NAMES, type RuleName } from '../model/rules.js';
import type { Baseline } from '../baseline/baseline.js';
import { unfolded } from '../baseline/record.js';
import { KnownDiagnostics } from '../census/known-diagnostics.js';
import { someOf } from '../model/wording.js';
import { SOURCE_FILE } from '../project/file-kinds.js';
import { LiveProject, type Overlay, type Snapshot } from '../project/live-project.js';
import { once, remember } from '../support/collections.js';
import { InputError } from '../support/input-error.js';
import { LiveBaseline } from './live-baseline.js';

interface ProjectOptions {
  root: string;
  configFile: string | undefined;
  cache: boolean | undefined;
}

/** What is known of one version of a project. */
interface Answers {
  diagnose(file: string): Diagnostic[];
  waysTo(site: Place): Way[];
}

/** ESLint's own command lints each file once, unless it is fixing them. */
const IS_ONE_RUN = !isMainThread || /(?:^|[\\/])eslint(?:\.js)?$/.test(process.argv[1] ?? '');

const OPEN = new Map<string, LiveAudit>();

/** The audit of one project, kept current from one linted file to the next. */
export class LiveAudit {
  readonly #project: LiveProject;
  readonly #baseline: LiveBaseline;
  #census = new LiveCensus(!IS_ONE_RUN);
  #last: { snapshot: Snapshot; enabled: string; answers: Answers } | undefined;
  #first: Snapshot | undefined;
  readonly #usesCache: boolean;
  readonly #known = new Map<string, ReturnType<KnownDiagnostics['read']>>();

  /** One for each project in this process, however many ESLint instances ask. */
  static of(options: ProjectOptions): LiveAudit {
    const key = JSON.stringify(options);
    let live = OPEN.get(key);
    if (!live) {
      for (const [other, open] of OPEN) if (!existsSync(open.#project.root)) OPEN.delete(other);
      OPEN.set(key, (live = new LiveAudit(options)));
    }
    return live;
  }

  private constructor({ root, ...options }: ProjectOptions) {
    // Under `--concurrency` ESLint has a thread on every core already.
    this.#project = new LiveProject(root, { ...options, threads: isMainThread ? undefined : 1 });
    this.#baseline = new LiveBaseline(this.#project.root);
    this.#usesCache = options.cache ?? true;
  }

  /** Throws an `InputError` if the file should be analysed and cannot be. */
  diagnostics(overlay: Overlay, enabled: ReadonlySet<RuleName>, useBaseline: boolean): Diagnostic[] {
    const { file } = overlay;
    if (!SOURCE_FILE.test(file)) {
      throw new InputError('Only TypeScript and JavaScript files are read. Switch the rules off for it.');
    }
    const snapshot = this.#project.current(overlay);
    const problem = this.#project.overlayProblem();
    if (problem) {
      throw new InputError(
        `Line ${problem.line}: ${problem.reason.replace(/\.$/, '')}. Fix it, or list it under "ignore" in the config.`,
      );
    }
    // Tests, build output and ignored files are left out on purpose, as they are by the command.
    if (!snapshot.project.files.has(file)) return [];

    const baseline = useBaseline ? this.#baseline.current() : undefined;
    try {
      const answers = this.#answers(snapshot, enabled);
      return baseline ? withoutAccepted(answers, file, baseline) : answers.diagnose(file);
    } catch (error) {
      // An audit that failed half way may hold half an answer.
      this.#last = undefined;
      this.#census = new LiveCensus(!IS_ONE_RUN);
      throw error;
    }
  }

  #answers(snapshot: Snapshot, names: ReadonlySet<RuleName>): Answers {
    const enabled = [...names].sort().join();
    const last = this.#last;
    if (last?.snapshot === snapshot && last.enabled === enabled) return last.answers;
    const { project, config } = snapshot;
    const rules = severities(config, names);
    // The command's answers are of no use once the project has been edited.
    const isUnedited = this.#usesCache && (this.#first ??= snapshot) === snapshot;
    const known = isUnedited
      ? remember(this.#known, enabled, () => new KnownDiagnostics(project.root, config, rules).read(project))
      : undefined;
    const audit = once(() => new Audit(this.#census.of(project, config), rules));
    const answers: Answers = {
      diagnose(file) {
        const found = known ? (known.get(file) ?? []) : 'unknown';
        return found === 'unknown' ? audit().diagnostics(file) : found;
      },
      waysTo: (site) => audit().waysTo(site),
    };
    this.#last = { snapshot, enabled, answers };
    return answers;
  }
}

/** ESLint says which rules run. The config file can still switch one off, for the editor and the gate alike. */
function severities(config: Config, enabled: ReadonlySet<RuleName>): Config['rules'] {
  const preset = presetRules(config.preset);
  const rules = { ...config.rules };
  for (const name of RULE_NAMES) {
    const switchedOff = rules[name] === 'off' && preset[name] !== 'off';
    rules[name] = enabled.has(name) && !switchedOff ? 'error' : 'off';
  }
  return rules;
}

/** A record answers for one site, so each finding is judged among all the findings of its own file. */
function withoutAccepted(answers: Answers, file: string, baseline: Baseline): Diagnostic[] {
  const shown = answers.diagnose(file);
  const stillOpen = new Map<string, { folded?: Finding; news: string }>();
  for (const home of new Set(shown.map(({ finding }) => finding.file))) {
    const findings = (home === file ? shown : answers.diagnose(home))
      .filter(({ at }) => at === 'site')
      .map(({ finding }) => finding)
      .sort((a, b) => a.line - b.line || a.column - b.column);
    const judgement = baseline.judge(findings, ({ site }) =>
      site ? answers.waysTo(site).map(({ path }) => path) : [],
    );
    for (const finding of findings) {
      const open = unfolded(finding).find((part) => judgement.open.includes(part));
      const labels = open && judgement.newEntries.get(open)?.map(({ label }) => label);
      const news = labels ? ` The baseline accepts it, but not for ${someOf(labels, 3)}.` : '';
      if (open) stillOpen.set(keyOf(finding), { folded: open === finding ? undefined : open, news });
    }
  }
  return shown.flatMap((diagnostic) => {
    const open = stillOpen.get(keyOf(diagnostic.finding));
    if (!open) return [];
    const { folded, news } = open;
    return folded
      ? { ...diagnostic, finding: folded, message: folded.message + news }
      : { ...diagnostic, message: diagnostic.message + news };
  });
}

function keyOf({ rule, file, line, column, shape }: Finding): string {
  return [rule, file, line, column, shape].join('\0');
}
