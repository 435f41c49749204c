import { MIGRATION_SQL_CALLS } from '../adapters/data/vocabulary.js';
import { Mention } from '../facts/keys.js';
import type { Node } from '../facts/syntax.js';
import type { SourceUnit } from '../facts/unit.js';
import { derivePair } from '../support/tracking/derive.js';
import type { ProgramServices } from '../program/services.js';
import { keysOf } from '../calls/flow/keys.js';
import { isModule, offsetOf } from '../program/nodes.js';
import type { Migration } from './migrated-tables.js';
import { textsIn } from './migration-names.js';
import { DEFINES_TABLES, readDefinitions } from './sql-schema.js';

const MIGRATIONS_FOLDER = /(?:^|\/)migrations?\//;
const ROLLBACK_FILE = /(?:^|[/._-])(?:down|undo|rollback)\.sql$/;

const files = new Map<string, { text: string; migration: Migration }>();

const embedded = derivePair(definitionsIn, { weak: true });

/** A migration changes every tenant's rows on purpose, and no request can run it. */
export function isMigration(unit: SourceUnit): boolean {
  return MIGRATIONS_FOLDER.test(unit.file) && (unit.exports.has('up') || unit.properties.has('up'));
}

export function isRollback(node: Node): boolean {
  for (let fn = node.owner; !isModule(fn); fn = fn.owner) {
    if (fn.name === 'down' || (fn.parent.kind === 'export' && fn.parent.name === 'down')) return true;
  }
  return false;
}

/** The definitions that are written as SQL, in `.sql` files and in strings. */
export function sqlMigrations(services: ProgramServices): Migration[] {
  const migrations: Migration[] = [];
  for (const [file, text] of services.project.schemas) {
    if (!file.endsWith('.sql') || ROLLBACK_FILE.test(file)) continue;
    if (files.get(file)?.text !== text) {
      const changes = readDefinitions(text, (line) => ({ file, line }));
      files.set(file, { text, migration: { file, offset: 0, changes } });
    }
    migrations.push(files.get(file)!.migration);
  }
  for (const unit of services.program.unitsWithAny(Mention.call, MIGRATION_SQL_CALLS)) {
    migrations.push(...embedded(services, unit));
  }
  return migrations;
}

function definitionsIn(services: ProgramServices, unit: SourceUnit): Migration[] {
  return MIGRATION_SQL_CALLS.flatMap((name) => unit.calls.get(name) ?? []).flatMap((call) => {
    const [first] = call.args;
    const defined = first && services.definitions.of(first);
    const known = first
      ? keysOf(services.definitions, first).known.filter((key) => typeof key === 'string')
      : [];
    const isComputed = known.length === 0 && defined?.kind === 'template';
    if (!DEFINES_TABLES.test((isComputed ? defined.parts : known).join(' ')) || isRollback(call)) return [];
    const text = (isComputed ? textsIn(services, defined) : known).join(';\n');
    // A getter, since this is kept while edits move the call.
    return [
      {
        file: unit.file,
        get offset(): number {
          return offsetOf(call);
        },
        changes: readDefinitions(text, () => call),
      },
    ];
  });
}
