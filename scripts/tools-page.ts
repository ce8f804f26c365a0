// Writes docs/tools.md from the tools' declarations.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describeInputs, type InputHelp } from '../protocol/tool-help.ts';
import { TOOL_NAMES, type ToolName, tools } from '../protocol/tools.ts';
import { formatMarkdown } from './format-markdown.ts';

const KINDS = { read: 'Reads.', action: 'An action.', control: '' };

const nameOf = ({ name, isRequired }: InputHelp): string => `\`${name}\`${isRequired ? ' (required)' : ''}`;

function table(inputs: InputHelp[]): string | false {
  const rows = inputs.map((input) => `| ${nameOf(input)} | ${input.type} | ${input.meaning} |`);
  return rows.length > 0 && ['| Input | Type | Meaning |', '| --- | --- | --- |', ...rows].join('\n');
}

function section(name: ToolName): (string | false)[] {
  const { kind, actsWith, description } = tools[name];
  const inputs = describeInputs(name);
  const shared = inputs.filter(({ isShared }) => isShared).map(nameOf);
  return [
    `## ${name}`,
    `${description.replace(/<\w+>|(?<= )\*(?= )/g, '`$&`')} ${actsWith ? `Reads, except with \`${actsWith}\`.` : KINDS[kind]}`.trim(),
    table(inputs.filter(({ isShared }) => !isShared)),
    shared.length > 0 && `[Shared inputs](#shared-inputs): ${shared.join(', ')}.`,
  ];
}

export function toolsPage(): string {
  const shared = TOOL_NAMES.flatMap(describeInputs).filter(({ isShared }) => isShared);
  const parts = [
    '# Tools',
    'Generated from `protocol/` by `npm run docs`. `tabwire call TOOL --help` prints the same for one tool.',
    'A boolean is false unless another default is given. "You" are the agent, and "your folder" is [its project\'s](install.md#the-projects-folder). An action waits for what it caused and reports it: see [Replies](replies.md), which also has the limits.',
    '## Shared inputs',
    table([...new Map(shared.map((input) => [input.name, { ...input, isRequired: false }])).values()]),
    ...TOOL_NAMES.flatMap(section),
  ];
  return formatMarkdown(parts.filter(Boolean).join('\n\n'));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  fs.writeFileSync(new URL('../docs/tools.md', import.meta.url), toolsPage());
}
