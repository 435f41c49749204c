import type { DataCallPattern } from '../../adapters/adapter.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr, Node } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { unique } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import { ifAlike } from '../../support/tracking/sameness.js';
import type { QueryServices } from '../services.js';
import type { Frame } from '../../calls/flow/frame.js';
import { BRIEF, THOROUGH, type Effort } from '../../calls/graph/split-by-callers.js';
import { unitOf, unwrap } from '../../program/nodes.js';
import { turnsAt } from '../../values/read/control.js';
import { truthOf } from '../../values/read/reading.js';
import { type Case, type DataSite, unknownSite } from '../data-site.js';
import { enginePatternOf, ID_WORD, isRelay } from './engine-calls.js';
import { describeFlags, describeStop, EngineOptions, namesIn } from './engine-options.js';
import { EngineTables } from './engine-tables.js';

interface Tables {
  names: string[];
  /** The one name, or the default among several. */
  name: string | null;
  /** It may be some other table too. */
  open: boolean;
  /** Its name is only what is left when a value that could not be read is missing. */
  isFallback?: boolean;
}

/** Options that cannot be read are reported whoever passes them. */
const NO_SPLIT = { splits: 0, width: 0, chains: 0 };
/** A flag among options that are partly unread is still charged to its own caller, but not traced far. */
const WIDE: Effort = { ...BRIEF, width: 100, isDeep: true };

/** Data calls in the engine form. */
export class EngineSites {
  readonly tables: EngineTables;
  readonly #options: EngineOptions;

  constructor(private readonly services: QueryServices) {
    this.#options = new EngineOptions(services);
    this.tables = new EngineTables(services);
  }

  in(unit: SourceUnit): DataSite[] {
    const calls = [...this.services.adapters.dataCalls.keys()].flatMap((name) => unit.calls.get(name) ?? []);
    return calls.flatMap((call) => this.siteAt(call) ?? []);
  }

  isEngineCall(call: Call): boolean {
    return this.#patternOf(call) !== undefined;
  }

  /** The project's calls of one operation, but for those that only hand on another's. */
  readonly calls = derive((operation: string): Call[] =>
    this.services.program.calls(operation).filter((call) => {
      const pattern = this.#isImplementation(call) ? undefined : this.#patternOf(call);
      return pattern && !isRelay(this.services, call, pattern);
    }),
  );

  siteAt(call: Call): DataSite | undefined {
    return this.#patternOf(call) && !this.#isImplementation(call) ? this.#sites(call) : undefined;
  }

  /** The part of a site that does not depend on its callers, and so outlasts their edits. */
  readonly outlineAt = derive(
    (call: Call): Pick<DataSite, 'access' | 'options'> | undefined => {
      const site = this.siteAt(call);
      return site && { access: site.access, options: site.options };
    },
    { reuse: ifAlike },
  );

  readonly #sites = derive((call: Call): DataSite | undefined => {
    const pattern = this.#patternOf(call);
    return (
      pattern &&
      this.services.questions.ask(
        call,
        'judging this call',
        () => this.#site(call, pattern),
        (reason) => unknownSite(call, 'engine', reason),
      )
    );
  });

  readonly tablesOf = derive(
    (call: Call): Tables => {
      const readings = this.services.reader
        .readBriefly({ expr: call.args[this.#patternOf(call)!.table]! })
        .filter((reading) => truthOf(reading) !== false);
      const texts = readings.filter((reading) => reading.kind === 'constant');
      const names = unique(texts.map(({ value }) => String(value))).sort();
      const defaults = unique(texts.filter(({ fallback }) => fallback).map(({ value }) => String(value)));
      const open = names.length === 0 || (texts.length < readings.length && defaults.length !== 1);
      const [only, other] = defaults.length === 1 ? defaults : names;
      return { names, open, name: open || other ? null : only!, isFallback: texts.length < readings.length };
    },
    { reuse: ifAlike },
  );

  /** Judges these arguments of a call, once for each chain of callers that makes a difference. */
  casesOf(call: Call, args: Expr[]): Case[] {
    const judge = (frame: Frame | undefined): ReturnType<EngineOptions['judge']> =>
      this.#options.judge(call, args, frame);
    const whole = judge(undefined);
    const lost = whole.scope === 'unknown' ? this.services.flags.behind(whole.stop!, args) : [];
    if (lost.length > 0)
      return [{ ...whole, scope: 'bypass', reason: describeFlags(lost), flags: lost, hops: [] }];
    const branches = this.services.graph.split(
      args,
      call.owner,
      (frame) => {
        const answer = frame ? judge(frame) : whole;
        const gist = `${answer.scope} ${answer.mixed} ${answer.implicit} ${answer.flags?.length}`;
        return {
          answer,
          gist,
          settled: !answer.mixed || (whole.scope === 'bypass' && answer.scope !== 'bypass'),
        };
      },
      effortFor(whole),
    );
    if (branches.some(({ answer }) => answer.stop?.limit) && whole.stop)
      this.services.gap(
        call,
        'limit',
        `the options could not be read: reading stopped at ${describeStop(whole.stop)}`,
      );
    const cases = branches.map(({ answer, hops, entered, frame }) => ({ ...answer, hops, entered, frame }));
    return cases.length > 0 ? cases : [{ ...whole, hops: [] }];
  }

  #patternOf(call: Call): DataCallPattern | undefined {
    if (!this.services.adapters.dataCalls.has(call.name)) return undefined;
    return this.#patterns(call);
  }

  readonly #patterns = derive((call: Call): DataCallPattern | undefined =>
    enginePatternOf(this.services, call),
  );

  #isImplementation(call: Call): boolean {
    return this.services.project.isImplementation(unitOf(call).file);
  }

  /** An engine that sets the flag for a system context does what `no-implicit-bypass` reports at its callers. */
  #onlyFillsIn(call: Call, args: Expr[]): boolean {
    const { flow, config, flags } = this.services;
    const names = config.systemFlags.map((path) => path.split('.').at(-1));
    const isForSystem = (flag: Node): boolean =>
      flags.isInEngine(flag) &&
      turnsAt(flag).some(({ test, holds }) => holds && namesIn(test).some((name) => names.includes(name)));
    const frame = flow.frames.of({ fn: call.owner, at: call.owner }, undefined, undefined);
    const made = this.#options.judge(call, args, frame).flags ?? [];
    return made.length > 0 && made.every(isForSystem);
  }

  #site(call: Call, pattern: DataCallPattern): DataSite | undefined {
    const args = this.#optionArguments(call, pattern);
    if (this.services.flags.isInEngine(call) && this.#onlyFillsIn(call, args)) return undefined;
    let cases: Case[];
    if (isRelay(this.services, call, pattern)) {
      const fn = (unwrap(call.args[pattern.table]!) as Expr & { kind: 'ref' }).variable.owner;
      const frame = this.services.flow.frames.of({ fn, at: fn }, undefined, undefined);
      const own = this.#options.judge(call, args, frame);
      if (own.scope !== 'bypass' && own.scope !== 'none') return undefined;
      cases = [{ ...own, hops: [] }];
    } else cases = this.casesOf(call, args);

    const { name, names, open, isFallback }: Tables = isRelay(this.services, call, pattern)
      ? { name: null, names: [], open: true }
      : this.tablesOf(call);
    const exemptions = names.map((table) => this.tables.exemption(table));
    // A field's default is overridden by configuration, but any other by whatever the caller sends.
    const isChosen = isFallback && !isField(unwrap(call.args[pattern.table]!));
    if (!open && !isChosen && exemptions.every(Boolean)) {
      cases = cases.map((each) =>
        each.scope === 'bypass' ? each : { ...each, scope: 'exempt', reason: exemptions[0]! },
      );
    }
    const payload = pattern.payload === undefined ? undefined : call.args[pattern.payload];
    return {
      call,
      form: 'engine',
      operation: call.name,
      access: pattern.access,
      table: name,
      ...(!name && !open && { tables: names }),
      cases,
      options: args.at(-1),
      payload,
    };
  }

  /** Engines differ in how many arguments come first. A read may have both a query and options. */
  #optionArguments({ args }: Call, { options, payload, access }: DataCallPattern): Expr[] {
    const spreadAt = args.findIndex(({ kind }) => kind === 'spread');
    if (spreadAt >= 0) return args.slice(spreadAt);
    // In `delete(object, id)` what comes last is no options.
    if (args.length === options + 1 && ID_WORD.test(nameOf(args[options]!))) return [];
    if (args.length > options) return access === 'read' ? args.slice(options) : args.slice(-1);
    // `update(object, { where, data })` has its patch inside its options.
    const last = payload === undefined ? undefined : args[payload];
    const literal = last && this.services.definitions.of(last);
    const names =
      literal?.kind === 'object'
        ? literal.properties.map((item) => (item.kind === 'property' ? item.name : ''))
        : [];
    return names.includes('where') && names.includes('data') ? [last!] : [];
  }
}

function isField(expr: Expr): boolean {
  return expr.kind === 'member' && unwrap(expr.object).kind === 'this';
}

function effortFor({ scope, stop }: ReturnType<EngineOptions['judge']>): Effort {
  if (scope === 'bypass') return stop ? WIDE : THOROUGH;
  return scope === 'unknown' ? NO_SPLIT : BRIEF;
}
