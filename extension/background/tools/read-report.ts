import { TabwireError } from '../../../protocol/errors.ts';
import { say } from '../../shared/phrase.ts';
import type { Tool } from './tool.ts';

export const readReport: Tool<'read_report'> = {
  doing: 'reading your report',
  needs: 'browser',
  async run({ agent, browser, services }) {
    const report = services.reports.get(agent.scope.id);
    if (!report)
      return {
        sections: [say`The user has sent you no report. They can send one with "Send to agent" in the Tabwire popup.`],
      };
    if (!browser.mayBeShown(report.sites))
      throw new TabwireError(
        "The user's report shows a site that they have since put out of reach. Ask them for another.",
      );
    return { sections: report.sections, images: report.png ? [report.png] : undefined };
  },
};
