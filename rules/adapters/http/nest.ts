import type { Adapter } from '../adapter.js';

const GUARDS = ['UseGuards', 'UseInterceptors'];
const ROUTE = { kind: 'request', prefix: 'Controller', base: 'setGlobalPrefix', middleware: GUARDS } as const;

export const nest: Adapter = {
  name: 'nest',
  packages: ['@nestjs/*'],
  entries: [
    { ...ROUTE, decorators: ['Get', 'Post', 'Put', 'Patch', 'Delete', 'Head', 'Options', 'All'] },
    { ...ROUTE, decorators: ['Sse'], label: 'GET' },
    {
      kind: 'request',
      decorators: ['Query', 'Mutation', 'Subscription', 'ResolveField', 'ResolveReference'],
      middleware: GUARDS,
    },
    {
      kind: 'request',
      decorators: ['SubscribeMessage', 'MessagePattern', 'GrpcMethod', 'GrpcStreamMethod'],
      middleware: GUARDS,
    },
    {
      kind: 'request',
      decorators: ['WebSocketGateway'],
      methods: ['handleConnection', 'handleDisconnect'],
      label: 'gateway',
    },
    { kind: 'request', members: ['canActivate'], label: 'guard' },
    // It runs after the guards of whichever route it serves, and those are not seen from it.
    { kind: 'request', members: ['intercept'], implements: ['NestInterceptor'], parameters: ['other'] },
    {
      kind: 'request',
      members: ['transform', 'catch', 'use', 'validate'],
      implements: ['PipeTransform', '*ExceptionFilter', 'NestMiddleware', 'PassportStrategy'],
    },
    { kind: 'request', calls: ['createParamDecorator'] },
    {
      kind: 'background',
      decorators: [
        'Cron',
        'Interval',
        'Timeout',
        'Process',
        'EventPattern',
        'OnWorkerEvent',
        'OnQueueCompleted',
        'OnQueueFailed',
      ],
    },
    { kind: 'background', decorators: ['Processor'], methods: ['process'] },
    {
      kind: 'background',
      decorators: ['Command', 'SubCommand', 'RootCommand', 'DefaultCommand'],
      methods: ['run'],
    },
    { kind: 'background', decorators: ['Command'], from: ['nestjs-command', 'nestjs-console'] },
    {
      kind: 'background',
      decorators: ['ActivityMethod', 'Activity'],
      from: ['nestjs-temporal*'],
      label: 'activity',
    },
    {
      kind: 'background',
      decorators: ['RabbitSubscribe', 'SqsMessageHandler', 'OnQueueEvent', 'OnQueueActive', 'OnQueueError'],
    },
    { kind: 'request', decorators: ['RabbitRPC'], middleware: GUARDS },
    { kind: 'background', decorators: ['WebSocketGateway'], methods: ['afterInit'], label: 'gateway' },
    {
      kind: 'background',
      members: [
        'onModuleInit',
        'onApplicationBootstrap',
        'onModuleDestroy',
        'beforeApplicationShutdown',
        'onApplicationShutdown',
        'useFactory',
      ],
    },
  ],
  events: [{ listen: [], emit: ['emit', 'emitAsync'], decorators: ['OnEvent'] }],
  buses: [
    { send: ['execute'], decorators: ['CommandHandler', 'QueryHandler'], method: 'execute' },
    { send: ['publish', 'publishAll', 'apply'], decorators: ['EventsHandler'], method: 'handle' },
  ],
  locators: [
    {
      provide: [],
      lookup: ['get', 'resolve', 'create'],
      receivers: ['moduleRef', 'app'],
      factories: true,
      modules: ['Module', 'Inject', 'forwardRef'],
      bindings: { token: 'provide', values: ['useClass', 'useValue', 'useFactory', 'useExisting'] },
    },
  ],
};
