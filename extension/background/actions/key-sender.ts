// Sends keys for as long as the focus is where they are meant to go.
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

export class KeySender {
  /** How many characters of text have reached the element. */
  typed = 0;
  readonly #page: Page;
  readonly #ids: number[];
  #lastCount = 0;
  #started = false;

  /** Keys may go to these elements, or to one inside them. */
  constructor(page: Page, ids: number[]) {
    this.#page = page;
    this.#ids = ids;
  }

  press(chord: Chord): Promise<void> {
    return this.#send({ key: chord.key.key }, 0, () => press(this.#page.view, chord));
  }

  pressNamed(name: string, ...modifiers: Modifier[]): Promise<void> {
    return this.press({ modifiers, key: name.length === 1 ? characterKey(name) : namedKey(name) });
  }

  /** `input` is for a page that takes the text in some other way. */
  insert(text: string, input = () => insertText(this.#page.view, text)): Promise<void> {
    return this.#send({ text }, [...text].length, input);
  }

  /** A key types one UTF-16 unit. Line breaks and tabs go in as text, since their keys would submit or move on. */
  type(grapheme: string, lineBreakIsEnter: boolean): Promise<void> {
    const isEnter = grapheme === '\n' && lineBreakIsEnter;
    if (!isEnter && (grapheme.length > 1 || grapheme < ' ')) return this.insert(grapheme);
    const key = isEnter ? namedKey('Enter') : characterKey(grapheme);
    return this.#send({ key: key.key }, 1, () => press(this.#page.view, { modifiers: [], key }));
  }

  /** Throws if the last key was kept from a wrong element. A page that is being left has had it. */
  async finish(): Promise<void> {
    const page = this.#page;
    if (!this.#started) return;
    this.#started = false;
    const asked = page.call('endKeys').catch(() => undefined);
    this.#judge(await page.view.askUnless(asked, () => !!page.view.loading.fetching));
  }

  /** For when `finish` is not reached. */
  abandon(): void {
    if (this.#started) this.#page.post('endKeys');
  }

  async #send(expected: { key?: string; text?: string }, count: number, input: () => Promise<unknown>): Promise<void> {
    const first = !this.#started;
    this.#started = true;
    this.#judge(await this.#page.call('expectKey', expected, first ? this.#ids : undefined));
    this.#lastCount = count;
    this.typed += count;
    await input();
  }

  #judge(strayed: { to: Item | null; swallowed: boolean } | undefined): void {
    if (!strayed) return;
    if (strayed.swallowed) this.typed -= this.#lastCount;
    throw new FocusMoved(this.#page, strayed.to);
  }
}
