import type { Feedback } from '../calls/feedback.js';
import type { QueryServices } from '../queries/services.js';
import type { Reading } from '../values/read/reading.js';

/** Answers the earlier layers' questions from the later ones. */
export function feedbackFrom(services: QueryServices): Feedback {
  return {
    stringsOf: (term) => stringsIn(services.reader.read(term)),
    optionStrings(options, name) {
      const { reader } = services;
      const items = reader
        .member(reader.read(options), name)
        .flatMap((value) =>
          value.kind === 'list' ? value.items.flatMap((item) => reader.read(item)) : [value],
        );
      const strings = stringsIn(items);
      return strings.length > 0 && strings.length === items.length ? strings : undefined;
    },
    isEngineCall: (call) => services.engineSites.isEngineCall(call),
    engineCalls: (operation) => services.engineSites.calls(operation),
    engineTables: (call) => services.engineSites.tablesOf(call),
    flagsSetOn: (literal) => services.flags.setFromAfar(literal),
  };
}

function stringsIn(readings: readonly Reading[]): string[] {
  return readings.flatMap((reading) =>
    reading.kind === 'constant' && typeof reading.value === 'string' ? [reading.value] : [],
  );
}
