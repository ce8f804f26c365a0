// Decides which tab a call means.
import { TabwireError } from '../../../protocol/errors.ts';
import { NoTab, unknownRef, unknownRequest, unknownTab } from '../model/errors.ts';
import { isEmpty, type TabInfo } from '../model/tab-info.ts';

export interface TabChoice {
  /** The tab that the agent last opened, named or was given. */
  current?: number;
  /** The agent had a tab and has none now. Its input must not go to whichever tab is in front. */
  lost?: boolean;
  /**
   * The agent does not know that, since the browser restarted between its calls. So even a read of the front tab is
   * refused.
   */
  unaware?: boolean;
}

/** The tab that an agent, or one batch, means when it names none. */
export class TabSelection {
  #choice: TabChoice;
  readonly #changed: (choice: TabChoice) => void;

  constructor(choice: TabChoice, changed: (choice: TabChoice) => void = () => {}) {
    this.#choice = choice;
    this.#changed = changed;
  }

  get choice(): TabChoice {
    return this.#choice;
  }

  set(choice: TabChoice): void {
    if (choice.current === this.#choice.current && !choice.lost === !this.#choice.lost) return;
    this.#choice = choice;
    this.#changed(choice);
  }
}

/** The browser as the agent may see it. */
export interface TabFinder {
  tab(tabId: number | undefined): Promise<TabInfo | undefined>;
  defaultTab(): Promise<TabInfo | undefined>;
  tabOfRef(ref: string): number | undefined;
  tabOfRequest(id: string): number | undefined;
  /** The tab whose page opened this one. */
  openerOf(tabId: number): number | undefined;
  /** Whether it is another agent's current tab. */
  isTaken(tabId: number): boolean;
  noDefaultTab(): string;
}

export interface WantedTab {
  tabId?: number;
  ref?: string;
  requestId?: string;
  /** A call that `replaces` the page, such as `navigate`, is not given the user's active tab unless that is empty. */
  use: 'reads' | 'changes' | 'replaces';
}

export interface ChosenTab {
  info: TabInfo;
  /** The agent's tab was this popup, which has closed. */
  backFrom?: number;
}

async function namedTab(finder: TabFinder, { tabId, ref, requestId }: WantedTab): Promise<TabInfo | undefined> {
  if (tabId !== undefined) {
    const tab = await finder.tab(tabId);
    if (!tab) throw unknownTab(tabId);
    if (!ref || finder.tabOfRef(ref) === tabId) return tab;
    if (!(await finder.tab(finder.tabOfRef(ref)))) throw unknownRef(ref);
    throw new TabwireError(`${ref} is not in tab ${tabId}. Leave tabId out: a ref names its own tab.`);
  }
  const name = ref ?? requestId;
  if (!name) return undefined;
  const tab = await finder.tab(ref ? finder.tabOfRef(ref) : finder.tabOfRequest(name));
  if (!tab) throw ref ? unknownRef(ref) : unknownRequest(name);
  return tab;
}

async function keptTab(
  finder: TabFinder,
  selection: TabSelection,
  current: number,
  { use }: WantedTab,
): Promise<ChosenTab> {
  const info = await finder.tab(current);
  if (info) return { info };
  const opener = await finder.tab(finder.openerOf(current));
  const isStillMeant = selection.choice.current === current;
  if (isStillMeant) selection.set(opener ? { current: opener.id } : { lost: true });
  if (!opener)
    throw new NoTab(
      `Your tab ${current} has been closed or is out of your reach now. Name another from list_tabs, or use open_tab.`,
    );
  if (use === 'reads') return { info: opener, backFrom: current };
  throw new TabwireError(
    `Your tab ${current} has closed, so nothing was done. You are back in tab ${opener.id}, which opened it; call again if that is where you mean.`,
  );
}

/** The tab that this chooses becomes the agent's current one. */
export async function chooseTab(finder: TabFinder, selection: TabSelection, wanted: WantedTab): Promise<ChosenTab> {
  // Read before any await, since a call that runs beside this one may choose another tab meanwhile.
  const { current, lost, unaware } = selection.choice;
  let info = await namedTab(finder, wanted);
  if (!info && current !== undefined) return keptTab(finder, selection, current, wanted);
  if (!info) {
    info = await finder.defaultTab();
    if (!info) throw new NoTab(finder.noDefaultTab());
    if (unaware && wanted.use !== 'replaces')
      throw new NoTab(
        `The browser or Tabwire has restarted, and you have no current tab, so nothing was done. Name one with tabId (tab ${info.id} is in front; list_tabs has all), or use open_tab.`,
      );
    const isFree =
      wanted.use === 'replaces' ? isEmpty(info) && !finder.isTaken(info.id) : !lost || wanted.use === 'reads';
    if (!isFree)
      throw new NoTab('You have no current tab, so nothing was done. Name one from list_tabs, or use open_tab.');
  }
  selection.set({ current: info.id });
  return { info };
}
