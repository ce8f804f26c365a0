// What became of a prompt of Chrome's that an action raised.
import { ignore, within } from '../../../protocol/async.ts';
import { PERMISSIONS } from '../../shared/prompts.ts';
import type { RaisedPrompt } from '../cdp/prompts.ts';
import type { Effect } from '../model/step.ts';

const QUERY_MS = 1000;

/** Undefined for a permission that the site has, since Chrome then asks nothing. */
export async function promptEffect({ prompt, session, contextId }: RaisedPrompt): Promise<Effect | undefined> {
  if (prompt === 'print') return { kind: 'print skipped' };
  if (!PERMISSIONS.some((name) => name === prompt)) return { kind: 'prompt', prompt, denied: false };
  const expression = `navigator.permissions.query({ name: '${prompt}' }).then(({ state }) => state)`;
  const asked = session.send('Runtime.evaluate', { expression, contextId, awaitPromise: true, silent: true });
  const state: unknown = (await within(QUERY_MS, asked.catch(ignore)))?.result.value;
  return state === 'prompt' || state === 'denied' ? { kind: 'prompt', prompt, denied: state === 'denied' } : undefined;
}
