// Gathers the facts of one wait: each frame's work from its tracker, what shows from the page script,
// and requests from the network journal.
import type { FrameLook } from '../../content/tracker/look.ts';
import { BUSY_SIGNS, type Facts, SHOWN, type Shown, type Work } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import type { Frame } from '../cdp/frames.ts';
import { isOpen } from '../model/request.ts';
import type { Page } from '../page/page.ts';
import type { Pages } from '../page/pages.ts';
import { hasNewActivity, lookAtFrame, nextActivity } from '../page/tracker.ts';
import { networkFacts, trafficSince } from './network-work.ts';

export interface Start {
  /** Where the journals stood. */
  mark: number;
  /** How many documents the tab had shown. */
  documents: number;
  /** The work began before the trackers were told. */
  beganUntracked?: boolean;
  /** By frame, its tracker's count of activity. */
  activity: Map<Frame, number>;
}

export interface Circumstances {
  /** The step has an outcome that is not on the page, such as a download, or a condition that holds. */
  hasOutcome?(): boolean;
  /** Waits also for what an earlier reply named. */
  isResumed?: boolean;
  /** The page has changed since that reply. */
  hasProgressed?: boolean;
}

function strongest<T>(order: readonly T[], values: (T | undefined)[]): T | undefined {
  return order.findLast((each) => values.includes(each));
}

function latest(times: (number | undefined)[]): number | undefined {
  const known = times.filter((time) => time !== undefined);
  return known.length > 0 ? Math.max(...known) : undefined;
}

/** The same look, with its times on a clock that reads `now`. */
function onClock(look: FrameLook, now: number): FrameLook {
  const at = (time: number) => Math.round(time - look.now + now);
  const maybe = (time: number | undefined) => (time === undefined ? undefined : at(time));
  const work = look.work.map(({ loop, ...one }) => ({
    ...one,
    startedAt: at(one.startedAt),
    heardAt: maybe(one.heardAt),
    loop: loop && {
      since: at(loop.since),
      wroteAt: maybe(loop.wroteAt),
      movedAt: maybe(loop.movedAt),
      askedAt: maybe(loop.askedAt),
    },
  }));
  const [wroteAt, answeredAt] = [maybe(look.wroteAt), maybe(look.answeredAt)];
  const [pageTimerAt, unseenTimerAt] = [maybe(look.pageTimerAt), maybe(look.unseenTimerAt)];
  return { ...look, work, wroteAt, answeredAt, pageTimerAt, unseenTimerAt };
}

/** The facts of a wait in one top-level document. A navigation needs a new instance. */
export class WaitFacts {
  /** Something happened while the frames were being looked at, which one of them may not have heard of yet. */
  isStale = false;
  /** The pages have just been searched for changes that raise no mutation. */
  swept = false;
  /** When a request of the action's was last found to have been answered, on the worker's clock. */
  answerSeenAt = 0;
  readonly #pages: Pages;
  readonly #start: Start;
  readonly #given: Circumstances;
  readonly #documents: number;
  readonly #origin = Date.now();
  /** When each frame was first seen with a new document. */
  readonly #newFrames = new Map<Frame, number>();
  readonly #silent = new Set<Frame>();
  #looks = new Map<Frame, FrameLook>();
  #shown: Shown = 'nothing';
  #changedAt: number;
  #answeredAt = 0;
  #answers = 0;

  constructor(pages: Pages, start: Start, given: Circumstances) {
    this.#pages = pages;
    this.#start = start;
    this.#given = given;
    this.#documents = pages.view.loading.documents;
    this.#changedAt = given.hasProgressed ? 1 : 0;
  }

  readonly hasLeft = (): boolean => {
    const { loading, hasPage } = this.#pages.view;
    return !!loading.fetching || loading.documents !== this.#documents || !hasPage;
  };

  get now(): number {
    return Date.now() - this.#origin;
  }

  get longestTaskMs(): number | undefined {
    return latest([...this.#looks.values()].map(({ longestTaskMs }) => longestTaskMs));
  }

  /** False if the top frame has not answered. */
  async lookAtFrames(maxMs: number): Promise<boolean> {
    const { view } = this.#pages;
    const { activity } = this.#start;
    const all = view.frames;
    const answered = this.#countAnswers();
    const looks = new Map<Frame, FrameLook>();
    const lookAt = async (frame: Frame) => {
      const childMs = activity.has(frame) ? maxMs : Math.min(maxMs, WAIT.newFrame);
      const ms = frame.parent ? childMs + WAIT.moment : Math.max(maxMs, WAIT.computing);
      const look = await view.askPageUnless(lookAtFrame(frame), this.hasLeft, ms);
      if (look) looks.set(frame, onClock(look, this.now));
      else this.#silent.add(frame);
    };
    await Promise.all(all.filter((frame) => !this.#silent.has(frame)).map(lookAt));
    this.isStale = all.length !== view.frames.length || answered !== this.#countAnswers();
    for (const [frame, look] of looks) {
      if (frame.parent && look.loaded && !this.#newFrames.has(frame)) this.#newFrames.set(frame, this.now);
      // One frame's work may have sent a message to another that had already been looked at.
      const isHeeded = this.now < (this.#newFrames.get(frame) ?? this.now) + WAIT.newFrame;
      this.isStale ||= all.length > 1 && isHeeded && look.activity !== activity.get(frame);
      activity.set(frame, look.activity);
      this.#answeredAt = Math.max(this.#answeredAt, look.answeredAt ?? 0);
      // A new document is not read as it loads, so all that it writes counts.
      this.#changedAt = Math.max(this.#changedAt, (look.loaded && look.wroteAt) || 0);
    }
    [this.#looks, this.swept] = [looks, false];
    return view.hasPage && looks.has(view.top);
  }

  /** The facts with what the pages show now, which costs them time. Undefined if the tab has left the document. */
  async readFacts(): Promise<Facts | undefined> {
    const pages = this.#pages;
    const { view } = pages;
    if (this.#isNewDocument) return this.facts;
    const answered = this.#countAnswers();
    const ask = async (page: Page) => {
      const look = this.#looks.get(page.frame);
      // What shows now may be the doing of work that has ended since the look, and has begun more.
      const [answer, isStale] = await Promise.all([page.call('shownSoFar'), look && hasNewActivity(page.frame, look)]);
      this.isStale ||= !!isStale;
      return answer;
    };
    const frames = [...this.#looks.keys()].filter((frame) => !this.#newFrames.has(frame));
    const asking = frames.map((frame) =>
      frame.parent ? pages.inChild(frame, ask) : pages.of().then(ask).catch(pages.logAndIgnore),
    );
    const answers = (await view.askUnless(Promise.all(asking), this.hasLeft)) ?? [];
    this.#shown = strongest(SHOWN, [this.#shown, ...answers.map((answer) => answer?.shown)]) ?? 'nothing';
    this.swept = answers.every((answer) => answer?.swept);
    const wroteAt = frames.map((frame, at) => (answers[at]?.hasProgressed ? this.#looks.get(frame)?.wroteAt : 0));
    this.#changedAt = latest([this.#changedAt, ...wroteAt]) ?? 0;
    this.isStale ||= answered !== this.#countAnswers();
    return this.hasLeft() ? undefined : this.facts;
  }

  get facts(): Facts {
    const { view } = this.#pages;
    const top = this.#looks.get(view.top);
    const own = [...this.#looks].flatMap(([frame, look]) => (this.#newFrames.has(frame) ? [] : look));
    const newFrames = new Map<string | undefined, Work['newFrame']>();
    const pageWork = [...this.#looks].flatMap(([frame, { work, loaded = 'nothing', busy }]): Work[] => {
      const since = this.#newFrames.get(frame);
      if (since !== undefined) newFrames.set(frame.id, { since, input: 'load', shown: loaded, busy });
      return work.map((one) => ({ ...one, newFrame: newFrames.get(frame.id) }));
    });
    // A new frame may be hidden, so whatever it shows counts only as a change of look.
    const inFrames = newFrames.values().some((scene) => scene?.shown !== 'nothing') ? 'look' : undefined;
    const reads = pageWork.filter(({ kind }) => kind === 'stream');
    const { work: requests, ...network } = networkFacts(view, trafficSince(view, this.#start.mark), {
      origin: this.#origin,
      isLoad: !!top?.loaded,
      isReading: reads.length > 0,
      trackersKnow: !this.#start.beganUntracked && !(this.#isNewDocument && !top?.loaded),
      newFrames,
    });
    // A stream that the page reads is taken for the body of a request that is arriving, if there is one.
    const arriving = requests.filter(({ isArriving }) => isArriving);
    for (const request of arriving) request.heardAt ??= latest(reads.map(({ startedAt }) => startedAt));
    const isShown = this.#given.hasOutcome?.() || this.#isNewDocument;
    return {
      now: this.now,
      input: top?.loaded ? 'load' : own.some(({ isTyping }) => isTyping) ? 'typing' : 'other',
      shown: top?.loaded ?? (isShown ? 'content' : (strongest(SHOWN, [this.#shown, inFrames]) ?? 'nothing')),
      busy: strongest(
        BUSY_SIGNS,
        own.map(({ busy }) => busy),
      ),
      work: [...requests, ...pageWork.filter(({ kind }) => kind !== 'stream' || arriving.length === 0)],
      changedAt: this.#changedAt,
      progressAt: Math.max(this.#changedAt, this.#answeredAt),
      pageTimerAt: latest(own.map(({ pageTimerAt }) => pageTimerAt)),
      unseenTimerAt: latest(own.map(({ unseenTimerAt }) => unseenTimerAt)),
      ...network,
      isResumed: this.#given.isResumed,
    };
  }

  /** Ends when a request is answered, `stop` holds or `ms` have passed. With `orActivity`, also when work begins or ends. */
  async nextEvent(ms: number, orActivity: boolean, stop: () => boolean): Promise<void> {
    const answered = this.#countAnswers();
    const stirring = orActivity && [...this.#looks].map(([frame, look]) => nextActivity(frame, look.activity, ms));
    const hasNews = () => this.hasLeft() || stop() || answered !== this.#countAnswers();
    await this.#pages.view.askUnless(stirring ? Promise.race(stirring) : undefined, hasNews, ms);
  }

  get #isNewDocument(): boolean {
    const { view } = this.#pages;
    return this.#documents !== this.#start.documents || !!this.#looks.get(view.top)?.loaded;
  }

  #countAnswers(): number {
    const traffic = trafficSince(this.#pages.view, this.#start.mark);
    const answers = traffic.reduce((sum, each) => sum + Number(each.headMs !== undefined) + Number(!isOpen(each)), 0);
    if (answers > this.#answers) [this.#answers, this.answerSeenAt] = [answers, performance.now()];
    return answers;
  }
}
