// What became of a prompt of Chrome's that an action raised.
import { PERMISSIONS } from '../../shared/prompts.ts';
import { permissionState, type RaisedPrompt } from '../cdp/prompts.ts';
import type { Effect } from '../model/step.ts';

/** Undefined for a permission that the site has, since Chrome then asks nothing. */
export async function promptEffect({ prompt, session, contextId }: RaisedPrompt): Promise<Effect | undefined> {
  if (prompt === 'print') return { kind: 'print skipped' };
  const permission = PERMISSIONS.find((name) => name === prompt);
  if (!permission) return { kind: 'prompt', prompt, denied: false };
  const state = await permissionState(session, contextId, permission);
  return state === 'prompt' || state === 'denied' ? { kind: 'prompt', prompt, denied: state === 'denied' } : undefined;
}
