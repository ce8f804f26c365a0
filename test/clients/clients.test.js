// Each real client gets the entry that Tabwire generates for it, and opens a page with it.
// Then the browser restarts, and the client opens another in the same conversation.
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { launch } from '../support/browser.ts';
import { useBrowser } from '../support/fixture.js';
import { cli } from '../support/processes.ts';
import { deadEnd, newUser, node22 } from './programs.js';
import { startScriptedModel } from './scripted-model.js';

const t = useBrowser();
const HEADING = /heading \\*"Reached/;
const HEADING_AFTER_RESTART = /heading \\*"Again/;
/** Longer than clients go on trying a broken event stream. */
const CLOSED_MS = 5000;
let model;

/** Slow enough for the answer to come as an event stream, with progress, where `initialize` and the list come as JSON. */
const firstInput = () => ({ url: `${t.site.page('<h1>Reached</h1>')}?ms=5500` });

async function inputAfter(calls) {
  if (calls === 0) return firstInput();
  const { env, profile, stop } = t.browser;
  await stop();
  await delay(CLOSED_MS);
  t.browser = await launch({ env, profile });
  return { url: t.site.page('<h1>Again</h1>') };
}

const CLAUDE_PROMPT = ['-p', 'Open the page.', '--allowedTools', 'mcp__tabwire__open_tab'];
const claudeEnv = () => ({
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  ANTHROPIC_BASE_URL: model.url,
  ANTHROPIC_API_KEY: 'none',
  ENABLE_TOOL_SEARCH: 'false',
});

beforeAll(async () => {
  model = await startScriptedModel(inputAfter);
});
afterAll(() => {
  model.close();
  deadEnd.close();
});

describe.each(['HTTP', 'stdio'])('over %s', (transport) => {
  /** A user whose config file holds `settings` and then gets the entry, pasted for HTTP or added by setup for stdio. */
  async function userOf(client, name, settings) {
    const user = newUser(t.browser.env.TABWIRE_HOME);
    const run = async (args) => {
      const { code, stdout, stderr } = await cli(args, { env: user.env });
      expect([code, stderr]).toEqual([0, '']);
      return stdout;
    };
    const own = settings(user);
    const entry = transport === 'HTTP' ? await run(['config', client]) : '';
    const file = user.write(
      name,
      typeof own === 'string' ? own + entry : JSON.stringify({ ...own, ...JSON.parse(entry || '{}') }),
    );
    if (transport === 'stdio') await run(['setup', '--profile', user.cwd, '--agent', client, '--workspaces']);
    return {
      ...user,
      file,
      output: async (name, args, env) =>
        Object.values(await user.start(name, args, env, { input: '' }).ended).join('\n'),
    };
  }

  test('Claude Code', async () => {
    const user = await userOf('claude-code', '.claude.json', ({ cwd }) => ({
      projects: { [cwd]: { hasTrustDialogAccepted: true } },
    }));
    const env = claudeEnv();
    expect(await user.output('claude', ['mcp', 'list'], env)).toMatch(/tabwire: .*Connected/);
    expect(await user.output('claude', CLAUDE_PROMPT, env)).toMatch(HEADING_AFTER_RESTART);
  });

  test.runIf(transport === 'stdio')('Claude Code in the home folder, where it is asked for its roots', async () => {
    const user = await userOf('claude-code', '.claude.json', () => ({}));
    const { stdout } = await user.start('claude', CLAUDE_PROMPT, claudeEnv(), { cwd: user.env.HOME, input: '' }).ended;
    expect(stdout).toMatch(HEADING_AFTER_RESTART);
  });

  test('Gemini CLI', async () => {
    const user = await userOf('gemini', '.gemini/settings.json', () => ({
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      security: { auth: { selectedType: 'gemini-api-key' } },
    }));
    user.write('.gemini/trustedFolders.json', JSON.stringify({ [user.cwd]: 'TRUST_FOLDER' }));
    const env = { GOOGLE_GEMINI_BASE_URL: model.url, GEMINI_API_KEY: 'none' };
    expect(await user.output('gemini', ['mcp', 'list'], env)).toMatch(/tabwire: .*- Connected/);
    const args = ['--model', 'gemini-2.5-flash', '--allowed-tools', 'mcp_tabwire_open_tab', '-p', 'Open the page.'];
    expect(await user.output('gemini', args, env)).toMatch(HEADING_AFTER_RESTART);
  });

  test('Codex', async () => {
    const user = await userOf(
      'codex',
      '.codex/config.toml',
      () => 'check_for_update_on_startup = false\n[analytics]\nenabled = false\n',
    );
    const server = user.start('codex', ['app-server']);
    const send = (message) => server.child.stdin.write(`${JSON.stringify(message)}\n`);
    let lastId = 0;
    const ask = async (method, params) => {
      send({ id: ++lastId, method, params });
      const { result, error } = JSON.parse(
        (await server.printed(new RegExp(`^\\{(?:"error".*)?"id":${lastId}\\b.*\\n`, 'm')))[0],
      );
      expect(error).toBeUndefined();
      return result;
    };
    try {
      await ask('initialize', { clientInfo: { name: 'test', version: '1' } });
      send({ method: 'initialized' });
      const { thread } = await ask('thread/start', { cwd: user.cwd });
      for (const [calls, heading] of [HEADING, HEADING_AFTER_RESTART].entries()) {
        const call = { threadId: thread.id, server: 'tabwire', tool: 'open_tab', arguments: await inputAfter(calls) };
        expect((await ask('mcpServer/tool/call', call)).content[0].text).toMatch(heading);
      }
    } finally {
      await server.stop();
    }
  });

  test('MCP Inspector', async () => {
    const user = await userOf('claude-code', '.claude.json', () => ({}));
    const call = ['--method', 'tools/call', '--tool-name', 'open_tab', '--tool-arg', `url=${firstInput().url}`];
    const env = { PATH: path.dirname(node22()) + path.delimiter + process.env.PATH };
    expect(
      await user.output('mcp-inspector', ['--cli', '--config', user.file, '--server', 'tabwire', ...call], env),
    ).toMatch(HEADING);
  });
});
