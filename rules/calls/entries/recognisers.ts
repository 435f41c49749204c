import type { FlowServices } from './services.js';
import { CallEntries } from './calls.js';
import { DecoratorEntries } from './decorators.js';
import { ExportEntries } from './exports.js';
import { MemberEntries } from './members.js';
import { Mounts } from './mounts.js';
import { Packages } from './packages.js';
import type { Registration } from './registration.js';
import { Spelling } from './spelling.js';

/** One recogniser for each form of entry pattern. None asks the call graph, which asks them. */
export class Recognisers {
  readonly spelling: Spelling;
  readonly calls: CallEntries;
  readonly decorators: DecoratorEntries;
  readonly exports: ExportEntries;
  readonly members: MemberEntries;

  constructor(services: FlowServices) {
    const spelling = (this.spelling = new Spelling(services));
    const packages = new Packages(services, spelling);
    const mounts = new Mounts(services, spelling, packages, (call) => this.calls.at(call));
    this.calls = new CallEntries(services, spelling, packages, mounts);
    this.decorators = new DecoratorEntries(services, spelling, packages);
    this.exports = new ExportEntries(services);
    this.members = new MemberEntries(services, spelling, mounts);
  }

  all(): Registration[] {
    return [this.calls, this.decorators, this.exports, this.members].flatMap((each) => each.all());
  }
}
