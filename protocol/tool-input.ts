import * as z from 'zod';
import { TabwireError } from './errors.ts';
import { type ToolArgs, type ToolName, tools } from './tools.ts';

export function parseToolArgs<Name extends ToolName>(name: Name, args: unknown): ToolArgs<Name> {
  const { input } = tools[name];
  const given = args ?? {};
  // Some models fill every input and send null for those they mean to leave out.
  const present =
    typeof given === 'object' ? Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)) : given;
  const parsed = input.safeParse(present);
  if (parsed.success) return parsed.data as ToolArgs<Name>;
  const faults = parsed.error.issues.slice(0, 5).map(({ path, message }) => {
    const fault = message.replace(/^Invalid input: /, '').replace(/, received undefined$/, ', and it is required');
    return path.length ? `${path.join('.')}: ${fault}` : fault;
  });
  const inputs = Object.keys(input.shape).join(', ') || 'no inputs';
  throw new TabwireError(`Wrong arguments for ${name}. ${faults.join('; ')}. It takes ${inputs}.`);
}

/** Agents pay for the tool list in every conversation, and several clients drop these keywords anyway. */
const UNLISTED = new Set([
  '$schema',
  'additionalProperties',
  'propertyNames',
  'pattern',
  'minimum',
  'maximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
]);

export function inputJsonSchema(name: ToolName): { type: 'object' } {
  const schema = z.toJSONSchema(tools[name].input);
  return JSON.parse(JSON.stringify(schema, (key, value: unknown) => (UNLISTED.has(key) ? undefined : value)));
}
