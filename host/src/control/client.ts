// The command line's end of a control connection to a host.
import { once } from 'node:events';
import net from 'node:net';
import { Backoff, delay, ignore, within } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { BUILD, compareVersions, VERSION, versionFix } from '../../../protocol/release.ts';
import type { Handlers, Peer } from '../../../protocol/rpc.ts';
import { installedBrowsers, thisSystem } from '../install/browsers.ts';
import { type Channel, peerOver, socketChannel } from '../net/channel.ts';
import { knownProfiles, lastMismatch } from '../state/browser-profile.ts';
import { agentMethods, controlMethods } from './methods.ts';
import { type RunningHost, runningHosts } from './running-hosts.ts';

const HELLO_MS = 5000;
/** The extension starts a new host within moments of losing one. */
const RESTART_MS = 4500;

export interface HostConnection {
  peer: Peer<typeof agentMethods, typeof controlMethods>;
  channel: Channel;
}

export class NoHost extends TabwireError {}

const refuse = () => Promise.reject(new Error('This connection offers no files.'));
const NO_FILES = { readUploads: refuse, checkOutput: refuse, writeOutput: refuse };

export async function handshake(
  channel: Channel,
  secret?: string,
  files: Handlers<typeof agentMethods> = NO_FILES,
): Promise<HostConnection> {
  const peer = peerOver(channel, agentMethods, controlMethods, files);
  const answer = await within(HELLO_MS, peer.request('hello', { secret })).catch(ignore);
  // A local command must be the host's own build. A remote one, which sends no secret, was built elsewhere, so the same
  // version will do.
  if (secret ? answer?.build === BUILD : answer?.version === VERSION) return { peer, channel };
  channel.close();
  if (!answer) throw new NoHost('The host does not answer. Switch Tabwire off and on in its options page.');
  const order = compareVersions(answer.version, VERSION);
  const fix =
    order < 0
      ? 'Update the browser\'s side: run "tabwire setup" there with the newer Tabwire, then reload the extension.'
      : order > 0
        ? 'Update this command, and restart the agent.'
        : 'Run "tabwire setup" with the newer of the two, and restart the agent.';
  throw new TabwireError(
    `The versions differ: this command is ${BUILD} and the browser's host is ${answer.build ?? answer.version}. ${fix}`,
  );
}

export async function connectTo(host: RunningHost, files?: Handlers<typeof agentMethods>): Promise<HostConnection> {
  const socket = net.connect(host.socket);
  const channel = socketChannel(socket);
  await once(socket, 'connect').catch(() => Promise.reject(new NoHost('The host has gone.')));
  return handshake(channel, host.secret, files);
}

function whyNoHost(wanted: string | undefined): string {
  const others = runningHosts().map(({ name }) => name);
  const mismatch = lastMismatch();
  if (mismatch && others.length === 0) {
    const { extension, host } = mismatch;
    return `No browser is connected: the last one ran extension ${extension}, and the host is ${host}. Tell the user: ${versionFix(host, extension)}`;
  }
  if (wanted && others.length > 0) {
    return `The browser "${wanted}" is not running Tabwire now. Ask the user to start it, or choose another with --browser: ${others.join(', ')}. Loading the extension again gives a browser a new name.`;
  }
  if (knownProfiles().length === 0 && installedBrowsers(thisSystem()).length === 0) {
    return 'There is no browser on this machine. To use a remote one, such as the user\'s own, run "tabwire relay" here and start this server as "tabwire mcp --remote FILE" (see docs/work-remotely.md).';
  }
  return 'No browser is connected. Ask the user to open their browser and switch Tabwire on in its options page, then call again; "tabwire doctor" checks each step. If the browser is on another machine, use "tabwire mcp --remote FILE".';
}

/** Finds the host of one browser profile, and keeps to that profile from then on. */
export class LocalHost {
  readonly #files: Handlers<typeof agentMethods> | undefined;
  #name: string | undefined;
  #wasConnected = false;

  constructor(name: string | undefined, files?: Handlers<typeof agentMethods>) {
    this.#files = files;
    this.#name = name;
  }

  async connect(): Promise<HostConnection> {
    for (const deadline = Date.now() + (this.#wasConnected ? RESTART_MS : 0); ; await delay(50)) {
      for (const host of runningHosts().filter(({ name }) => !this.#name || name === this.#name)) {
        const connection = await connectTo(host, this.#files).catch((error: unknown) =>
          error instanceof NoHost ? undefined : Promise.reject(error),
        );
        if (!connection) continue;
        this.#name = host.name;
        this.#wasConnected = true;
        return connection;
      }
      if (Date.now() < deadline) continue;
      this.#wasConnected = false;
      throw new NoHost(whyNoHost(this.#name));
    }
  }
}

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/**
 * A connection that is made again whenever it breaks: in the background with back-off, and at once when it is needed.
 */
export class ReconnectingClient {
  readonly #connect: () => Promise<HostConnection>;
  readonly #backoff = new Backoff(FIRST_RETRY_MS, LAST_RETRY_MS);
  #current: Promise<HostConnection> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(connect: () => Promise<HostConnection>) {
    this.#connect = connect;
  }

  get(): Promise<HostConnection> {
    if (this.#current) return this.#current;
    clearTimeout(this.#timer);
    this.#current = this.#connect();
    this.#current
      .then((connection) => {
        this.#backoff.reset();
        return connection.channel.closed;
      }, ignore)
      .then(() => {
        this.#current = undefined;
        this.#timer = setTimeout(() => this.get().catch(ignore), this.#backoff.nextMs()).unref();
      });
    return this.#current;
  }
}
