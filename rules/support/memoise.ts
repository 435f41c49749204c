import { remember } from './collections.js';

export function memoise<Value>(compute: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, Value>();
  return (key) => remember(known, key, compute);
}
