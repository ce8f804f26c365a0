import type { Server } from 'node:http';
import { ALL_TABS, type Endpoint } from '../../../protocol/wire.ts';
import { digest, newSecret } from '../crypto.ts';
import type { Credentials } from '../http/credentials.ts';
import { stdioConnection } from '../install/launcher.ts';
import { listenOnFreePort } from '../net/listen.ts';
import { type BrowserProfile, mcpUrl, saveProfile } from '../state/browser-profile.ts';
import { log } from '../state/log.ts';

/** A profile's port and main token. */
export class MainEndpoint {
  readonly #profile: BrowserProfile;
  readonly #credentials: Credentials;
  readonly #changed: (endpoint: Endpoint) => void;
  #revoke = (): void => {};

  constructor(profile: BrowserProfile, credentials: Credentials, changed: (endpoint: Endpoint) => void) {
    this.#profile = profile;
    this.#credentials = credentials;
    this.#changed = changed;
  }

  async listen(server: Server): Promise<void> {
    const lastUsed = this.#profile.port;
    const port = await listenOnFreePort(server, lastUsed);
    log(`listening on port ${port}`);
    // Whoever holds the old port may have been sent the token.
    const moved = lastUsed !== undefined && lastUsed !== port;
    this.#apply(moved ? { port, token: newSecret(), moved } : { port });
  }

  get port(): number {
    return this.#profile.port ?? 0;
  }

  get id(): string {
    return this.#profile.id;
  }

  describe(): Endpoint {
    const { token, name, moved } = this.#profile;
    return { url: mcpUrl(this.port), token, name, moved, ...stdioConnection() };
  }

  newToken(): void {
    this.#apply({ token: newSecret() });
    log('token replaced');
    this.#changed(this.describe());
  }

  /** A client came with the current token, so the user has updated its config since the port moved. */
  noteUse(): void {
    if (!this.#profile.moved) return;
    this.#profile.moved = false;
    saveProfile(this.#profile);
    this.#changed(this.describe());
  }

  #apply(change: Partial<BrowserProfile>): void {
    saveProfile({ ...this.#profile, ...change });
    Object.assign(this.#profile, change);
    this.#revoke();
    this.#revoke = this.#credentials.grant('/mcp', digest(this.#profile.token), ALL_TABS);
  }
}
