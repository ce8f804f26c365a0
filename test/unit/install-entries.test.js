// What agents are installed with: the skill, the plugin, server.json, and the options page's command and links.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { inputsOf } from '../../host/src/shell/inputs.ts';
import { claudeCommand, cursorLink, vscodeLink } from '../../protocol/clients.ts';
import { parseToolArgs } from '../../protocol/tool-input.ts';
import { TOOL_NAMES } from '../../protocol/tools.ts';
import { ROOT } from '../support/processes.ts';

const read = (file) => fs.readFileSync(path.join(ROOT, file), 'utf8');
const wordsOf = (line) =>
  line.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));

test('every call in the skill is one that its tool takes, and only the tools for forwards and closing are left out', () => {
  const skill = read('skills/tabwire/SKILL.md');
  const lines = [
    ...skill.matchAll(/^tabwire call (.*?)(?: <<.*)?$/gm),
    ...skill.replace(/```[^`]*```/g, '').matchAll(/`([^`]+)`/g),
  ];
  const calls = lines
    .map(([, line]) => wordsOf(line).filter((word) => word !== '--help'))
    .filter(([first]) => first !== 'tabwire');
  for (const [tool, ...words] of calls) {
    expect(TOOL_NAMES).toContain(tool);
    const { steps = [] } = parseToolArgs(tool, inputsOf(words));
    for (const step of steps) parseToolArgs(step.tool, step.args);
  }
  const untaught = TOOL_NAMES.filter((name) => !calls.some(([tool]) => tool === name));
  expect(untaught.filter((name) => !/forward|close_tab/.test(name))).toEqual([]);
});

test('the plugin and server.json are packed, and name this version of this package', () => {
  const [own, plugin, server] = ['package.json', '.claude-plugin/plugin.json', 'server.json'].map((file) =>
    JSON.parse(read(file)),
  );
  expect(own.files).toEqual(expect.arrayContaining(['skills', '.claude-plugin', 'server.json']));
  expect([plugin.version, plugin.mcpServers.tabwire.args[0].split('}/')[1]]).toEqual([own.version, own.bin.tabwire]);
  expect(server).toMatchObject({
    name: own.mcpName,
    version: own.version,
    packages: [{ identifier: own.name, version: own.version }],
  });
});

test("the store's listing has a reason for each of the extension's permissions", () => {
  const { permissions, host_permissions: hosts } = JSON.parse(read('manifests/extension.json'));
  const explained = [
    ...read('store/listing.md')
      .split('## Permissions')[1]
      .matchAll(/^\| `(.*?)`/gm),
  ].map(([, name]) => name);
  expect(explained.sort()).toEqual([...permissions, ...hosts].sort());
});

test('links and the command carry a path with odd characters unharmed', () => {
  const program = "/home/R&D 李's $HOME+(x)/tabwire";
  const connection = { command: [program, 'mcp'] };
  const config = new URL(cursorLink(connection)).searchParams.get('config');
  expect(JSON.parse(Buffer.from(config, 'base64')).command).toBe(program);
  expect(JSON.parse(decodeURIComponent(vscodeLink(connection).split('?')[1]))).toEqual({
    name: 'tabwire',
    type: 'stdio',
    command: program,
    args: ['mcp'],
  });
  const heard = execFileSync('sh', ['-c', `claude() { printf '%s\\n' "$@"; }; ${claudeCommand(connection, false)}`]);
  expect(`${heard}`.split('\n').slice(-4)).toEqual(['--', program, 'mcp', '']);
  expect(claudeCommand({ command: ['C:\\R&D\\node.exe', 'mcp'] }, true)).toMatch(
    / tabwire "--" "C:\\R&D\\node\.exe" mcp$/,
  );
});
