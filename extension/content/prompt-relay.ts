// Tells the worker of prompts, printing and downloads. It runs in every driven document, in a world that the page
// cannot reach. The page can forge the tracker's message, so only a known name is passed on.
import { PROMPT_BINDING, PROMPTS, type PromptReport } from '../shared/page-protocol.ts';
import { hear } from './world-channel.ts';

const world = globalThis as { relaysPrompts?: true; [PROMPT_BINDING]?(report: PromptReport): void };
const report = (what: PromptReport) => world[PROMPT_BINDING]?.(what);

// The script runs again each time that the debugger attaches.
if (!world.relaysPrompts) {
  world.relaysPrompts = true;
  hear('prompt', (name) => {
    const prompt = PROMPTS.find((known) => known === name);
    if (prompt) report(prompt);
  });
  globalThis.navigation?.addEventListener('navigate', ({ downloadRequest }) => {
    if (typeof downloadRequest === 'string') report('download');
  });
  addEventListener('beforeprint', ({ isTrusted }) => {
    if (!isTrusted) return;
    report('beforeprint');
    // Chrome does not always send `afterprint`. A timer runs as soon as the page does again.
    setTimeout(() => report('afterprint'));
  });
}
