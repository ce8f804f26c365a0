// Writes docs/tools.md, the reference, from the tools' declarations, the scripts' facade and the limits.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { describeInputs, type InputHelp } from '../protocol/input-meanings.ts';
import * as limits from '../protocol/limits.ts';
import { TOOL_NAMES, type ToolName, tools } from '../protocol/tools.ts';
import { formatMarkdown } from './format-markdown.ts';
import { PLAYWRIGHT_BUNDLE, playwrightParts } from './playwright-parts.ts';

const KINDS = { read: 'Reads.', action: 'An action.', control: '' };

const at = (file: string): string => fileURLToPath(new URL(`../${file}`, import.meta.url));
const nameOf = ({ name, isRequired }: InputHelp): string => `\`${name}\`${isRequired ? ' (required)' : ''}`;

function table(heads: string[], rows: string[][]): string | false {
  const lines = [heads, heads.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  return rows.length > 0 && lines.join('\n');
}

function inputTable(inputs: InputHelp[]): string | false {
  const rows = inputs.map((input) => [nameOf(input), input.type, input.meaning]);
  return table(['Input', 'Type', 'Meaning'], rows);
}

function toolSection(name: ToolName): (string | false)[] {
  const { kind, actsWith, description } = tools[name];
  const inputs = describeInputs(name);
  const shared = inputs.filter(({ isShared }) => isShared).map(nameOf);
  return [
    `## ${name}`,
    `${description.replace(/<\w+>|(?<= )\*(?= )/g, '`$&`')} ${actsWith ? `Reads, except with \`${actsWith}\`.` : KINDS[kind]}`.trim(),
    inputTable(inputs.filter(({ isShared }) => !isShared)),
    shared.length > 0 && `[Shared inputs](#shared-inputs): ${shared.join(', ')}.`,
  ];
}

/** The facade imports parts of Playwright that only a bundle can resolve. */
async function scriptRows(): Promise<string[][]> {
  const { outputFiles } = await build({
    entryPoints: [at('host/src/script/facade/members.ts')],
    bundle: true,
    write: false,
    globalName: 'members',
    plugins: [playwrightParts(at(PLAYWRIGHT_BUNDLE))],
    logLevel: 'error',
  });
  const members: Record<string, string[]> = runInNewContext(`${outputFiles[0]?.text}; members.default`);
  return Object.entries(members).map(([owner, names]) => [owner, `\`${names.toSorted().join('`, `')}\``]);
}

const count = (number: number): string => number.toLocaleString('en-US');
const time = (ms: number): string => (ms < 120_000 ? `${ms / 1000} s` : `${ms / 60_000} minutes`);
const size = (bytes: number): string => `${count(bytes / limits.MiB)} MiB`;

const LIMIT_ROWS = [
  [
    'A reply',
    `${count(limits.REPLY_CHARS)} characters and ${count(limits.REPLY_TOKENS)} tokens, unless \`maxChars\` asks for more. With its pictures it has at most ${count(limits.REPLY_BYTES)} bytes, so a picture may come as a JPEG, or smaller.`,
  ],
  ['A request', `${size(limits.MAX_REQUEST_BYTES)} over HTTP, and ${size(limits.MAX_STDIO_REQUEST_BYTES)} over stdio.`],
  ['A call', `${time(limits.CALL_MS)}. An MCP client that asks for progress gets it meanwhile.`],
  ['HTTP sessions', `${limits.SESSIONS_PER_CREDENTIAL} for each token. An idle one gives way to a new one.`],
  [
    'An action',
    `It waits ${time(limits.USABLE_MS)} for its element. It then waits ${time(limits.SETTLE_MS)} for what it caused, twice that while answers keep coming, and ${time(limits.DOCUMENT_MS)} for a new page. A timer of more than ${time(limits.SETTLE_MS)} is neither waited for nor named.`,
  ],
  ['`wait_for`', `${time(limits.MCP_WAIT_FOR_MS)} over MCP, and ${time(limits.MAX_WAIT_FOR_MS)} from a shell.`],
  ['`evaluate`', `${time(limits.EVALUATE_MS)} for a promise.`],
  [
    'A script',
    `${time(limits.SCRIPT_MS.max)}, or ${time(limits.SCRIPT_MS.recorded)} in \`record\` and \`profile\`, and ${size(limits.SCRIPT_MEMORY_BYTES)} of memory. ${limits.RUNNING_SCRIPTS} scripts can run at once.`,
  ],
  ['`screenshot`', `A long page is cut into at most ${limits.MAX_TILES} pictures. In a file it is one picture.`],
  [
    '`console_logs`',
    `The last ${limits.CONSOLE_ENTRIES} messages of a tab, with ${count(limits.CONSOLE_ENTRY_CHARS)} characters of each.`,
  ],
  [
    '`network`',
    `The last ${count(limits.NETWORK_ENTRIES)} requests of a tab. A long body is cut, and \`path\` saves it whole.`,
  ],
  ['A source map', `${size(limits.MAX_SOURCE_MAP_BYTES)}.`],
  ['Mocks and logpoints', `${limits.MAX_MOCKS} mocks and ${limits.MAX_LOGPOINTS} logpoints in each tab.`],
  ['Identities', `${limits.MAX_IDENTITIES} open at once.`],
  ['`export_test`', `An agent's last ${limits.KEPT_STEPS} steps.`],
  [
    'An upload',
    `${size(limits.MAX_UPLOAD_BYTES)}. A folder may hold ${limits.MAX_FOLDER_FILES} files, and goes without its dot-files and links.`,
  ],
  ['A saved file', `${size(limits.MAX_OUTPUT_BYTES)}.`],
  [
    'Forwards',
    `${limits.FORWARDS_PER_SCOPE} for each workspace or remote, and as many for all other agents together. Each lasts at most ${time(limits.FORWARD_TTL_MS.max)}, and carries ${limits.FORWARD_CONNECTIONS} connections at once and ${size(limits.FORWARD_BYTES)} in all. A connection is closed after it has been idle for ${time(limits.FORWARD_IDLE_MS)}.`,
  ],
];

export async function toolsPage(): Promise<string> {
  const shared = TOOL_NAMES.flatMap(describeInputs).filter(({ isShared }) => isShared);
  const parts = [
    '# Tools',
    'This page has every tool, [what a script has](#what-a-script-has), and the [limits](#limits). `npm run docs` generates it from the source, and `tabwire call TOOL --help` prints the same for one tool.',
    'A boolean is false unless another default is given. "You" are the agent, and "your folder" is [its project\'s](run-many-agents.md#an-agents-folder). An action [waits for what it caused](drive-a-page.md#how-an-action-ends) and reports it.',
    '## Shared inputs',
    inputTable([...new Map(shared.map((input) => [input.name, { ...input, isRequired: false }])).values()]),
    ...TOOL_NAMES.flatMap(toolSection),
    '## What a script has',
    'These work as in Playwright, apart from [a few differences](check-a-change.md#how-it-differs-from-playwright). Any other method or option is refused by name. `not` goes before any matcher.',
    table(['Object', 'Has'], await scriptRows()),
    'The globals are `page`, `context`, `expect`, `tabwire`, `console`, the timers, `URL`, `URLSearchParams`, `Buffer`, `TextEncoder`, `TextDecoder`, `structuredClone`, `crypto.randomUUID`, and `NumberFormat`, `DateTimeFormat` and `Collator` of `Intl`.',
    '## Limits',
    'A reply that cuts something says how much, and how to get the rest.',
    table(['What', 'Limit'], LIMIT_ROWS),
  ];
  return formatMarkdown(parts.filter(Boolean).join('\n\n'));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) fs.writeFileSync(at('docs/tools.md'), await toolsPage());
