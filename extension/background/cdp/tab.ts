// What the debugger knows of one tab. All agents share it, and a call reaches it only through its `TabView`.
import { within } from '../../../protocol/async.ts';
import { Signal } from '../model/signal.ts';
import { Connection } from './connection.ts';
import { Debugging } from './debugging.ts';
import { Dialogs } from './dialogs.ts';
import { Frames } from './frames.ts';
import { Interception } from './interception.ts';
import { Loading } from './loading.ts';
import { Pauses } from './pauses.ts';
import { Plugins } from './plugins.ts';
import type { Session } from './session.ts';
import type { AuthRequests } from './sign-ins.ts';
import { SignIns } from './sign-ins.ts';

const TIDY_DELAY_MS = 10;
const ENDING_MS = 300;

export class Tab {
  readonly id: number;
  readonly connection: Connection;
  readonly frames: Frames;
  readonly loading: Loading;
  readonly dialogs: Dialogs;
  readonly signIns: SignIns;
  readonly debugging: Debugging;
  readonly pauses: Pauses;
  readonly interception: Interception;
  readonly plugins: Plugins<Tab>;
  /** Fires after every event, so that waits can look at the state again. */
  readonly changed = new Signal();
  /** From a shared worker of the site that it shows. */
  readonly sharedWorkerEvent = new Signal<[name: string, event: unknown, session: Session]>();
  /** The agents that have used it since it was last released. */
  readonly agents = new Set<string>();
  /** A call has left the tab's queue, or has finished reading its journal. */
  readonly callEnded = new Signal();
  /** How many calls are reading its journal. They do not queue for that. */
  readers = 0;
  state: 'alive' | 'crashed' | 'closed' = 'alive';
  lastUsedAt = 0;
  /** The page did not answer the last command in time. */
  wasSilent = false;
  /** Chrome's print dialog is open, which stops the page. */
  isPrinting = false;
  /** An agent opened it, or its page did for an agent. */
  openedByAgent = false;
  /** It is laid out as on a phone, where the visible part may be zoomed. */
  isMobile = false;
  /** A profile is being taken. */
  isTraced = false;
  /** What the page does now is an agent's doing, not the user's. */
  agentIsActing = false;
  #tidying: (() => void)[] = [];
  #tidyTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(id: number, authRequests: AuthRequests) {
    const connection = new Connection(id);
    this.id = id;
    this.connection = connection;
    this.frames = new Frames(connection, () => this.changed.emit());
    this.loading = new Loading(connection, this.frames);
    this.dialogs = new Dialogs(connection, this.frames);
    this.signIns = new SignIns(id, authRequests, connection, this.dialogs, () => this.changed.emit());
    this.interception = new Interception(connection, this.frames);
    this.debugging = new Debugging(connection);
    this.pauses = new Pauses(connection, this.debugging, () => this.changed.emit());
    this.plugins = new Plugins<Tab>(this);
    connection.sessionStarted.listen((session) => {
      if (session.kind !== 'page') return;
      this.wasSilent = false;
      this.isPrinting = false;
      if (this.state === 'crashed') this.state = 'alive';
      session.post('Inspector.enable');
    });
    connection.sessionEnded.listen(() => this.changed.emit());
    connection.on('Inspector.targetCrashed', (_, { kind }) => {
      if (kind === 'page') this.state = 'crashed';
    });
    connection.on('Inspector.targetReloadedAfterCrash', () => {
      this.state = 'alive';
    });
  }

  /** Tidying waits until the reply is on its way, or until the tab's next call. */
  tidyLater(tidy: () => void): void {
    this.#tidying.push(tidy);
    clearTimeout(this.#tidyTimer);
    this.#tidyTimer = setTimeout(() => this.tidyNow(), TIDY_DELAY_MS);
  }

  tidyNow(): void {
    for (const tidy of this.#tidying.splice(0)) tidy();
  }

  /** Leaves the tab as it was before any agent came. */
  async release(haste?: 'at once'): Promise<void> {
    this.agents.clear();
    this.tidyNow();
    const ended = this.plugins.end();
    if (!haste) await within(ENDING_MS, ended);
    // Another agent may have come meanwhile.
    if (this.agents.size === 0) await this.connection.detach();
  }

  /** Ends what the agent has set up. The last agent to leave releases the tab. */
  async leave(agentId: string): Promise<void> {
    if (!this.agents.delete(agentId)) return;
    await (this.agents.size > 0 ? this.plugins.end(agentId) : this.release());
  }

  closed(): void {
    this.state = 'closed';
    this.connection.ports.close();
    this.connection.detached();
    this.changed.emit();
  }
}
