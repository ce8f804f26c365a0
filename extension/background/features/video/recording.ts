// A video of a tab. It cannot be painted over as a picture can, so it is kept only if all that it shows was in reach.

import { TabwireError } from '../../../../protocol/errors.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { TabPlugin } from '../../cdp/plugins.ts';
import type { Tab } from '../../cdp/tab.ts';
import { Video } from './chrome-recorder.ts';

class Recording {
  readonly #video: Video;
  readonly #stopLooking: () => void;
  #sawTooMuch = false;

  constructor(tab: Tab, video: Video, showsTooMuch: () => boolean) {
    const look = () => {
      this.#sawTooMuch ||= !video.isLost && showsTooMuch();
    };
    this.#video = video;
    this.#stopLooking = tab.changed.listen(look);
    look();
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

export class VideoRecorder implements TabPlugin {
  readonly name = 'video recorder';
  readonly #tab: Tab;

  constructor(tab: Tab) {
    this.#tab = tab;
  }

  async start(view: TabView): Promise<Recording> {
    const showsTooMuch = () => view.hasPage && (!view.reachesFrame(view.top) || view.barredFrames.length > 0);
    if (showsTooMuch())
      throw new TabwireError(
        'The page has a frame that is out of reach, and a video would show it, so no step was run. Use batch with screenshot steps, which paint it over.',
      );
    return new Recording(this.#tab, await Video.start(this.#tab), showsTooMuch);
  }
}
