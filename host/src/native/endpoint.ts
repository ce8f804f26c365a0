import type { Server } from 'node:http';
import { ALL_TABS, type Endpoint } from '../../../protocol/wire.ts';
import type { Credentials } from '../http/credentials.ts';
import { listenOnFreePort } from '../http/ports.ts';
import { selfCommand } from '../install/launcher.ts';
import { digest, newSecret } from '../secrets.ts';
import { log } from '../state/log.ts';
import { mcpUrl, type Profile, saveProfile } from '../state/profile.ts';

/** A profile's port and main token. */
export class MainEndpoint {
  readonly port: number;
  readonly #profile: Profile;
  readonly #credentials: Credentials;
  readonly #changed: (endpoint: Endpoint) => void;
  #revoke = (): void => {};

  private constructor(port: number, profile: Profile, credentials: Credentials, changed: (endpoint: Endpoint) => void) {
    this.port = port;
    this.#profile = profile;
    this.#credentials = credentials;
    this.#changed = changed;
  }

  static async open(
    server: Server,
    profile: Profile,
    credentials: Credentials,
    changed: (endpoint: Endpoint) => void,
  ): Promise<MainEndpoint> {
    const port = await listenOnFreePort(server, profile.port);
    log(`listening on port ${port}`);
    const endpoint = new MainEndpoint(port, profile, credentials, changed);
    // Whoever holds the old port may have been sent the token.
    const moved = profile.port !== undefined && profile.port !== port;
    endpoint.#apply(moved ? { port, token: newSecret(), moved } : { port });
    return endpoint;
  }

  describe(): Endpoint {
    const { token, name, moved } = this.#profile;
    return { url: mcpUrl(this.port), token, name, moved, command: selfCommand() };
  }

  newToken(): void {
    this.#apply({ token: newSecret() });
    log('token replaced');
    this.#changed(this.describe());
  }

  /** A client came with the current token, so the user has caught up with a moved port. */
  noteUse(): void {
    if (!this.#profile.moved) return;
    this.#profile.moved = false;
    saveProfile(this.#profile);
    this.#changed(this.describe());
  }

  #apply(change: Partial<Profile>): void {
    saveProfile({ ...this.#profile, ...change });
    Object.assign(this.#profile, change);
    this.#revoke();
    this.#revoke = this.#credentials.grant('/mcp', digest(this.#profile.token), ALL_TABS);
  }
}
