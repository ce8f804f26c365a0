// A tool's inputs in words, for the manual and for `tabwire call TOOL --help`.
import * as z from 'zod';
import { type ToolName, tools } from './tools.ts';

type Schema = z.core.JSONSchema.JSONSchema;

/** In Markdown. */
function typeOf({
  type,
  enum: choices,
  items,
  minimum,
  maximum = Number.POSITIVE_INFINITY,
  properties,
}: Schema): string {
  if (choices) return choices.map((choice) => `\`${choice}\``).join(', ');
  if (type === 'array') return `list of ${typeOf(items as Schema)}`;
  if (properties) return `\`{${Object.keys(properties).join(', ')}}\``;
  return maximum < 1e9 ? `${minimum} to ${maximum}` : String(type);
}

export function describeInputs(tool: ToolName): { name: string; type: string; isRequired: boolean }[] {
  const { properties = {}, required = [] } = z.toJSONSchema(tools[tool].input);
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    type: typeOf(schema as Schema),
    isRequired: required.includes(name),
  }));
}
