import { RESPONSE_CLASS } from '../../adapters/origins/vocabulary.js';
import type { Call } from '../../facts/syntax.js';
import { holderName } from '../../program/nodes.js';
import { optionsOf } from '../origins/choices.js';
import { answer, truthOf } from '../origins/conditions.js';
import { namedMember } from '../origins/containers.js';
import { ALWAYS, any, NEVER, type Fact } from '../origins/fact.js';
import type { Origin } from '../origins/origin.js';

// A helper may return its refusal where another would throw it. These tell the refusal from the result.

/** The class of what a call certainly makes: `new Forbidden()`, `Response.json()`. */
export function classMadeBy({ form, name, callee }: Call): string | undefined {
  if (form === 'new') return name;
  const holder = holderName(callee);
  return RESPONSE_CLASS.test(holder) ? holder : undefined;
}

/** `value instanceof Response`. Nothing, for a class that ordinary data may have. */
export function instanceTest(value: Origin, name: string): Origin | undefined {
  const kind = /(?:Response|Error|Exception)$/.exec(name)?.[0];
  if (!kind) return undefined;
  return answerFor(value, (origin) => {
    if (origin.kind === 'struct') return origin.class ? undefined : false;
    if (origin.kind !== 'unknown') return false;
    return origin.class === name || (name === kind && origin.class?.endsWith(kind)) ? true : undefined;
  });
}

/** `'error' in value`. Nothing, unless the value was built in sight or is input. */
export function keyTest(value: Origin, key: string | undefined): Origin | undefined {
  if (key !== undefined && value.kind === 'input') {
    const field = namedMember(value, key);
    // A schema that requires the field has refused every request without it.
    const isRequired = field.kind === 'input' && field.validated === 'required';
    return answer(ALWAYS, isRequired ? NEVER : truthOf(field, false));
  }
  if (key === undefined || !optionsOf(value).some(({ origin }) => origin.kind === 'struct')) return undefined;
  return answerFor(value, (origin) => {
    if (origin.kind !== 'struct') return undefined;
    return origin.fields.has(key) || (origin.spreads.length > 0 || origin.class ? undefined : false);
  });
}

/** `matches` gives nothing for an option that may go either way. */
function answerFor(value: Origin, matches: (option: Origin) => boolean | undefined): Origin | undefined {
  if (value.kind !== 'choice') return undefined;
  const unless = (wrong: boolean): Fact =>
    any(value.options.flatMap(({ when, origin }) => (matches(origin) === wrong ? [] : when)));
  return answer(unless(false), unless(true));
}
