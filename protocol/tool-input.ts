import * as z from 'zod';
import { TabwireError } from './errors.ts';
import { type ToolArgs, type ToolName, tools } from './tools.ts';

/** `e12` as other browser tools write it: `@e12`, `ref=e12`, `[ref=e12]`. No HTML element has such a name. */
const WRITTEN_REF = /^\s*\[?(?:@|(?:aria-)?ref\s*[=:]\s*)?["']?(e\d+)["']?\]?\s*$/;
const REF_INPUTS = { selector: 'ref', toSelector: 'toRef' };

const refIn = (value: unknown): string | undefined =>
  typeof value === 'string' ? WRITTEN_REF.exec(value)?.[1] : undefined;
const asText = (value: unknown): unknown =>
  typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;

function fromJson(value: unknown): unknown {
  try {
    return typeof value === 'string'
      ? JSON.parse(value.replace(/^(?:true|false)$/i, (word) => word.toLowerCase()))
      : value;
  } catch {
    return value;
  }
}

/** The first reading of a value that its input accepts. One that has none stays as it is, for the refusal. */
function readingOf(value: unknown, input: z.ZodType | undefined): unknown {
  if (!input || input.safeParse(value).success) return value;
  const parsed = fromJson(value);
  const readings = [
    ...(typeof value === 'string' && !value.trim() ? [undefined] : []),
    ...(Array.isArray(value) && value.length === 0 ? [undefined] : []),
    refIn(value) ?? value,
    parsed,
    asText(value),
    Array.isArray(parsed) ? parsed.map(asText) : [asText(value)],
  ];
  const index = readings.findIndex((reading) => input.safeParse(reading).success);
  return index < 0 ? value : readings[index];
}

/** Models fill in inputs that they mean to leave out, quote numbers, and mix up refs and selectors. */
function asMeant(name: ToolName, given: object): Record<string, unknown> {
  const shape = new Map<string, z.ZodType>(Object.entries(tools[name].input.shape));
  const args = new Map<string, unknown>();
  for (const [written, value] of Object.entries(given)) {
    const key = !shape.has(written) && shape.has(`${written}s`) && !(`${written}s` in given) ? `${written}s` : written;
    const reading =
      value === null || (value === '' && key === 'url' && name === 'navigate')
        ? undefined
        : readingOf(value, shape.get(key));
    if (reading !== undefined) args.set(key, reading);
  }
  for (const [selectorKey, refKey] of Object.entries(REF_INPUTS)) {
    const ref = shape.has(selectorKey) && refIn(args.get(selectorKey));
    if (!ref) continue;
    if (!shape.has(refKey))
      throw new TabwireError(
        `${ref} is a ref, which ${name} does not take. Give the element's text, or a CSS selector.`,
      );
    if ((args.get(refKey) ?? ref) === ref) args.set(refKey, ref).delete(selectorKey);
  }
  return Object.fromEntries(args);
}

export function parseToolArgs<Name extends ToolName>(name: Name, args: unknown): ToolArgs<Name> {
  const { input } = tools[name];
  const given = args ?? {};
  const parsed = input.safeParse(typeof given === 'object' ? asMeant(name, given) : given);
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
  const listed = (key: string, value: unknown) => {
    // Strict clients take an object that names no properties for one that allows none.
    if (key === 'additionalProperties') return value === false ? undefined : true;
    return UNLISTED.has(key) ? undefined : value;
  };
  return JSON.parse(JSON.stringify(schema, listed));
}
