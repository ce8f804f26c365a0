import { agentBrowser } from './agent-browser.ts';
import type { Contender } from './contender.ts';
import { devtools } from './devtools.ts';
import { playwright } from './playwright.ts';
import { tabwire } from './tabwire.ts';

const CONTENDERS = {
  Tabwire: tabwire,
  'Playwright MCP': playwright,
  'chrome-devtools-mcp': devtools,
  'agent-browser': agentBrowser,
};

export type ContenderName = keyof typeof CONTENDERS;
export const CONTENDER_NAMES = Object.keys(CONTENDERS) as ContenderName[];

/** Gives the tool a browser of its own for this work. */
export async function withContender<Result>(name: ContenderName, work: (tool: Contender) => Promise<Result>) {
  console.error(`measuring ${name}`);
  const tool = await CONTENDERS[name]();
  return work(tool).finally(tool.stop);
}
