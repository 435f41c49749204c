import { describe, expect, it } from 'vitest';
import { expectMarked, inspect, suggested } from './harness.js';

const ALONE = { rules: { 'no-dropped-tenant': 'off' } } as const;
const mark = (text: string) => text.replaceAll('//!', '//! require-tenant-param');
const check = (sources: string | Record<string, string>, settings = {}) =>
  expectMarked(
    typeof sources === 'string'
      ? mark(sources)
      : Object.fromEntries(Object.entries(sources).map(([file, text]) => [file, mark(text)])),
    { ...ALONE, ...settings },
  );

describe('which signatures', () => {
  it('checks every form of declaration', () => {
    check(`export function redeliver(id: string) {} //!
      export const redeliverAll = async (ids: string[]) => {}; //!
      export const redeliver_one = function (id: string) {}; //!
      type Send = (id: string) => void;
      export abstract class Outbox {
        redeliver(id: string) {} //!
        static redeliverNow(id: string) {} //!
        redeliverLater = (id: string) => {}; //!
        #redeliverQuietly(id: string) {} //!
        abstract redeliverSomehow(id: string): void; //!
        redeliverHook?: Send; //!
      }
      export interface Port {
        redeliver(id: string): void; //!
        redeliverHttp: (id: string) => void; //!
      }
      export type Surface = { redeliver?(id: string): void }; //!
      export const adapter = { redeliver(id: string) {} }; //!`);
  });

  it('checks a function that gets the name by reference', () => {
    check(`function sendAgain(id: string) {}
      function sendAgainFor(id: string, tenantId: string) {}
      function redeliverAll() {} //!
      export const outbox = { redeliver: sendAgain }; //!
      export const bound = { redeliver: sendAgain.bind(null) }; //!
      export const sound = { redeliver: sendAgainFor, redeliverAll };
      export { sendAgain as redeliverOne }; //!`);
  });

  it('checks each overload, and not the implementation that callers cannot see', () => {
    check(`export function redeliver(id: string, tenantId: string): void;
      export function redeliver(id: string): void; //!
      export function redeliver(id: string, tenantId?: string) {}
      export interface Port {
        redeliver(id: string, tenantId: string): void;
        redeliver(ids: string[]): void; //!
      }`);
  });

  it('goes by the first word, and only of what can be called', () => {
    check({
      'a.ts': `export class Service {
        redeliverGuards = new Map<string, () => void>();
        redeliverCount = 0;
        get redeliverEnabled() { return true; }
        registerRedeliverGuard(guard: () => void) {}
        redeliveryDelay(attempt: number) {}
        redeliverHttp(id: string) {} //!
      }`,
      'b.tsx': `export function RedeliverButton(props: { id: string }) { return <button>{props.id}</button>; }`,
    });
  });

  it("checks a retry only if it writes a tenant's table on a request path", () => {
    const { report } = check(
      `const save = (id: string) => engine.update('job', {}, { where: { id }, tenantId: current() });
      function retryJob(id: string) { return save(id); } //!
      function resendSetting(id: string) { return engine.update('setting', {}, { where: { id } }); }
      function replayHistory(id: string) { return engine.find('job', { tenantId: current() }); }
      function requeueStale(id: string) { return save(id); }
      function retry(work: () => unknown) { return work(); }
      app.post('/x', () => [retryJob('1'), resendSetting('1'), replayHistory('1'), retry(() => save('1'))]);
      setInterval(() => requeueStale('1'));`,
      { tables: { global: ['setting'] } },
    );
    expect(report.findings[0].path.at(0)!.function).toBe('POST /x');
  });

  it('leaves handlers alone, but not a function that only says that requests start it', () => {
    check(`import type { Request } from 'express';
      export function redeliverTyped(request: Request) {}
      export function redeliverPlain(req, res) {}
      function redeliverRouted(c) {}
      app.post('/redeliver', redeliverRouted);
      const authenticated = (run) => (req) => run(req.user);
      const redeliverWrapped = authenticated((user) => {});
      app.post('/wrapped', redeliverWrapped);
      export function redeliverFor(id: string, request: Request) {} //!
      export function redeliverTraced(context: import('tracer').Context) {} //!
      interface RedeliverRequest { id: string }
      export function redeliverOwn(request: RedeliverRequest) {} //!
      // tenant-audit: entry request -- the SDK calls it
      export function redeliverTool(id: string) {} //!`);
  });

  it('takes its names from the config', () => {
    check(
      `export function redeliver(id: string) {}
      export function reissueCard(id: string) {} //!
      export function forceResend(id: string) {} //!
      export function undo2(id: string) {} //!`,
      { signatures: ['reissue', '*Resend', '^undo\\d$'] },
    );
  });
});

describe('what counts as a required tenant', () => {
  it('accepts any id that a caller has to pass', () => {
    check(`import type { UUID } from 'node:crypto';
      type TenantId = string & { readonly brand: unique symbol };
      interface Base { tenantId: string | undefined }
      interface Options extends Base { force?: boolean }
      export interface Port {
        redeliverA(id: string, tenantId: string | undefined): void;
        redeliverB(id: string, org_id: number): void;
        redeliverC(id: string, tenant: TenantId): void;
        redeliverD(id: string, tenantId: UUID): void;
        redeliverE(id: string, options: Options, more?: object): void;
        redeliverF(input: { id: string } & Base): void;
        redeliverG(input: (Base & { a: 1 }) | (Base & { b: 1 })): void;
        redeliverH(input: Required<{ tenantId?: string }>): void;
        redeliverI(input: Pick<Options, 'tenantId'>): void;
        redeliverJ<T extends Base>(input: T): void;
        redeliverK({ tenantId }: Readonly<Options>): void;
        redeliverL(input: Partial<Options> & Base): void;
        redeliverZ(id: string): void; //!
      }`);
  });

  it('says what is wrong with each signature that lets it out', () => {
    const { report } = check(`interface Options { tenantId: string }
      export interface Port {
        redeliverA(id: string, signal: AbortSignal): void; //!
        redeliverB(id: string, tenantId?: string): void; //!
        redeliverC(id: string, options: { tenantId?: string }): void; //!
        redeliverD(id: string, options?: Options): void; //!
        redeliverE(id: string, options: Options | undefined): void; //!
        redeliverF(id: string, options: Partial<Options>): void; //!
        redeliverG(id: string, options: Omit<Options, 'tenantId'>): void; //!
        redeliverH(id: string, tenantId: any): void; //!
        redeliverI(id: string, options: { tenantId: unknown }): void; //!
        redeliverJ(id: string, options: any): void; //!
        redeliverK(id: string, options: Options | { all: true }): void; //!
      }
      export function redeliverL(id: string, options: Options = { tenantId: 'main' }) {} //!
      export function redeliverM(id: string, tenantId = 'main') {} //!
      export function redeliverN(id: string, tenantId) {} //!`);
    expect(report.findings.map(({ message, advice }) => message.replace(` ${advice}`, ''))).toEqual([
      'Port.redeliverA takes no tenant.',
      'Port.redeliverB lets callers leave out tenantId.',
      'Port.redeliverC lets callers leave out options.tenantId.',
      'Port.redeliverD lets callers leave out options, and tenantId with it.',
      'Port.redeliverE lets callers leave out options, and tenantId with it.',
      'Port.redeliverF lets callers leave out options.tenantId.',
      'Port.redeliverG takes no tenant.',
      'Port.redeliverH has no type for tenantId that would refuse a wrong value.',
      'Port.redeliverI has no type for options.tenantId that would refuse a wrong value.',
      'Port.redeliverJ takes no tenant that the compiler can require: options accepts anything.',
      'Port.redeliverK takes a form of options that has no tenantId.',
      'redeliverL lets callers leave out options, and tenantId with it.',
      'redeliverM lets callers leave out tenantId.',
      'redeliverN has no type for tenantId that would refuse a wrong value.',
    ]);
  });

  it('follows aliases across files, and asks the checker about mapped, conditional and generic types', () => {
    check({
      'types/index.ts': `export * from './options.js'; export { type Loosen as Relax } from './tools.js';`,
      'types/options.ts': `import type { Caller } from './caller.js'; export type Options = Caller & { force: boolean };`,
      'types/caller.ts': `export interface Caller { tenantId: string }`,
      'types/tools.ts': `export type Loosen<T> = { [K in keyof T]?: T[K] }; export type Copy<T> = { [K in keyof T]: T[K] };`,
      'a.ts': `import type { Options, Relax } from './types/index.js';
        import type * as tools from './types/tools.js';
        type If<C, A, B> = C extends true ? A : B;
        export interface Port<O extends Options, P extends object> {
          redeliverA(options: Options): void;
          redeliverB(options: tools.Copy<Options>): void;
          redeliverC(options: Relax<Options>): void; //!
          redeliverD(options: If<true, Options, {}>): void;
          redeliverE(options: If<false, Options, {}>): void; //!
          redeliverF(options: O): void;
          redeliverG(options: P): void; //!
          redeliverH(...args: [id: string, tenantId: string]): void;
          redeliverI(...args: [id: string, tenantId?: string]): void; //!
          redeliverJ(options: Omit<Options, keyof { force: 1 }>): void;
        }`,
    });
  });

  it('takes the types of unannotated parameters from their context', () => {
    check(`type Send = (id: string, options: { tenantId: string }) => void;
      interface Port { redeliver: Send }
      export const redeliver: Send = (id, options) => {};
      export const port: Port = { redeliver(id, options) {} };
      export const other = { redeliver(id, options) {} } satisfies Port;
      export const bare = { redeliver(id, options) {} }; //!`);
  });

  it("reads an installed package's type, and reports one that cannot be read", () => {
    const { report } = check({
      'node_modules/sdk/package.json': '{ "name": "sdk", "types": "index.d.ts" }',
      'node_modules/sdk/index.d.ts': 'export interface Caller { tenantId: string }',
      'a.ts': `import type { Caller } from 'sdk';
        import type { Mystery } from 'not-installed';
        interface Derived extends Mystery { id: string }
        export function redeliverA(caller: Caller) {}
        export function redeliverB(input: Mystery) {} //!
        export function redeliverC(input: Derived) {} //!`,
    });
    for (const { message } of report.findings)
      expect(message).toContain('the type of input could not be read');
  });

  it('goes by names in JavaScript', () => {
    check({
      'a.js': `export function redeliverA(id, tenantId) {}
        export function redeliverB(id, { tenantId }) {}
        export function redeliverC(id, options) { return options.tenantId; }
        export function redeliverD(id, { tenantId } = {}) {} //!
        export function redeliverE(id, options) { return options.force; } //!`,
    });
  });
});

describe('calls that the compiler cannot check', () => {
  const OUTBOX = `export interface Options { tenantId: string | undefined; force?: boolean }
    export class Outbox {
      redeliver(id: string, options: Options) {}
      redeliverById(id: string, tenantId: string) {}
    }`;

  it('reports those that leave the tenant out', () => {
    check({
      'outbox.ts': OUTBOX,
      'a.ts': `import { Outbox, type Options } from './outbox.js';
        export function run(outbox: Outbox, service: any, options: Options, body: any, other: { force: true }) {
          (outbox as any).redeliver('1'); //!
          service.redeliver('1', { force: true }); //!
          service.redeliverById('1'); //!
          outbox.redeliver('1', {} as Options); //!
          outbox.redeliver('1', undefined!); //!
          outbox.redeliver('1', other as any); //!
          outbox.redeliver('1', body); //!
          outbox.redeliverById('1', undefined as any); //!
          const cast = { force: true } as unknown as Options;
          outbox.redeliver('1', cast); //!
          service.redeliver('1', { tenantId: options.tenantId });
          service.redeliver('1', { ...options, force: true });
          service.redeliverById('1', body.tenantId);
          outbox.redeliver('1', options as any);
          service.redeliverWebhookDelivery({ id: 1 });
        }`,
    });
  });

  it('passes the tenant that is in scope', () => {
    const text = (bag: string) => `${OUTBOX}
      export function run(service: any, orgId: string) { service.redeliver('1', ${bag}); }`;
    expect(inspect(text('{}'), ALONE).shown()).toEqual([
      {
        at: 'site',
        underlines: 'redeliver',
        message:
          "run calls Outbox.redeliver without tenantId, where the compiler cannot check the call. Pass the caller's tenant as tenantId, and remove the any or the cast.",
        suggestions: [['Pass orgId as the tenant', text('{ tenantId: orgId }')]],
      },
    ]);
  });
});

describe('in the editor', () => {
  it('underlines the name, where the finding starts', () => {
    const { shown, report } = inspect('export async function redeliver(\n  id: string,\n) {}');
    expect(report.findings).toMatchObject([{ line: 1, endLine: 2, column: 23, function: 'redeliver' }]);
    expect(shown()).toEqual([
      {
        at: 'site',
        underlines: 'redeliver',
        message:
          'redeliver takes no tenant. Add a required tenantId: string | undefined, so that a caller with no tenant has to say so.',
        suggestions: [
          [
            'Add a required tenantId',
            'export async function redeliver(\n  id: string, tenantId: string | undefined,\n) {}',
          ],
        ],
      },
    ]);
  });

  it.each([
    ['()', '(tenantId: string | undefined)'],
    ['(id: string, force?: boolean)', '(id: string, tenantId: string | undefined, force?: boolean)'],
    ['(...ids: string[])', '(tenantId: string | undefined, ...ids: string[])'],
    ['(input: { id: string })', '(input: { tenantId: string | undefined; id: string })'],
    ['(tenantId?: string)', '(tenantId: string | undefined)'],
    ['(tenantId?: string | undefined)', '(tenantId: string | undefined)'],
    ["(tenantId: string = 'main')", '(tenantId: string | undefined)'],
    ['(o: { tenantId?: string; a: 1 })', '(o: { tenantId: string | undefined; a: 1 })'],
    ['(o?: { tenantId: string })', '(o: { tenantId: string })'],
    ['(o: { tenantId?: string } = {})', '(o: { tenantId: string | undefined })'],
  ])('turns %s into %s, which passes', (before, after) => {
    const fixed = suggested(`export function redeliver${before} {}`, ALONE);
    expect(fixed).toBe(`export function redeliver${after} {}`);
    expect(inspect(fixed!, ALONE).report.findings).toEqual([]);
  });

  it('offers no edit that would not compile', () => {
    expect(suggested('export function redeliver(id?: string, tenantId?: string) {}', ALONE)).toBeUndefined();
  });
});
