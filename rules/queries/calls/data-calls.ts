import type { DataLibrary } from '../../adapters/data/library.js';
import type { Call, Fn } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { unique, uniqueBy } from '../../support/collections.js';
import { derive, derivePair } from '../../support/tracking/derive.js';
import { ifAlike, reusing } from '../../support/tracking/sameness.js';
import type { QueryServices } from '../services.js';
import type { Frame } from '../../calls/flow/frame.js';
import { isInside, unitOf } from '../../program/nodes.js';
import { isMigration } from '../../tables/migration-files.js';
import { schemaReaderOf } from '../../tables/schemas/readers.js';
import { builderCalls } from '../builders/builder-calls.js';
import { runSteps } from '../builders/prepared.js';
import { Starts } from '../builders/starts.js';
import type { Context, FilterUse } from '../context.js';
import { droppedValues } from '../filters/drops.js';
import { mapperCalls, mapperNames } from '../mappers/mapper-calls.js';
import { overPostgrest } from '../postgrest/postgrest-calls.js';
import { reportProcedures } from '../postgrest/procedures.js';
import { allLeavesOf, ANY_ROW } from '../predicate.js';
import type { DataCall, FoundCall, Query } from '../query.js';
import { runnerNames, sqlCalls } from '../sql/sql-calls.js';
import { plainClientNames } from './clients.js';
import { methodCalls } from './method-calls.js';
import { withPolicies } from './policy-clients.js';
import { statementFileCalls } from './statement-files.js';
import { unknownCalls, unknownNames } from './unknown-calls.js';

/** The calls of data libraries in each file, read but not yet judged. */
export class DataCalls {
  readonly #contexts: Context[];

  constructor(private readonly services: QueryServices) {
    this.#contexts = services.adapters.libraries.map((library) => contextFor(services, library));
  }

  /** A file that calls none of these has no data call. */
  get names(): string[] {
    return unique(
      this.#contexts.flatMap((context) => [
        ...callNames(context.library),
        ...runnerNames(context),
        ...unknownNames(context),
        ...runSteps(context),
        ...mapperNames(context),
      ]),
    );
  }

  /** A call that an edit has left as it was keeps its identity, and with it the traces that come to it. */
  readonly in = derive(
    // A closure is never like the last one, and holds what was read before the edit.
    (unit: SourceUnit): DataCall[] => this.#found(unit).map((found) => ({ ...found, read: undefined })),
    { reuse: reusing(({ call }) => call) },
  );

  at(call: Call): DataCall | undefined {
    return this.#ownedBy(call.owner).find((each) => each.call === call);
  }

  readonly #ownedBy = derive((fn: Fn): DataCall[] =>
    this.in(fn.unit).filter(({ call }) => call.owner === fn),
  );

  readonly #found = derive((unit: SourceUnit): FoundCall[] => {
    const { project, engineSites } = this.services;
    if (project.isImplementation(unit.file) || isMigration(unit)) return [];
    const isNested = (call: Call): boolean =>
      this.#contexts.some(({ starts, library }) => library.builder && starts.isNested(call));
    const find = (): FoundCall[] =>
      this.#contexts
        .flatMap((context) => [
          ...builderCalls(context, unit).flatMap((call) => overPostgrest(context, call)),
          ...methodCalls(context, unit),
          ...mapperCalls(context, unit),
          ...statementFileCalls(context, unit),
          ...unknownCalls(context, unit),
          ...sqlCalls(context, unit, isNested),
        ])
        .map((call) => this.#contexts.reduce((one, context) => withPolicies(context, one), call));
    const found = this.services.questions.ask(
      unit.main,
      'looking for the queries of this file',
      find,
      () => [],
    );
    const calls = uniqueBy(found, ({ call }) => call).filter(({ call }) => !engineSites.siteAt(call));
    for (const call of calls) this.#reportUnknownNames(call);
    for (const context of this.#contexts) reportProcedures(context, unit);
    return calls.sort((a, b) => a.call.start - b.call.start || a.call.end - b.call.end);
  });

  #reportUnknownNames({ queries, form }: DataCall): void {
    const predicates = queries.flatMap(({ where, row, references = [] }) => [
      where,
      row ?? ANY_ROW,
      ...references.map((one) => one.where),
    ]);
    for (const leaf of unique(predicates.flatMap(allLeavesOf)))
      if (leaf.kind === 'unread' && leaf.unknown)
        this.services.gap(leaf.unknown, 'unknown-method', `${leaf.reason} to the ${form} adapter`);
  }

  queries(call: DataCall, frame: Frame | undefined): Query[] {
    if (!frame || !isInside(call.call.owner, frame.fn)) return call.queries;
    const queries = this.#framed(call, frame);
    return queries.length > 0 ? queries : call.queries;
  }

  readonly #framed = derivePair(
    ({ call }: DataCall, frame: Frame): Query[] =>
      this.#found(unitOf(call))
        .find((found) => found.call === call)
        ?.read(frame) ?? [],
    { reuse: ifAlike },
  );
}

function contextFor(services: QueryServices, library: DataLibrary): Context {
  const drops = derive((use: FilterUse) => droppedValues(context, use));
  const context: Context = {
    services,
    library,
    schema: schemaReaderOf(library),
    starts: new Starts(() => context),
    drops: (use = 'find') => drops(use),
  };
  return context;
}

function callNames(library: DataLibrary): string[] {
  const { builder, models, repositories, sql } = library;
  const steps = Object.entries(builder?.steps ?? {}).filter(
    ([name, rule]) =>
      (rule.table ?? rule.action ?? rule.rows ?? rule.outcome ?? name.startsWith('where')) ||
      name === 'select',
  );
  return [
    ...steps.map(([name]) => name),
    ...(builder?.callable ? plainClientNames(library) : []),
    ...Object.keys({ ...models?.methods, ...repositories?.methods }),
    ...(models?.statementFiles?.calls ?? []),
    ...(library.postgrest?.procedures ?? []),
    ...(sql?.calls ?? []),
    ...(sql?.tags ?? []),
  ];
}
