import { validateHeaderName, validateHeaderValue } from 'node:http';
import { isPlainObject, isStorableText, kindOf } from '../checks.js';
import { RuntimeError } from '../errors.js';

const MAX_URL_LENGTH = 8192;
const MAX_HEADER_BYTES = 8192;
const SECRET_PREFIX = 'whsec_';
const BASE64 = /^[A-Za-z0-9+/]{2,}={0,2}$/;

/** Those that frame the request or prove where it came from. */
const RESERVED_HEADER =
  /^(host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|content-length|webhook-(id|timestamp|signature))$/;

/** Whether the address is allowed is not asked here: a name can resolve differently by the time it is used. */
export function parseWebhookUrl(text: unknown): URL {
  if (!isStorableText(text) || text.length > MAX_URL_LENGTH || !URL.canParse(text)) {
    throw invalid(
      `url must be an absolute URL of at most ${MAX_URL_LENGTH} characters, but is ${kindOf(text)}.`,
    );
  }
  const url = new URL(text);
  if (url.protocol !== 'https:' && url.protocol !== 'http:') {
    throw invalid(`url must begin with https: or http:, not ${url.protocol}`);
  }
  if (url.username || url.password) {
    throw invalid(
      'url holds credentials, which get and list would show. Pass an authorization header instead.',
    );
  }
  return url;
}

/** The headers with their names in lower case. */
export function checkHeaders(headers: unknown): Record<string, string> {
  if (!isPlainObject(headers)) throw invalid(`headers must be a plain object, but is ${kindOf(headers)}.`);
  const entries = Object.entries(headers).map(([name, value]): [string, string] => {
    if (typeof value !== 'string' || !isValidHeader(name, value)) {
      throw invalid(`The header ${JSON.stringify(name)} needs a valid name and one line of Latin-1 text.`);
    }
    if (RESERVED_HEADER.test(name.toLowerCase()))
      throw invalid(`The header "${name}" is the dispatcher's to set.`);
    return [name.toLowerCase(), value];
  });
  if (entries.flat().join('').length > MAX_HEADER_BYTES)
    throw invalid(`headers exceed ${MAX_HEADER_BYTES} bytes.`);
  return Object.fromEntries(entries);
}

/** A secret's bytes. Base64, with `whsec_` before it or not, is decoded; other text stands for itself. */
export function signingKey(secret: unknown): Buffer {
  if (!isStorableText(secret) || secret === '') {
    throw invalid(`A secret must be a string that is not empty, but is ${kindOf(secret)}.`);
  }
  if (secret.startsWith(SECRET_PREFIX)) {
    const encoded = secret.slice(SECRET_PREFIX.length);
    if (BASE64.test(encoded)) return Buffer.from(encoded, 'base64');
    throw invalid(`What follows "${SECRET_PREFIX}" in a secret must be base64.`);
  }
  // Node decodes anything, and drops what does not fit: `secretKey` and `secretKe` would be one key.
  const decoded = Buffer.from(secret, 'base64');
  const encoded = decoded.toString('base64');
  return secret === encoded || secret === encoded.replace(/=+$/, '') ? decoded : Buffer.from(secret);
}

function isValidHeader(name: string, value: string): boolean {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    return true;
  } catch {
    return false;
  }
}

function invalid(message: string): RuntimeError {
  return new RuntimeError('INVALID_VALUE', message);
}
