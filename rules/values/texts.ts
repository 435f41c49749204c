import type { Expr } from '../facts/syntax.js';
import { unique } from '../support/collections.js';
import { LIMITS } from '../model/limits.js';
import type { ValueServices } from './services.js';
import type { Frame, Term } from '../calls/flow/frame.js';
import { locate } from './locate.js';
import { reachingWrites } from './reaching.js';

/**
 * Every string that the name of a table, a column or an operator may be. Nothing, if it may be anything else.
 * Query engines compute such names all over, so value flow is asked only about the fields of `this`.
 */
export function textsOf(services: ValueServices, term: Term, depth = 0): string[] | undefined {
  const { root, path, frame, source } = locate(term);
  const either = (exprs: Expr[], inner: Frame | undefined = frame): string[] | undefined => {
    const texts = exprs.map((expr) => textsOf(services, { expr, frame: inner }, depth + 1));
    return texts.includes(undefined) ? undefined : unique(texts.flatMap((some) => some ?? []));
  };
  if (depth > LIMITS.textDepth) return undefined;
  if (path.length > 0 || root.kind === 'member') return textsOfMember(services, source, root);
  switch (root.kind) {
    case 'literal':
      return root.value == null ? (depth > 0 ? [] : undefined) : [String(root.value)];
    case 'choice':
      return either([root.then, root.else]);
    case 'operation':
      return /^(?:\?\?|\|\||default)$/.test(root.operator) ? either(root.operands) : undefined;
    case 'template':
      return root.values.reduce<string[] | undefined>(
        (heads, value, at) => {
          const texts = heads && either([value]);
          if (!texts || heads.length * texts.length > LIMITS.texts) return undefined;
          return heads.flatMap((head) => texts.map((text) => head + text + root.parts[at + 1]!));
        },
        root.parts.slice(0, 1),
      );
    case 'ref': {
      const writes = reachingWrites(root);
      return writes.every((write) => write !== undefined)
        ? either(writes.map(({ value }) => value))
        : undefined;
    }
    case 'call': {
      const fn = services.definitions.functionOf(root.callee);
      return fn?.returned.length
        ? either(fn.returned, services.flow.frames.of({ fn, at: root, args: root.args }, frame, frame))
        : undefined;
    }
    default:
      return undefined;
  }
}

function textsOfMember({ flow, reader }: ValueServices, term: Term, root: Expr): string[] | undefined {
  const { known, open } = flow.keys(term);
  if (!open && known.length > 0 && known.every((key) => typeof key === 'string')) return unique(known);
  const isNear = root.kind === 'this' || root.kind === 'object' || root.kind === 'member';
  const readings = isNear ? reader.readLocally(term) : [];
  const texts = readings.flatMap((reading) =>
    reading.kind === 'constant' && reading.value != null ? String(reading.value) : [],
  );
  return texts.length > 0 && texts.length === readings.length ? unique(texts) : undefined;
}
