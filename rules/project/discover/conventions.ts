import { NEVER_SOURCE, TEST_SETUP_FILE } from '../../adapters/conventions.js';
import { isEmittable } from '../file-kinds.js';

const STANDINGS = ['source', 'doubtful', 'output', 'out'] as const;

/**
 * What a path's name suggests. `doubtful` is named like a test, and is analysed as soon as analysed code
 * imports it. An `output` folder is named like build output: what a compiler could have written there is
 * out, and the rest is doubtful.
 */
export type Standing = (typeof STANDINGS)[number];

/** Where a folder lies within its package. A name means less the deeper it is. */
export type Zone = 'top' | 'source' | 'routes';

const TESTS =
  /^(?:tests?(?:[-_]?(?:utils?|helpers?|support))?|mocks|e2e|cypress|(?:test-)?fixtures?|testdata)$/;
const OUTPUT = /^(?:dist(?:-\w+)?|build|out|coverage|storybook-static)$/;
const SOURCE_ROOT = /^(?:src|source|lib|server)$/;
const ROUTES_ROOT = /^(?:app|pages|routes|api|controllers|functions)$/;
const MEANINGFUL_DOT_FOLDER = /^\.(?:server|client|well-known)$/;

const TEST_FILE =
  /(?:\.(?:(?:client|server|unit|int)?test|spec|test-d|e2e|cy|stories|fixtures?)|\.\w+-spec)\.[cm]?[jt]sx?$/;
const TEST_HELPER_FILE = /(?:^|\.)(?:test[-_.]?(?:utils?|helpers?|setup)|setup[-_.]?tests?)\.|\.mocks?\./i;
const BUNDLE_FILE = /[.-](?:min|bundle)\.[cm]?js$/;
const INSTALLER_FILE = /^\.pnp\./;

export function folderStanding(name: string, zone: Zone, isPackage: boolean): Standing {
  if (NEVER_SOURCE.test(name)) return 'out';
  // A folder here is a segment of a URL, and nothing need import it.
  if (zone === 'routes') return 'source';
  if (name.startsWith('.')) return zone === 'top' && !MEANINGFUL_DOT_FOLDER.test(name) ? 'out' : 'source';
  if (TESTS.test(name)) return 'doubtful';
  if (zone === 'source') return name === 'dist' ? 'output' : 'source';
  // Build output often has a copy of the manifest, but a package called `build` or `coverage` is source.
  return OUTPUT.test(name) && (name.startsWith('dist') || !isPackage) ? 'output' : 'source';
}

export function zoneInside(name: string, zone: Zone, isPackage: boolean): Zone {
  if (isPackage && name !== 'src') return 'top';
  if (ROUTES_ROOT.test(name)) return 'routes';
  return zone === 'top' && SOURCE_ROOT.test(name) ? 'source' : zone;
}

export function fileStanding(name: string, folder: Standing): Exclude<Standing, 'output'> {
  if (folder === 'out' || isBundleName(name) || INSTALLER_FILE.test(name) || TEST_SETUP_FILE.test(name))
    return 'out';
  if (folder === 'output' && isEmittable(name)) return 'out';
  return folder !== 'source' || isTestFile(name) || TEST_HELPER_FILE.test(name) ? 'doubtful' : 'source';
}

export function isBundleName(name: string): boolean {
  return BUNDLE_FILE.test(name);
}

export function isTestFile(name: string): boolean {
  return TEST_FILE.test(name);
}

export function worseOf(a: Standing, b: Standing): Standing {
  return STANDINGS.indexOf(a) > STANDINGS.indexOf(b) ? a : b;
}
