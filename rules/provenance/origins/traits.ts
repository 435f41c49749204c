import { step } from '../../support/steps.js';
import { partsOf, type Origin } from './origin.js';

/** What an origin may hold or be computed from. */
export const Trait = {
  input: 1,
  /** Input other than the URL and the headers, which middleware also looks at to route a request. */
  data: 2,
  session: 4,
  request: 8,
  row: 16,
  /** A setting that is named like a secret. */
  secret: 32,
  code: 64,
} as const;

const SECRET_SETTING = /SECRET|TOKEN|KEY\b|PASSWORD|[sS]ecret/;

export function carries(origin: Origin, traits: number): boolean {
  return (traitsOf(origin) & traits) !== 0;
}

/** Whether it has anything of a request or of a stored row in it. */
export function isTracked(origin: Origin): boolean {
  return carries(origin, Trait.input | Trait.session | Trait.request | Trait.row);
}

/** Whether it may lead on to the rest of a request's work, as a handler that is given to its wrapper does. */
export function holdsCode(origin: Origin): boolean {
  return carries(origin, Trait.request | Trait.code);
}

function traitsOf(origin: Origin): number {
  switch (origin.kind) {
    case 'input':
      if (origin.holder) return traitsOf(origin.holder);
      return Trait.input | (origin.name === 'url' || origin.name === 'headers' ? 0 : Trait.data);
    case 'session':
      return Trait.session;
    case 'request':
    case 'next':
      return Trait.request;
    case 'closure':
      return Trait.code;
    case 'row':
    case 'column':
      return Trait.row;
    case 'constant':
      return typeof origin.value === 'string' && /^[A-Z_]*(?:SECRET|TOKEN|KEY)$/.test(origin.value)
        ? Trait.secret
        : 0;
    case 'fresh':
    case 'definition':
      return 0;
    case 'size':
      return traitsOf(origin.of);
    case 'pending':
      return traitsOf(origin.value);
    default:
      return (origin.traits ??= traitsOfParts(origin));
  }
}

function traitsOfParts(origin: Origin): number {
  step();
  let traits = origin.kind === 'unknown' && SECRET_SETTING.test(origin.name) ? Trait.secret : 0;
  for (const part of partsOf(origin)) traits |= traitsOf(part);
  return traits;
}
