// Claude Code itself judges the packed plugin with its skill, and the command that the options page gives.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { claudeCommand } from '../../protocol/clients.ts';
import { CLI, ROOT, scratch, start } from '../support/processes.ts';
import { deadEnd, newUser, programPath } from './programs.js';

const QUIET = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };

afterAll(() => deadEnd.close());

/** Claude Code starts servers only in a folder that its user trusts. */
function trustingUser() {
  const user = newUser(scratch());
  user.write('.claude.json', JSON.stringify({ projects: { [user.cwd]: { hasTrustDialogAccepted: true } } }));
  return user;
}

async function claude(user, ...args) {
  const { code, stdout, stderr } = await user.start('claude', args, QUIET, { input: '' }).ended;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

test('the packed plugin is valid, installs with its skill, and its server connects', async () => {
  const [user, folder] = [trustingUser(), scratch()];
  const [tarball] =
    `${execFileSync(process.execPath, ['--import', 'tsx', 'scripts/package.ts', '--no-zip', folder], { cwd: ROOT })}`.split(
      '\n',
    );
  execFileSync('tar', ['-xf', tarball], { cwd: folder });
  const root = path.join(folder, 'package');
  for (const part of ['.claude-plugin/plugin.json', '.claude-plugin/marketplace.json', 'skills'])
    expect(await claude(user, 'plugin', 'validate', '--strict', path.join(root, part))).toContain('Validation passed');
  await claude(user, 'plugin', 'marketplace', 'add', root);
  await claude(user, 'plugin', 'install', 'tabwire@tabwire');
  expect(await claude(user, 'plugin', 'details', 'tabwire')).toMatch(/Skills \(1\)/);
  expect(await claude(user, 'mcp', 'list')).toMatch(/plugin:tabwire.*Connected/);
});

test("the options page's command adds a server that connects", async () => {
  const user = trustingUser();
  const command = claudeCommand(
    { command: [process.execPath, CLI, 'mcp', '--all-tabs'], env: { TABWIRE_HOME: scratch('my state') } },
    false,
  );
  const env = { ...user.env, ...QUIET, PATH: `${path.dirname(programPath('claude'))}:${user.env.PATH}` };
  expect((await start('sh', ['-c', command], { env, cwd: user.cwd, input: '' }).ended).code).toBe(0);
  expect(await claude(user, 'mcp', 'list')).toMatch(/tabwire: .*Connected/);
});
