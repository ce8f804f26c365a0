// Hears of the prompts of Chrome's that a page raises. A page can fake these events, so they carry only a known name.
import { ignore, within } from '../../../protocol/async.ts';
import { type Permission, PROMPT_EVENT, PROMPTS, type Prompt } from '../../shared/prompts.ts';
import { Signal } from '../model/signal.ts';
import type { TabPlugin } from './plugins.ts';
import type { Session } from './session.ts';
import type { Tab } from './tab.ts';
import { INPUT_WORLD } from './user-input.ts';

const QUERY_MS = 1000;
const BINDING = 'tabwirePrompt';
/** Chrome does not always send `afterprint`. A timer runs as soon as the page does again. */
const LISTEN = `if (!globalThis.hearsPrompts) {
  globalThis.hearsPrompts = true;
  for (const name of ${JSON.stringify(PROMPTS)}) addEventListener('${PROMPT_EVENT}' + name, () => globalThis.${BINDING}?.(name));
  globalThis.navigation?.addEventListener('navigate', (event) => typeof event.downloadRequest === 'string' && globalThis.${BINDING}?.('download'));
  addEventListener('beforeprint', (event) => {
    if (!event.isTrusted) return;
    globalThis.${BINDING}?.('beforeprint');
    setTimeout(() => globalThis.${BINDING}?.('afterprint'));
  });
}`;

export interface RaisedPrompt {
  prompt: Prompt;
  session: Session;
  /** A world of ours in the frame that asked. */
  contextId: number;
}

/** `granted`, `denied` or `prompt`, if the page answers. */
export async function permissionState(
  session: Session,
  contextId: number,
  name: Permission | 'loopback-network' | 'local-network',
): Promise<unknown> {
  const expression = `navigator.permissions.query({ name: '${name}' }).then(({ state }) => state)`;
  const asked = session.send('Runtime.evaluate', { expression, contextId, awaitPromise: true, silent: true });
  return (await within(QUERY_MS, asked.catch(ignore)))?.result.value;
}

export class Prompts implements TabPlugin {
  readonly name = 'prompts';
  readonly raised = new Signal<[RaisedPrompt]>();
  /** A link with `download` was followed. From the second on, Chrome asks the user first. */
  readonly downloadAsked = new Signal();

  constructor(tab: Tab) {
    tab.connection.on('Runtime.bindingCalled', ({ name, payload, executionContextId: contextId }, session) => {
      if (name !== BINDING) return;
      const prompt = PROMPTS.find((known) => known === payload);
      if (payload === 'download') this.downloadAsked.emit();
      else if (!prompt) tab.isPrinting = payload === 'beforeprint';
      // The tracker takes any loading document for an action's doing, but this one was the user's.
      else if (prompt === 'print' && !tab.agentIsActing)
        session.post('Runtime.evaluate', { expression: 'print()', contextId });
      else this.raised.emit({ prompt, session, contextId });
    });
    tab.connection.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) tab.isPrinting = false;
    });
  }

  apply(session: Session): void {
    if (session.kind === 'worker') return;
    session.post('Runtime.addBinding', { name: BINDING, executionContextName: INPUT_WORLD });
    const script = { source: LISTEN, worldName: INPUT_WORLD, runImmediately: true };
    session.post('Page.addScriptToEvaluateOnNewDocument', script);
  }
}
