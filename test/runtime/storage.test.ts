import { describe, expect, it } from 'vitest';
import { StorageMetadataStoreError } from '../../runtime/index.js';
import { describeOnBoth } from './support/databases.js';
import { ACME, GLOBEX, NOBODY } from './support/deliveries.js';

describeOnBoth('the storage store', (db) => {
  describe.each([
    ['File', 'sys_file'],
    ['Session', 'sys_upload_session'],
  ] as const)('for a %s', (kind, table) => {
    async function open() {
      const rt = await db.open();
      const { storage } = rt;
      return {
        ...rt,
        create: storage[`create${kind}`].bind(storage),
        get: storage[`get${kind}`].bind(storage),
        update: storage[`update${kind}`].bind(storage),
        remove: storage[`delete${kind}`].bind(storage),
      };
    }

    it("writes under the system context with the door's tenant, and sends the patch alone", async () => {
      const rt = await open();
      const writes = rt.spyOnWrites();
      const { id } = await rt.create({ key: 'a/b', metadata: { pages: 3 } }, ACME);
      const updated = await rt.update(id, { status: 'done' }, ACME);
      expect(updated).toMatchObject({
        organization_id: 'acme',
        key: 'a/b',
        metadata: { pages: 3 },
        status: 'done',
      });
      expect(await rt.get(id)).toEqual(updated);
      await rt.remove(id, ACME);
      expect(await rt.get(id)).toBeNull();

      const options = { ...ACME, context: { isSystem: true } };
      expect(writes).toMatchObject(
        ['insert', 'update', 'delete'].map((op) => ({ op, object: table, options })),
      );
      expect(Object.keys(writes[1].args[1] as object)).toEqual(['status', 'updated_at']);
      expect(rt.auditLines()).toEqual([]);
      await rt.create({}, NOBODY);
      expect(rt.auditLines()).toHaveLength(1);
    });

    it('invents no tenant for a door that has none, so the audit sees it', async () => {
      const rt = await open();
      const { id } = await rt.create({}, ACME);
      const writes = rt.spyOnWrites();
      expect(await rt.update(id, { status: 'done' }, NOBODY)).toMatchObject({ organization_id: 'acme' });
      await rt.remove(id, NOBODY);
      expect(writes.map(({ options }) => [options.tenantId, options.bypassTenantAudit]).join()).toBe(',,,');
      expect(rt.auditLines().map((line) => line.split(' ')[1])).toEqual(['update', 'delete']);
    });

    it('leaves a foreign row untouched, and lets any tenant write a shared one', async () => {
      const rt = await open();
      const row = await rt.create({}, ACME);
      for (const write of [() => rt.update(row.id, { key: 'x' }, GLOBEX), () => rt.remove(row.id, GLOBEX)]) {
        const error = await write().catch((cause) => cause);
        expect(error).toBeInstanceOf(StorageMetadataStoreError);
        expect(error).toMatchObject({ object: table, cause: { code: 'RECORD_NOT_FOUND' } });
      }
      const moved = rt.update(row.id, { organization_id: 'globex' } as never, ACME);
      await expect(moved).rejects.toMatchObject({ cause: { code: 'TENANT_MISMATCH' } });
      expect(await rt.get(row.id)).toEqual(row);

      const shared = await rt.create({}, NOBODY);
      expect(await rt.update(shared.id, { key: 'x' }, GLOBEX)).toMatchObject({
        key: 'x',
        organization_id: null,
      });
    });

    it("takes neither owner, author nor times from a patch, so a shared row stays everyone's", async () => {
      const rt = await open();
      const stamps = { created_by: 'eve', updated_by: 'eve', created_at: 1, updated_at: 2 };
      const shared = await rt.create(stamps as never, NOBODY);
      for (const caller of [ACME, NOBODY]) {
        const row = await rt.update(
          shared.id,
          { ...stamps, organization_id: 'acme', key: 'x' } as never,
          caller,
        );
        expect(row).toEqual({ ...shared, key: 'x', created_by: null, updated_at: row.updated_at });
        expect(Math.min(row.created_at, row.updated_at)).toBeGreaterThan(2);
      }
      expect(await rt.engine.count(table, GLOBEX)).toBe(1);
    });

    it('takes no filter for an id', async () => {
      const rt = await open();
      const row = await rt.create({}, ACME);
      const anyId = { $ne: null } as never;
      for (const call of [
        () => rt.get(anyId),
        () => rt.update(anyId, {}, ACME),
        () => rt.remove(anyId, ACME),
      ]) {
        await expect(call()).rejects.toBeInstanceOf(StorageMetadataStoreError);
      }
      expect(await rt.get(row.id)).toEqual(row);
    });
  });
});
