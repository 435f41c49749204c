import type { Call } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { receiverOf } from '../../program/nodes.js';
import { originOf } from '../calls/clients.js';
import type { Context } from '../context.js';
import { roleOf } from './roles.js';

/** The statements of a database function are not judged. Each has one gap, at its first call that policies do not hold. */
export function reportProcedures(context: Context, unit: SourceUnit): void {
  const { services, library } = context;
  const nameOf = ({ args }: Call): string | undefined => args[0] && services.definitions.textOf(args[0]);
  for (const method of library.postgrest?.procedures ?? []) {
    for (const call of unit.calls.get(method) ?? []) {
      const name = nameOf(call);
      const calls =
        name === undefined ? [call] : services.program.calls(method).filter((one) => nameOf(one) === name);
      if (calls.find((one) => isUnheld(context, one, name)) === call)
        services.gap(
          call,
          'database-function',
          `the database function ${name ?? '[computed]'} is not checked`,
        );
    }
  }
}

function isUnheld(context: Context, call: Call, name = ''): boolean {
  const { definitions, catalogue } = context.services;
  const client = receiverOf(call);
  if (!client || originOf(context, client) === 'other' || definitions.functionOf(call.callee)) return false;
  const definition = catalogue.functionText(name);
  return (
    !definition || /\bsecurity\s+definer\b/i.test(definition) || roleOf(context, { expr: client }) !== 'user'
  );
}
