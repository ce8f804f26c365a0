// How what happened between an agent's calls is written.
import { block, type Phrase, say } from '../../shared/phrase.ts';
import type { News } from '../model/result.ts';
import { problemLines } from './console.ts';
import { dialogInTheWay } from './dialog.ts';
import { pageSection } from './page.ts';
import { lostMessageLine } from './refused-name.ts';
import { updateLines } from './report.ts';
import { reportedRequests } from './requests.ts';
import { hitLines } from './values.ts';

export function newsSections(news: News): Phrase[] {
  const {
    updates,
    isBuilding,
    hasLateChanges,
    requests,
    problems,
    hits = [],
    userMovedTo: to,
    backFrom,
    page,
    dialog,
  } = news;
  const moved = to !== undefined && say`the user has moved to ${typeof to === 'number' ? say`tab ${to}` : to}`;
  const back = backFrom !== undefined && say`tab ${backFrom} has closed, and you are back in its opener`;
  const late = hasLateChanges && say`the page has changed`;
  const happened = [
    ...updateLines(updates),
    ...(requests ? reportedRequests(requests) : []),
    ...problemLines(problems),
  ];
  return [
    block(say`since your last call:`, [back, ...happened, late, moved]),
    lostMessageLine(problems),
    isBuilding && say`the dev server is still building, so the page may not have the last edit yet`,
    block(say`logpoints, since your last call:`, hitLines(hits)),
    ...(news.findings ?? []),
    page && pageSection(page),
    dialog && dialogInTheWay(dialog),
  ];
}
