import { extname, resolve } from 'node:path';
import type { SiteServices } from '../../provenance/services.js';
import { staticName, ts, type TS } from '../../facts/compiler.js';
import { Mention } from '../../facts/keys.js';
import { remember } from '../../support/collections.js';

/**
 * The files that declare the names in a signature, and the names in those declarations. Every other import is left
 * unresolved, since one barrel would otherwise bring in the whole project.
 */
export class NeededFiles {
  readonly #sources = new Map<string, TS.SourceFile>();
  readonly #filesByPath = new Map<string, string>();
  /** Each followed name and import, with its file. */
  readonly #followed = new Set<string>();

  constructor(
    private readonly services: SiteServices,
    private readonly parse: (path: string, text: string) => TS.SourceFile,
  ) {}

  load(file: string): TS.SourceFile {
    return remember(this.#sources, file, () => {
      const { project, program } = this.services;
      const source = this.parse(resolve(project.root, file), program.text(file));
      this.#filesByPath.set(source.fileName, file);
      return source;
    });
  }

  has(path: string): boolean {
    return this.#filesByPath.has(path);
  }

  /** An installed package is read from disk, by `installed`. */
  resolve(
    specifier: string,
    fromPath: string,
    installed: () => TS.ResolvedModule | undefined,
  ): TS.ResolvedModule | undefined {
    const from = this.#filesByPath.get(fromPath);
    if (from === undefined) return installed();
    if (!this.#followed.has(`${from}\nimport ${specifier}`)) return undefined;
    const target = this.services.project.resolve(specifier, from);
    if (target.kind !== 'file') return installed();
    const source = this.#sources.get(target.file);
    return (
      source &&
      ({ resolvedFileName: source.fileName, extension: extname(target.file) } as TS.ResolvedModuleFull)
    );
  }

  /** A signature may take its types from what is around it: a type parameter, a variable's type, a cast. */
  followSignature(file: string, declaration: TS.Node): void {
    this.#followNames(file, declaration);
    for (let outer = declaration.parent; outer && !ts.isSourceFile(outer); outer = outer.parent) {
      const {
        type,
        typeParameters = [],
        expression,
      } = outer as Partial<TS.FunctionDeclaration & TS.CallExpression>;
      const callee = ts.isCallExpression(outer) ? expression : undefined;
      for (const part of [type, callee, ...typeParameters]) if (part) this.#followNames(file, part);
    }
  }

  #followNames(file: string, node: TS.Node): void {
    if (ts.isIdentifier(node)) return this.#follow(file, node.text);
    if (ts.isQualifiedName(node) && ts.isIdentifier(node.left))
      this.#follow(file, node.left.text, node.right.text);
    if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument) && node.qualifier) {
      this.#followImport(file, node.argument.literal, node.qualifier.getText().split('.')[0]!);
    }
    const { body, type } = node as Partial<TS.FunctionDeclaration>;
    const isInferred = ts.isFunctionDeclaration(node) && !type;
    node.forEachChild((child) => {
      if (child !== body || !ts.isBlock(child) || isInferred) this.#followNames(file, child);
    });
  }

  /** With `member`, the name may be that of a namespace import. */
  #follow(file: string, name: string, member?: string): void {
    if (this.#followed.size === this.#followed.add(`${file}\n${name}.${member}`).size) return;
    for (const statement of this.load(file).statements) {
      if (ts.isImportDeclaration(statement)) this.#throughImport(file, statement, name, member);
      else if (ts.isExportDeclaration(statement)) this.#throughExport(file, statement, name);
      else {
        const declarations = ts.isVariableStatement(statement)
          ? statement.declarationList.declarations
          : [statement];
        for (const declaration of declarations)
          if (declares(declaration, name)) this.#followNames(file, declaration);
      }
    }
  }

  #throughImport(
    file: string,
    { importClause, moduleSpecifier }: TS.ImportDeclaration,
    name: string,
    member?: string,
  ): void {
    const bindings = importClause?.namedBindings;
    if (importClause?.name?.text === name) this.#followImport(file, moduleSpecifier, 'default');
    if (!bindings) return;
    if (ts.isNamespaceImport(bindings)) {
      if (bindings.name.text === name) this.#followImport(file, moduleSpecifier, member ?? '');
      return;
    }
    const element = bindings.elements.find((each) => each.name.text === name);
    if (element) this.#followImport(file, moduleSpecifier, (element.propertyName ?? element.name).text);
  }

  #throughExport(file: string, { exportClause, moduleSpecifier }: TS.ExportDeclaration, name: string): void {
    if (!exportClause) {
      if (moduleSpecifier && this.#mayExport(file, moduleSpecifier, name))
        this.#followImport(file, moduleSpecifier, name);
      return;
    }
    const element =
      ts.isNamedExports(exportClause) && exportClause.elements.find((each) => each.name.text === name);
    if (!element) return;
    const original = (element.propertyName ?? element.name).text;
    if (moduleSpecifier) this.#followImport(file, moduleSpecifier, original);
    else this.#follow(file, original);
  }

  #mayExport(file: string, specifier: TS.Node, name: string): boolean {
    const { project, program, definitions } = this.services;
    const target = project.resolve((specifier as TS.StringLiteral).text, file);
    const unit = target.kind === 'file' ? program.unit(target.file) : undefined;
    return [Mention.type, Mention.export].some(
      (how) =>
        unit &&
        (program.filesWith(how, name).includes(unit.file) ||
          definitions.starredWith(unit, how, name).length > 0),
    );
  }

  #followImport(file: string, specifier: TS.Node, name: string): void {
    const { text } = specifier as TS.StringLiteral;
    this.#followed.add(`${file}\nimport ${text}`);
    const target = this.services.project.resolve(text, file);
    if (target.kind === 'file') this.#follow(target.file, name);
  }
}

function declares(node: TS.Node, name: string): boolean {
  if (name !== 'default')
    return staticName((node as TS.NamedDeclaration).name as TS.Identifier | undefined) === name;
  const modifiers = (node as TS.HasModifiers).modifiers ?? [];
  return ts.isExportAssignment(node) || modifiers.some(({ kind }) => kind === ts.SyntaxKind.DefaultKeyword);
}
