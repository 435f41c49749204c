import { FOLDER_FILE, ROUTE_GROUP } from '../../adapters/http/vocabulary.js';

/** The route that a file-based router gives a file. `roots` are the folders that such a router reads. */
export function routeOfFile(file: string, roots: string[]): { verb: string; url: string } {
  const [, stem = file, verb = 'all'] = /^(.*?)(?:\.(get|post|put|patch|delete))?\.\w+$/.exec(file) ?? [];
  const names = stem.split('/');
  const root = roots.map((name) => names.slice(0, -1).lastIndexOf(name)).find((at) => at >= 0);
  const below = names.slice(root === undefined ? Math.max(names.indexOf('api'), 0) : root + 1);
  if (FOLDER_FILE.test(below.at(-1)!)) below.pop();
  const segments = below
    .flatMap((name) => (name.startsWith('.') ? [name] : name.split(/\.(?![^[]*\])/)))
    .map((name) => name.replace(/[+_]$/, ''))
    .filter((name) => name && !ROUTE_GROUP.test(name))
    .map((name) => name.replace(/^\[+\.\.\..*|^\$$/, '*').replace(/^\[+(\w+)\]+$|^\$(\w+)$/, ':$1$2'));
  return { verb: verb.toUpperCase(), url: `/${segments.join('/')}` };
}
