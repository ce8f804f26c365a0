// Writes docs/tools.md from the tools' declarations.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { importSource } from './import-source.mjs';

const KINDS = { read: 'Reads.', action: 'An action.', control: '' };

function typeOf({ type, enum: choices, items, minimum, maximum, properties }) {
  if (choices) return choices.map((choice) => `\`${choice}\``).join(', ');
  if (type === 'array') return `list of ${typeOf(items)}`;
  if (properties) return `\`{${Object.keys(properties).join(', ')}}\``;
  return maximum < 1e9 ? `${minimum} to ${maximum}` : type;
}

export async function toolsPage() {
  const { tools } = await importSource('protocol/tools.ts');
  const sections = Object.entries(tools).map(([name, { kind, actsWith, description, input }]) => {
    const { properties, required = [] } = input.toJSONSchema();
    const inputs = Object.entries(properties).map(
      ([key, schema]) => `- \`${key}\`${required.includes(key) ? ' (required)' : ''}: ${typeOf(schema)}`,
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
  fs.writeFileSync(new URL('../docs/tools.md', import.meta.url), await toolsPage());
}
