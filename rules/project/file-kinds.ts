import { LIMITS } from '../model/limits.js';

export const SOURCE_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/;
export const SCRIPT_FILE = /\.(?:[cm]?js|jsx)$/;
export const DECLARATION_FILE = /\.d\.[cm]?ts$/;
export const SCHEMA_FILE = /\.(?:prisma|zmodel|sql)$/;
export const PROJECT_FILE = /^(?:(?:package|lerna|[jt]sconfig(?:\..+)?)\.json|pnpm-workspace\.yaml)$/;

export const SIZE_LIMIT = `the file size limit of ${LIMITS.fileBytes / 2 ** 20} MB`;

/** Source files, schemas and manifests. */
export function isPartOfProject(name: string): boolean {
  return SOURCE_FILE.test(name) || SCHEMA_FILE.test(name) || name === 'package.json';
}

/** Whether loading a project may ever read a file of this name. */
export function isRelevant(name: string): boolean {
  return isPartOfProject(name) || /\.json$|pnpm-workspace\.yaml$|\.gitignore$/.test(name);
}

/** Whether a compiler could have written a file of this name. */
export function isEmittable(name: string): boolean {
  return SCRIPT_FILE.test(name) || DECLARATION_FILE.test(name);
}
