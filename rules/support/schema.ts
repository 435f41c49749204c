import { isRecord } from './json.js';
import { didYouMean } from './nearest.js';

/** The part of JSON Schema that our files need. `problemWith` checks exactly these keywords. */
export interface Schema {
  /** Names a part that stands in several places, so that `schema.json` holds it once. */
  title?: string;
  description?: string;
  type?: 'object' | 'array' | 'string' | 'boolean' | 'integer' | 'null';
  enum?: readonly (string | number | true)[];
  minLength?: 1;
  minItems?: 1;
  minimum?: 0;
  /** A list of schemas gives one to each position. */
  items?: Schema | Schema[];
  additionalItems?: false;
  properties?: Record<string, Schema>;
  additionalProperties?: false | Schema;
  required?: string[];
  anyOf?: Schema[];
}

export const TEXT: Schema = { type: 'string', minLength: 1 };
export const TEXTS: Schema = { type: 'array', items: TEXT };

/** A closed object. The type argument makes the compiler keep the schema in step with that type. */
export function objectOf<Shape>(
  properties: Record<keyof Shape & string, Schema>,
  ...required: (keyof Shape & string)[]
): Schema {
  return {
    type: 'object',
    properties,
    additionalProperties: false,
    ...(required.length > 0 && { required }),
  };
}

export function listOf(items: Schema): Schema {
  return { type: 'array', items };
}

const TYPE_NAMES = {
  object: 'an object',
  array: 'a list',
  string: 'a string',
  boolean: 'true or false',
  integer: 'a whole number',
  null: 'null',
};

/** The first thing wrong with a value, as a sentence or two. `at` is its path in the document. */
export function problemWith(value: unknown, schema: Schema, at = ''): string | undefined {
  const subject = at === '' ? 'the file' : `"${at}"`;
  if (schema.anyOf) return problemWithAny(value, schema.anyOf, at);
  if (schema.enum && !schema.enum.includes(value as string)) {
    const choices = schema.enum.map((choice) => JSON.stringify(choice)).join(' or ');
    return `${subject} must be ${choices}, not ${show(value)}.`;
  }
  if (schema.type && typeOf(value) !== schema.type) {
    return `${subject} must be ${TYPE_NAMES[schema.type]}, not ${show(value)}.`;
  }
  if (schema.minimum !== undefined && (value as number) < schema.minimum) {
    return `${subject} must not be negative.`;
  }
  if ((schema.minLength ?? schema.minItems) && (value as string | unknown[]).length === 0) {
    return `${subject} must not be empty.`;
  }
  if (Array.isArray(value)) {
    const { items = {} } = schema;
    if (Array.isArray(items) && value.length > items.length)
      return `${subject} must have no more than ${items.length} items.`;
    const ruleAt = (index: number): Schema => (Array.isArray(items) ? items[index]! : items);
    return value.map((item, index) => problemWith(item, ruleAt(index), `${at}[${index}]`)).find(Boolean);
  }
  return isRecord(value) ? problemWithProperties(value, schema, at) : undefined;
}

function problemWithProperties(value: object, schema: Schema, at: string): string | undefined {
  const { properties = {}, additionalProperties, required = [] } = schema;
  const pathOf = (key: string): string => (at === '' ? key : `${at}.${key}`);
  for (const [key, item] of Object.entries(value)) {
    const rule = Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
    if (rule === false) return `unknown key "${pathOf(key)}". ${didYouMean(key, Object.keys(properties))}`;
    const problem = rule && problemWith(item, rule, pathOf(key));
    if (problem) return problem;
  }
  const missing = required.find((key) => !Object.hasOwn(value, key));
  return missing && `"${pathOf(missing)}" is missing.`;
}

/** Where no choice fits, the complaint is that of the choice that the value most resembles. */
function problemWithAny(value: unknown, choices: Schema[], at: string): string | undefined {
  if (choices.some((choice) => !problemWith(value, choice, at))) return undefined;
  const keys = isRecord(value) ? Object.keys(value) : [];
  const likeness = ({ type, properties = {}, required = [] }: Schema): number =>
    Number(type === typeOf(value)) +
    keys.filter((key) => Object.hasOwn(properties, key)).length +
    keys.filter((key) => required.includes(key)).length;
  const [closest = {}] = choices.toSorted((a, b) => likeness(b) - likeness(a));
  return problemWith(value, closest, at);
}

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return Number.isInteger(value) ? 'integer' : typeof value;
}

function show(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  return isRecord(value) ? 'an object' : JSON.stringify(value);
}
