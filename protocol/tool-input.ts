// Checks a tool's arguments, forgiving the slips that models often make, and writes the schema for the tool list.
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

/**
 * Converts a value to what its input takes, such as `"3"` to 3. If nothing fits it stays as it is, so that the error is
 * about what was given.
 */
function coerce(value: unknown, input: z.ZodType | undefined): unknown {
  if (!input || input.safeParse(value).success) return value;
  const parsed = fromJson(value);
  const candidates = [
    ...(typeof value === 'string' && !value.trim() ? [undefined] : []),
    ...(Array.isArray(value) && value.length === 0 ? [undefined] : []),
    refIn(value) ?? value,
    parsed,
    asText(value),
    Array.isArray(parsed) ? parsed.map(asText) : [asText(value)],
  ];
  const index = candidates.findIndex((candidate) => input.safeParse(candidate).success);
  return index < 0 ? value : candidates[index];
}

/** Models fill in inputs that they mean to leave out, quote numbers, and mix up refs and selectors. */
function withSlipsMended(name: ToolName, given: object): Record<string, unknown> {
  const shape = new Map<string, z.ZodType>(Object.entries(tools[name].input.shape));
  const args = new Map<string, unknown>();
  for (const [written, value] of Object.entries(given)) {
    const key = !shape.has(written) && shape.has(`${written}s`) && !(`${written}s` in given) ? `${written}s` : written;
    const candidate =
      value === null || (value === '' && key === 'url' && name === 'navigate')
        ? undefined
        : coerce(value, shape.get(key));
    if (candidate !== undefined) args.set(key, candidate);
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
  const parsed = input.safeParse(typeof given === 'object' ? withSlipsMended(name, given) : given);
  if (parsed.success) return parsed.data as ToolArgs<Name>;
  const faults = parsed.error.issues.slice(0, 5).map(({ path, message }) => {
    const fault = message.replace(/^Invalid input: /, '').replace(/, received undefined$/, ', and it is required');
    return path.length ? `${path.join('.')}: ${fault}` : fault;
  });
  const inputs = Object.keys(input.shape).join(', ') || 'no inputs';
  throw new TabwireError(`Wrong arguments for ${name}. ${faults.join('; ')}. It takes ${inputs}.`);
}

/**
 * Keywords that the tool list leaves out. Agents pay for that list in every conversation, and several clients drop
 * these keywords anyway.
 */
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
