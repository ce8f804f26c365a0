// Tells of the prompts of Chrome's that an action raises. Its print dialog is skipped: that would stop the page
// until the user closed it. Between actions every call goes straight through.
import { builtIn, peek } from '../../shared/inert.ts';
import { PROMPT_EVENT, type Prompt } from '../../shared/prompts.ts';
import { listen, raise } from './built-ins.ts';
import { patch } from './patch.ts';

type Methods = Record<string, unknown>;

const IS_ACTING_EVENT = 'tabwire-is-acting';
const ASKING: [owner: string, method: string, prompt: Prompt][] = [
  ['Geolocation', 'getCurrentPosition', 'geolocation'],
  ['Geolocation', 'watchPosition', 'geolocation'],
  ['PushManager', 'subscribe', 'notifications'],
  ['Clipboard', 'read', 'clipboard-read'],
  ['Clipboard', 'readText', 'clipboard-read'],
  ['Navigator', 'requestMIDIAccess', 'midi'],
  ['Navigator', 'share', 'share'],
  ['MediaDevices', 'getDisplayMedia', 'screen'],
  ['USB', 'requestDevice', 'device'],
  ['HID', 'requestDevice', 'device'],
  ['Bluetooth', 'requestDevice', 'device'],
  ['Serial', 'requestPort', 'device'],
];

const preventDefault = builtIn(Event.prototype, 'preventDefault');
const prototypeOf = (name: string) => peek(peek(window, name), 'prototype') as Methods | undefined;

export function trackPrompts(inAction: () => boolean): void {
  listen(window, IS_ACTING_EVENT, (event) => inAction() && preventDefault(event), {});
  // A frame that was made only to be printed has not been told of the action.
  const isActing = () => inAction() || (top !== window && raise(IS_ACTING_EVENT, top));
  const tell = (prompt: Prompt) => isActing() && raise(PROMPT_EVENT + prompt);
  const watch = (owner: unknown, method: string, note: (options: unknown) => unknown) =>
    patch(owner as Methods | undefined, method, (call, args) => {
      note(args.length > 0 ? args[0] : undefined);
      return call(args);
    });
  const skipPrinting = (target: Window) =>
    patch(target, 'print', (call, args) => {
      if (!isActing()) return call(args);
      tell('print');
      // Pages put their print layout up and take it down on these.
      raise('beforeprint', target);
      raise('afterprint', target);
      return undefined;
    });

  skipPrinting(window);
  patch(window, 'open', (call, args) => {
    const opened = call(args) as Window | null;
    try {
      if (opened && isActing()) skipPrinting(opened);
    } catch {
      // A window of another origin, which the page cannot print either.
    }
    return opened;
  });
  for (let index = 0; index < ASKING.length; index++) {
    const { 0: owner, 1: method, 2: prompt } = ASKING[index] as (typeof ASKING)[number];
    watch(prototypeOf(owner), method, () => tell(prompt));
  }
  watch(peek(window, 'Notification'), 'requestPermission', () => tell('notifications'));
  watch(prototypeOf('MediaDevices'), 'getUserMedia', (wanted) => {
    if (peek(wanted, 'video')) tell('camera');
    if (peek(wanted, 'audio')) tell('microphone');
  });
  const notePasskey = (options: unknown) =>
    peek(options, 'publicKey') && peek(options, 'mediation') !== 'conditional' && tell('passkey');
  watch(prototypeOf('CredentialsContainer'), 'get', notePasskey);
  watch(prototypeOf('CredentialsContainer'), 'create', notePasskey);
}
