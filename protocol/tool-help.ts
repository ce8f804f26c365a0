// A tool's inputs in words, for the manual and for `tabwire call TOOL --help`.
import * as z from 'zod';
import { MEANINGS, SHARED_MEANINGS } from './input-meanings.ts';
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

export interface InputHelp {
  name: string;
  type: string;
  meaning: string;
  isRequired: boolean;
  /** Whether it has the meaning that it has in other tools. */
  isShared: boolean;
}

export function describeInputs(tool: ToolName): InputHelp[] {
  const { properties = {}, required = [] } = z.toJSONSchema(tools[tool].input);
  const meanings: Record<string, string> = { ...SHARED_MEANINGS, ...MEANINGS[tool] };
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    type: typeOf(schema as Schema),
    meaning: meanings[name] ?? '',
    isRequired: required.includes(name),
    isShared: !(name in MEANINGS[tool]),
  }));
}
