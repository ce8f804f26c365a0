// The one way in which Tabwire's scripts in a page talk to each other. The page's world and the extension's share
// nothing but the DOM, so a message is a DOM event, and its answer is a second one that comes before the first returns.
// Chrome clones an event's `detail` from one world into the other.
//
// The page can hear, stop and forge any of these events. So nothing goes through here that it may not know, and
// what comes from its world arrives as `unknown`, for the receiver to check.
import type { Clipboard, ClipboardCall, Prompt } from '../shared/page-protocol.ts';
import type { NoteBatch } from '../shared/recorder-notes.ts';

/** Raise it when a message changes. A tracker that an earlier release has left in a page is then replaced. */
export const CHANNEL_VERSION = 2;

/** What the extension's world sends to the page's, with the answer that each gets. */
interface ToPageWorld {
  /** Tabwire is leaving the document, and its scripts undo what they did. Never rename it: old trackers listen too. */
  'let-go'(): void;
  /** The page script kept the thread busy for this span, so it is no long task of the page's. */
  reading(span: { from: number; to: number }): void;
  /** About a canvas: when it was drawn on. There is no answer if the tracker cannot know. */
  'canvas-times'(): number[];
  /**
   * The tracker sends `listener-found` about each element that listens to the pointer, and then answers with the
   * time from which it has seen all listeners, or with `SAW_ALL` if it was there before the page's scripts.
   */
  'find-listeners'(which: 'all' | 'new'): string;
  /** The recorder is to send its `notes` now. */
  'collect-notes'(): void;
}

/** What the page's world sends, with the answer that each gets. */
interface FromPageWorld {
  /** About an element. */
  'listener-found'(): void;
  /** The answer is what the page may read. Without one, the call goes to the system's clipboard. */
  clipboard(call: ClipboardCall): Clipboard;
  /** The page has asked for one of Chrome's prompts during an action. */
  prompt(name: Prompt): void;
  /** From a frame's tracker to the top frame's. */
  'is-acting'(): boolean;
  /** Sent with a `key` before an agent's code runs, which may read a password field or empty it. */
  'has-new-secrets'(): boolean;
  /** The recorder has notes, which are not urgent. */
  'notes-waiting'(): void;
  notes(batch: NoteBatch): void;
}

type Messages = ToPageWorld & FromPageWorld;
type Name = keyof Messages;
type Data<N extends Name> = Parameters<Messages[N]>[0];
type MessageAnswer<N extends Name> = ReturnType<Messages[N]>;
type HeardData<N extends Name> = N extends keyof FromPageWorld ? unknown : Data<N>;
type HeardAnswer<N extends Name> = N extends keyof ToPageWorld ? unknown : MessageAnswer<N> | undefined;

interface SendOptions {
  /** The node that the message is about. The event's path is the only way to hand one to another world. */
  about?: object;
  /** Another frame's window. */
  to?: Window | null;
  /** Becomes part of the event's name, so that a page which does not know it cannot listen. */
  key?: string;
}

interface HearOptions extends Pick<SendOptions, 'key'> {
  /** A closed shadow root, whose nodes a listener on the window cannot see. */
  within?: ShadowRoot;
  signal?: AbortSignal;
}

/** In the page's world any built-in may be broken. The message is then lost, and nothing else. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Taken now, since the page may replace them later. A global function of the page's may also hide the window's. */
const dom = attempt(() => {
  const { apply } = Reflect;
  const { addEventListener, removeEventListener, dispatchEvent } = EventTarget.prototype;
  const Message = CustomEvent;
  return {
    dispatch(target: unknown, type: string, detail: unknown) {
      apply(dispatchEvent, target, [new Message(type, { __proto__: null, detail, composed: true } as CustomEventInit)]);
    },
    listen(target: unknown, type: string, listener: (event: CustomEvent) => void, signal?: AbortSignal) {
      apply(addEventListener, target, [type, listener, { __proto__: null, capture: true, signal }]);
      return () => apply(removeEventListener, target, [type, listener, true]);
    },
  };
});

const eventName = (name: Name, key?: string): string => (key ? `tabwire-${name}-${key}` : `tabwire-${name}`);
const answerName = (name: Name, key?: string): string => `${eventName(name, key)}-answer`;

type SendArguments<N extends Name> =
  Data<N> extends undefined ? [data?: undefined, options?: SendOptions] : [data: Data<N>, options?: SendOptions];

export function send<N extends Name>(name: N, ...rest: SendArguments<N>): void;
export function send(name: Name, data?: unknown, options?: SendOptions): void {
  attempt(() => dom?.dispatch(options?.about ?? options?.to ?? window, eventName(name, options?.key), data));
}

/** Sends a message and gives its answer, or undefined if nobody answered. */
export function ask<N extends Name>(name: N, ...rest: SendArguments<N>): HeardAnswer<N>;
export function ask(name: Name, data?: unknown, options?: SendOptions): unknown {
  let answer: unknown;
  // Answering may lead to another question of the same name. The last answer is the one to this question.
  const keep = (event: CustomEvent) => {
    answer = event.detail;
  };
  const stop = attempt(() => dom?.listen(options?.to ?? window, answerName(name, options?.key), keep));
  send(name, data as undefined, options);
  attempt(() => stop?.());
  return answer;
}

/** What `handler` returns is the answer, unless it is undefined. The function that this gives stops listening. */
export function hear<N extends Name>(
  name: N,
  handler: (data: HeardData<N>, event: Event) => MessageAnswer<N> | undefined,
  options?: HearOptions,
): () => void {
  const listener = (event: CustomEvent) => {
    const answer = handler(event.detail, event);
    if (answer !== undefined) attempt(() => dom?.dispatch(window, answerName(name, options?.key), answer));
  };
  const stop = attempt(() =>
    dom?.listen(options?.within ?? window, eventName(name, options?.key), listener, options?.signal),
  );
  return () => void attempt(() => stop?.());
}
