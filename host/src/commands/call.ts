import { describeInputs } from '../../../protocol/tool-help.ts';
import { TOOL_NAMES, type ToolName, tools } from '../../../protocol/tools.ts';
import { LocalHost } from '../control/client.ts';
import { finish } from '../shell/outcome.ts';
import { currentPlace } from '../workspace/place.ts';

function table(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([name]) => name.length));
  return rows.map(([name, text]) => `  ${name.padEnd(width)}  ${text}`).join('\n');
}

export function toolList(): string {
  return `Usage: tabwire call [--browser NAME] TOOL [name=value...]

Calls one tool in the working folder's workspace. "tabwire call TOOL --help" gives a tool's inputs.

${table(TOOL_NAMES.map((name) => [name, tools[name].description]))}`;
}

export function toolHelp(tool: ToolName): string {
  const inputs = describeInputs(tool);
  const rows = inputs.map(({ name, type, isRequired }): [string, string] => [
    name,
    `${type.replaceAll('`', '')}${isRequired ? ' (required)' : ''}`,
  ]);
  const hasList = inputs.some(({ type }) => type.startsWith('list'));
  return [
    `Usage: tabwire call ${tool}${inputs.length > 0 ? ' [name=value...]' : ''}`,
    tools[tool].description,
    table(rows),
    hasList && 'For a list, repeat the name or give JSON.',
  ]
    .filter(Boolean)
    .join('\n\n');
}

export async function call(tool: ToolName, args: unknown, options: { browser?: string }): Promise<void> {
  const { peer } = await new LocalHost(options.browser).connect();
  finish(await peer.request('shellCall', { place: currentPlace(), tool, args }));
}
