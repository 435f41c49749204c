import { toBytes } from '../support/codec.js';
import { LIMITS } from '../model/limits.js';
import { describeError } from '../support/input-error.js';
import { loadCompiler, ts, type TS } from './compiler.js';
import { DIRECTIVE_MARK, readDirectives, type DirectiveComment } from './directives.js';
import { Mention, Trait } from './keys.js';
import { pragmaOf } from './lower-declarations.js';
import { lowerStatements } from './lower-statements.js';
import { Lowering, NestingError } from './lowering.js';
import { MODULE_NAME } from './names.js';
import type { PackedFacts } from './packed.js';
import { draft, type Fn } from './syntax.js';
import type { Shape, TypeDeclaration, TypeNode } from './type-syntax.js';
import { COMPONENT_EXTENSIONS } from '../adapters/conventions.js';
import { componentText, type ComponentText } from './component-text.js';
import { lowerComponent } from './lower-component.js';

/** What `PackedFacts.body` holds. */
export interface Summary {
  /** The file's top-level code, as a function. */
  main: Fn;
  variables: { name: string; type?: TypeNode }[];
  shapes: Shape[];
  types: TypeDeclaration[];
  directives: DirectiveComment[];
  lineLengths: number[];
}

/** Parses one file and lowers it to plain facts. The syntax tree is not kept. */
export function summarise(file: string, text: string): PackedFacts {
  loadCompiler();
  try {
    if (!COMPONENT_EXTENSIONS.some((extension) => file.endsWith(`.${extension}`)))
      return pack(parse(file, text));
    const component = componentText(file, text);
    return pack(parse(`${file}.${component.hasJsx ? 'tsx' : 'ts'}`, component.code), component);
  } catch (error) {
    const line = error instanceof NestingError ? text.slice(0, error.offset).split('\n').length : 1;
    // The parser has no limit of its own, and gives up by overflowing the stack.
    const reason =
      error instanceof NestingError || error instanceof RangeError
        ? `code is nested more than ${LIMITS.syntaxDepth} levels deep, which is the limit`
        : `a fault in tenant-audit stopped the reading of this file: ${describeError(error)}`;
    return { ...pack(parse(file, '')), problem: { line, reason } };
  }
}

function parse(file: string, text: string): TS.SourceFile {
  const options = {
    languageVersion: ts.ScriptTarget.Latest,
    jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
  };
  return ts.createSourceFile(file, text, options);
}

function pack(source: TS.SourceFile, component?: ComponentText): PackedFacts {
  const file = new Lowering(source);
  const body = component ? lowerComponent(file, component) : lowerStatements(file, source.statements);
  file.bindNames();
  const directives = source.text.includes(DIRECTIVE_MARK) ? readDirectives(source) : [];
  if (directives.length > 0) file.mention(Mention.trait, Trait.directives);
  const lists = file.keys.has(`${Mention.call}values`) || file.keys.has(`${Mention.call}entries`);
  if (lists && file.keys.has(Mention.trait + Trait.namespace)) file.mention(Mention.trait, Trait.listing);
  const { variables, shapes, types } = file;
  const lengths = lineLengths(source.text);
  const main = draft<Fn>({
    kind: 'function',
    name: MODULE_NAME,
    nameStart: 0,
    start: 0,
    end: lengths.reduce((sum, length) => sum + length, 0),
    parameters: [],
    parametersEnd: 0,
    body,
    pragma: pragmaOf(file, source.statements),
  });
  const summary: Summary = { main, variables, shapes, types, directives, lineLengths: lengths };
  return {
    keys: [...file.keys].join('\n'),
    // Copied, because a slice of the text would keep the whole file in memory.
    specifiers: structuredClone([...file.specifiers]),
    problem: syntaxProblem(source),
    body: toBytes(summary),
  };
}

function lineLengths(text: string): number[] {
  const lengths: number[] = [];
  const lineBreak = text.includes('\n') ? '\n' : '\r';
  for (let start = 0, end; (end = text.indexOf(lineBreak, start) + 1) > 0; start = end)
    lengths.push(end - start);
  return lengths;
}

function syntaxProblem(source: TS.SourceFile): PackedFacts['problem'] {
  const [first] = (source as unknown as { parseDiagnostics: TS.DiagnosticWithLocation[] }).parseDiagnostics;
  if (!first) return undefined;
  const line = source.getLineAndCharacterOfPosition(first.start).line + 1;
  return { line, reason: `does not parse: ${ts.flattenDiagnosticMessageText(first.messageText, ' ')}` };
}
