// What agents are doing and have done, in words for the user.
import { isToolName, type ToolName, tools } from '../../../protocol/tools.ts';
import type { UiState } from '../../shared/ui.ts';
import type { Agent } from '../agents/agent.ts';
import { Ring } from '../journal/ring.ts';
import { stateChanged } from '../signal.ts';

const DOING: Record<ToolName, string> = {
  list_tabs: 'listing tabs',
  open_tab: 'opening a tab',
  activate_tab: 'showing you a tab',
  close_tab: 'closing a tab',
  navigate: 'navigating',
  snapshot: 'reading the page',
  read_page: 'reading the page',
  screenshot: 'taking a screenshot',
  click: 'clicking',
  hover: 'pointing',
  drag: 'dragging',
  scroll: 'scrolling',
  type: 'typing',
  select_option: 'choosing an option',
  upload_file: 'uploading files',
  press_key: 'pressing a key',
  handle_dialog: 'answering a dialog',
  wait_for: 'waiting for the page',
  evaluate: 'running a script',
  batch: 'running several steps',
  console_logs: 'reading the console',
  network: 'reading requests',
  inspect: 'inspecting an element',
  emulate: 'emulating a device',
  mock_requests: 'mocking requests',
  audit: 'auditing the page',
  read_report: 'reading your report',
  create_forward: 'opening a forward',
  list_forwards: 'listing forwards',
  stop_forward: 'ending a forward',
};

export const recent = new Ring<UiState['recent'][number]>(20);

export function trackActivity(
  agent: Agent,
  tool: string,
  tabId: () => number | undefined,
): { doing(text: string): void; end(failed: boolean): void } {
  const activity = { text: isToolName(tool) ? DOING[tool] : 'working', tabId };
  agent.activities.add(activity);
  stateChanged.emit();
  return {
    doing(text) {
      activity.text = text;
      stateChanged.emit();
    },
    end(failed) {
      agent.activities.delete(activity);
      agent.lastTab = tabId() ?? agent.lastTab;
      const last = recent.entries.at(-1);
      const repeatsRead =
        isToolName(tool) &&
        tools[tool].kind === 'read' &&
        last?.agent === agent.name &&
        last.text === activity.text &&
        last.failed === failed;
      if (repeatsRead) last.at = Date.now();
      else recent.add({ agent: agent.name, text: activity.text, at: Date.now(), failed });
      stateChanged.emit();
    },
  };
}
