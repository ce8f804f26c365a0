// The scripts that a session has parsed, as far as they have an address.
import { MAX_SOURCE_MAP_BYTES } from '../../../protocol/limits.ts';
import { isExtensionScript } from '../model/stack.ts';
import type { EventOf, Session } from './session.ts';

const MAX_SCRIPTS = 10_000;
/** Inline maps are the bulk of a dev server's scripts, and each hot update brings more. */
const MAX_MAP_CHARS = 3 * MAX_SOURCE_MAP_BYTES;

export interface Script {
  session: Session;
  scriptId: string;
  length?: number;
  url: string;
  /** Of its text. */
  hash: string;
  /** Empty where it has no map. */
  mapUrl: string;
  contextId: number;
  /** Where it starts in its file, which for one inside a page is not at 0. */
  start: { line: number; column: number };
}

export const isSmall = ({ length = 0 }: Script): boolean => length < 200_000;

export class Scripts {
  readonly #byId = new Map<string, Script>();
  #mapChars = 0;

  get all(): Script[] {
    return [...this.#byId.values()];
  }

  byId(id: string): Script | undefined {
    return this.#byId.get(id);
  }

  add(event: EventOf<'Debugger.scriptParsed'>, session: Session): Script | undefined {
    const { scriptId, length, url, hash, sourceMapURL: mapUrl = '', executionContextId: contextId } = event;
    if (!url || isExtensionScript(url)) return undefined;
    const start = { line: event.startLine, column: event.startColumn };
    const script = { session, scriptId, length, url, hash, mapUrl, contextId, start };
    this.#remove(scriptId);
    this.#byId.set(scriptId, script);
    this.#mapChars += mapUrl.length;
    for (const oldest of this.#byId.keys()) {
      if (this.#byId.size <= MAX_SCRIPTS && this.#mapChars <= MAX_MAP_CHARS) break;
      this.#remove(oldest);
    }
    return script;
  }

  /** Those of one document, or all. */
  forget(contextId?: number): void {
    for (const script of this.#byId.values())
      if (contextId === undefined || script.contextId === contextId) this.#remove(script.scriptId);
  }

  #remove(id: string): void {
    this.#mapChars -= this.#byId.get(id)?.mapUrl.length ?? 0;
    this.#byId.delete(id);
  }
}
