// Reports the calls by which a page makes Chrome show a prompt during an action, such as for the camera. The print
// dialog is skipped, since it would stop the page until the user closed it. Between actions every call goes through.
import { builtIn, peek } from '../../shared/inert.ts';
import type { Prompt } from '../../shared/page-protocol.ts';
import { ask, send } from '../world-channel.ts';
import { hearWhileTracking } from './built-ins.ts';
import { patch } from './patch.ts';

type MethodTable = Record<string, unknown>;

const PROMPTING_METHODS: [owner: string, method: string, prompt: Prompt][] = [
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

const dispatch = builtIn(EventTarget.prototype, 'dispatchEvent');
const prototypeOf = (name: string) => peek(peek(window, name), 'prototype') as MethodTable | undefined;

export function trackPrompts(inAction: () => boolean): void {
  hearWhileTracking('is-acting', inAction);
  // A frame that was made only to be printed has not been told of the action.
  const isActing = () => inAction() || (top !== window && !!ask('is-acting', undefined, { to: top }));
  const tell = (prompt: Prompt) => isActing() && send('prompt', prompt);
  const watch = (owner: unknown, method: string, note: (options: unknown) => unknown) =>
    patch(owner as MethodTable | undefined, method, (call, args) => {
      note(args.length > 0 ? args[0] : undefined);
      return call(args);
    });
  const skipPrinting = (target: Window) =>
    patch(target, 'print', (call, args) => {
      if (!isActing()) return call(args);
      tell('print');
      // Pages put their print layout up and take it down on these.
      dispatch(target, new Event('beforeprint'));
      dispatch(target, new Event('afterprint'));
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
  for (let index = 0; index < PROMPTING_METHODS.length; index++) {
    const { 0: owner, 1: method, 2: prompt } = PROMPTING_METHODS[index] as (typeof PROMPTING_METHODS)[number];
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
