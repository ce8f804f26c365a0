import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { addEntry, readEntry, removeEntry } from '../../host/src/clients/entries.ts';
import { configFiles } from '../../host/src/clients/locations.ts';
import { batchLauncher } from '../../host/src/install/batch-launcher.ts';
import { manifestFiles, registryKeys } from '../../host/src/install/registration.ts';
import { parseLsof } from '../../host/src/workspace/listening-ports.ts';
import { clientEntry } from '../../protocol/clients.ts';
import { scratch } from '../support/processes.ts';

const connection = { command: ['/opt/my tools/tabwire', 'mcp'] };
const ENTRY = { command: '/opt/my tools/tabwire', args: ['mcp'] };

function fileWith(content) {
  const file = path.join(scratch(), 'config');
  fs.writeFileSync(file, content);
  return file;
}

describe('an entry goes in, and comes out leaving every byte as it was', () => {
  test.each([
    ['gemini', 'an empty file', ''],
    ['gemini', 'only a comment', '// none yet'],
    ['gemini', 'an empty object', '{}'],
    ['gemini', 'one line', '{"mcpServers":{"other":{"url":"x"}},"big":12345678901234567890}'],
    [
      'gemini',
      'comments, trailing commas and tabs',
      '{ // mine\n\t/* a */ "mcpServers": { // servers\n\t\t"other": { "args": [1,], },\n\t},\n}\n',
    ],
    ['gemini', 'a byte-order mark and CRLF', '\uFEFF{\r\n    "mcpServers": {\r\n    }\r\n}\r\n'],
    ['gemini', 'an entry of the same name', '{ "mcpServers": { "tabwire": { "url": "old" } } }'],
    ['zed', 'other settings', '// Zed\n{\n  "theme": "One",\n}'],
    ['codex', 'an empty file', ''],
    [
      'codex',
      'comments, CRLF and no last line break',
      '\uFEFF# mine\r\nmodel = "x" # best\r\n[mcp_servers.other]\r\ncommand = "o"',
    ],
    [
      'codex',
      'a table of the same name',
      '[mcp_servers.tabwire]\nurl = "old"\n[mcp_servers.tabwire.http_headers]\nA = "b"\n\n# next\n[tui]\nx = 1\n',
    ],
  ])('%s: %s', (client, _, content) => {
    const file = fileWith(content);
    fs.chmodSync(file, 0o640);
    const edit = addEntry(client, file, connection, addEntry(client, file, { command: ['earlier'] }));
    expect({ ...readEntry(client, file) }).toEqual(ENTRY);
    if (content.includes('\r\n')) expect(fs.readFileSync(file, 'utf8')).not.toMatch(/[^\r]\n/);
    removeEntry(edit);
    expect([fs.readFileSync(file, 'utf8'), fs.statSync(file).mode & 0o777]).toEqual([content, 0o640]);
  });
});

describe("the user's own keys and comments in the entry stay", () => {
  test.each([
    [
      'gemini',
      '{ "mcpServers": { "tabwire": {\n  "command": "old", // mine\n  "args": ["mcp"],\n  "env": { "A": "b" },\n  /* slow */ "timeout": 60,\n  "autoApprove": ["snapshot"]\n} } }',
      (text) => text.replace('"old"', '"/opt/my tools/tabwire"'),
    ],
    [
      'codex',
      '[mcp_servers.tabwire]\ncommand = "o#ld" # mine\nargs = [\n  "mcp",\n  "--all-tabs",\n]\n# slow\ntool_timeout_sec = 60.0\n\n[mcp_servers.tabwire.env]\ncommand = "b"\n[tui]\nx = 1\n',
      (text) => text.replace('"o#ld"', '"/opt/my tools/tabwire"').replace(/\[\n[^\]]*\]/, '["mcp"]'),
    ],
  ])('%s', (client, content, expected) => {
    const file = fileWith(content);
    const edit = addEntry(client, file, connection, addEntry(client, file, connection));
    expect(fs.readFileSync(file, 'utf8')).toBe(expected(content));
    removeEntry(edit);
    expect(fs.readFileSync(file, 'utf8')).toBe(content);
  });

  test.each([
    ['gemini', '{"mcpServers":{"tabwire":{"type":"http","url":"u","timeout":5,"headers":{"Authorization":"t"}}}}'],
    ['codex', '[mcp_servers.tabwire]\nurl = "u"\ntimeout = 5\nhttp_headers.Authorization = "t"'],
  ])('%s: when an HTTP entry becomes stdio', (client, content) => {
    const file = fileWith(content);
    addEntry(client, file, connection);
    expect({ ...readEntry(client, file) }).toEqual({ ...ENTRY, timeout: 5 });
  });

  test.each([true, false])('and go with the entry when it is removed (set up again: %s)', (again) => {
    const file = fileWith('model = "x"\n');
    const edit = addEntry('codex', file, connection);
    fs.appendFileSync(file, '[mcp_servers.tabwire.env]\nA = "b"\n');
    removeEntry(again ? addEntry('codex', file, connection, edit) : edit);
    expect(fs.readFileSync(file, 'utf8').trim()).toBe('model = "x"');
  });
});

test('a symlink stays one, and a file that was made is removed', () => {
  const [target, link, made] = [fileWith('{}'), path.join(scratch(), 'link'), path.join(scratch(), 'new')];
  fs.symlinkSync(target, link);
  addEntry('gemini', link, connection);
  expect([fs.lstatSync(link).isSymbolicLink(), readEntry('gemini', target)]).toEqual([true, ENTRY]);
  removeEntry(addEntry('gemini', made, connection));
  expect(fs.existsSync(made)).toBe(false);
});

test("after the client has rewritten the file, only our entry is taken out of the user's later work", () => {
  const file = fileWith('{}');
  const edit = addEntry('gemini', file, connection);
  fs.writeFileSync(file, `{ "mcpServers": {\n "new": {}, // keep\n "tabwire": ${JSON.stringify(ENTRY)}\n} }`);
  removeEntry(edit);
  expect(fs.readFileSync(file, 'utf8')).toBe('{ "mcpServers": {\n "new": {} // keep\n} }');
});

test.each([
  ['gemini', '{\n  "a": 1\n  "b": 2\n}', /line 3: comma expected/],
  ['gemini', '{\n"mcpServers": []}', /line 2: "mcpServers" is not an object/],
  ['gemini', Buffer.from('\uFEFF{}', 'utf16le'), /not UTF-8/],
  ['codex', '[mcp_servers]\ntabwire = { command = "o" }\n', /cannot be changed safely/],
  ['codex', 'a = 1\nb = \n', /line 2/],
  ['codex', 'mcp_servers = { other = { command = "o" } }\n', /cannot be added to safely/],
])('a %s file that cannot be edited is left untouched: %j', (client, content, cause) => {
  const file = fileWith(content);
  expect(() => addEntry(client, file, connection)).toThrow(cause);
  expect(fs.readFileSync(file)).toEqual(Buffer.from(content));
});

describe('other systems', () => {
  const mac = { platform: 'darwin', home: '/Users/ann', env: {} };

  test('macOS locations', () => {
    expect(manifestFiles(['brave'], mac).map((file) => /Support\/(.*)\/Native/.exec(file)[1])).toEqual([
      'BraveSoftware/Brave-Browser',
      'Google/Chrome',
    ]);
    expect(['vscode', 'zed'].flatMap((client) => configFiles(client, mac))).toEqual([
      '/Users/ann/Library/Application Support/Code/User/mcp.json',
      '/Users/ann/.config/zed/settings.json',
    ]);
  });

  test("macOS's list of listeners", () => {
    expect(parseLsof('p12\ncnode\nf3\nn*:5173\nf4\nn[::1]:24678\np13\ncruby\n')).toEqual([
      { pid: '12', command: 'node', names: ['*:5173', '[::1]:24678'] },
      { pid: '13', command: 'ruby', names: [] },
    ]);
  });

  test("Windows' registry keys and launcher", () => {
    expect(registryKeys(['chrome', 'brave', 'edge']).map((key) => key.split('\\Native')[0])).toEqual([
      'HKCU\\Software\\Google\\Chrome',
      'HKCU\\Software\\Microsoft\\Edge',
    ]);
    const home = 'C:\\Users\\José 王\\.tabwire';
    const launcher = (node) => batchLauncher({ folder: `${home}\\bin`, node, home, script: `${home}\\app\\a.cjs` });
    const plain = launcher('C:\\100% node\\node.exe');
    expect(plain).toMatch(/^@echo off\r\n[ -~\r\n]*C:\\100%% node[ -~\r\n]*%~dp0\.\.\\app\\a\.cjs[ -~\r\n]*$/);
    expect(plain).not.toContain('chcp');
    expect(launcher('D:\\节点\\node.exe')).toMatch(/chcp 65001[\s\S]*节点[\s\S]*chcp %TABWIRE_CODE_PAGE%/);
  });
});

test('each client is given the project and the address in the way that it takes them', () => {
  const argsOf = (client, ...options) => clientEntry(client, { command: ['tabwire', 'mcp', ...options] }).args;
  expect(argsOf('cursor', '--all-tabs').join(' ')).toMatch(/^mcp --all-tabs --workspace \$\{workspaceFolder\}$/);
  expect(argsOf('cursor', '--workspace=/app')).toEqual(['mcp', '--workspace=/app']);
  expect(argsOf('vscode')).toEqual(['mcp']);
  const keysOf = (client) => Object.keys(clientEntry(client, { url: 'http://127.0.0.1:7390/mcp', token: 't' }));
  expect(['windsurf', 'devin'].map(keysOf)).toEqual([
    ['serverUrl', 'headers'],
    ['url', 'headers'],
  ]);
});
