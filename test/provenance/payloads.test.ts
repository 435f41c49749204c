import { describe } from 'vitest';
import { KANBAN, project, route } from './project.js';

const { proves, reports } = project();

const update = (data: string, beside = '') =>
  route(
    `await prisma.label.update({ where: { id: req.params.id, orgId: req.user.orgId }, data: ${data} });`,
    beside,
  );
const MASS = 'no-mass-assignment body.orgId';
const FILTERED = 'filtered by orgId';

describe('the keys of a payload', () => {
  proves(
    'are named',
    FILTERED,
    update('{ name: req.body.name }'),
    ['{ name: req.body.name }', 'req.body', MASS],
    ['name: req.body.name', 'orgId: req.body.to', 'no-client-tenant body.to'],
  );
  proves(
    'are spread before the tenant',
    'its row has orgId',
    route('await prisma.label.create({ data: { ...req.body, orgId: req.user.orgId } });'),
    ['...req.body, orgId: req.user.orgId', 'orgId: req.user.orgId, ...req.body', MASS],
  );
  proves(
    'lose the tenant to a pattern',
    FILTERED,
    update('rest(req.body)', 'const rest = ({ orgId, ...others }) => others;'),
    ['{ orgId, ...', '{ name, ...', MASS],
  );
  reports(
    'can set a parent',
    'no-mass-assignment body.boardId',
    route(
      'await prisma.card.updateMany({ where: { id: req.params.id, board: { orgId: req.user.orgId } }, data: req.body });',
    ),
    { reason: 'A caller can set boardId' },
  );

  proves(
    'are fixed by Zod',
    FILTERED,
    update('Patch.parse(req.body)', "import { z } from 'zod'; const Patch = z.object({ name: z.string() });"),
    ['z.string() })', 'z.string() }).passthrough()', MASS],
    ['z.object', 'z.looseObject', MASS],
    ['z.string() })', 'z.string() }).extend({ orgId: z.string() }).partial()', MASS],
    ['Patch.parse(req.body)', '(Patch.parse(req.body), req.body)', MASS],
  );
  proves(
    "are fixed by Zod's safeParse and omit",
    FILTERED,
    update(
      'Row.omit({ orgId: true }).safeParse(req.body).data',
      "import { z } from 'zod'; const Row = z.object({ name: z.string(), orgId: z.string() });",
    ),
    ['omit', 'pick', MASS],
  );
  proves(
    'are fixed by Valibot',
    FILTERED,
    update(
      'v.parse(Patch, req.body)',
      "import * as v from 'valibot'; const Patch = v.object({ name: v.string() });",
    ),
    ['v.object', 'v.looseObject', MASS],
  );
  const YUP = "import * as yup from 'yup'; const Patch = yup.object({ name: yup.string() })";
  proves(
    'are fixed by a Yup schema that refuses others',
    FILTERED,
    update('await Patch.validate(req.body)', `${YUP}.noUnknown();`),
    ['.noUnknown()', '', MASS],
  );
  proves(
    'are fixed by Yup when it is told to strip others',
    FILTERED,
    update('await Patch.validate(req.body, { stripUnknown: true })', `${YUP};`),
    ['stripUnknown: true', 'abortEarly: false', MASS],
  );

  const DTO = `import { Body, Controller, Patch, Req } from '@nestjs/common';
    import { IsString } from 'class-validator';
    class Rename { @IsString() name: string; }
    @Controller() export class Labels {
      @Patch() rename(@Req() req, @Body() dto: Rename) {
        return prisma.label.updateMany({ where: { orgId: req.user.orgId }, data: dto });
      }
    }`;
  const piped = (options: string) =>
    project({
      ...KANBAN,
      'src/main.ts': `import { ValidationPipe } from '@nestjs/common'; export const pipe = new ValidationPipe(${options});`,
    });
  piped('{ whitelist: true }').proves('are fixed by a DTO under a whitelist', FILTERED, DTO, [
    'name: string;',
    'orgId: string;',
    MASS,
  ]);
  piped('{ whitelist: false }').reports('are not fixed by a DTO when the whitelist is off', MASS, DTO);
  reports('are not fixed by a DTO alone', MASS, DTO);

  reports(
    "are still the client's after validation",
    'no-client-tenant body.orgId',
    route(
      'const { orgId } = Body.parse(req.body); await prisma.label.create({ data: { orgId } });',
      "import { z } from 'zod'; const Body = z.object({ orgId: z.string().uuid() });",
    ),
  );
});

describe('a reference', () => {
  const REFERENCE = 'no-unchecked-reference params.id';
  const CHECK =
    'await prisma.board.findFirstOrThrow({ where: { id: req.params.id, orgId: req.user.orgId } });';
  const checked = (title: string, write: string) =>
    proves(title, 'orgId', route(`${CHECK} ${write}`), [CHECK, '', REFERENCE]);
  checked(
    'in an insert',
    'await prisma.pin.create({ data: { orgId: req.user.orgId, boardId: req.params.id } });',
  );
  checked(
    'in an update',
    'await prisma.pin.updateMany({ where: { orgId: req.user.orgId }, data: { boardId: req.params.id } });',
  );
  checked(
    'in a nested connect',
    'await prisma.pin.create({ data: { orgId: req.user.orgId, board: { connect: { id: req.params.id } } } });',
  );
  checked(
    'in a list of rows',
    'await prisma.pin.createMany({ data: req.body.captions.map((caption) => ({ caption, orgId: req.user.orgId, boardId: req.params.id })) });',
  );
  proves(
    'to a user, who is in no one tenant',
    'orgId',
    route(
      'await prisma.card.updateMany({ where: { board: { orgId: req.user.orgId } }, data: { authorId: req.params.id } });',
    ),
    ['authorId', 'boardId', REFERENCE],
  );
});
