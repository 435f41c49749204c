/** Whether a policy keeps a caller to rows that are tied to them. `partly` also admits rows by a role or a stored flag. */
export type Confinement = 'never' | 'partly' | 'always';

const ORDER: Confinement[] = ['never', 'partly', 'always'];
const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+|&&|\|\||[=!<>]=|[?!^]\[|\S/g;
const LITERAL = /^(?:["'\d]|(?:true|false|null|[A-Z][A-Z\d_]*)$)/;

export function weakest(verdicts: Confinement[]): Confinement {
  return ORDER.find((verdict) => verdicts.includes(verdict)) ?? 'always';
}

export function strongest(verdicts: Confinement[]): Confinement {
  return ORDER.findLast((verdict) => verdicts.includes(verdict)) ?? 'never';
}

/**
 * Judges the rows for which a condition holds or, if it `isNegated`, fails.
 * `delegate` answers for `check(relation, operation)`, which hands the decision to another model.
 */
export function judgeCondition(
  text: string,
  isNegated: boolean,
  delegate: (relation: string, operation?: string) => Confinement,
): Confinement {
  const judge = (tokens: string[], negated: boolean): Confinement => {
    for (const operator of ['||', '&&']) {
      const parts = split(tokens, operator);
      if (parts.length === 1) continue;
      const verdicts = parts.map((part) => judge(part, negated));
      return (operator === '||') === negated ? strongest(verdicts) : weakest(verdicts);
    }
    for (const operator of ['==', '!=', 'in']) {
      const [left, right] = split(tokens, operator);
      if (right) return compared(left!, right, (operator === '!=') === negated);
    }
    const [first, second] = tokens;
    if (first === '!') return judge(tokens.slice(1), !negated);
    if (first === '(') return judge(tokens.slice(1, -1), negated);
    if (first === 'true' || first === 'false') return (first === 'true') === negated ? 'always' : 'never';
    if (first === 'check' && second === '(' && !negated) return delegate(tokens[2]!, tokens[4]?.slice(1, -1));
    if (first === 'has' && second === '(') {
      const [list, item] = split(tokens.slice(2, -1), ',');
      return compared(list!, item ?? [], !negated);
    }
    // `members?[user == auth()]` holds if some member matches, and `members^[...]` if none does.
    const opening = tokens.findIndex((token) => /^[?!^]\[$/.test(token));
    const isSome = tokens[opening] === (negated ? '^[' : '?[');
    if (!isSome) return tokens.join('') === 'auth()' ? 'never' : 'partly';
    const inner = tokens.slice(opening + 1, -1);
    // In `auth().memberships?[teamId == this.teamId]`, the bare names are the caller's and `this` is the row.
    if (first !== 'auth') return judge(inner, false);
    return judge(
      inner.flatMap((token) => (token === 'this' ? ['auth', '(', ')'] : token)),
      false,
    );
  };
  return judge(text.match(TOKEN) ?? [], isNegated);
}

function compared(left: string[], right: string[], isEqual: boolean): Confinement {
  const [one, other] = [left, right].map(sideOf);
  if (one === 'future' || other === 'future') return 'never';
  if (one !== 'caller' && other !== 'caller') return 'partly';
  if (one === 'row' || other === 'row') return isEqual ? 'always' : 'never';
  // `auth() != null` admits every user, and `auth().role == ADMIN` some of them.
  return [left, right].some(([first]) => first === 'null') ? 'never' : 'partly';
}

function sideOf([first = '']: string[]): 'caller' | 'future' | 'row' | 'constant' {
  if (first === 'auth') return 'caller';
  if (first === 'future') return 'future';
  return first === '[' || LITERAL.test(first) ? 'constant' : 'row';
}

/** Splits at an operator that stands outside all brackets. */
function split(tokens: string[], operator: string): string[][] {
  const parts: string[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    if (/^(?:\(|[?!^]?\[)$/.test(token)) depth++;
    if (token === ')' || token === ']') depth--;
    if (token === operator && depth === 0) parts.push([]);
    else parts.at(-1)!.push(token);
  }
  return parts;
}
