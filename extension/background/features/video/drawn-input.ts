// Makes steps fit to be watched: a drawn pointer, captions for what leaves no trace on the page, and time to read.
import { parseUrl } from '../../../../protocol/address.ts';
import type { Point } from '../../../shared/page-model.ts';
import { clip } from '../../../shared/text.ts';
import type { InputAnimator } from '../../access/input-view.ts';
import type { Act } from '../../model/step.ts';
import { originOf } from '../../model/tab-info.ts';
import type { Page } from '../../page/page.ts';
import type { Pages } from '../../page/pages.ts';
import type { Mask } from '../../render/write.ts';

const GLIDE_MS = { least: 200, most: 600, dragging: 40 };
const REST_MS = 150;
const KEY_MS = 70;
/** A long text is typed faster. */
const TYPING_MS = 2500;
const DRAWING_MS = 1500;
const CAPTION_CHARS = 120;
const NAVIGATIONS = { reloaded: 'Reload', 'went back': 'Back', 'went forward': 'Forward' };

/** The page can read its caption, so that never holds text from another site. */
function captionOf(act: Act, pageUrl: string): string | undefined {
  const isSameSite = (site: string) => originOf(site) === originOf(pageUrl);
  switch (act.kind) {
    case 'press':
      return `${act.key}${act.count > 1 ? ` × ${act.count}` : ''}`;
    case 'navigate': {
      if (act.how !== 'opened' && act.how !== 'navigated') return NAVIGATIONS[act.how];
      const url = parseUrl(act.url);
      return url && isSameSite(act.url) ? url.host + url.pathname : undefined;
    }
    case 'upload':
      return isSameSite(act.target.site) ? `Upload ${act.names.join(', ')}` : 'Upload';
    case 'dialog': {
      const { type, message, site } = act.dialog;
      const question = message && type !== 'sign-in' && isSameSite(site) ? `“${message}”` : `The ${type} dialog`;
      return `${question} → ${act.accept ? 'OK' : 'Cancel'}`;
    }
    case 'click':
      return act.button === 'right'
        ? 'Right click'
        : act.modifiers?.length
          ? `${act.modifiers.join('+')}+click`
          : undefined;
    default:
      return undefined;
  }
}

export class DrawnInput implements InputAnimator {
  readonly #pages: Pages;
  readonly #mask: Mask;
  #at: Point = { x: 40, y: 40 };
  #act: Act | undefined;
  #drawnIn: Page | undefined;

  constructor(pages: Pages, mask: Mask) {
    this.#pages = pages;
    this.#mask = mask;
  }

  async moveTo(point: Point, isDragging = false): Promise<void> {
    const from = this.#at;
    const distance = Math.hypot(point.x - from.x, point.y - from.y);
    this.#at = point;
    if (distance < 2) return;
    const ms = isDragging ? GLIDE_MS.dragging : Math.min(GLIDE_MS.most, GLIDE_MS.least + distance / 2);
    await this.#draw({ from, ms });
    if (!isDragging) await this.#wait(REST_MS);
  }

  press(point: Point): void {
    this.#drawnIn?.call('drawPress', point).catch(this.#pages.logAndIgnore);
  }

  announce(act: Act): void {
    this.#act = act;
    if (act.kind === 'press') void this.#draw();
  }

  keyMs(characters: number): number {
    return Math.min(KEY_MS, Math.ceil(TYPING_MS / characters));
  }

  /** Shows how the last step has left the page, which may be a new document with no pointer in it yet. */
  async linger(ms: number): Promise<void> {
    if (this.#pages.view.dialog) return;
    await this.#draw();
    await this.#wait(this.#caption ? ms * 1.5 : ms);
    if (!this.#caption) return;
    this.#act = undefined;
    await this.#draw();
  }

  end(): void {
    this.#drawnIn?.post('erasePointer');
  }

  get #caption(): string | undefined {
    const { view } = this.#pages;
    const text = this.#act && view.hasPage && captionOf(this.#act, view.top.url);
    return text ? clip(this.#mask([{ text, form: 'prose' }])[0] ?? '', CAPTION_CHARS) : undefined;
  }

  /** A page that cannot be drawn in is recorded without a pointer. */
  async #draw(glide?: { from: Point; ms: number }): Promise<void> {
    const pages = this.#pages;
    const drawing = async () => {
      this.#drawnIn = await pages.of();
      await this.#drawnIn.call('drawPointer', { at: this.#at, caption: this.#caption }, glide);
    };
    const isLeaving = () => !!pages.view.loading.fetching;
    await pages.view.askUnless(drawing().catch(pages.logAndIgnore), isLeaving, DRAWING_MS).catch(pages.logAndIgnore);
  }

  /** Ends early if a dialog opens or the call is stopped. */
  async #wait(ms: number): Promise<void> {
    await this.#pages.view.until(() => false, ms).catch(this.#pages.logAndIgnore);
  }
}
