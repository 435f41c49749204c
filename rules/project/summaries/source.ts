import { readFileSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { PackedFacts } from '../../facts/packed.js';
import { summarise } from '../../facts/summarise.js';
import { decode } from '../../support/decode.js';
import { digest } from '../../support/digest.js';
import { describeError } from '../../support/input-error.js';
import { DECLARATION_FILE, SCRIPT_FILE, SIZE_LIMIT } from '../file-kinds.js';
import { type Stamp, stampOf } from '../stamp.js';
import { LIMITS } from '../../model/limits.js';
import { bundleKind } from './bundles.js';

/** One version of one source file. It has either facts or a refusal. */
export interface Source {
  stamp: Stamp;
  /** Covers all that the facts depend on: the text and the extension. */
  hash: string;
  facts?: PackedFacts;
  /** Why the file is not analysed. A `fatal` one may be hiding source that matters. */
  refusal?: { reason: string; fatal: boolean };
}

interface SourceText {
  stamp: Stamp;
  hash: string;
  text: string;
}

export function readSource(root: string, file: string): SourceText | Source {
  const path = join(root, file);
  const stamp = stampOf(path);
  try {
    const { size } = statSync(path);
    return size > LIMITS.fileBytes ? tooLarge(size) : sourceText(file, decode(readFileSync(path)), stamp);
  } catch (error) {
    return refuse(`cannot be read: ${describeError(error)}`);
  }
}

export function sourceText(file: string, text: string, stamp?: Stamp): SourceText {
  const extension = DECLARATION_FILE.exec(file)?.[0] ?? extname(file);
  return { stamp, hash: digest(extension, text), text };
}

export function summariseSource(file: string, read: SourceText | Source): Source {
  if (!('text' in read)) return read;
  const { stamp, hash, text } = read;
  if (text.length > LIMITS.fileBytes) return tooLarge(text.length);
  const bundle = SCRIPT_FILE.test(file) ? bundleKind(text) : undefined;
  if (bundle) return { stamp, hash, refusal: { reason: `left out as a ${bundle} bundle`, fatal: false } };
  return { stamp, hash, facts: summarise(file, text) };
}

function tooLarge(size: number): Source {
  return refuse(`is ${(size / 2 ** 20).toFixed(1)} MB, over ${SIZE_LIMIT}`);
}

function refuse(cause: string): Source {
  return { stamp: undefined, hash: cause, refusal: { reason: `the file ${cause}`, fatal: true } };
}

/** A file's text as it is on disk now, or none if it has just vanished. */
export function textOnDisk(root: string, file: string): string {
  try {
    return decode(readFileSync(join(root, file)));
  } catch {
    return '';
  }
}
