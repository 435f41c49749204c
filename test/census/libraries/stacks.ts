import type { Stack } from './cases.js';

export const manifest = (...names: string[]) => ({
  dependencies: Object.fromEntries(names.map((name) => [name, '*'])),
});

const TABLES = `
  CREATE TABLE tenants (id uuid PRIMARY KEY, name text);
  CREATE TABLE users (id uuid PRIMARY KEY, email text UNIQUE);
  CREATE TABLE plans (id uuid PRIMARY KEY);
  CREATE TABLE docs (
    id uuid PRIMARY KEY,
    tenant_id uuid NOT NULL REFERENCES tenants (id),
    user_id uuid REFERENCES users (id),
    slug text,
    title text
  );
  CREATE TABLE templates (id uuid PRIMARY KEY, tenant_id uuid REFERENCES tenants (id));
  CREATE TABLE folders (id uuid PRIMARY KEY, tenant_id uuid NOT NULL REFERENCES tenants (id));
  CREATE TABLE notes (id uuid PRIMARY KEY, doc_id uuid NOT NULL REFERENCES docs (id), body text);`;

export const knex: Stack = {
  files: {
    'package.json': manifest('knex'),
    'schema.sql': TABLES,
    'src/db.ts': `import knex from 'knex'; export const db = knex({ client: 'pg' });`,
  },
  imports: `import type { Knex } from 'knex'; import { db } from './db';`,
};

export const kysely: Stack = {
  files: {
    'package.json': manifest('kysely'),
    'src/db.ts': `
      import { Kysely, type Generated } from 'kysely';
      export interface Docs { id: Generated<string>; tenant_id: string; slug: string; title: string }
      interface Schema { docs: Docs; notes: { id: string; doc_id: string }; plans: { id: string } }
      export const db = new Kysely<Schema>({} as never);`,
  },
  imports: `import { sql, type Insertable } from 'kysely'; import { db, type Docs } from './db';`,
};

export const sql: Stack = {
  files: {
    'package.json': manifest('pg', 'pg-promise', 'postgres', 'better-sqlite3', 'sqlite3'),
    'schema.sql': TABLES,
    'src/db.ts': `
      import Database from 'better-sqlite3';
      import { Pool } from 'pg';
      import postgres from 'postgres';
      export const pool = new Pool();
      export const sql = postgres();
      export const lite = new Database('app.db');`,
  },
  imports: `import { lite, pool, sql } from './db';`,
};

export const drizzle: Stack = {
  files: {
    'package.json': manifest('drizzle-orm'),
    'src/db.ts': `
      import { drizzle } from 'drizzle-orm/node-postgres';
      import { pgTable, text } from 'drizzle-orm/pg-core';
      export const tenants = pgTable('tenants', { id: text('id').primaryKey() });
      export const plans = pgTable('plans', { id: text('id').primaryKey() });
      export const docs = pgTable('docs', {
        id: text('id').primaryKey(),
        tenantId: text('tenant_id').notNull().references(() => tenants.id),
        slug: text('slug'),
      });
      export const notes = pgTable('notes', {
        id: text('id').primaryKey(),
        parent: text('parent').references(() => docs.id),
      });
      export const db = drizzle('postgres://');`,
  },
  imports: `
    import { and, eq, exists, inArray, isNull, ne, not, or, sql } from 'drizzle-orm';
    import { db, docs, notes, plans, tenants } from './db';`,
};

const PRISMA_SCHEMA = `
  model Tenant {
    id   String @id
    docs Doc[]
  }
  model User {
    id   String @id
    docs Doc[]
  }
  model Folder {
    id       String @id
    tenantId String
  }
  model Doc {
    id       String  @id
    tenantId String
    tenant   Tenant  @relation(fields: [tenantId], references: [id])
    userId   String
    user     User    @relation(fields: [userId], references: [id])
    slug     String
    token    String  @unique
    notes    Note[]
    coverId  String? @unique
    cover    Cover?  @relation(fields: [coverId], references: [id])
    @@unique([tenantId, slug])
  }
  model Cover {
    id  String @id
    doc Doc?
  }
  model Note {
    id    String  @id
    docId String?
    doc   Doc?    @relation(fields: [docId], references: [id])
  }`;

export const prisma: Stack = {
  files: {
    'package.json': manifest('@prisma/client', 'express'),
    'prisma/schema.prisma': PRISMA_SCHEMA,
    'src/db.ts': `
      import { PrismaClient } from '@prisma/client';
      export const prisma = new PrismaClient();
      export const adminPrisma = new PrismaClient();
      export const forTenant = (tenantId: string) => prisma.$extends({ name: tenantId });`,
  },
  imports: `import { Prisma } from '@prisma/client'; import { adminPrisma, forTenant, prisma } from './db';`,
};

export const typeorm: Stack = {
  files: {
    'package.json': manifest('typeorm', '@nestjs/typeorm'),
    'src/db.ts': `
      import { BaseEntity, Column, DataSource, Entity, ManyToOne, PrimaryColumn } from 'typeorm';
      @Entity() export class Tenant { @PrimaryColumn() id: string }
      @Entity() export class Plan { @PrimaryColumn() id: string }
      abstract class Owned extends BaseEntity { @Column() tenantId: string }
      @Entity('docs') export class Doc extends Owned { @PrimaryColumn() id: string; @Column() slug: string }
      @Entity() export class Folder { @PrimaryColumn() id: string; @ManyToOne(() => Tenant) tenant: Tenant }
      @Entity() export class Note { @PrimaryColumn() id: string; @ManyToOne(() => Doc) doc: Doc }
      export const source = new DataSource({} as never);
      export const docs = source.getRepository(Doc);`,
  },
  imports: `
    import { InjectRepository } from '@nestjs/typeorm';
    import { Brackets, Equal, In, IsNull, Not, Repository, type EntityManager } from 'typeorm';
    import { Doc, docs, Folder, Note, Plan, source } from './db';`,
};
