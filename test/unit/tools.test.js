import fs from 'node:fs';
import { countTokens } from 'gpt-tokenizer';
import { expect, test } from 'vitest';
import { toolsPage } from '../../scripts/tools-page.ts';
import { tabwireMcp } from '../support/agent.ts';
import { freshUser, scratch } from '../support/processes.ts';

test('the tool list stays within 4,500 tokens, and within what every client accepts', async () => {
  const agent = await tabwireMcp([], { cwd: scratch(), env: freshUser() });
  const { tools } = await agent.client.listTools();
  await agent.close();
  expect(countTokens(JSON.stringify(tools))).toBeLessThanOrEqual(4500);
  expect(JSON.stringify(tools)).not.toMatch(/\$ref|anyOf|oneOf|allOf|prefixItems/);
  expect(agent.client.getInstructions().length).toBeLessThan(2000);
});

test('docs/tools.md is current (npm run docs writes it)', () => {
  expect(fs.readFileSync(new URL('../../docs/tools.md', import.meta.url), 'utf8')).toBe(toolsPage());
});
