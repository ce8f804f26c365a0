// All forwards of a host.
import { randomBytes } from 'node:crypto';
import { TabwireError } from '../../../protocol/errors.ts';
import { forwardHostname } from '../../../protocol/forwards.ts';
import { FORWARD_TTL_MS, FORWARDS_PER_SCOPE } from '../../../protocol/limits.ts';
import type { MethodParams } from '../../../protocol/rpc.ts';
import type { ForwardInfo, hostMethods } from '../../../protocol/wire.ts';
import { digest, newSecret } from '../crypto.ts';
import type { Credentials } from '../http/credentials.ts';
import { pathOf } from '../http/refusals.ts';
import type { Upgrade } from '../http/server.ts';
import { accept, type PinnedAddress, withPath } from '../net/websocket.ts';
import type { Capability } from './agent-end.ts';
import { Forward } from './browser-end.ts';
import { openListeners } from './listener.ts';
import { MAX_PACKET_BYTES } from './packets.ts';

/** So that `list_forwards` can say why one ended. */
const KEPT_ENDED = 20;

export class Forwards {
  readonly #forwards = new Map<string, Forward>();
  readonly #credentials: Credentials;
  readonly #changed: () => void;

  constructor(credentials: Credentials, changed: () => void) {
    this.#credentials = credentials;
    this.#changed = changed;
  }

  get all(): ForwardInfo[] {
    return [...this.#forwards.values()].map((forward) => forward.info);
  }

  get live(): ForwardInfo[] {
    return this.all.filter(({ state }) => state !== 'ended');
  }

  /** `hostAddress` is where the agent reaches this host. */
  async create(
    params: MethodParams<typeof hostMethods, 'createForward'>,
    hostAddress: PinnedAddress,
    reserved: number[],
  ): Promise<{ forward: ForwardInfo; capability: string }> {
    const {
      scope,
      browserPort,
      targetPort,
      browserHost = '127.0.0.1',
      targetHost = '127.0.0.1',
      ttlMs = FORWARD_TTL_MS.default,
    } = params;
    if (reserved.includes(browserPort))
      throw new TabwireError(`Port ${browserPort} is one of Tabwire's own. Choose another browserPort.`);
    const listeners = await openListeners(browserHost, browserPort);
    if (this.live.filter((other) => other.scope.id === scope.id).length >= FORWARDS_PER_SCOPE) {
      for (const listener of listeners) listener.close();
      throw new TabwireError(`You have ${FORWARDS_PER_SCOPE} forwards, which is the limit. End one with stop_forward.`);
    }
    const id = `f${randomBytes(5).toString('hex')}`;
    const token = newSecret();
    const spend = this.#credentials.grant(`/forward/${id}`, digest(token), scope);
    const info: ForwardInfo = {
      id,
      scope,
      hostname: forwardHostname(digest(`forwards of ${scope.kind} ${scope.id}`)),
      browserHost,
      browserPort,
      targetHost,
      targetPort,
      expiresAt: Date.now() + ttlMs,
      state: 'waiting',
      bytes: 0,
      connections: 0,
    };
    const forward = new Forward(info, listeners, () => {
      spend();
      this.#changed();
    });
    this.#forwards.set(id, forward);
    for (const old of this.all.filter(({ state }) => state === 'ended').slice(0, -KEPT_ENDED))
      this.#forwards.delete(old.id);
    this.#changed();
    const { url, ...trust } = withPath(hostAddress, `/forward/${id}`);
    const capability: Capability = {
      id,
      url: url.replace(/^http/, 'ws'),
      ...trust,
      token,
      targetHost,
      targetPort,
      browserPort,
    };
    return { forward: forward.info, capability: JSON.stringify(capability) };
  }

  stop(ends: (forward: ForwardInfo) => boolean, reason: string): void {
    for (const forward of this.#forwards.values()) if (ends(forward.info)) forward.end(reason);
  }

  readonly upgrade: Upgrade = (_, request, socket, head) => {
    const forward = this.#forwards.get(pathOf(request).split('/')[2] ?? '');
    accept(request, socket, head, MAX_PACKET_BYTES, (webSocket) =>
      forward?.info.state === 'waiting' ? forward.join(webSocket) : webSocket.terminate(),
    );
  };
}
