// The state of a dev server's build and of its update to the page. `hot-updates.ts` feeds it.
import type { DevServerEvent } from '../../shared/dev-servers.ts';
import type { Update } from '../model/step.ts';

/** One save often brings several messages. */
const BURST_MS = 1000;
const BUILD_MS = 10_000;

interface UpdateLog {
  mark(): number;
  noteUpdate(kind: Update['kind'], file?: string): void;
}

export class HotUpdateState {
  /** Counts the moments at which scripts may have changed under the same URLs. */
  version = 0;
  /** When the code last changed. Positions in what was logged before then no longer fit the files. */
  editedAt = 0;
  /**
   * When the server last announced a change. A load between two quick saves comes after `editedAt`, but before this.
   */
  lastHeardAt = 0;
  buildingSince: number | undefined;
  /**
   * An update that may still be on its way into the page: the journal's mark when it began, and when it was last heard
   * of.
   */
  arriving: { since: number; at: number; isReload: boolean } | undefined;
  /** The start of the server's last build error, until a build succeeds. */
  #failure: string | undefined;
  readonly #journal: UpdateLog;

  constructor(journal: UpdateLog) {
    this.#journal = journal;
  }

  /** For how much longer the build that is running is waited for. */
  get buildLeftMs(): number | undefined {
    return this.buildingSince && Math.max(0, this.buildingSince + BUILD_MS - Date.now());
  }

  /** `text` is a socket's message, which is JSON, or else a line that the server's client has logged. */
  hear(event: DevServerEvent, text: string, files: string[], at = Date.now()): void {
    const wasBuilding = this.buildingSince !== undefined;
    if (event === 'building') this.buildingSince ??= at;
    else if (event === 'built' || event === 'failed') this.buildingSince = undefined;
    if (event === 'building') return;
    if (event === 'failed') this.#fail(text, at);
    else if (event === 'built') {
      this.#failure = undefined;
      this.version += Number(wasBuilding || !text.startsWith('{'));
      if (wasBuilding) this.#expect(at);
    } else this.#change(event, text, files, at);
  }

  noteLoad(): void {
    this.buildingSince = undefined;
    this.#failure = undefined;
    if (this.arriving) this.arriving.isReload = false;
  }

  #fail(text: string, at: number): void {
    // Some servers repeat it after every request.
    const failure = text.replace(/"hash":"\w*"/, '').slice(0, 500);
    if (failure === this.#failure) return;
    this.#failure = failure;
    this.#journal.noteUpdate('build error');
    this.#expect(at);
  }

  #change(event: DevServerEvent, text: string, files: string[], at: number): void {
    this.version++;
    if (at - this.editedAt > BURST_MS) this.editedAt = at;
    this.lastHeardAt = Math.max(this.lastHeardAt, at);
    this.#expect(at, event === 'reloading');
    // A client may log an update of a module that failed to build, as Vite's does. Only the server can end a failure.
    if (text.startsWith('{')) this.#failure = undefined;
    if (event !== 'updated' || this.#failure) return;
    for (const file of files.length > 0 ? files : [undefined]) this.#journal.noteUpdate('hot update', file);
  }

  #expect(at: number, isReload = false): void {
    const earlier = this.arriving && at - this.arriving.at < BURST_MS ? this.arriving : undefined;
    this.arriving = { since: earlier?.since ?? this.#journal.mark(), at, isReload: isReload || !!earlier?.isReload };
  }
}
