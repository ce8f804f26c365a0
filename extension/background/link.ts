// Keeps the native port to the host open while the bridge is on.
import * as z from 'zod';
import { joinChunks } from '../../protocol/chunks.ts';
import { messageOf, TabwireError } from '../../protocol/errors.ts';
import { HOST_NAME, VERSION } from '../../protocol/identity.ts';
import { type Handlers, Peer } from '../../protocol/rpc.ts';
import { extensionMethods, hostMethods } from '../../protocol/wire.ts';
import { SETTINGS_FORMAT, settings } from '../shared/settings.ts';
import type { Problem } from '../shared/ui.ts';
import { type HostPeer, link } from './host.ts';
import { recorderReady } from './journal/recorder.ts';
import { disconnectProblem, NEWER_SETTINGS, servingProblem, versionProblem } from './link-problems.ts';
import { Signal, stateChanged } from './signal.ts';

const FIRST_RETRY_MS = 200;
const LAST_RETRY_MS = 20_000;
/** Wakes the worker if Chrome has stopped it, since its timers and its port end with it. */
const ALARM = 'reconnect';
/** Chrome allows an extension from the store no more than one in 30 s. */
const ALARM_SECONDS = chrome.runtime.getManifest().update_url ? 30 : 3;

export const linkUp = new Signal();
export const linkDown = new Signal();

async function profileId(): Promise<string> {
  const stored = z.uuid().safeParse((await chrome.storage.local.get('profileId')).profileId);
  const id = stored.data ?? crypto.randomUUID();
  if (!stored.success) await chrome.storage.local.set({ profileId: id });
  return id;
}

function browserName(): string {
  const { userAgentData } = navigator as { userAgentData?: { brands: { brand: string }[] } };
  const brands = userAgentData?.brands.map(({ brand }) => brand).join() ?? '';
  return /Edge|Brave|Opera|Vivaldi|Chrome/.exec(brands)?.[0].toLowerCase() ?? 'chromium';
}

export class Link {
  readonly #handlers: Handlers<typeof extensionMethods>;
  #port: chrome.runtime.Port | undefined;
  #retryTimer: ReturnType<typeof setTimeout> | undefined;
  #retryMs = FIRST_RETRY_MS;

  constructor(handlers: Handlers<typeof extensionMethods>) {
    this.#handlers = handlers;
  }

  /** Connects or disconnects, as the toggle says. */
  follow(): void {
    clearTimeout(this.#retryTimer);
    if (!settings.enabled || settings.format > SETTINGS_FORMAT) {
      void chrome.alarms.clear(ALARM);
      this.#drop(settings.enabled ? NEWER_SETTINGS : undefined);
    } else if (!this.#port) {
      void chrome.alarms.create(ALARM, { periodInMinutes: ALARM_SECONDS / 60 });
      this.#connect();
    }
  }

  #connect(): void {
    const port = chrome.runtime.connectNative(HOST_NAME);
    const peer = new Peer({
      local: extensionMethods,
      remote: hostMethods,
      handlers: this.#handlers,
      send: (message) => port.postMessage(message),
    });
    this.#port = port;
    link.peer = peer;
    port.onMessage.addListener(joinChunks((message) => peer.receive(message)));
    port.onDisconnect.addListener(() => this.#fail(port, disconnectProblem(chrome.runtime.lastError?.message ?? '')));
    this.#greet(port, peer).catch((error: unknown) => this.#fail(port, servingProblem(messageOf(error))));
  }

  async #greet(port: chrome.runtime.Port, peer: HostPeer): Promise<void> {
    const { version } = await peer.request('hello', { version: VERSION });
    if (version !== VERSION) return this.#fail(port, versionProblem(version));
    await recorderReady();
    const endpoint = await peer.request('serve', { profileId: await profileId(), browser: browserName() });
    Object.assign(link, { endpoint, problem: undefined });
    this.#retryMs = FIRST_RETRY_MS;
    linkUp.emit();
    stateChanged.emit();
  }

  #fail(port: chrome.runtime.Port, problem: Problem): void {
    if (port !== this.#port) return;
    this.#drop(problem);
    this.#retryTimer = setTimeout(() => this.follow(), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 2, LAST_RETRY_MS);
  }

  #drop(problem: Problem | undefined): void {
    const port = this.#port;
    this.#port = undefined;
    link.peer?.close(new TabwireError('The link to the host broke.'));
    port?.disconnect();
    Object.assign(link, { peer: undefined, endpoint: undefined, problem });
    if (port) linkDown.emit();
    stateChanged.emit();
  }
}
