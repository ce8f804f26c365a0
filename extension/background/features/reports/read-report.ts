import { TabwireError } from '../../../../protocol/errors.ts';
import { count, say } from '../../../shared/phrase.ts';
import { measure } from '../../render/write.ts';
import { NOTES_CHARS } from '../../tools/listing.ts';
import type { Tool } from '../../tools/tool.ts';
import type { UserReport, UserReports } from './user-reports.ts';

/** Each comes with a picture. */
const REPORTS_AT_ONCE = 3;

/** Takes the newest that fit, and always one. */
function takeNewest(unread: UserReport[], budget: number): UserReport[] {
  const taken = unread.splice(-1);
  const fits = (report: UserReport) => measure(...[...taken, report].flatMap(({ sections }) => sections)) <= budget;
  for (let next = unread.at(-1); next && taken.length < REPORTS_AT_ONCE && fits(next); next = unread.at(-1))
    taken.push(...unread.splice(-1));
  return taken;
}

export const readReport = (reports: UserReports): Tool<'read_report'> => ({
  doing: 'reading your report',
  needs: 'browser',
  async run({ agent, browser, budget }) {
    const inbox = reports.nextFor(agent);
    if (!inbox?.latest)
      return {
        sections: [say`There is no report for you. The user can send one with "Send to agent" in the Tabwire popup.`],
      };
    const { unread, latest } = inbox;
    reports.markTold(agent);
    const fresh = takeNewest(unread.entries, budget - NOTES_CHARS);
    const due = fresh.length > 0 ? fresh : [latest];
    const shown = due.filter(({ sites }) => browser.mayBeShown(sites));
    const [left, withheld] = [reports.unreadFor(agent).length, due.length - shown.length];
    if (shown.length === 0 && left === 0)
      throw new TabwireError(
        "The user's report shows a site that they have since put out of reach. Ask them for another.",
      );
    const sections = [
      fresh.length === 0 && say`No report is new. The last one, which has been read before:`,
      ...shown.flatMap(({ sections: own }, index) => [
        shown.length > 1 && say`report ${index + 1} of ${shown.length}${index === 0 && ', the newest'}:`,
        ...own,
      ]),
      withheld > 0 && say`${count(withheld, 'report')} withheld: the user has since put a site in it out of reach`,
      left > 0 && say`… ${count(left, 'earlier report')} unread; call read_report again`,
      left === 0 && unread.dropped > 0 && say`${count(unread.dropped, 'older report')} dropped unread`,
    ];
    if (left === 0) unread.clear();
    reports.save();
    return { sections, images: shown.flatMap(({ png }) => png ?? []) };
  },
});
