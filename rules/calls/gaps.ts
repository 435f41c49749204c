import { Mention, Trait } from '../facts/keys.js';
import { uniqueBy } from '../support/collections.js';
import type { Index } from '../facts/syntax.js';
import { unreadLibraries, unresolvedImports } from '../program/import-gaps.js';
import type { CallServices } from './services.js';
import { isOpaque } from './flow/value.js';
import { callOf, globalName, placeOf } from '../program/nodes.js';
import { comparePlaces } from '../model/places.js';
import type { Gap } from '../model/report.js';
import { compareText } from '../support/paths.js';

/** All that could not be read or followed: the project's files, its imports, and what the census has met. */
export function allGaps(services: CallServices): Gap[] {
  const gaps = [
    ...services.project.gaps,
    ...unresolvedImports(services),
    ...unreadLibraries(services),
    ...dynamicGaps(services),
    // These grow while the ones above are looked for.
    ...services.gaps(),
    ...services.questions.failures,
    ...services.flow.cutShort().map((at): Gap => ({
      ...placeOf(at),
      kind: 'limit',
      reason: 'too many values pass through this file to follow them all',
    })),
  ];
  const sorted = gaps.sort((a, b) => comparePlaces(a, b) || compareText(a.reason, b.reason));
  return uniqueBy(sorted, ({ file, line, reason }) => `${file}:${line}:${reason}`);
}

function dynamicGaps({ program, flow, entries, questions }: CallServices): Gap[] {
  const dynamic = program.unitsWith(Mention.trait, Trait.dynamic).flatMap(({ modules, calls }) => [
    ...modules
      .filter(({ specifier }) => specifier === undefined)
      .map((node): Gap => ({
        ...placeOf(node),
        kind: 'dynamic-code',
        reason: 'the name of this import is computed',
      })),
    ...['eval', 'Function']
      .flatMap((name) => calls.get(name)?.filter(({ callee }) => globalName(callee) === name) ?? [])
      .map((call): Gap => ({
        ...placeOf(call),
        kind: 'dynamic-code',
        reason: `${call.name}() runs code that is not in the source`,
      })),
  ]);
  const isUnknown = (read: Index): boolean => {
    const { object } = read;
    const call = callOf(read);
    if (call && entries.claims(call)) return false;
    const holders = flow.values({ expr: object });
    return holders.every(isOpaque) && !holders.some((value) => value.kind === 'library' && !value.derived);
  };
  const computed = questions.each(flow.computedCallees(), 'following this call', (read) =>
    isUnknown(read) ? read : [],
  );
  return [
    ...dynamic,
    ...computed.map((read): Gap => ({
      ...placeOf(read),
      kind: 'computed-call',
      reason: 'a computed member is called on an object that is not known',
    })),
  ];
}
