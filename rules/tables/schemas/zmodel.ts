import type { Action } from '../../adapters/data/library.js';
import type { ProgramServices } from '../../program/services.js';
import type { TableSchema } from '../table-schema.js';
import type { TableScope } from '../table-scope.js';
import { tablesOfModels } from './prisma-models.js';
import { judgeCondition, strongest, weakest, type Confinement } from './zmodel-conditions.js';

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const COMMENT_OR_STRING = new RegExp(String.raw`(${STRING})|//.*|/\*[\s\S]*?\*/`, 'g');
const MODEL = new RegExp(
  String.raw`^\s*(abstract\s+)?(?:model|view)\s+(\w+)(?:\s+extends\s+([\w\s,]+))?\s*\{((?:${STRING}|[^}"'])*)\}`,
  'gm',
);
/** The head of a rule. Its condition runs on to the bracket that closes it. */
const RULE = /@@(allow|deny)\s*\(\s*['"]([^'"]*)['"]\s*,/g;
const OPERATIONS: Record<string, Action> = {
  read: 'read',
  create: 'insert',
  update: 'update',
  delete: 'delete',
};

interface Model {
  isAbstract: boolean;
  bases: string[];
  body: string;
}

/** The models of ZenStack's schema, each with what its `@@allow` and `@@deny` rules make of every operation. */
export function zmodelTables({ project }: ProgramServices): TableSchema[] {
  const models = new Map<string, Model>();
  for (const [file, text] of project.schemas) {
    if (!file.endsWith('.zmodel')) continue;
    for (const [, abstract, name, bases, body] of text.replace(COMMENT_OR_STRING, '$1').matchAll(MODEL))
      models.set(name!, { isAbstract: !!abstract, bases: bases?.match(/\w+/g) ?? [], body: body! });
  }
  const bodyOf = (name: string): string => {
    const lineage = new Set([name]);
    for (const one of lineage) for (const base of models.get(one)?.bases ?? []) lineage.add(base);
    return [...lineage].map((one) => models.get(one)?.body ?? '').join('\n');
  };
  const bodies = new Map(
    [...models].flatMap(([name, { isAbstract }]) => (isAbstract ? [] : [[name, bodyOf(name)]])),
  );
  const fieldsOf = (body: string): string =>
    rulesIn(body)
      .reduce((rest, { condition }) => rest.replace(condition, ''), body)
      .replaceAll("'", '"');
  const tables = tablesOfModels(
    [...bodies].map(([name, body]) => [name, fieldsOf(body)]),
    'ZModel schema',
  );

  const judge = (table: TableSchema | undefined, operation: string, seen: TableSchema[]): Confinement => {
    if (!table || seen.includes(table)) return 'partly';
    const delegate = (field: string, other = operation): Confinement => {
      const target = table.relation(field)?.target;
      return judge(
        tables.find(({ name }) => name === target),
        other,
        [...seen, table],
      );
    };
    const rules = rulesIn(bodies.get(table.name)!).filter(({ operations }) =>
      operations.some((one) => one === operation || one === 'all'),
    );
    const verdicts = (effect: string): Confinement[] =>
      rules.flatMap((rule) =>
        rule.effect === effect ? judgeCondition(rule.condition, effect === 'deny', delegate) : [],
      );
    // One rule that allows is enough for a row, and one that denies shuts it out. With no rule, nothing is allowed.
    return strongest([
      weakest(verdicts('allow')),
      ...verdicts('deny').filter((verdict) => verdict === 'always'),
    ]);
  };
  for (const table of tables) {
    table.scopes.push(
      ...Object.entries(OPERATIONS).flatMap(([operation, action]): TableScope[] => {
        const confines = judge(table, operation, []);
        const label = `the ${operation} policy of ${table.name}`;
        return confines === 'never'
          ? []
          : [{ name: '', label, isDefault: true, confines, actions: [action] }];
      }),
    );
  }
  return tables;
}

function rulesIn(body: string): { effect: string; operations: string[]; condition: string }[] {
  return [...body.matchAll(RULE)].map(({ 0: head, 1: effect, 2: operations, index }) => {
    const start = index + head.length;
    let end = start;
    for (let depth = 1; end < body.length; end++) {
      if (body[end] === '(') depth++;
      if (body[end] === ')' && --depth === 0) break;
    }
    return {
      effect: effect!,
      operations: operations!.match(/\w+/g) ?? [],
      condition: body.slice(start, end),
    };
  });
}
