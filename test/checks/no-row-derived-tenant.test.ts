import { expect, it } from 'vitest';
import { expectMarked } from './harness.js';

const check = (source: string) =>
  expectMarked(source.replace(/\/\/!$/gm, '//! no-row-derived-tenant'), {
    rules: { 'no-unscoped-read': 'off' },
  });

it("reports a write that is scoped by its own row's tenant", () => {
  const { shown } = check(`async function expire(id: string) {
      const row = await engine.findOne('invite', { where: { id } });
      await engine.update('invite', {}, { where: { id }, tenantId: row.organization_id }); //!
      await engine.update('invite', {}, { where: { id: row.id }, tenantId: (row as any).organization_id ?? undefined }); //!
      const { organization_id: tenantId } = row;
      await engine.delete('invite', { where: { id }, context: { tenantId } }); //!
    }
    app.post('/expire', (req) => expire(req.params.id));`);
  expect(shown()[0]).toMatchObject({
    underlines: 'update',
    message: `expire writes "invite" with the tenant of the very row that it targets, which came from an unscoped read (a.ts:2). That excludes nothing. Pass the caller's tenant to both calls.`,
  });
});

it('follows a claimed row through a mapper and a parameter', () => {
  const { report } = check(`// tenant-audit: sweep -- one dispatcher drains every queue
    async function claim() {
      const rows = await engine.update('job', {}, { multi: true, returning: ['id'], bypassTenantAudit: true });
      return rows.map((row) => ({ id: row.id, orgId: row.organization_id }));
    }
    const ack = (id: string, tenantId: string) => engine.update('job', {}, { where: { id }, tenantId }); //!
    setInterval(async () => {
      const jobs = await claim();
      for (const job of jobs) await ack(job.id, job.orgId);
      const where = { id: { $in: jobs.map((job) => job.id) } };
      await engine.delete('job', { where, multi: true, tenantId: jobs[0].orgId }); //!
    });`);
  expect(report.findings[0].message).toContain('came from a claim (a.ts:3)');
});

it("charges a row that waited in a dispatcher's buffer to its claim, but not a job's own message", () => {
  check(`import { Worker } from 'bullmq';
    const waiting = new Map();
    // tenant-audit: sweep -- one dispatcher drains every queue
    const claim = () => engine.update('job', {}, { multi: true, returning: ['id'], bypassTenantAudit: true });
    const ack = (row) => engine.update('job', {}, { where: { id: row.id }, tenantId: row.owner }); //!
    const finish = (message) => engine.update('job', {}, { where: { id: message.id }, tenantId: message.owner });
    setInterval(async () => {
      for (const row of await claim()) waiting.set(row.id, row);
      await ack(waiting.get('next'));
    });
    new Worker('finished', async (job) => [await claim(), await finish(job.data)]);`);
});

it('accepts a scoped read, a parent, a sibling and a tenant that was compared', () => {
  check(`app.post('/x', async (req) => {
    const { id } = req.params;
    const own = await engine.findOne('task', { where: { id }, tenantId: req.user.tenantId });
    await engine.update('task', {}, { where: { id }, tenantId: own.organization_id });
    const row = await engine.findOne('task', { where: { id } });
    await engine.update('comment', {}, { where: { id }, tenantId: row.organization_id });
    await engine.update('task', {}, { where: { id: row.parent_id }, tenantId: row.organization_id });
    await engine.update('task', {}, { where: { id }, tenantId: row.organization_id }); //!
    if (row.organization_id !== req.user.tenantId) throw new Error('not found');
    await engine.update('task', {}, { where: { id }, tenantId: row.organization_id });
  });`);
});

it('reads the filter of a library call', () => {
  check(`app.post('/x', async (req) => {
    const row = await prisma.invoice.findUnique({ where: { id: req.params.id } });
    await prisma.invoice.updateMany({ where: { id: row.id, tenantId: row.tenantId }, data: {} }); //!
    await prisma.invoice.updateMany({ where: { id: row.id, tenantId: req.user.tenantId }, data: {} });
    await prisma.task.deleteMany({ where: { id: row.id, tenantId: row.tenantId } }); //! no-client-tenant
  });`);
});
