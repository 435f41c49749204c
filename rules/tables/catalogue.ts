import { unique } from '../support/collections.js';
import { compareText } from '../support/paths.js';
import { derive, deriveOnce } from '../support/tracking/derive.js';
import type { ProgramServices } from '../program/services.js';
import { matchesAny } from '../program/wildcards.js';
import type { RowSecurity, Table } from '../model/report.js';
import { POSTGRES_SECURITY } from '../adapters/data/postgres.js';
import { columnRoles } from './column-roles.js';
import { gatherTables, type Gathered } from './gather.js';
import { isUserTable, looksLikeMembership, remembersTenant } from './membership.js';
import { fold, stemOf, tableNamesFor } from '../support/names.js';
import { evidencePlace } from './evidence-place.js';
import { restsOnSetting, rowSecurityOf } from './security/row-security.js';
import type { Column, TableSchema } from './table-schema.js';

/** `column` is the one that the evidence is about. */
type Standing = Pick<Table, 'tenant' | 'evidence'> & { column?: Column | undefined };

const NO_TABLES = new Map<string, TableSchema>();

/** The project's tables: which belong to a tenant, what says so, and which columns hold the tenant. */
export class Catalogue {
  constructor(private readonly services: ProgramServices) {}

  schemaOf(name: string | null | undefined): TableSchema | undefined {
    return name ? this.#all().get(fold(name)) : undefined;
  }

  /** What the config or a schema says of a table. Missing when neither settles it. */
  tableOf(name: string): Table | undefined {
    const schema = this.schemaOf(name);
    const standing = schema ? this.#classified().standings.get(schema) : this.#configured(name);
    if (standing) return { name: schema?.name ?? name, tenant: standing.tenant, evidence: standing.evidence };
    if (this.#all() !== NO_TABLES && this.#gathered().migrated.temporary.has(fold(name)))
      return { name, tenant: false, evidence: 'a temporary table' };
    return this.isRoot(name) ? { name, tenant: true, evidence: 'its name is that of the tenant' } : undefined;
  }

  /** Every table that a schema declares or a library call touches. */
  list(touched: Table[]): Table[] {
    const tables = new Map<string, Table>();
    for (const { name } of this.#all().values()) {
      const table = this.tableOf(name);
      if (table) tables.set(name, table);
    }
    for (const table of touched) {
      if (!tables.get(table.name)?.tenant) tables.set(table.name, table);
    }
    return [...tables.values()]
      .map((table) => this.#described(table))
      .sort((a, b) => compareText(a.name, b.name));
  }

  #described(table: Table): Table {
    const schema = this.schemaOf(table.name);
    if (!schema) return table;
    const place = evidencePlace(this.services, schema, this.#classified().standings.get(schema)?.column);
    const rowSecurity =
      table.tenant && this.#isPostgres() && this.isMigrated(table.name)
        ? this.rowSecurity(schema)
        : undefined;
    return {
      name: table.name,
      ...place,
      ...(table as Omit<Table, 'name'>),
      ...(rowSecurity && { rowSecurity }),
    };
  }

  /** Whether any schema was read in full. A table that is in none of them was then made out of sight. */
  get hasSchema(): boolean {
    return [...this.#all().values()].some(({ partial }) => !partial);
  }

  readonly rowSecurity = derive((table: TableSchema): RowSecurity => rowSecurityOf(table, this));

  /** Whether row-level security may hold every query on a table, whichever library makes it. */
  readonly isConfined = derive((name: string): boolean => {
    const schema = this.schemaOf(name);
    return (
      !!schema?.security?.enabled &&
      this.rowSecurity(schema).confines.length > 0 &&
      restsOnSetting(schema, this)
    );
  });

  /** Whether the migrations show a table's row-level security, or that it has none. */
  isMigrated(name: string): boolean {
    return this.#spellings(name).some((spelling) => this.#gathered().migrated.describes(spelling));
  }

  /** The statement of a migration that defines a function of the database. */
  functionText(name: string): string | undefined {
    return this.#gathered().migrated.functionText(name);
  }

  readonly #isPostgres = deriveOnce((): boolean => {
    const { program, project } = this.services;
    return (
      POSTGRES_SECURITY.packages.some((name) => program.uses(name)) ||
      [...this.#all().values()].some(({ security }) => security) ||
      [...project.schemas.values()].some((text) => /\bprovider\s*=\s*"postgres/.test(text))
    );
  });

  /** Whether a filter on this column picks one tenant's rows. */
  isKey(table: string | null | undefined, column: string): boolean {
    const schema = this.schemaOf(table);
    const known = schema?.column(column);
    const names = [column, known?.name ?? column, known?.stored ?? column];
    const configured = table ? this.#configuredKeys(table) : undefined;
    if (configured) return names.some((name) => configured.includes(fold(name)));
    if (names.some((name) => this.services.tenancy.isTenantKey(name))) return true;
    if (!table) return false;
    const isUnique = schema?.isPrimary(column) ?? fold(column) === 'id';
    if (isUnique) return this.isRoot(table);
    if (known?.unique && !schema?.foreignKey(column) && this.isRoot(table)) return true;
    const relation = schema?.foreignKey(column);
    return relation !== undefined && this.isRoot(relation.target) && !this.#keyColumn(schema!);
  }

  readonly roleOf = columnRoles(this);

  /** Whether a column is a key only because `tables.keys` says so, as a token may be. */
  isOwnKey(table: string | null | undefined, column: string): boolean {
    const isListed = !!table && !!this.#configuredKeys(table) && this.isKey(table, column);
    return isListed && !this.services.tenancy.isTenantKey(column) && !this.isRoot(table);
  }

  /** Whether a row of a table makes its user a member of the tenant, or of the row, that it points at. */
  readonly isMembership = derive((name: string): boolean => {
    const schema = this.schemaOf(name);
    return (
      this.#isListed(this.services.config.tables.membership, name) ||
      looksLikeMembership(schema?.name ?? name, schema)
    );
  });

  /** Whether users belong to no one tenant, so that a role on a user is a role on the platform. */
  readonly hasGlobalUsers = deriveOnce((): boolean =>
    [...this.#all().values()].some(({ name }) => isUserTable(name) && this.tableOf(name)?.tenant === false),
  );

  /** Whether each row of a table is itself a tenant. */
  isRoot(name: string): boolean {
    const schema = this.schemaOf(name);
    return schema ? this.#rootKeys().has(schema) : this.#keyNamedLike(name) !== undefined;
  }

  /** Whether a table is a tenant's only because a row of another points at each of its own. */
  isHeld(name: string): boolean {
    const schema = this.schemaOf(name);
    return !!schema && this.#classified().standings.has(schema) && this.#classified().held.has(schema);
  }

  readonly #gathered = deriveOnce((): Gathered =>
    gatherTables(this.services, this.services.adapters.libraries),
  );

  #all(): Map<string, TableSchema> {
    return this.services.adapters.libraries.length > 0 ? this.#gathered().tables : NO_TABLES;
  }

  #spellings(name: string): string[] {
    const schema = this.schemaOf(name);
    return schema ? [schema.name, ...schema.aliases] : [name];
  }

  #isListed(patterns: string[], name: string): boolean {
    return this.#spellings(name).some(
      (spelling) =>
        matchesAny(patterns, spelling) ||
        patterns.some((one) => !one.includes('*') && fold(one) === fold(spelling)),
    );
  }

  readonly #configuredKeys = derive((name: string): string[] | undefined =>
    Object.entries(this.services.config.tables.keys)
      .find(([table]) => this.#isListed([table], name))?.[1]
      .map(fold),
  );

  #configured(name: string): Standing | undefined {
    const { global, tenant, inventory } = this.services.config.tables;
    if (this.#isListed(global, name)) return { tenant: false, evidence: 'config: tables.global' };
    if (this.#configuredKeys(name)) return { tenant: true, evidence: 'config: tables.keys' };
    if (this.#isListed(tenant, name)) return { tenant: true, evidence: 'config: tables.tenant' };
    return this.#isListed(inventory, name)
      ? { tenant: true, evidence: 'config: tables.inventory' }
      : undefined;
  }

  #keyColumn(table: TableSchema): string | undefined {
    const { tenancy } = this.services;
    return table.columns.find(
      ({ name, stored }) => tenancy.isTenantKey(name) || tenancy.isTenantKey(stored ?? ''),
    )?.name;
  }

  #keyNamedLike(table: string): string | undefined {
    const name = fold(table);
    return this.services.config.tenantKeys.find((key) =>
      tableNamesFor(stemOf(key) ?? fold(key)).includes(name),
    );
  }

  /** The tables that tenant keys point at, each with its key. */
  readonly #rootKeys = deriveOnce((): Map<TableSchema, string> => {
    const roots = new Map<TableSchema, string>();
    for (const table of new Set(this.#all().values())) {
      const named = this.#spellings(table.name).flatMap((name) => this.#keyNamedLike(name) ?? []);
      if (named[0]) roots.set(table, named[0]);
      for (const { column = '', target } of table.relations) {
        const root = this.services.tenancy.isTenantKey(column) && this.schemaOf(target);
        // A compound foreign key may end in the tenant key, and still point at an ordinary table.
        if (root && (!root.column(column) || root.isPrimary(column))) roots.set(root, column);
      }
    }
    return roots;
  });

  readonly #classified = deriveOnce((): { standings: Map<TableSchema, Standing>; held: Set<TableSchema> } => {
    const tables = unique(this.#all().values());
    const standings = new Map<TableSchema, Standing>();
    for (const table of tables) {
      const standing = this.#configured(table.name) ?? this.#own(table);
      if (standing) standings.set(table, standing);
    }
    const held = this.#inherit(tables, standings);
    for (const table of tables) {
      if (standings.has(table)) continue;
      // An exempt table silences every rule, so a doubt counts against it.
      const evidence = table.partial
        ? 'only a part of its definition could be read'
        : 'no tenant column, and no relation that leads to one';
      standings.set(table, { tenant: table.partial, evidence: `${table.origin}: ${evidence}` });
    }
    return { standings, held };
  });

  #own(table: TableSchema): Standing | undefined {
    const key = this.#rootKeys().get(table);
    if (key) return { tenant: true, evidence: `${table.origin}: the table that ${key} points at` };
    const seats = this.#membershipOf(table);
    if (seats)
      return {
        tenant: false,
        evidence: `${table.origin}: its rows join any number of tenants through ${seats.name}`,
      };
    const column = this.#keyColumn(table);
    const opened = !column && table.columns.find(({ name }) => remembersTenant(table.name, name));
    if (opened)
      return { tenant: false, evidence: `${table.origin}: ${opened.name} only remembers where a user was` };
    return column
      ? { tenant: true, evidence: `${table.origin}: column ${column}`, column: table.column(column) }
      : undefined;
  }

  /** For an identity table, such as `User`: the table by which its rows join tenants. A tenant column of its own only remembers one. */
  #membershipOf(table: TableSchema): TableSchema | undefined {
    const own = this.#keyColumn(table);
    if (!isUserTable(table.name) || (own && table.column(own)!.required)) return undefined;
    return unique(this.#all().values()).find((other) => {
      const key = other !== table && this.#keyColumn(other);
      const pointsAtIt = other.relations.some(
        ({ column, target }) => column && this.schemaOf(target) === table,
      );
      return (
        key &&
        pointsAtIt &&
        (!own || fold(own) === fold(key)) &&
        /member|seat|user|crew|staff/.test(fold(other.name)) &&
        this.isMembership(other.name)
      );
    });
  }

  /** Hands tenancy down foreign keys, and up those that are one-to-one, nearest tables first. Gives the latter. */
  #inherit(tables: TableSchema[], standings: Map<TableSchema, Standing>): Set<TableSchema> {
    const held = new Set<TableSchema>();
    const keys = tables.flatMap((holder) =>
      holder.relations.flatMap(({ column, target: name, implied }) => {
        const target = this.schemaOf(name);
        const { unique: isUnique, primary } = holder.column(column ?? '') ?? {};
        return column && target ? [{ holder, column, target, implied, single: isUnique ?? primary }] : [];
      }),
    );
    // A row that the rows of many tenants point at, such as a user, is not the property of one of them.
    const shared = new Set(
      keys.filter((key) => !key.single && standings.get(key.holder)?.tenant).map((key) => key.target),
    );
    for (const [table, { tenant }] of standings) {
      for (const { holder, column, target, implied, single } of tenant ? keys : []) {
        if (target === table && !standings.has(holder)) {
          const evidence = `${holder.origin}: ${column} ${implied ? 'is named after' : 'points at'} ${table.name}`;
          standings.set(holder, { tenant, evidence, column: holder.column(column) });
        } else if (holder === table && single && !implied && !shared.has(target)) {
          held.add(target);
          if (standings.has(target)) continue;
          standings.set(target, { tenant, evidence: `${holder.origin}: one-to-one with ${table.name}` });
        }
      }
    }
    return held;
  }
}
