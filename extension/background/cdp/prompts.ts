// Hears of the prompts that a page makes Chrome show, and of printing and downloads, from `content/prompt-relay.ts`.
import { ignore, within } from '../../../protocol/async.ts';
import relaySource from '../../content/prompt-relay.ts?source';
import { type Permission, PROMPT_BINDING, PROMPTS, type Prompt } from '../../shared/page-protocol.ts';
import { Signal } from '../model/signal.ts';
import { evaluate, expression } from './page-functions.ts';
import type { TabPlugin } from './plugins.ts';
import type { Session } from './session.ts';
import type { Tab } from './tab.ts';
import { LISTENER_WORLD } from './user-input.ts';

const QUERY_MS = 1000;

export interface RaisedPrompt {
  prompt: Prompt;
  session: Session;
  /** Of Tabwire's world in the frame that asked. */
  contextId: number;
}

/** Undefined if the page does not answer. */
export async function permissionState(
  session: Session,
  contextId: number,
  name: Permission | 'loopback-network' | 'local-network',
): Promise<PermissionState | undefined> {
  const query = async (name: string) => (await navigator.permissions.query({ name: name as PermissionName })).state;
  const asked = evaluate({ session }, expression(query, name), { contextId, silent: true });
  return (await within(QUERY_MS, asked.catch(ignore)))?.result.value;
}

export class Prompts implements TabPlugin {
  readonly name = 'prompts';
  readonly raised = new Signal<[RaisedPrompt]>();
  /** A link with `download` was followed. From the second on, Chrome asks the user first. */
  readonly downloadAsked = new Signal();

  constructor(tab: Tab) {
    tab.connection.on('Runtime.bindingCalled', ({ name, payload, executionContextId: contextId }, session) => {
      if (name !== PROMPT_BINDING) return;
      const prompt = PROMPTS.find((known) => known === payload);
      if (payload === 'download') this.downloadAsked.emit();
      else if (!prompt) tab.isPrinting = payload === 'beforeprint';
      // The tracker skips printing in any document that is loading. This load was the user's, so they get their dialog.
      else if (prompt === 'print' && !tab.agentIsActing)
        evaluate(
          { session },
          expression(() => print()),
          { contextId },
        ).catch(ignore);
      else this.raised.emit({ prompt, session, contextId });
    });
    tab.connection.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) tab.isPrinting = false;
    });
  }

  apply(session: Session): void {
    if (session.kind === 'worker') return;
    session.post('Runtime.addBinding', { name: PROMPT_BINDING, executionContextName: LISTENER_WORLD });
    const script = { source: relaySource, worldName: LISTENER_WORLD, runImmediately: true };
    session.post('Page.addScriptToEvaluateOnNewDocument', script);
  }
}
