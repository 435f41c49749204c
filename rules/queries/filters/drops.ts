import intersects from 'semver/ranges/intersects.js';
import validRange from 'semver/ranges/valid.js';
import { textOption } from '../../tables/schemas/syntax.js';
import type { Context, FilterUse } from '../context.js';

/** The values for which the project's version of a library, as it is set up, leaves a condition out. */
export function droppedValues(context: Context, use: FilterUse): readonly ('undefined' | 'null')[] {
  const { services, library, schema } = context;
  const { drops = [], dropsIn, dropSetting } = library.filters ?? {};
  if (schema.refusesUndefined?.(services)) return [];
  const byDefault = !dropsIn || mayUse(context, dropsIn);
  if (!dropSetting) return byDefault ? drops : [];
  const settings = services.program.properties(dropSetting);
  if (use === 'builder' || (settings.length === 0 && (use === 'write' || !byDefault))) return [];
  return drops.filter((value) => {
    const chosen = settings.map((setting) => textOption(services.definitions, setting.value, value));
    return chosen.length === 0 || chosen.some((word) => (word ? word === 'ignore' : byDefault));
  });
}

/** Whether some manifest allows a version in the range. One that gives none, as `catalog:` does, allows any. */
function mayUse(
  { services }: Context,
  { package: name, range }: { package: string; range: string },
): boolean {
  const ranges = services.project.dependencies.get(name) ?? ['*'];
  return ranges.some((own) => !validRange(own) || intersects(own, range, { includePrerelease: true }));
}
