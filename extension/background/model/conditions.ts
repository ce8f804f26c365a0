// What a tab is made to look like: its size, media, place and network.
import type { ToolArgs } from '../../../protocol/tools.ts';

/** Only a script sets the other media features. */
export type Conditions = Omit<ToolArgs<'emulate'>, 'reset' | 'tabId'> & {
  media?: 'screen' | 'print';
  reducedMotion?: 'reduce' | 'no-preference';
  forcedColors?: 'active' | 'none';
  contrast?: 'more' | 'no-preference';
};
