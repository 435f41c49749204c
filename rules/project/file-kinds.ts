import {
  BUNDLER_CONFIG,
  COMPONENT_EXTENSIONS,
  FOREIGN_EXTENSIONS,
  SCHEMA_FILE,
} from '../adapters/conventions.js';
import { LIMITS } from '../model/limits.js';

export const SOURCE_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/;
export const COMPONENT_FILE = new RegExp(`\\.(?:${COMPONENT_EXTENSIONS.join('|')})$`);
export const FOREIGN_FILE = new RegExp(`\\.(?:${FOREIGN_EXTENSIONS.join('|')})$`);
export const SCRIPT_FILE = /\.(?:[cm]?js|jsx)$/;
export const DECLARATION_FILE = /\.d\.[cm]?ts$/;
const MANIFEST =
  /^(?:(?:package|lerna|import_map|[jt]sconfig(?:\..+)?)\.json|deno\.jsonc?|pnpm-workspace\.yaml)$/;

export const SIZE_LIMIT = `the file size limit of ${LIMITS.fileBytes / 2 ** 20} MB`;

/** A file whose code is analysed. */
export function isCodeFile(name: string): boolean {
  return SOURCE_FILE.test(name) || COMPONENT_FILE.test(name);
}

/** A file that says where imports lead. */
export function isProjectFile(name: string): boolean {
  return MANIFEST.test(name) || BUNDLER_CONFIG.test(name);
}

/** Source files, schemas and manifests. */
export function isPartOfProject(name: string): boolean {
  return isCodeFile(name) || FOREIGN_FILE.test(name) || SCHEMA_FILE.test(name) || name === 'package.json';
}

/** Whether loading a project may ever read a file of this name. */
export function isRelevant(name: string): boolean {
  return isPartOfProject(name) || /\.jsonc?$|pnpm-workspace\.yaml$|\.gitignore$/.test(name);
}

/** Whether a compiler could have written a file of this name. */
export function isEmittable(name: string): boolean {
  return SCRIPT_FILE.test(name) || DECLARATION_FILE.test(name);
}
