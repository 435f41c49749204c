import type { Adapter } from '../adapter.js';

const CONTAINERS = ['*ontainer'];

/** Dependency injection by TSyringe, InversifyJS and TypeDI. */
export const containers: Adapter = {
  name: 'containers',
  packages: ['tsyringe', 'inversify', 'typedi'],
  locators: [
    {
      provide: ['register', 'registerSingleton', 'registerInstance', 'registerType', 'set'],
      lookup: ['resolve', 'get', 'getAsync'],
      receivers: CONTAINERS,
      factories: true,
      bindings: {
        token: 'bind',
        values: ['useClass', 'useValue', 'useFactory', 'to', 'toConstantValue', 'toDynamicValue'],
      },
      modules: ['registerSingleton', 'registerType', 'to', 'inject'],
    },
  ],
};
