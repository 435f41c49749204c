import { describe } from 'vitest';
import { KANBAN, manifest, project } from './project.js';

const { proves, reports } = project({
  ...KANBAN,
  'package.json': manifest(
    '@prisma/client',
    '@nestjs/common',
    '@nestjs/graphql',
    'graphql',
    'fastify',
    'fastify-plugin',
  ),
});

describe("a guard of NestJS's GraphQL", () => {
  const resolver = (check: string, argument = "'boardId'") => `
    import { UseGuards } from '@nestjs/common';
    import { Args, GqlExecutionContext, Mutation, Resolver } from '@nestjs/graphql';
    import { finders } from 'acme';
    class BoardGuard {
      async canActivate(context) {
        const gql = GqlExecutionContext.create(context);
        const { user } = gql.getContext().req;
        ${check}
        return true;
      }
    }
    @Resolver()
    export class Boards {
      @Mutation()
      @UseGuards(BoardGuard)
      remove(@Args(${argument}) id: string) { return prisma.board.delete({ where: { id } }); }
    }`;
  const CHECK = `const board = await prisma.board.findUniqueOrThrow({ where: { id: gql.getArgs().boardId } });
    await requireMember(user.id, board.orgId);`;
  const WRITE = 'require-tenant-classification input.boardId';
  for (const argument of ["'boardId'", "{ name: 'boardId' }"])
    proves(`checks the argument ${argument}`, "is the caller's", resolver(CHECK, argument), [
      'getArgs().boardId',
      'getArgs().cardId',
      WRITE,
    ]);

  const finding = (given: string) => resolver(`await requireMember(user.id, await finders.board(${given}));`);
  reports(
    'may have checked what unread code finds the tenant by',
    'no-unproven-scope',
    finding('gql.getArgs()'),
  );
  reports('and nothing else', WRITE, finding('gql.getArgs().cardId'));
});

describe("a hook in a plugin of Fastify's", () => {
  proves(
    'covers the routes beside it if the plugin is shared',
    'filtered by orgId',
    `import Fastify from 'fastify';
     import fp from 'fastify-plugin';
     const membership = fp(async (scope) => {
       scope.addHook('preHandler', async (request) => { await requireMember(request.user.id, request.params.id); });
     });
     const app = Fastify();
     app.register(membership);
     app.delete('/:id', (request) => prisma.board.deleteMany({ where: { orgId: request.params.id } }));`,
    ['= fp(', '= (', 'no-client-tenant params.id'],
    ['app.register(membership)', 'Fastify().register(membership)', 'no-client-tenant params.id'],
  );
});

describe('a global guard of NestJS', () => {
  const application = (provider: string, decorator: string) => `
    import { Controller, Delete, Module, Param, SetMetadata } from '@nestjs/common';
    import { APP_GUARD } from '@nestjs/core';
    const ROLES = 'roles';
    const Roles = (...roles) => SetMetadata(ROLES, roles);
    const Audited = () => SetMetadata('audited', true);
    class RoleGuard {
      async canActivate(context) {
        if (!this.reflector.get(ROLES, context.getHandler())) return true;
        const request = context.switchToHttp().getRequest();
        await requireMember(request.user.id, request.params.id);
        return true;
      }
    }
    @Module({ providers: [${provider}] })
    export class App {}
    @Controller('orgs')
    export class Orgs {
      @Delete(':id')
      ${decorator}
      clear(@Param('id') orgId: string) { return prisma.board.deleteMany({ where: { orgId } }); }
    }`;
  const GLOBAL = '{ provide: APP_GUARD, useClass: RoleGuard }';
  const TENANT = 'no-client-tenant params.id';
  // Each is an application of its own.
  const apart = { path: '#/src/app.ts' };
  reports('checks a route that asks for it', '', application(GLOBAL, "@Roles('admin')"), apart);
  reports('lets one through that does not', TENANT, application(GLOBAL, '@Audited()'), apart);
  reports('is not that of another application', TENANT, application('', "@Roles('admin')"), apart);
  const skippedBy = (key: string) =>
    `import { Open } from 'acme-auth'; ${application(GLOBAL, '@Open()')}`.replace(
      '!this.reflector.get(ROLES',
      `this.reflector.get(${key}`,
    );
  reports("checks a route that lacks the project's own mark", '', skippedBy("'audited'"), apart);
  reports('may be skipped by the mark of a package', 'no-unproven-scope', skippedBy("'open'"), apart);
});

describe('a result that is a value', () => {
  const removing = (library: string, [yes, no]: string[], refusal: string, row: string) => `
    import Fastify from 'fastify';
    import ${library};
    async function load(id) {
      const board = await prisma.board.findUnique({ where: { id } });
      return board ? ${yes}(board) : ${no}('missing');
    }
    Fastify().delete('/:id/:other', async (request) => {
      const found = await load(request.params.id);
      if (${refusal}) return;
      await requireMember(request.user.id, found.${row}.orgId);
      await prisma.board.delete({ where: { id: request.params.id } });
    });`;
  const other: [string, string, string] = [
    'load(request.params.id)',
    'load(request.params.other)',
    'require-tenant-classification params.id',
  ];
  const SHOWN = "is the caller's";
  proves(
    'in neverthrow',
    SHOWN,
    removing("{ ok, err } from 'neverthrow'", ['ok', 'err'], 'found.isErr()', 'value'),
    other,
  );
  proves(
    'in fp-ts',
    SHOWN,
    removing("* as E from 'fp-ts/Either'", ['E.right', 'E.left'], 'E.isLeft(found)', 'right'),
    other,
  );
});
