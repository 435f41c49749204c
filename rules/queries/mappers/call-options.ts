import type { OptionMeaning } from '../../adapters/data/mapper.js';
import type { Term } from '../../calls/flow/frame.js';
import { textsOf } from '../../values/texts.js';
import { itemsOf, optionOf, type Found } from '../calls/options.js';
import type { Context } from '../context.js';

/** The options of one call: its own argument, and those that steps of its chain add. */
export class CallOptions {
  constructor(
    private readonly context: Context,
    readonly terms: Term[],
  ) {}

  /** The values of an option, and the places where it may be hidden. */
  named(name: string): Found[] {
    return this.terms.flatMap((term) => optionOf(this.context, term, name));
  }

  meaning(meaning: OptionMeaning): Found[] {
    return Object.entries(this.context.library.mapper?.options ?? {}).flatMap(([name, other]) =>
      other === meaning ? this.named(name) : [],
    );
  }

  /** Whether an option is in sight, and may be true. */
  mayBe(meaning: OptionMeaning): boolean {
    return this.meaning(meaning).some((found) => !found.path && this.truth(found) !== false);
  }

  surelyIs(meaning: OptionMeaning): boolean {
    return this.meaning(meaning).some((found) => !found.path && !found.optional && this.truth(found));
  }

  /** The names that an option lists. Nothing, unless it is always given and all of them are known. */
  names(meaning: OptionMeaning): string[] | undefined {
    const [found, ...others] = this.meaning(meaning);
    if (!found || found.path || found.optional || others.length > 0) return undefined;
    const names = itemsOf(this.context, found.value).map((item) => textsOf(this.context.services, item));
    return names.includes(undefined) ? undefined : names.flatMap((some) => some ?? []);
  }

  truth({ value }: Found): boolean | undefined {
    return this.context.services.reader.truth(value);
  }
}
