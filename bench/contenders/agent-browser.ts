import fs from 'node:fs';
import type { Args } from '../../test/support/agent.ts';
import type { Step } from '../apps/app.ts';
import { type Contender, peerFile, refOnLine, startPeer } from './contender.ts';

/** Its actions wait for nothing, so each element that an earlier step brings is waited for first. */
function batchOf(steps: Step[]): string[][] {
  return steps.flatMap((step, index) => {
    const selector = 'click' in step ? step.click : step.into;
    const commands = [
      steps[index - 1]?.shows && ['wait', selector],
      steps[index - 1]?.slides && ['wait', '--fn', 'document.getAnimations().length === 0'],
      'click' in step ? ['click', selector] : ['fill', selector, step.type],
      'submit' in step && ['press', 'Enter'],
      (step.loadsDocument || step.mustWait) && step.shows && ['wait', '--text', step.shows],
      step.loadsDocument && ['wait', '--load', 'load'],
      step.read && ['wait', step.read.from],
      step.read && ['get', 'text', step.read.from],
    ];
    return commands.filter((command) => Array.isArray(command));
  });
}

export async function agentBrowser(): Promise<Contender> {
  const command = peerFile(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
  fs.chmodSync(command, 0o755);
  const peer = await startPeer((port) => ({
    command,
    args: ['mcp', '--tools', 'all'],
    env: { AGENT_BROWSER_CDP: port, DO_NOT_TRACK: '1' },
  }));
  const call = (tool: string, args?: Args) => peer.call(`agent_browser_${tool}`, args);
  const snapshot = () => call('snapshot', { interactive: false });
  const withPage = async (reply: string) => ({ text: reply + (await snapshot()) });
  return {
    ...peer,
    call,
    open: (url) => call('open', { url }),
    snapshot,
    refOf: (page, name) => `@${refOnLine(page, `button "${name}"`, /ref=(\w+)/)}`,
    targetOf: async (selector) => selector,
    click: (selector) => call('click', { selector }).then(withPage),
    async type(selector, text, submit) {
      const filled = await call('fill', { selector, text });
      return withPage(submit ? filled + (await call('press', { key: 'Enter' })) : filled);
    },
    waitFor: (text) => call('wait_for_text', { text }).then(withPage),
    async script(steps) {
      const commands = batchOf(steps);
      const reply = await call('batch', { commands, bail: true, omitCommand: true });
      const rows: { index: number; result: { text: string } }[] = JSON.parse(reply);
      const values = rows.filter(({ index }) => commands[index]?.[0] === 'get').map(({ result }) => result.text);
      return { values, calls: [{ code: JSON.stringify(commands), reply }] };
    },
    evaluate: (script) => call('eval', { script }),
    screenshot: () => call('screenshot'),
    stop: () => call('close').finally(peer.stop),
  };
}
