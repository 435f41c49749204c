import { posix } from 'node:path';
import { KNOWN_LIBRARIES, type KnownLibrary } from '../adapters/unread.js';
import { Mention } from '../facts/keys.js';
import type { ModuleRef } from '../facts/syntax.js';
import type { Gap, Place } from '../model/report.js';
import type { Resolution } from '../project/project.js';
import { groupBy, unique } from '../support/collections.js';
import { placeOf, unitOf } from './nodes.js';
import type { Program } from './program.js';
import type { ProgramServices } from './services.js';
import { matchesAny } from './wildcards.js';

/** A module that is missing for more files than this is one fact, such as a client that was not generated. */
const LISTED_IMPORTERS = 3;

/** Imports that lead nowhere, and that a call could go through. */
export function unresolvedImports({ program }: ProgramServices): Gap[] {
  const missing = valueImports(program, ({ kind }) => kind === 'missing');
  return [...groupBy(missing, targetOf).values()].flatMap((imports) => {
    const files = unique(imports.map(unitOf)).length;
    const isCommon = files > LISTED_IMPORTERS;
    return (isCommon ? imports.slice(0, 1) : imports).map((module) => ({
      ...placeOf(module),
      kind: 'unresolved-import',
      reason: `the import "${module.specifier}" leads nowhere${isCommon ? ', here and in other files' : ''}`,
    }));
  });
}

/** The same for `./db` and `../src/db`, where they mean one file. */
function targetOf(module: ModuleRef): string {
  const specifier = module.specifier!;
  return specifier.startsWith('.') ? posix.join(unitOf(module).file, '..', specifier) : specifier;
}

/** One gap for each known library that the project uses and no adapter reads. */
export function unreadLibraries({ config, program }: ProgramServices): Gap[] {
  const described = config.adapters
    .flatMap((adapter) => [adapter, ...(adapter.libraries ?? [])])
    .flatMap(({ packages = [] }) => packages);
  return KNOWN_LIBRARIES.flatMap((library): Gap[] => {
    const { name, makes } = library;
    const place = program.uses(name) && !matchesAny(described, name) && useOf(program, library);
    if (!place) return [];
    const reason = `${name} has no adapter, so its ${makes} are not checked in any file`;
    return [{ ...place, kind: 'unread-library', reason, library: name }];
  });
}

function useOf(program: Program, { name, implicit, calls }: KnownLibrary): Place | undefined {
  if (calls?.every((call) => program.filesWith(Mention.call, call).length === 0)) return undefined;
  const [first] = valueImports(program, (target) => target.kind === 'package' && target.name === name);
  if (first) return placeOf(first);
  return implicit && program.project.dependencies.has(name) ? { file: 'package.json', line: 1 } : undefined;
}

function valueImports(program: Program, isWanted: (target: Resolution) => boolean): ModuleRef[] {
  return [...program.project.files.keys()]
    .filter((file) => [...program.resolutions(file).values()].some(isWanted))
    .flatMap((file) => program.unit(file)!.modules)
    .filter(
      (module) => module.specifier !== undefined && isWanted(program.resolve(module)) && !isUnused(module),
    );
}

/** No expression reads what it binds: it is a type, whether or not the import says so. */
function isUnused({ parent }: ModuleRef): boolean {
  const binding = parent.kind === 'member' ? parent.parent : parent;
  return (
    binding.kind === 'assign' && binding.target.kind === 'ref' && binding.target.variable.reads.length === 0
  );
}
