// A video of a tab. It cannot be painted over as a picture can, so it is kept only if all that it shows was in reach.
import { TabwireError } from '../../../protocol/errors.ts';
import type { Tab } from '../cdp/tab.ts';
import { Video } from '../cdp/video.ts';

export class Recording {
  readonly #video: Video;
  readonly #stopLooking: () => void;
  #sawTooMuch = false;

  private constructor(tab: Tab, video: Video, showsTooMuch: () => boolean) {
    const look = () => {
      this.#sawTooMuch ||= !video.isLost && showsTooMuch();
    };
    this.#video = video;
    this.#stopLooking = tab.changed.listen(look);
    look();
  }

  static async start(tab: Tab, showsTooMuch: () => boolean): Promise<Recording> {
    if (showsTooMuch())
      throw new TabwireError(
        'The page has a frame that is out of reach, and a video would show it, so no step was run. Use batch with screenshot steps, which paint it over.',
      );
    return new Recording(tab, await Video.start(tab), showsTooMuch);
  }

  /** Throws once there can be no video any more. */
  mustBeWhole(): void {
    if (this.#video.isLost)
      throw new TabwireError('Chrome ended the recording when it let go of the tab. Record it again.');
    if (this.#sawTooMuch)
      throw new TabwireError(
        'A page or frame that is out of reach came into the tab, and the video would show it. Use screenshot, which paints such frames over.',
      );
  }

  async finish(): Promise<Uint8Array> {
    this.mustBeWhole();
    const bytes = await this.#video.finish();
    this.mustBeWhole();
    return bytes;
  }

  close(): Promise<void> {
    this.#stopLooking();
    return this.#video.close();
  }
}
