import { type Args, refIn } from '../../test/support/agent.ts';
import { launch } from '../../test/support/browser.ts';
import { scratch } from '../../test/support/processes.ts';
import { type Contender, valuesIn } from './contender.ts';
import { playwrightCode } from './playwright.ts';

export async function tabwire(): Promise<Contender> {
  const [browser, folder] = [await launch(), scratch()];
  const agent = await browser.agentIn(folder);
  async function call(tool: string, args?: Args) {
    const { text, longTask, isError } = await agent.raw(tool, args);
    if (isError) throw new Error(`${tool} failed:\n${text}`);
    return longTask ? `${text}\n${longTask}` : text;
  }
  const replyTo = async (tool: string, args: Args) => {
    const text = await call(tool, args);
    return { text, isUnfinished: /^still running: /m.test(text) };
  };
  const element = (target: string) => ({ [/^e\d+$/.test(target) ? 'ref' : 'selector']: target });
  await call('open_tab', { url: 'about:blank' });
  return {
    user: browser.user,
    folder,
    call,
    open: (url) => call('navigate', { url }),
    snapshot: () => call('snapshot'),
    refOf: (page, name) => refIn(page, name),
    targetOf: async (selector) => selector,
    click: (target) => replyTo('click', element(target)),
    type: (target, text, submit) => replyTo('type', { ...element(target), text, submit, clear: true }),
    waitFor: (text, { isUnfinished }) => replyTo('wait_for', isUnfinished ? {} : { text }),
    async script(steps) {
      // The tool's description tells an agent to write no waits.
      const code = playwrightCode(steps, { waits: false });
      const first = await replyTo('script', { code });
      const calls = [{ code, reply: first.text }];
      if (first.isUnfinished) calls.push({ code: '', reply: await call('wait_for') });
      return { values: valuesIn(first.text), calls };
    },
    evaluate: (expression) => call('evaluate', { expression }),
    screenshot: () => call('screenshot'),
    stop: browser.stop,
  };
}
