import type { Outcome } from '../outcome.js';
import { routesOf } from '../routes.js';
import { json } from './json.js';

export function routesJson(outcome: Outcome): string {
  const { version, gaps, warnings, changes } = outcome;
  return json({ version, routes: routesOf(outcome), gaps, warnings, changes });
}
