// The parts of the worker, as `main.ts` wires them.
import type { SettingsStore } from '../../shared/stored-state.ts';
import type { Access } from '../access/browser-view.ts';
import type { CallFeature } from '../features/call-feature.ts';
import type { StepLogs } from '../features/export/step-log.ts';
import type { Signal } from '../model/signal.ts';
import type { Refs } from '../page/refs.ts';
import type { Services } from '../tools/tool.ts';
import type { Agents } from './agents.ts';
import type { OpenedTabs } from './opened-tabs.ts';
import type { Turns } from './turns.ts';

export interface WorkerParts extends Access, Services {
  store: SettingsStore;
  agents: Agents;
  refs: Refs;
  stepLogs: StepLogs;
  turns: Turns;
  features: CallFeature[];
  openedTabs: OpenedTabs;
  /** Something that the popup, the badge or the options page shows has changed. */
  uiChanged: Signal;
}
