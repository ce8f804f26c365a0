// Records a video of a tab with Chrome's recorder.
import { within } from '../../../../protocol/async.ts';
import { messageOf, TabwireError } from '../../../../protocol/errors.ts';
import { MAX_OUTPUT_BYTES, MiB } from '../../../../protocol/limits.ts';
import type { TabView } from '../../access/tab-view.ts';
import { keepPainting } from '../../cdp/foreground.ts';
import type { TabPlugin } from '../../cdp/plugins.ts';
import type { Session } from '../../cdp/session.ts';
import type { Tab } from '../../cdp/tab.ts';

const FIRST_VERSION = 153;
const PICTURE = { frameRate: 20, maxWidth: 1280, maxHeight: 1000 };
/** The encoder may be far behind on a busy machine. */
const ENCODING_MS = 40_000;

/** It takes the place of the screencast that keeps a hidden tab painting. */
class Video {
  readonly #session: Session;
  readonly #stream: string;
  readonly #stopListening: () => void;
  /** Chrome throws a recording away when it detaches. */
  #isLost = false;
  #stopped: Promise<unknown> | undefined;

  private constructor({ connection }: Tab, stream: string) {
    this.#session = connection.root;
    this.#stream = stream;
    this.#stopListening = connection.sessionEnded.listen((session) => {
      this.#isLost ||= session === connection.root;
    });
  }

  static async start(tab: Tab): Promise<Video> {
    const { root } = tab.connection;
    root.post('Page.stopScreencast');
    try {
      return new Video(tab, (await root.send('Page.startScreenRecording', PICTURE)).stream);
    } catch (error) {
      keepPainting(root);
      if (!/wasn't found/.test(messageOf(error))) throw error;
      throw new TabwireError(
        `This browser has no recorder, so no step was run. record needs Chrome ${FIRST_VERSION} or later: ask the user to update, or use batch with screenshot steps.`,
      );
    }
  }

  get isLost(): boolean {
    return this.#isLost;
  }

  /** The MP4 file. */
  async finish(): Promise<Uint8Array> {
    if (!(await within(ENCODING_MS, this.#stop())))
      throw new TabwireError('Chrome did not finish encoding it. Record fewer steps at a time.');
    const pieces: Uint8Array<ArrayBuffer>[] = [];
    // Stops at the limit, since reading on would only fill the memory with a file that is refused.
    for (let [eof, bytes] = [false, 0]; !eof && bytes <= MAX_OUTPUT_BYTES; ) {
      const read = await this.#session.send('IO.read', { handle: this.#stream, size: MiB });
      const piece = read.base64Encoded ? Uint8Array.fromBase64(read.data) : new TextEncoder().encode(read.data);
      pieces.push(piece);
      [eof, bytes] = [read.eof, bytes + piece.length];
    }
    return new Uint8Array(await new Blob(pieces).arrayBuffer());
  }

  /** Must be called, whether or not the video was finished. */
  async close(): Promise<void> {
    this.#stopListening();
    if (this.#isLost) return;
    await Promise.allSettled([within(ENCODING_MS, this.#stop())]);
    this.#session.post('IO.close', { handle: this.#stream });
  }

  #stop(): Promise<unknown> {
    this.#stopped ??= this.#session.send('Page.stopScreenRecording').finally(() => keepPainting(this.#session));
    return this.#stopped;
  }
}

/** A video cannot be painted over as a picture can, so it is kept only if all that it shows was in reach. */
class GuardedVideo {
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

  async start(view: TabView): Promise<GuardedVideo> {
    const showsTooMuch = () => view.hasPage && (!view.reachesFrame(view.top) || view.barredFrames.length > 0);
    if (showsTooMuch())
      throw new TabwireError(
        'The page has a frame that is out of reach, and a video would show it, so no step was run. Use batch with screenshot steps, which paint it over.',
      );
    return new GuardedVideo(this.#tab, await Video.start(this.#tab), showsTooMuch);
  }
}
