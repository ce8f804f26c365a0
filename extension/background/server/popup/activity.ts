// What agents are doing and have done, in words for the user.
import { type ToolName, takesSteps, tools } from '../../../../protocol/tools.ts';
import type { UiState } from '../../../shared/ui.ts';
import { Ring } from '../../model/ring.ts';
import type { Signal } from '../../model/signal.ts';
import { handlers, stepsHandlers } from '../../tools/index.ts';
import type { Agent } from '../agents.ts';

const REMEMBERED = 20;

export interface Activity {
  workingOn(label: string): void;
  end(failed: boolean): void;
}

export class Activities {
  readonly recent = new Ring<UiState['recent'][number]>(REMEMBERED);
  readonly #uiChanged: Signal;

  constructor(uiChanged: Signal) {
    this.#uiChanged = uiChanged;
  }

  begin(agent: Agent, tool: ToolName, tabId: () => number | undefined): Activity {
    const { doing, doingTo } = takesSteps(tool) ? stepsHandlers[tool] : handlers[tool];
    const activity = { text: doing, tabId };
    agent.activities.add(activity);
    this.#uiChanged.emit();
    return {
      workingOn: (label) => {
        if (doingTo) activity.text = `${doingTo} ${label}`;
        this.#uiChanged.emit();
      },
      end: (failed) => {
        agent.activities.delete(activity);
        agent.lastTab = tabId() ?? agent.lastTab;
        const last = this.recent.entries.at(-1);
        const repeats = last?.agent === agent.name && last.text === activity.text && last.failed === failed;
        if (repeats && tools[tool].kind === 'read') last.at = Date.now();
        else this.recent.add({ agent: agent.name, text: activity.text, at: Date.now(), failed });
        this.#uiChanged.emit();
      },
    };
  }
}
