import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import type * as Morph from 'ts-morph';
import type { SiteServices } from '../../provenance/services.js';
import {
  emptyObject,
  OTHER,
  type LibraryType,
  type Type,
  type TypeMember,
} from '../../program/types/type.js';
import { loadCompiler, ts, type TS } from '../../facts/compiler.js';
import type { SourceUnit } from '../../facts/unit.js';
import { COMPONENT_FILE } from '../../project/file-kinds.js';
import { stampOf } from '../../project/stamp.js';
import { remember } from '../../support/collections.js';
import { NeededFiles } from './needed-files.js';
import type { TypedParameter } from './tenant-slot.js';

/** A signature's parameters as the compiler sees them, in a program of only the files that their types need. */
export function checkedParameters(
  services: SiteServices,
  unit: SourceUnit,
  nameStart: number,
): TypedParameter[] | undefined {
  // The compiler cannot open a component.
  if (COMPONENT_FILE.test(unit.file)) return undefined;
  loadCompiler();
  const { Project } = createRequire(import.meta.url)('ts-morph') as typeof Morph;
  const files: NeededFiles = new NeededFiles(
    services,
    (path, text) => project.createSourceFile(path, text, { overwrite: true }).compilerNode,
  );
  const project = new Project({
    compilerOptions: {
      strict: true,
      allowJs: true,
      lib: ['lib.es5.d.ts'],
      types: [],
      module: ts.ModuleKind.ESNext,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
    },
    resolutionHost: (host, options) => ({
      resolveModuleNames: (specifiers, from) =>
        specifiers.map((specifier) =>
          files.resolve(
            specifier,
            from,
            () => ts.resolveModuleName(specifier, from, options(), noting(services, host)).resolvedModule,
          ),
        ),
    }),
  });
  const source = files.load(unit.file);
  files.followSignature(unit.file, declarationAt(source, nameStart));
  const program = project.getProgram().compilerObject;
  // A `/// <reference path>` is followed without being resolved.
  for (const { fileName } of program.getSourceFiles())
    if (!files.has(fileName) && existsSync(fileName)) remember(services.program.installed, fileName, stampOf);
  const checker = program.getTypeChecker();
  const signature = signatureOf(checker, declarationAt(program.getSourceFile(source.fileName)!, nameStart));
  return signature?.parameters.flatMap((parameter) => describeParameter(checker, parameter));
}

/** Notes each file that is looked for, so that a kept verdict ends when a package is installed or changed. */
function noting({ program }: SiteServices, host: TS.ModuleResolutionHost): TS.ModuleResolutionHost {
  return {
    fileExists(path) {
      remember(program.installed, path, stampOf);
      return host.fileExists(path);
    },
    readFile: (path) => host.readFile(path),
    realpath: (path) => host.realpath?.(path) ?? path,
  };
}

/** The declaration whose name starts at an offset. */
function declarationAt(source: TS.SourceFile, offset: number): TS.Node {
  const search = (node: TS.Node): TS.Node =>
    node.forEachChild((child) => (child.pos <= offset && offset < child.end ? search(child) : undefined)) ??
    node;
  const name = search(source);
  return name.parent ?? name;
}

function signatureOf(checker: TS.TypeChecker, node: TS.Node): TS.Signature | undefined {
  const value = (node as TS.VariableDeclaration).initializer ?? node;
  if (ts.isFunctionLike(value)) return checker.getSignatureFromDeclaration(value);
  return checker.getTypeAtLocation(node).getNonNullableType().getCallSignatures()[0];
}

function describeParameter(checker: TS.TypeChecker, symbol: TS.Symbol): TypedParameter[] {
  const node = symbol.valueDeclaration as TS.ParameterDeclaration | undefined;
  const type = checker.getTypeOfSymbol(symbol);
  if (node?.dotDotDotToken && checker.isTupleType(type)) {
    const { labeledElementDeclarations: labels, elementFlags } = (type as TS.TupleTypeReference).target;
    return checker.getTypeArguments(type as TS.TypeReference).map((item, at) => ({
      name: (labels?.[at]?.name as TS.Identifier | undefined)?.text ?? '',
      optional: elementFlags[at] !== ts.ElementFlags.Required,
      types: convert(checker, item),
    }));
  }
  const optional = Boolean(node?.questionToken ?? node?.initializer ?? node?.dotDotDotToken);
  const types = convert(checker, type);
  // What is implicitly `any` was left unsaid, and may as well be an id.
  const isImplicit = !node?.type && types.every(({ kind }) => kind === 'any');
  return [
    {
      name: node && ts.isIdentifier(node.name) ? node.name.text : '',
      optional,
      types: isImplicit ? [] : types,
    },
  ];
}

/** The compiler's type in the census's terms. What it could not resolve is `other`. */
function convert(checker: TS.TypeChecker, given: TS.Type): Type[] {
  const {
    Any,
    Unknown,
    Undefined,
    Void,
    Null,
    Never,
    Instantiable,
    Object: Structured,
    NonPrimitive,
  } = ts.TypeFlags;
  const type = given.flags & Instantiable ? checker.getBaseConstraintOfType(given) : given;
  if (!type || type.flags & Unknown) return [{ kind: 'unknown' }];
  if (type.flags & Any) return type === checker.getAnyType() ? [{ kind: 'any' }] : OTHER;
  if (type.flags & Never) return [];
  if (type.flags & (Undefined | Void | Null)) return [{ kind: 'undefined' }];
  if (type.isUnion()) return type.types.flatMap((member) => convert(checker, member));
  const parts = type.isIntersection() ? type.types : [type];
  if (parts.some(({ flags }) => !(flags & (Structured | NonPrimitive)))) return [{ kind: 'primitive' }];
  const members = checker.getPropertiesOfType(type).map((symbol): [string, TypeMember] => [
    symbol.name,
    {
      optional: (symbol.flags & ts.SymbolFlags.Optional) !== 0,
      types: () => convert(checker, checker.getTypeOfSymbol(symbol)),
    },
  ]);
  const libraries = unresolvedBases(checker, type).map((name): LibraryType => ({
    kind: 'library',
    name,
    args: () => [],
  }));
  return [{ ...emptyObject(), members: new Map(members), libraries }];
}

/** The compiler drops a base that it cannot find, and with it the members that it may have had. */
function unresolvedBases(checker: TS.TypeChecker, type: TS.Type): string[] {
  return (type.getSymbol()?.declarations ?? [])
    .flatMap((declaration) => (declaration as TS.InterfaceDeclaration).heritageClauses ?? [])
    .flatMap(({ types }) => types.filter((base) => checker.getTypeAtLocation(base).flags & ts.TypeFlags.Any))
    .map((base) => base.getText());
}
