// How what happened between an agent's calls is written.
import { block, type Phrase, say } from '../../shared/phrase.ts';
import type { News } from '../model/result.ts';
import { problemLines } from './console.ts';
import { dialogInTheWay } from './dialog.ts';
import { pageSection } from './page.ts';
import { updateLines } from './report.ts';
import { hitLines } from './values.ts';

export function newsSections(news: News): Phrase[] {
  const { updates, isBuilding, problems, hits = [], userMovedTo: to, backFrom, page, dialog } = news;
  const moved = to !== undefined && say`the user has moved to ${typeof to === 'number' ? say`tab ${to}` : to}`;
  const back = backFrom !== undefined && say`tab ${backFrom} has closed, and you are back in its opener`;
  return [
    block(say`since your last call:`, [back, ...updateLines(updates), ...problemLines(problems), moved]),
    isBuilding && say`the dev server is still building, so the page may not have the last edit yet`,
    block(say`logpoints, since your last call:`, hitLines(hits)),
    page && pageSection(page),
    dialog && dialogInTheWay(dialog),
  ];
}
