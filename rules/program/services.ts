import type { Config } from '../config/config.js';
import type { Project } from '../project/project.js';
import type { Adapters } from './active-adapters.js';
import type { Definitions } from './definitions.js';
import type { Directives } from './directives.js';
import type { Program } from './program.js';
import type { Tenancy } from './tenancy.js';
import type { Types } from './types/types.js';
import type { Questions } from './questions.js';

/** What the `program` layer answers: names, definitions and declared types. */
export interface ProgramServices {
  readonly config: Config;
  readonly project: Project;
  readonly program: Program;
  readonly adapters: Adapters;
  readonly tenancy: Tenancy;
  readonly definitions: Definitions;
  readonly types: Types;
  readonly directives: Directives;
  readonly questions: Questions;
}
