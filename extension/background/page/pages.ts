// One call's access to the documents in a tab's frames.
import type { NamedElement } from '../../shared/export/model.ts';
import type { Item } from '../../shared/page-model.ts';
import type { TabView } from '../access/tab-view.ts';
import { showOnce } from '../browser/screen.ts';
import { Foreground } from '../cdp/foreground.ts';
import { type Frame, isPdf } from '../cdp/frames.ts';
import { Prompts } from '../cdp/prompts.ts';
import { UserInput } from '../cdp/user-input.ts';
import type { RefName } from '../model/elements.ts';
import type { KnownSecrets } from '../secrets/known.ts';
import { Page, type PageParts } from './page.ts';
import { type PageDocument, PageScripts } from './page-script.ts';
import type { Refs } from './refs.ts';
import { Tracker } from './tracker.ts';

/** One stuck advert must not hold up the page around it. */
const CHILD_FRAME_MS = 2000;

export interface Target extends NamedElement {
  page: Page;
  item: Item;
  /** How the agent named it. */
  ref?: RefName;
  selector?: string;
  /** How long an action waits for it to become usable, if not the usual time. */
  usableMs?: number;
}

export interface PageServices {
  refs: Refs;
  secrets: KnownSecrets;
  logIfFault(error: unknown): void;
}

export class Pages implements PageParts {
  readonly view: TabView;
  readonly refs: Refs;
  readonly secrets: KnownSecrets;
  /** For a `catch` where it does not matter that the page has gone. A fault of ours is still logged. */
  readonly logAndIgnore: (error: unknown) => undefined;
  /** Set while a step is recorded for an exported test. */
  specTargetOf: PageParts['specTargetOf'];
  /** Set during a script's step, whose selectors follow Playwright's stricter rules. */
  locate: ((selector: string) => Promise<Target>) | undefined;
  readonly #pages = new Map<PageDocument, Page>();

  constructor(view: TabView, { refs, secrets, logIfFault }: PageServices) {
    this.view = view;
    this.refs = refs;
    this.secrets = secrets;
    this.logAndIgnore = (error) => void logIfFault(error);
  }

  /**
   * From here on the tab runs as if it were in front, and its work is tracked. Reading its journal does not need that.
   */
  drive(): void {
    this.view.use(Tracker);
    this.view.use(Foreground);
    this.view.use(UserInput);
    this.view.use(Prompts);
  }

  async ready(): Promise<void> {
    const { view } = this;
    if (view.info.width === 0 && !view.info.active) {
      await showOnce(view.info);
      view.info = { ...view.info, width: undefined };
    }
    this.drive();
    return view.ready();
  }

  /** The page of a frame, by default the top one. A frame that is out of the agent's reach is refused. */
  async of(frame?: Frame): Promise<Page> {
    const { view } = this;
    if (!view.hasPage) await view.reattach();
    const document = await view.use(PageScripts).documentIn(view, frame ?? view.top);
    const page = this.#pages.get(document) ?? new Page(this, document);
    this.#pages.set(document, page);
    return page;
  }

  /** The pages that this call has used, and that are still current. */
  get used(): Page[] {
    return [...this.#pages.values()].filter(({ document }) => document.isCurrent);
  }

  /** What `work` gives in a child frame, or undefined if the frame goes away or is too slow. */
  inChild<T>(frame: Frame, work: (page: Page) => Promise<T>): Promise<T | undefined> {
    const ownProcess = frame.main?.session.kind !== 'page' && !isPdf(frame);
    const done = this.of(frame).then(work).catch(this.logAndIgnore);
    return this.view.askUnless(done, () => false, ownProcess ? CHILD_FRAME_MS : undefined);
  }

  /** Runs `work` in the top frame and in every other that the agent may reach. */
  async inEvery<T>(work: (page: Page) => Promise<T>): Promise<T[]> {
    const children = this.view.frames.filter((frame) => frame.parent);
    const results = await Promise.all([this.of().then(work), ...children.map((frame) => this.inChild(frame, work))]);
    return results.filter((result) => result !== undefined);
  }

  /** Just after Chrome has attached, frames in other processes have not yet announced their documents. */
  async untilFramesAnswer(): Promise<void> {
    const { view } = this;
    for (let known = 0; known < view.frameSessions.length; ) {
      known = view.frameSessions.length;
      const answers = view.frameSessions.map((session) => session.send('Runtime.getIsolateId'));
      await view.askUnless(Promise.allSettled(answers), () => false, CHILD_FRAME_MS);
    }
  }

  /** Waits for a mutation in the top frame, for `ms` at most, or until `stop` holds. */
  async nextChange(ms: number, stop: () => boolean, limitMs?: number): Promise<void> {
    const changed = this.of().then((page) => page.call('nextChange', ms));
    await this.view.askUnless(changed.catch(this.logAndIgnore), stop, limitMs);
  }
}
