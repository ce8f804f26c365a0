// Sends keys for as long as the focus is where they are meant to go.
import { delay, ignore } from '../../../protocol/async.ts';
import type { Arrival, Expected } from '../../content/page/key-guard.ts';
import type { Item } from '../../shared/page-model.ts';
import { say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Page } from '../page/page.ts';
import type { Pages } from '../page/pages.ts';
import { itemPhrase } from '../render/elements.ts';
import { insertText, press } from './keyboard.ts';
import { type Chord, characterKey, type Modifier, namedKey } from './keys.ts';

export class FocusMoved extends Refusal {
  constructor(page: Page, to: Item | null) {
    super(
      say`The focus ${to ? say`moved to ${itemPhrase(page.showName(to))}` : 'left the element'}, so the rest was not sent. Look at the page before you go on.`,
    );
  }
}

export class PageLeft extends Refusal {
  constructor() {
    super(say`The page began to load another document, so the rest was not typed.`);
  }
}

/** Chrome draws a frame before it answers after a key, so keys that are sent together cost little more than one. */
const RUN_KEYS = 32;
/** The time that Chrome takes to insert text grows with the square of its lines. */
const MANY_LINES = 100;

interface Stroke {
  expected: Expected;
  characters: number;
  send(): Promise<unknown>;
}

export interface Typing {
  /** Otherwise it goes in as text, like a tab, since its key would submit or move on. */
  lineBreakIsEnter: boolean;
  delayMs?: number;
}

/** The first segmenter takes 10 ms to load its rules, and ASCII needs none. */
function graphemesOf(text: string): string[] {
  return /^\p{ASCII}*$/u.test(text) ? [...text] : [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);
}

export class KeySender {
  /** How many characters of text have reached the element. */
  typed = 0;
  /** Whether the page handled every run of typed keys in place of the browser. */
  allTaken: boolean | undefined;
  readonly #pages: Pages;
  readonly #page: Page;
  readonly #ids: number[];
  readonly #guarded = new Set<Page>();

  /** Keys may go to these elements, or to one inside them. */
  constructor(pages: Pages, page: Page, ids: number[]) {
    this.#pages = pages;
    this.#page = page;
    this.#ids = ids;
  }

  async press(chord: Chord): Promise<void> {
    await this.#send([this.#keyStroke(chord, 0)]);
  }

  pressNamed(name: string, ...modifiers: Modifier[]): Promise<void> {
    return this.press({ modifiers, key: name.length === 1 ? characterKey(name) : namedKey(name) });
  }

  async insert(text: string): Promise<void> {
    await this.#send([this.#textStroke(text)]);
  }

  /** Editors take a paste as it is, where they would answer keys with brackets, indentation and completions. */
  async paste(text: string): Promise<void> {
    const inserted = this.#textStroke(text);
    const send = async () => (await this.#page.call('offerPaste', { 'text/plain': text })) && inserted.send();
    await this.#send([{ ...inserted, send }]);
  }

  /** The first key goes alone, and shows whether the page can take the others in runs. */
  async type(text: string, typing: Typing): Promise<void> {
    const { view } = this.#page;
    const delayMs = typing.delayMs || view.presenter?.keyMs(text.length);
    const { documents } = view.loading;
    const strokes = graphemesOf(text).map((grapheme) => this.#strokeFor(grapheme, typing.lineBreakIsEnter));
    for (let [done, size] = [0, 1]; done < strokes.length; ) {
      if (done > 0 && delayMs) await view.ask(delay(delayMs));
      if (view.loading.fetching || view.loading.documents !== documents) throw new PageLeft();
      const next = strokes.slice(done, done + size);
      // Inserted text is not kept in order with keys, and Enter may do anything.
      const alone = next.findIndex(({ expected }) => expected.key?.length !== 1);
      const run = alone < 0 ? next : next.slice(0, alone || 1);
      const { arrived, keepsUp, taken } = await this.#send(run, done + run.length < strokes.length);
      done += arrived;
      // A frame that is out of reach has no guard.
      size = keepsUp && !delayMs && view.barredFrames.length === 0 ? RUN_KEYS : 1;
      this.allTaken = taken && this.allTaken !== false;
    }
  }

  end(): void {
    for (const page of this.#guarded) page.post('endKeys');
  }

  #keyStroke(chord: Chord, characters: number): Stroke {
    return { expected: { key: chord.key.key }, characters, send: () => press(this.#page.view, chord) };
  }

  #textStroke(text: string): Stroke {
    const isLong = text.split('\n', MANY_LINES).length === MANY_LINES;
    const send = async () =>
      (isLong && (await this.#page.call('insertLines', this.#ids, text))) || insertText(this.#page.view, text);
    return { expected: { text }, characters: [...text].length, send };
  }

  /** A key types one UTF-16 unit. */
  #strokeFor(grapheme: string, lineBreakIsEnter: boolean): Stroke {
    const isEnter = grapheme === '\n' && lineBreakIsEnter;
    if (!isEnter && (grapheme.length > 1 || grapheme < ' ')) return this.#textStroke(grapheme);
    return this.#keyStroke({ modifiers: [], key: isEnter ? namedKey('Enter') : characterKey(grapheme) }, 1);
  }

  async #guard(keys: Expected[]): Promise<void> {
    const page = this.#page;
    const ids = this.#guarded.has(page) ? undefined : this.#ids;
    this.#guarded.add(page);
    const guardOther = async (other: Page) => {
      if (other.frame === page.frame) return;
      this.#guarded.add(other);
      await other.call('refuseKeys', keys);
    };
    const [strayed] = await Promise.all([
      page.call('expectKeys', keys, ids),
      keys.length > 1 && this.#pages.inEvery(guardOther),
    ]);
    if (strayed) throw new FocusMoved(page, strayed.to);
  }

  async #send(run: Stroke[], more = false): Promise<Arrival> {
    const page = this.#page;
    const before = this.typed;
    const count = (strokes: number) => {
      this.typed = run.slice(0, strokes).reduce((sum, { characters }) => sum + characters, before);
    };
    await this.#guard(run.map(({ expected }) => expected));
    // A dialog ends the run at the first key that has no receipt.
    count(1);
    await Promise.all(run.map((stroke, index) => stroke.send().then(() => count(index + 2))));
    const asked = page.call('keysArrived', more).catch(ignore);
    // A page that is being left has had them.
    const arrival = (await page.view.askUnless(asked, () => !!page.view.loading.fetching)) ?? {
      arrived: run.length,
      keepsUp: false,
      taken: false,
    };
    count(arrival.arrived);
    for (const other of this.#guarded) if (other !== page && this.#guarded.delete(other)) other.post('endKeys');
    if (arrival.strayed) throw new FocusMoved(page, arrival.strayed.to);
    return arrival;
  }
}
