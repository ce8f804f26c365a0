// Test export: each agent's steps are logged as it works, and export_test writes them as a Playwright spec.

import type { Feature } from '../../server/feature.ts';
import { Emulation } from '../../tools/emulate.ts';
import { Mocks } from '../../tools/mocks.ts';
import type { TabCall } from '../../tools/tool.ts';
import { exportTest } from './export-test.ts';
import { StepLogs } from './step-log.ts';
import { StepRecorder } from './step-recorder.ts';

export function testExport() {
  const logs = new StepLogs();
  const recorders = new WeakMap<TabCall, StepRecorder>();
  const recorderOf = (tab: TabCall): StepRecorder => {
    const { call, view, pages } = tab;
    const inForce = () => ({
      mocks: view.find(Mocks)?.all.filter(({ owner }) => owner === call.agent.id) ?? [],
      conditions: view.find(Emulation)?.conditions ?? {},
    });
    const recorder = recorders.get(tab) ?? new StepRecorder(pages, call.browser, logs, inForce);
    recorders.set(tab, recorder);
    return recorder;
  };
  return {
    tools: { export_test: exportTest(recorderOf) },
    hooksFor: recorderOf,
    setUp: {
      kind: 'steps',
      name: 'your steps for export_test',
      isInForce: (agent, tabId) => tabId === undefined && logs.of(agent).entries.length > 0,
    },
    forget: () => logs.clear(),
  } satisfies Feature;
}
