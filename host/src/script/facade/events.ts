// Turns what the worker tells of a tab into the objects that Playwright gives to listeners.
import type { PageEvent } from '../../../../protocol/script.ts';
import { type Files, filesOf, pageOfTab } from './address.ts';
import { bytesOf, textOf } from './bytes.ts';
import { frameOf } from './frame.ts';
import type { Options } from './link.ts';
import { Exchange, Response } from './network.ts';
import { refusingOthers } from './refusals.ts';
import { addListening, Events, type Predicate, type SandboxTab } from './tab.ts';

type Event<Name> = PageEvent & { name: Name };

const REMEMBERED_REQUESTS = 5000;
const exchanges = new Map<string, Exchange>();

/** Each request has one object, whichever tells of it first: a route, an event or a navigation. */
export function exchangeOf(tab: SandboxTab, state: Event<'request'>['request']): Exchange {
  const known = exchanges.get(state.id);
  if (known) return known;
  const exchange = new Exchange(tab, state);
  exchange.redirectedFrom = exchanges.get(state.redirectedFrom ?? '');
  if (exchange.redirectedFrom) exchange.redirectedFrom.redirectedTo = exchange;
  exchanges.set(state.id, exchange);
  if (exchanges.size > REMEMBERED_REQUESTS) exchanges.delete(exchanges.keys().next().value ?? '');
  return exchange;
}

/** Turns each property into a method, since Playwright has `download.url()` and not `download.url`. */
function withGetters(owner: string, tab: SandboxTab, facts: object, methods: object = {}): object {
  const getters = Object.entries(facts).map(([name, value]) => [name, () => value]);
  const common = { page: () => pageOfTab.get(tab), toJSON: () => facts };
  return refusingOthers(owner, { ...Object.fromEntries(getters), ...common, ...methods });
}

function dialogOf(tab: SandboxTab, { name: _, ...facts }: Event<'dialog'>): object {
  return withGetters('dialog', tab, facts, {
    accept: (text?: string) => tab.ask('dialog.accept', 'answerDialog', { accept: true, text }),
    dismiss: () => tab.ask('dialog.dismiss', 'answerDialog', { accept: false }),
  });
}

function downloadOf(tab: SandboxTab, { name: _, downloadId, ...facts }: Event<'download'>): object {
  type Outcome = { failure: string | null; path: string };
  const outcome = (method: string) =>
    tab.ask<Outcome>(`download.${method}`, 'download', { downloadId, give: 'outcome' });
  const content = (saveAs?: string) => tab.ask<string>('download', 'download', { downloadId, give: 'content', saveAs });
  return withGetters('download', tab, facts, {
    failure: async () => (await outcome('failure')).failure,
    path: async () => (await outcome('path')).path,
    saveAs: async (path: string) => void (await content(path)),
    text: async () => textOf(await content()),
    async createReadStream() {
      const chunk = bytesOf(await content());
      const stream = refusingOthers('stream', {
        async *[Symbol.asyncIterator]() {
          yield chunk;
        },
        toArray: async () => [chunk],
        on(name: string, listener: (chunk?: Uint8Array) => void): object {
          if (name === 'data') queueMicrotask(() => listener(chunk));
          else if (name !== 'error') setTimeout(listener);
          return stream;
        },
      });
      return stream;
    },
  });
}

const sockets = new Map<string, Events>();

/** Only of the sockets that open while the script runs, as in Playwright. */
export function onSocketEvent(tab: SandboxTab, { socketId, kind, text }: Event<'socket'>): void {
  if (kind !== 'open') {
    sockets.get(socketId)?.emit(kind, { payload: text });
    if (kind === 'close') sockets.delete(socketId);
    return;
  }
  const events = new Events();
  sockets.set(socketId, events);
  const socket = withGetters(
    'webSocket',
    tab,
    { url: text },
    {
      isClosed: () => !sockets.has(socketId),
      waitForEvent: (name: string, options?: Predicate) =>
        tab.waitForEvent('webSocket.waitForEvent', name, options, { events }),
    },
  );
  addListening(socket, 'A socket', ['framesent', 'framereceived', 'close'], events);
  tab.events.emit('websocket', socket);
}

/** Undefined for the end of a request whose start the script has not seen. */
export function payloadOf(tab: SandboxTab, event: Exclude<PageEvent, { name: 'state' | 'route' | 'socket' }>): unknown {
  switch (event.name) {
    case 'load':
    case 'domcontentloaded':
      return pageOfTab.get(tab);
    case 'framenavigated':
      return frameOf(tab, event.frameId);
    case 'request':
      return exchangeOf(tab, event.request).request;
    case 'response': {
      const exchange = exchanges.get(event.requestId);
      exchange?.update({ response: new Response(exchange, event.response) });
      return exchange?.response;
    }
    case 'requestfinished':
    case 'requestfailed':
      exchanges.get(event.requestId)?.update({ ending: event });
      return exchanges.get(event.requestId)?.request;
    case 'console': {
      const { type, text, location } = event;
      return withGetters('message', tab, { type, text, location }, { toString: () => text });
    }
    case 'pageerror':
      return Object.assign(new Error(event.error.message), { name: event.error.name, stack: event.error.stack });
    case 'dialog':
      return dialogOf(tab, event);
    case 'download':
      return downloadOf(tab, event);
    case 'filechooser': {
      const setFiles = (files: Files, options?: Options) =>
        tab.ask('fileChooser.setFiles', 'setInputFiles', filesOf(files), options);
      return withGetters('fileChooser', tab, { isMultiple: event.isMultiple }, { setFiles });
    }
  }
}
