// Notes, behind the back of the tool that is measured, when a text first shows in the page.
import { callText, type Send } from '../../test/support/user.ts';
import { until } from '../../test/support/wait.ts';

/** Runs in the page, and in each later document. Reading `innerText` lays the page out, so that is left until last. */
function watch(text: string): void {
  const look = () => {
    const { body } = document;
    // biome-ignore lint/performance/useDomNodeTextContent: hidden text must not count.
    if (!body?.textContent.includes(text) || !body.innerText.includes(text)) return;
    Object.assign(window, { shownAt: Date.now() });
    observer.disconnect();
  };
  const observer = new MutationObserver(look);
  Object.assign(window, { shownAt: 0 });
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  look();
}

export async function valueIn<Value>(send: Send, expression: string): Promise<Value | undefined> {
  const answer = await send('Runtime.evaluate', { expression, returnByValue: true }).catch(() => undefined);
  return answer?.result.value;
}

/** Call before the action. The function that it gives waits for the text, and tells when it came. */
export async function startOutcomeClock(send: Send, text: string): Promise<() => Promise<number>> {
  const source = callText(watch, text);
  await send('Page.enable');
  const { identifier } = await send('Page.addScriptToEvaluateOnNewDocument', { source });
  await valueIn(send, source);
  const shownAt = () => valueIn<number>(send, 'window.shownAt');
  if (await shownAt()) throw new Error(`"${text}" is there before its step.`);
  return () =>
    until(`"${text}"`, shownAt).finally(() => send('Page.removeScriptToEvaluateOnNewDocument', { identifier }));
}
