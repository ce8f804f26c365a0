// What `emulate` can make a tab look like: its size, media, location and network, or a phone.
import type { ToolArgs } from '../../../protocol/tools.ts';

/** The inputs of `emulate`, and the further media features that only a script can set. */
export type Conditions = Omit<ToolArgs<'emulate'>, 'reset' | 'tabId'> & {
  media?: 'screen' | 'print';
  reducedMotion?: 'reduce' | 'no-preference';
  forcedColors?: 'active' | 'none';
  contrast?: 'more' | 'no-preference';
};

export const PHONE = { width: 390, height: 844 };

/** What `navigator.platform` and the client hints say. The brands stay the browser's own. */
export const PHONE_HINTS = {
  platform: 'Linux armv81',
  userAgentMetadata: {
    mobile: true,
    platform: 'Android',
    platformVersion: '14.0.0',
    architecture: '',
    bitness: '',
    model: 'Pixel 7',
    formFactors: ['Mobile'],
  },
};

export function phoneUserAgent(): string {
  return navigator.userAgent.replace(/\(.*?\)/, '(Linux; Android 10; K)').replace(' Safari/', ' Mobile Safari/');
}

interface AnyPress {
  button?: string;
  count?: number;
  modifiers?: string[];
}

/** Only such a click becomes a tap on a phone. A finger has no other buttons or keys, and its double tap would zoom. */
export function isPlainClick({ button = 'left', count = 1, modifiers = [] }: AnyPress): boolean {
  return button === 'left' && count === 1 && modifiers.length === 0;
}
