// The tokens that the HTTP server accepts, each for one path and one scope.
import { setMaxListeners } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Scope } from '../../../protocol/wire.ts';
import { matchesDigest } from '../crypto.ts';

export interface Credential {
  scope: Scope;
  tokenDigest: string;
  /** Aborts when the credential ends, and with it everything that it let in. */
  revoked: AbortSignal;
}

interface GrantedCredential extends Credential {
  path: string;
}

export function bearerToken(request: IncomingMessage): string {
  return /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '';
}

/** Which token opens which path. */
export class Credentials {
  readonly #grants = new Set<GrantedCredential>();

  /** Returns the function that revokes it. */
  grant(path: string, tokenDigest: string, scope: Scope): () => void {
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    const grant = { path, tokenDigest, scope, revoked: controller.signal };
    this.#grants.add(grant);
    return () => {
      this.#grants.delete(grant);
      controller.abort();
    };
  }

  /** The paths that one scope's credentials open. */
  grantsOf(scopeId: string): { path: string; tokenDigest: string }[] {
    return [...this.#grants]
      .filter(({ scope }) => scope.id === scopeId)
      .map(({ path, tokenDigest }) => ({ path, tokenDigest }));
  }

  /** When a valid token is sent to a path that does not exist, this gives the MCP path that it does open. */
  pathMeant(path: string, token: string): string | undefined {
    const grants = [...this.#grants];
    if (grants.some((grant) => grant.path === path)) return undefined;
    return grants.find((grant) => grant.path.startsWith('/mcp') && matchesDigest(token, grant.tokenDigest))?.path;
  }

  check(path: string, token: string): Credential | undefined {
    return [...this.#grants].find((grant) => grant.path === path && matchesDigest(token, grant.tokenDigest));
  }
}
