import fs from 'node:fs';
import path from 'node:path';
import type { Args } from '../../test/support/agent.ts';
import type { Step } from '../apps/app.ts';
import { type Contender, peerFile, quote, refOnLine, startPeer, valuesIn } from './contender.ts';

const LINK = /\[Snapshot\]\((.+?)\)/;

/** Locators wait for their element and actions for a new document, so `waits` adds one only where that is not enough. */
export function playwrightCode(steps: Step[], { waits }: { waits: boolean }): string {
  const at = (selector: string) => `await page.locator(${quote(selector)})`;
  const lines = steps.flatMap((step) => [
    'click' in step ? `${at(step.click)}.click();` : `${at(step.into)}.fill(${quote(step.type)});`,
    'submit' in step && `${at(step.into)}.press("Enter");`,
    waits && step.loadsDocument && 'await page.waitForLoadState();',
    waits && step.mustWait && `${at(`text=${step.shows} >> visible=true`)}.first().waitFor();`,
    step.read && `values.push(${at(step.read.from)}.innerText());`,
  ]);
  return ['async (page) => {', 'const values = [];', ...lines.filter(Boolean), 'return values;', '}'].join('\n');
}

export async function playwright(): Promise<Contender> {
  const program = peerFile('@playwright/mcp/cli.js');
  const peer = await startPeer((port) => ({ args: [program, '--cdp-endpoint', `http://127.0.0.1:${port}`] }));
  const { call, folder } = peer;
  const withLinkedPage = (reply: string) =>
    reply.replace(LINK, (_, file) => fs.readFileSync(path.resolve(folder, file), 'utf8'));
  const snapshot = () => call('browser_snapshot').then(withLinkedPage);
  const act = async (tool: string, args: Args) => {
    const unlinked = await call(tool, args);
    // Typing without Enter links to no snapshot.
    return { unlinked, text: LINK.test(unlinked) ? withLinkedPage(unlinked) : unlinked + (await snapshot()) };
  };
  return {
    ...peer,
    open: (url) => call('browser_navigate', { url }),
    snapshot,
    refOf: (page, name) => refOnLine(page, `button "${name}"`, /\[ref=(\w+)\]/),
    targetOf: async (selector) => selector,
    click: (target) => act('browser_click', { target }),
    type: (target, text, submit) => act('browser_type', { target, text, submit }),
    waitFor: (text) => act('browser_wait_for', { text }),
    async script(steps) {
      const code = playwrightCode(steps, { waits: true });
      const reply = await call('browser_run_code_unsafe', { code });
      return { values: valuesIn(reply), calls: [{ code, reply }] };
    },
    evaluate: (expression) => call('browser_evaluate', { function: `() => ${expression}` }),
    screenshot: () => call('browser_take_screenshot'),
  };
}
