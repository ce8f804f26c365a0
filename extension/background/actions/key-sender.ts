// Sends keys for as long as the focus stays where they are meant to go. They go one at a time, since a key that is
// already on its way cannot be held back when a dialog opens or an input mask rewrites the field.
import { delay, ignore } from '../../../protocol/async.ts';
import type { ExpectedKey, KeyResult } from '../../content/page/input/key-guard.ts';
import type { Item } from '../../shared/page-model.ts';
import { say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Page } from '../page/page.ts';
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

/** The time that Chrome takes to insert text grows with the square of its lines. */
const MANY_LINES = 100;

interface Stroke {
  expected: ExpectedKey;
  characters: number;
  send(): Promise<unknown>;
}

export interface Typing {
  /** Otherwise a line break is inserted as text, as a tab always is, since its key would submit or move the focus. */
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
  /** Whether the page handled every typed key in place of the browser. */
  allTaken: boolean | undefined;
  readonly #page: Page;
  readonly #ids: number[];
  #isGuarded = false;

  /** Keys may go to these elements, or to one inside them. */
  constructor(page: Page, ids: number[]) {
    this.#page = page;
    this.#ids = ids;
  }

  async press(chord: Chord): Promise<void> {
    await this.#send(this.#keyStroke(chord, 0));
  }

  pressNamed(name: string, ...modifiers: Modifier[]): Promise<void> {
    return this.press({ modifiers, key: name.length === 1 ? characterKey(name) : namedKey(name) });
  }

  async insert(text: string): Promise<void> {
    await this.#send(this.#textStroke(text));
  }

  /** Editors take a paste as it is, where they would answer keys with brackets, indentation and completions. */
  async paste(text: string): Promise<void> {
    const inserted = this.#textStroke(text);
    const send = async () => (await this.#page.call('offerPaste', { 'text/plain': text })) && inserted.send();
    await this.#send({ ...inserted, send });
  }

  async type(text: string, { lineBreakIsEnter, ...typing }: Typing): Promise<void> {
    const { view } = this.#page;
    const delayMs = typing.delayMs || view.input.animator?.keyMs(text.length);
    const { documents } = view.loading;
    // A line break is inserted as text anyway, so all lines but the last are. That one is typed, for pages that listen
    // for keys.
    const inserted = lineBreakIsEnter || delayMs ? 0 : text.lastIndexOf('\n') + 1;
    if (inserted > 0) await this.insert(text.slice(0, inserted));
    const strokes = graphemesOf(text.slice(inserted)).map((grapheme) => this.#strokeFor(grapheme, lineBreakIsEnter));
    for (const [index, stroke] of strokes.entries()) {
      if (index > 0 && delayMs) await view.ask(delay(delayMs));
      if (view.loading.fetching || view.loading.documents !== documents) throw new PageLeft();
      if (index === 0 || delayMs) await this.#expect(stroke);
      const next = strokes[index + 1]?.expected;
      // The user may type during a delay, and a guard that expected the next key would swallow theirs.
      const { taken } = await this.#deliver(stroke, next && delayMs ? 'after a delay' : next);
      this.allTaken = taken && this.allTaken !== false;
    }
  }

  end(): void {
    if (this.#isGuarded) this.#page.post('endKeys');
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

  /** A key can type only one UTF-16 unit, so an emoji or a control character is inserted as text. */
  #strokeFor(grapheme: string, lineBreakIsEnter: boolean): Stroke {
    const isEnter = grapheme === '\n' && lineBreakIsEnter;
    if (!isEnter && (grapheme.length > 1 || grapheme < ' ')) return this.#textStroke(grapheme);
    return this.#keyStroke({ modifiers: [], key: isEnter ? namedKey('Enter') : characterKey(grapheme) }, 1);
  }

  async #expect({ expected }: Stroke): Promise<void> {
    const ids = this.#isGuarded ? undefined : this.#ids;
    this.#isGuarded = true;
    const strayed = await this.#page.call('expectKey', expected, ids);
    if (strayed) throw new FocusMoved(this.#page, strayed.to);
  }

  async #send(stroke: Stroke): Promise<void> {
    await this.#expect(stroke);
    await this.#deliver(stroke);
  }

  async #deliver(stroke: Stroke, next?: ExpectedKey | 'after a delay'): Promise<KeyResult> {
    const page = this.#page;
    // Counted before it is sent, since Chrome never confirms a key that opens a dialog.
    this.typed += stroke.characters;
    await stroke.send();
    const asked = page.call('keyArrived', next).catch(ignore);
    // If the tab is leaving the page, the key has arrived.
    const arrival = (await page.view.askUnless(asked, () => !!page.view.loading.fetching)) ?? { taken: false };
    if (arrival.isLost) this.typed -= stroke.characters;
    if (arrival.focusMoved) throw new FocusMoved(page, arrival.focusMoved.to);
    return arrival;
  }
}
