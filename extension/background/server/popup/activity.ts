// What agents are doing and have done, in words for the user.

import { ignore } from '../../../../protocol/async.ts';
import { type ToolName, tools } from '../../../../protocol/tools.ts';
import type { UiState } from '../../../shared/ui-messages.ts';
import { Ring } from '../../model/ring.ts';
import type { Signal } from '../../model/signal.ts';
import { addressOf, type TabInfo } from '../../model/tab-info.ts';
import type { Described } from '../../tools/tool.ts';
import type { Agent } from '../agents.ts';

const REMEMBERED = 20;

export interface Activity {
  workingOn(label: string): void;
  end(failed: boolean): void;
}

export function namedTab(tab: TabInfo): { id: number; title: string } {
  return { id: tab.id, title: tab.title || addressOf(tab) };
}

export class Activities {
  readonly recent = new Ring<UiState['recent'][number]>(REMEMBERED);
  readonly #uiChanged: Signal;

  constructor(uiChanged: Signal) {
    this.#uiChanged = uiChanged;
  }

  begin(agent: Agent, tool: ToolName, { doing, doingTo }: Described, tab: () => TabInfo | undefined): Activity {
    const activity = { text: doing, tabId: () => tab()?.id };
    agent.activities.add(activity);
    this.#uiChanged.emit();
    return {
      workingOn: (label) => {
        if (doingTo) activity.text = `${doingTo} ${label}`;
        this.#uiChanged.emit();
      },
      end: (failed) => {
        agent.activities.delete(activity);
        const info = tab();
        agent.lastTab = info?.id ?? agent.lastTab;
        const entry = { agent: agent.name, text: activity.text, at: Date.now(), failed, tab: info && namedTab(info) };
        const last = this.recent.entries.at(-1);
        const repeats =
          last?.agent === agent.name && last.text === entry.text && last.failed === failed && last.tab?.id === info?.id;
        if (repeats && tools[tool].kind === 'read') this.recent.entries.pop();
        this.recent.add(entry);
        // The call may have led to another page. Its reply looks the tab up too, so this costs no further round trip.
        agent.browser.tab(info?.id).then((now) => now && Object.assign(entry, { tab: namedTab(now) }), ignore);
        this.#uiChanged.emit();
      },
    };
  }
}
