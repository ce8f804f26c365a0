// The user's hands on the browser, through its debugging port and behind Tabwire's back.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import type { BrowserContext } from 'playwright-core';
import { WebSocket } from 'ws';
import { until } from './wait.ts';

export const EXTENSION = 'chrome-extension://igobocmhlnaknlbbpojlaakfheeackkc';

const STARTING = 'the worker is starting';

/** The text of a call, to be run elsewhere. tsx writes `__name` into a function that has named functions in it. */
export function callText<Args extends unknown[]>(work: (...args: Args) => unknown, ...args: Args): string {
  return `{ const __name = (named) => named; (${work})(...${JSON.stringify(args)}) }`;
}

type Commands = ProtocolMapping.Commands;
export type Send = <Name extends keyof Commands>(
  method: Name,
  params?: Commands[Name]['paramsType'][0],
  sessionId?: string,
) => Promise<Commands[Name]['returnType']>;
export type User = Awaited<ReturnType<typeof userOf>>;
export type Windows = BrowserContext;
export type { Page } from 'playwright-core';

export async function userOf(profile: string) {
  const file = path.join(profile, 'DevToolsActivePort');
  const [port, socketPath] = await until(
    'the debugging port',
    () => fs.existsSync(file) && /(\d+)\n(.+)/.exec(fs.readFileSync(file, 'utf8'))?.slice(1),
  );
  const socket = new WebSocket(`ws://127.0.0.1:${port}${socketPath}`);
  await once(socket, 'open');
  const waiting = new Map<number, (result: never, error?: { message: string }) => void>();
  const heard = new Map<string, unknown[]>();
  let lastId = 0;
  socket.on('error', () => {});
  socket.on('message', (data) => {
    const { id, result, error, method, params } = JSON.parse(data.toString());
    heard.get(method)?.push(params);
    waiting.get(id)?.(result as never, error);
  });

  const send: Send = (method, params, sessionId) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, (result, error) =>
        error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result),
      );
      socket.send(JSON.stringify({ id: lastId, method, params, sessionId }));
    });
  const target = (urlPart: string) =>
    until(`a target at ${urlPart}`, async () =>
      (await send('Target.getTargets')).targetInfos.findLast(({ url }) => url.includes(urlPart)),
    );

  /** Attaches only for the moment, so that the page or worker is otherwise left as it is. */
  async function within<Result>(urlPart: string, work: (send: Send) => Promise<Result>): Promise<Result> {
    const { sessionId } = await send('Target.attachToTarget', {
      targetId: (await target(urlPart)).targetId,
      flatten: true,
    });
    try {
      return await work((method, params) => send(method, params, sessionId));
    } finally {
      await send('Target.detachFromTarget', { sessionId }).catch(() => {});
    }
  }

  const evaluate = <Value>(urlPart: string, expression: string): Promise<Value> =>
    within(urlPart, async (command) => {
      const { result, exceptionDetails } = await command('Runtime.evaluate', {
        expression,
        awaitPromise: true,
        returnByValue: true,
        userGesture: true,
      });
      if (exceptionDetails) throw new Error(result.description);
      return result.value;
    });
  async function inWorker<Args extends unknown[], Value>(
    work: (...args: Args) => Value,
    ...args: Args
  ): Promise<Awaited<Value>> {
    const worker = `${EXTENSION}/background.js`;
    // A worker that is starting is listed before it has the extension's APIs.
    const call = `if (!self.chrome?.runtime) '${STARTING}'; else ${callText(work, ...args)}`;
    const { value } = await until('the worker', async () => {
      const answer = await evaluate<Awaited<Value>>(worker, call);
      return answer !== STARTING && { value: answer };
    });
    return value;
  }

  return {
    send,
    target,
    within,
    evaluate,
    inWorker,
    /** A list that fills with these events from now on. */
    hears: (event: string) => heard.set(event, []).get(event),
    /** Gives the tab's id once it has loaded `endUrl`. */
    async opens(url: string, endUrl = url, withinMs?: number): Promise<number> {
      const { id = -1 } = await inWorker((address) => chrome.tabs.create({ url: address }), url);
      await until(
        'the tab to load',
        async () => {
          const tab = await inWorker((tabId) => chrome.tabs.get(tabId), id);
          return tab.status === 'complete' && tab.url === endUrl;
        },
        withinMs,
      );
      return id;
    },
    async clicks(urlPart: string, selector: string) {
      const box = await evaluate<DOMRect>(
        urlPart,
        `document.querySelector('${selector}').getBoundingClientRect().toJSON()`,
      );
      const press = { x: box.x + box.width / 2, y: box.y + box.height / 2, button: 'left', clickCount: 1 } as const;
      await within(urlPart, (command) =>
        Promise.all(
          (['mousePressed', 'mouseReleased'] as const).map((type) =>
            command('Input.dispatchMouseEvent', { type, ...press }),
          ),
        ),
      );
    },
    types: (urlPart: string, text: string) =>
      within(urlPart, async (command) => {
        for (const key of text) {
          await command('Input.dispatchKeyEvent', { type: 'keyDown', key, text: key });
          await command('Input.dispatchKeyEvent', { type: 'keyUp', key });
        }
      }),
    activeTab: () => inWorker(async () => (await chrome.tabs.query({ active: true, lastFocusedWindow: true }))[0]?.id),
    /** Stores what the options page would. The page itself is tested by clicks elsewhere. */
    sets: (settings: Record<string, unknown>) =>
      inWorker((change) => chrome.storage.local.set(change).then(() => chrome.storage.local.get()), settings),
    /** Playwright attaches to every tab and changes how they behave, so only tests of our own pages use it. */
    async playwright(): Promise<Windows> {
      const { chromium } = await import('playwright-core');
      const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
      return browser.contexts()[0] as Windows;
    },
    leaves: () => socket.terminate(),
  };
}
