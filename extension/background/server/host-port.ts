import browser from 'webextension-polyfill';
import * as z from 'zod';
import { Backoff } from '../../../protocol/async.ts';
import { joinChunks } from '../../../protocol/chunks.ts';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { BUILD, EXTENSION_ID, HOST_NAME, versionFix } from '../../../protocol/release.ts';
import { type Handlers, Peer } from '../../../protocol/rpc.ts';
import { extensionMethods, hostMethods } from '../../../protocol/wire.ts';
import { writeStoredState } from '../../shared/stored-state.ts';
import type { Problem } from '../../shared/ui-messages.ts';
import type { HostPeer } from '../browser/host.ts';
import { reloadIfReplaced } from '../browser/reload.ts';
import { Signal } from '../model/signal.ts';
import type { WorkerParts } from './worker-parts.ts';

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 20_000;
/** Wakes the worker if Chrome has stopped it, since its timers and its port end with it. */
const ALARM = 'reconnect';
/** Chrome allows an extension from the store no more than one alarm in 30 s. */
const ALARM_SECONDS = browser.runtime.getManifest().update_url ? 30 : 3;

async function profileId(): Promise<string> {
  const stored = z.uuid().safeParse((await browser.storage.local.get('profileId')).profileId);
  const id = stored.data ?? crypto.randomUUID();
  if (!stored.success) await writeStoredState({ profileId: id });
  return id;
}

function browserName(): string {
  const { userAgentData } = navigator as { userAgentData?: { brands: { brand: string }[] } };
  const brands = userAgentData?.brands.map(({ brand }) => brand).join() ?? '';
  return /Edge|Brave|Opera|Vivaldi|Chrome/.exec(brands)?.[0].toLowerCase() ?? 'chromium';
}

/** `reason` is Chrome's own message. */
function disconnectProblem(reason: string): Problem {
  const setup =
    browser.runtime.id === EXTENSION_ID ? 'tabwire setup' : `tabwire setup --extension-id ${browser.runtime.id}`;
  if (/not found/.test(reason)) {
    return {
      title: "Tabwire's helper program, the host, is not registered with this browser.",
      fix: `Run "${setup}" in a terminal.`,
      more: `Add --profile with its folder if you start this browser with --user-data-dir. Snap and Flatpak browsers cannot start a host, nor can a managed one with NativeMessagingUserLevelHosts off in chrome://policy: ask its administrator.`,
    };
  }
  if (/administrator/.test(reason)) {
    return {
      title: "This browser's policy forbids the host.",
      fix: `Ask its administrator to add ${HOST_NAME} to NativeMessagingAllowlist, or use a browser that is not managed.`,
    };
  }
  if (/forbidden/.test(reason))
    return {
      title: 'The host does not accept this copy of the extension.',
      fix: `Run "${setup}" in a terminal.`,
    };
  return {
    title: 'The host has exited.',
    fix: 'Tabwire keeps trying. If this stays, run "tabwire doctor": most often the Node that ran setup is gone.',
  };
}

function versionProblem(hostVersion: string): Problem {
  return {
    title: `The versions differ: the extension is ${BUILD} and the host is ${hostVersion}.`,
    fix: versionFix(hostVersion, BUILD),
  };
}

function servingProblem(error: unknown): Problem {
  const noPort = error instanceof TabwireError && error.code === 'no-free-port';
  return { title: noPort ? 'There is no free port.' : 'The host cannot serve.', fix: messageOf(error) };
}

const NEWER_SETTINGS: Problem = {
  title: 'These settings were saved by a newer Tabwire.',
  fix: 'Update the extension. Until then Tabwire stays off, so that no rule of yours is overlooked.',
};

export class HostPort {
  readonly opened = new Signal();
  readonly closed = new Signal();
  readonly #worker: WorkerParts;
  readonly #handlers: Handlers<typeof extensionMethods>;
  readonly #backoff = new Backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS);
  #port: chrome.runtime.Port | undefined;
  #retryTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(worker: WorkerParts, handlers: Handlers<typeof extensionMethods>) {
    this.#worker = worker;
    this.#handlers = handlers;
  }

  /** Connects or disconnects, according to whether the user has Tabwire switched on. */
  follow(): void {
    const { settings, store } = this.#worker;
    clearTimeout(this.#retryTimer);
    // The alarm calls this too, so an update is noticed within seconds.
    void reloadIfReplaced();
    if (!settings.enabled) {
      void browser.alarms.clear(ALARM);
      this.#drop(store.isNewer ? NEWER_SETTINGS : undefined);
    } else if (!this.#port) {
      void browser.alarms.create(ALARM, { periodInMinutes: ALARM_SECONDS / 60 });
      this.#connect();
    }
  }

  #connect(): void {
    const port = browser.runtime.connectNative(HOST_NAME);
    const peer = new Peer({
      local: extensionMethods,
      remote: hostMethods,
      handlers: this.#handlers,
      send: (message) => port.postMessage(message),
    });
    this.#port = port;
    this.#worker.host.peer = peer;
    port.onMessage.addListener(joinChunks((message) => peer.receive(message)));
    port.onDisconnect.addListener(() => this.#fail(port, disconnectProblem(browser.runtime.lastError?.message ?? '')));
    this.#greet(port, peer).catch((error: unknown) => this.#fail(port, servingProblem(error)));
  }

  async #greet(port: chrome.runtime.Port, peer: HostPeer): Promise<void> {
    const { host, recorder, uiChanged } = this.#worker;
    const { version } = await peer.request('hello', { version: BUILD });
    if (version !== BUILD) return this.#fail(port, versionProblem(version));
    await recorder.ready;
    host.endpoint = await peer.request('serve', { profileId: await profileId(), browser: browserName() });
    host.problem = undefined;
    this.#backoff.reset();
    this.opened.emit();
    uiChanged.emit();
  }

  #fail(port: chrome.runtime.Port, problem: Problem): void {
    if (port !== this.#port) return;
    this.#drop(problem);
    this.#retryTimer = setTimeout(() => this.follow(), this.#backoff.nextMs());
  }

  #drop(problem: Problem | undefined): void {
    const { host, uiChanged } = this.#worker;
    const port = this.#port;
    this.#port = undefined;
    host.peer?.close(new TabwireError('The connection to the host broke.'));
    port?.disconnect();
    Object.assign(host, { peer: undefined, endpoint: undefined, problem });
    if (port) this.closed.emit();
    uiChanged.emit();
  }
}
