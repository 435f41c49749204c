import type { Call, Expr } from '../facts/syntax.js';
import { unwrap } from '../program/nodes.js';
import type { Sources } from './trace/sources.js';

/** How a value is written, read back through variables that are set once. It serves advice, and never a proof. */
interface AccessPath {
  /** `['req', 'user', 'tenantId']`. */
  names: string[];
  /** The call whose result it starts from. Its name is the first. */
  call?: Call;
}

export function accessPathOf(expr: Expr): AccessPath {
  const names: string[] = [];
  const seen = new Set<Expr>();
  for (let link = unwrap(expr); !seen.has(link); link = unwrap(link)) {
    seen.add(link);
    if (link.kind === 'call') return { names: [link.name, ...names], call: link };
    if (link.kind === 'member') {
      names.unshift(link.name);
      link = link.object;
    } else if (link.kind === 'ref') {
      const { name, parameter, writes } = link.variable;
      if (parameter || writes.length !== 1) return { names: [name, ...names] };
      link = writes[0]!.value;
    }
  }
  return { names: ['', ...names] };
}

export function isInputPath(sources: Sources, { names, call }: AccessPath): boolean {
  if (
    call &&
    (sources.partOf('readers', call.name) || call.args.some((arg) => isInputPath(sources, accessPathOf(arg))))
  )
    return true;
  return names.some((name) => sources.partOf('input', name) !== undefined);
}

/** Whether the built-in names take it for a part of the session. */
export function isSessionPath(sources: Sources, path: AccessPath): boolean {
  const { names, call } = path;
  if (call) return sources.has('sessions', call.name);
  const slot = names.find((name) => name !== '' && !sources.has('holders', name));
  const isOnRequest = slot !== names[0] || sources.has('slots', slot?.toLowerCase() ?? '');
  return slot !== undefined && isOnRequest && sources.isSessionSlot(slot) && !isInputPath(sources, path);
}

/** `req.user.tenantId`, if the expression is nothing but names. */
export function spellingOf(expr: Expr): string | undefined {
  const inner = unwrap(expr);
  if (inner.kind === 'ref') return inner.variable.name || undefined;
  if (inner.kind === 'this') return 'this';
  const holder = inner.kind === 'member' && spellingOf(inner.object);
  return holder ? `${holder}${inner.optional ? '?.' : '.'}${inner.name}` : undefined;
}
