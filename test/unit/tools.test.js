import fs from 'node:fs';
import path from 'node:path';
import { countTokens } from 'gpt-tokenizer';
import { expect, test } from 'vitest';
import { describeInputs, MEANINGS } from '../../protocol/input-meanings.ts';
import { TOOL_NAMES } from '../../protocol/tools.ts';
import { toolsPage } from '../../scripts/tools-page.ts';
import { tabwireMcp } from '../support/agent.ts';
import { cli, freshUser, ROOT, scratch } from '../support/processes.ts';

test('the tool list stays within 4,500 tokens, and within what every client accepts', async () => {
  const agent = await tabwireMcp([], { cwd: scratch(), env: freshUser() });
  const { tools } = await agent.client.listTools();
  await agent.close();
  expect(countTokens(JSON.stringify(tools))).toBeLessThanOrEqual(4500);
  expect(JSON.stringify(tools)).not.toMatch(/\$ref|anyOf|oneOf|allOf|prefixItems/);
  expect(agent.client.getInstructions().length).toBeLessThan(2000);
});

test('docs/tools.md is current (npm run docs writes it)', async () => {
  expect(fs.readFileSync(new URL('../../docs/tools.md', import.meta.url), 'utf8')).toBe(await toolsPage());
});

test('every input of every tool has a meaning, and none is left of an input that has gone', () => {
  for (const tool of TOOL_NAMES) {
    const inputs = describeInputs(tool);
    for (const { name, meaning } of inputs) expect(meaning, `${tool} ${name}`).toMatch(/^[^|\n]+\.$/);
    expect(inputs.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(MEANINGS[tool])));
  }
});

test("a tool's help gives each input's meaning and default, with no browser", async () => {
  const { code, stdout } = await cli(['call', 'network', '--help'], { env: freshUser() });
  expect(code).toBe(0);
  expect(stdout).toMatch(/^ {2}limit +1 to 1000\n +How many of the latest to list\. Default: 50\.$/m);
  expect(stdout).toMatch(/^ {2}tabId +integer\n +A tab from list_tabs/m);
});

test('the meanings are in neither the extension nor the file that a plain call runs', () => {
  const holdsThem = (file) => fs.readFileSync(file, 'utf8').includes(MEANINGS.click.button);
  const scripts = fs.readdirSync(path.join(ROOT, 'dist'), { recursive: true }).filter((name) => /\.c?js$/.test(name));
  expect(scripts.filter((name) => holdsThem(path.join(ROOT, 'dist', name)))).toEqual([path.join('host', 'cli.cjs')]);
});
