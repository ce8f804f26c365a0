// Writes docs/tools.md from the tools' declarations.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describeInputs } from '../protocol/tool-help.ts';
import { TOOL_NAMES, tools } from '../protocol/tools.ts';

const KINDS = { read: 'Reads.', action: 'An action.', control: '' };

export function toolsPage(): string {
  const sections = TOOL_NAMES.map((name) => {
    const { kind, actsWith, description } = tools[name];
    const inputs = describeInputs(name).map(
      (input) => `- \`${input.name}\`${input.isRequired ? ' (required)' : ''}: ${input.type}`,
    );
    const text =
      `${description.replace(/<\w+>|(?<= )\*(?= )/g, '`$&`')} ${actsWith ? `Reads, except with \`${actsWith}\`.` : KINDS[kind]}`.trim();
    return [`## ${name}`, text, inputs.join('\n')].filter(Boolean).join('\n\n');
  });
  const intro =
    'Generated from `protocol/tools.ts` by `npm run docs`. [Replies](replies.md) explains refs, `tabId`, `show`, what an action reports, and each default and limit.';
  return `${['# Tools', intro, ...sections].join('\n\n')}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  fs.writeFileSync(new URL('../docs/tools.md', import.meta.url), toolsPage());
}
