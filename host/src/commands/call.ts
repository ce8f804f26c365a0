// `tabwire call` with its options and its help. A plain call takes the shorter way in shell/quick-call.ts.

import { describeInputs } from '../../../protocol/input-meanings.ts';
import { TOOL_NAMES, type ToolName, tools } from '../../../protocol/tools.ts';
import { LocalHost } from '../control/client.ts';
import { printAndExit } from '../shell/quick-call.ts';
import { currentLocation } from '../workspace/location.ts';

export async function call(tool: ToolName, args: unknown, options: { browser?: string }): Promise<void> {
  const { peer } = await new LocalHost(options.browser).connect();
  printAndExit(await peer.request('shellCall', { location: currentLocation(), tool, args }));
}

const widthOf = (names: string[]): number => Math.max(...names.map(({ length }) => length));

export function toolList(): string {
  const width = widthOf(TOOL_NAMES);
  return `Usage: tabwire call [--browser NAME] TOOL [name=value...]

Calls one tool in the working folder's workspace. "tabwire call TOOL --help" gives a tool's inputs.

${TOOL_NAMES.map((name) => `  ${name.padEnd(width)}  ${tools[name].description}`).join('\n')}`;
}

export function toolHelp(tool: ToolName): string {
  const inputs = describeInputs(tool);
  const width = widthOf(inputs.map(({ name }) => name));
  const lines = inputs.flatMap(({ name, type, meaning, isRequired }) => [
    `  ${name.padEnd(width)}  ${type}${isRequired ? ' (required)' : ''}`,
    `  ${' '.repeat(width)}  ${meaning}`,
  ]);
  const hasList = inputs.some(({ type }) => type.startsWith('list'));
  return [
    `Usage: tabwire call ${tool}${inputs.length > 0 ? ' [name=value...]' : ''}`,
    tools[tool].description,
    lines.join('\n').replaceAll('`', ''),
    hasList && 'For a list, repeat the name or give JSON.',
  ]
    .filter(Boolean)
    .join('\n\n');
}
