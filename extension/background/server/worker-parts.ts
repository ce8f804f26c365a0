// The parts of the worker, as `main.ts` wires them.

import type { SettingsStore } from '../../shared/stored-state.ts';
import type { Access } from '../access/browser-view.ts';
import type { Signal } from '../model/signal.ts';
import type { Refs } from '../page/refs.ts';
import type { Services, ToolHandlers } from '../tools/tool.ts';
import type { Agents } from './agents.ts';
import type { Feature } from './feature.ts';
import type { OpenedTabs } from './opened-tabs.ts';
import type { Turns } from './turns.ts';

export interface WorkerParts extends Access, Services {
  store: SettingsStore;
  agents: Agents;
  refs: Refs;
  turns: Turns;
  features: Feature[];
  readonly tools: ToolHandlers;
  openedTabs: OpenedTabs;
  /** Something that the popup, the badge or the options page shows has changed. */
  uiChanged: Signal;
}
