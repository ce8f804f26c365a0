import type { Args } from '../../test/support/agent.ts';
import type { Step } from '../apps/app.ts';
import { type Contender, peerFile, quote, refOnLine, type ScriptRun, startPeer, valuesIn } from './contender.ts';

const UID = /uid=(\S+)/;

const FIND = `const find = async (selector, text) => {
  for (let tries = 0; tries < 500; tries++) {
    const found = document.querySelector(selector);
    if (found?.checkVisibility() && (!text || found.innerText.includes(text))) return found;
    await new Promise((done) => setTimeout(done, 10));
  }
  throw new Error("No " + selector);
};`;
const FILL = `const fill = (field, text) => {
  field.blur();
  field.focus();
  field.select();
  document.execCommand("insertText", false, text);
  return field;
};`;

/**
 * It has neither scripts nor batches. The nearest is a function that runs in the page, whose clicks are not a user's
 * and which ends with its document, so a task takes one function for each document.
 */
function pageFunctions(steps: Step[]): string[] {
  const at = (selector: string) => `await find(${quote(selector)})`;
  const documents: string[][] = [[]];
  const add = (line: string) => documents.at(-1)?.push(line);
  for (const step of steps) {
    if ('click' in step) add(`(${at(step.click)}).click();`);
    else add(`fill(${at(step.into)}, ${quote(step.type)})${step.submit ? '.form.requestSubmit()' : ''};`);
    if (step.loadsDocument) documents.push([]);
    if (step.mustWait) add(`await find("body", ${quote(step.shows ?? '')});`);
    if (step.read) add(`values.push((${at(step.read.from)}).innerText);`);
  }
  return documents.map((lines) => {
    const helpers = lines.some((line) => line.startsWith('fill(')) ? [FIND, FILL] : [FIND];
    return ['async () => {', ...helpers, 'const values = [];', ...lines, 'return values;', '}'].join('\n');
  });
}

export async function devtools(): Promise<Contender> {
  const program = peerFile('.bin/chrome-devtools-mcp');
  const peer = await startPeer((port) => ({
    args: [program, '--browserUrl', `http://127.0.0.1:${port}`, '--no-performance-crux', '--no-usage-statistics'],
    env: { CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1', CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' },
  }));
  await peer.call('list_pages');
  const call = (tool: string, args?: Args) => peer.call(tool, { pageId: 1, ...args });
  const read = (expression: string) =>
    call('evaluate_script', { function: `() => ${expression}`, waitForStableDom: false });
  return {
    ...peer,
    call,
    open: (url) => call('navigate_page', { url }),
    snapshot: () => call('take_snapshot'),
    refOf: (page, name) => refOnLine(page, `button "${name}"`, UID),
    /** It takes no selector, so the element is marked for one snapshot. */
    async targetOf(selector) {
      const element = `document.querySelector(${quote(selector)})`;
      await read(`${element}.setAttribute('aria-roledescription', 'next target')`);
      const page = await call('take_snapshot', { verbose: true });
      await read(`${element}.removeAttribute('aria-roledescription')`);
      return refOnLine(page, 'next target', UID);
    },
    click: async (uid) => ({ text: await call('click', { uid, includeSnapshot: true }) }),
    async type(uid, value, submit) {
      const text = await call('fill', { uid, value, includeSnapshot: !submit });
      return { text: submit ? text + (await call('press_key', { key: 'Enter', includeSnapshot: true })) : text };
    },
    waitFor: async (text) => ({ text: await call('wait_for', { text: [text], visible: true }) }),
    async script(steps) {
      const calls: ScriptRun['calls'] = [];
      for (const code of pageFunctions(steps))
        calls.push({ code, reply: await call('evaluate_script', { function: code }) });
      return { values: calls.flatMap(({ reply }) => valuesIn(reply)), calls };
    },
    evaluate: read,
    screenshot: () => call('take_screenshot'),
  };
}
