// Chrome's own recorder. It takes the place of the screencast that keeps a hidden tab painting.
import { within } from '../../../../protocol/async.ts';
import { messageOf, TabwireError } from '../../../../protocol/errors.ts';
import { MAX_OUTPUT_BYTES, MiB } from '../../../../protocol/limits.ts';
import { keepPainting } from '../../cdp/foreground.ts';
import type { Session } from '../../cdp/session.ts';
import type { Tab } from '../../cdp/tab.ts';

const FIRST_VERSION = 153;
const PICTURE = { frameRate: 20, maxWidth: 1280, maxHeight: 1000 };
/** The encoder may be far behind on a busy machine. */
const ENCODING_MS = 40_000;

export class Video {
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
    // Reading on would only fill the memory with a file that is refused.
    for (let [eof, bytes] = [false, 0]; !eof && bytes <= MAX_OUTPUT_BYTES; ) {
      const read = await this.#session.send('IO.read', { handle: this.#stream, size: MiB });
      const piece = read.base64Encoded ? Uint8Array.fromBase64(read.data) : new TextEncoder().encode(read.data);
      pieces.push(piece);
      [eof, bytes] = [read.eof, bytes + piece.length];
    }
    return new Uint8Array(await new Blob(pieces).arrayBuffer());
  }

  /** Call in any case. */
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
