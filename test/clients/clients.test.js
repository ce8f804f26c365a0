// Each real client gets the entry that Tabwire generates for it, and opens a page with it.
// Then the browser restarts, and the client opens another in the same conversation.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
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

async function inputAfterRestart() {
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

const CODEX_PROMPT = ['exec', '--skip-git-repo-check', 'Open the page.'];
const codexConfig = (url) => `check_for_update_on_startup = false
model = "scripted"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "${url}"
[analytics]
enabled = false
`;

beforeAll(async () => {
  model = await startScriptedModel([firstInput, inputAfterRestart].map((input) => ({ tool: 'open_tab', input })));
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

  /** `settings` go at the end of the file, where Tabwire's entry is. */
  async function codexExec({ url }, settings) {
    const user = await userOf('codex', '.codex/config.toml', () => codexConfig(url));
    fs.appendFileSync(user.file, settings);
    const { stdout, stderr } = await user.start('codex', CODEX_PROMPT, {}, { input: '' }).ended;
    expect(stdout, stderr).toMatch(/^\[/);
    return JSON.parse(stdout).map((result) => JSON.stringify(result));
  }

  test('codex exec, with the setting that setup names', async () => {
    const [first, second] = await codexExec(model, 'default_tools_approval_mode = "approve"\n');
    expect(first).toMatch(HEADING);
    expect(second).toMatch(HEADING_AFTER_RESTART);
  });

  test.runIf(transport === 'HTTP')(
    'codex exec runs what only reads, and what the user has approved by name',
    async () => {
      await t.browser.user.opens(t.site.page('<h1>Reached</h1><script>console.log("logged here")</script>'));
      const tools = ['snapshot', 'console_logs', 'screenshot', 'network'];
      const looking = await startScriptedModel(tools.map((tool) => ({ tool, input: () => ({}) })));
      onTestFinished(looking.close);
      expect(await codexExec(looking, '[mcp_servers.tabwire.tools.screenshot]\napproval_mode = "approve"\n')).toEqual([
        expect.stringMatching(HEADING),
        expect.stringContaining('logged here'),
        expect.stringContaining('data:image/'),
        expect.stringContaining('approval'),
      ]);
    },
  );

  test('MCP Inspector', async () => {
    const user = await userOf('claude-code', '.claude.json', () => ({}));
    const call = ['--method', 'tools/call', '--tool-name', 'open_tab', '--tool-arg', `url=${firstInput().url}`];
    const env = { PATH: path.dirname(node22()) + path.delimiter + process.env.PATH };
    expect(
      await user.output('mcp-inspector', ['--cli', '--config', user.file, '--server', 'tabwire', ...call], env),
    ).toMatch(HEADING);
  });
});
