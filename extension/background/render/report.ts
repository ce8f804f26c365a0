// How what an action caused is written, and what happened between an agent's calls.
import { block, count, joined, own, type Phrase, quoted, say } from '../../shared/phrase.ts';
import type { News } from '../model/result.ts';
import type { Effect, NamedWork, Report, Update } from '../model/step.ts';
import { problemLines } from './console.ts';
import { dialogInTheWay, dialogRaised } from './dialog.ts';
import { pageSection, tabLine } from './page.ts';
import { lostMessageLine, refusedNameLine } from './refused-name.ts';
import { localNetworkLine, reportedRequests } from './requests.ts';

const ASKED_FOR = {
  geolocation: 'permission to use the location',
  notifications: 'permission to show notifications',
  camera: 'permission to use the camera',
  microphone: 'permission to use the microphone',
  'clipboard-read': "permission to read the user's clipboard",
  midi: 'permission to use MIDI devices',
  screen: 'a screen to record',
  device: 'a device to connect to',
  share: 'an app to share with',
  passkey: 'a passkey',
} as const;
export function systemPickerPhrase(): Phrase {
  return say`the page asked for the system's file picker, which only the user can answer; look for a file input or drop zone, or ask the user`;
}

function effectLine(effect: Effect): Phrase {
  switch (effect.kind) {
    case 'tab opened':
      return say`opened ${tabLine(effect.tab)}${effect.unreadable && ', which agents cannot read'}`;
    case 'tab came and went':
      return say`a tab opened and closed again`;
    case 'tab never opened':
      return say`the page asked for a new tab, and none opened`;
    case 'tab refused':
      return say`a new tab was closed again: ${own(effect.why)}`;
    case 'navigation refused':
      return say`a navigation was stopped: ${own(effect.why)}`;
    case 'file chooser':
      return say`the page asked for a file; give it one with upload_file on the same element`;
    case 'system picker':
      return systemPickerPhrase();
    case 'print skipped':
      return say`the page asked to print; Chrome's print dialog was skipped and nothing was printed, which only the user can do`;
    case 'prompt':
      return effect.denied
        ? say`the page asked for ${ASKED_FOR[effect.prompt]}, which Chrome denies it; the user can change that in the site's settings`
        : say`the page asked for ${ASKED_FOR[effect.prompt]}; only the user can answer Chrome's prompt, so ask them to`;
    case 'download failed':
      return say`download of ${quoted(effect.name)} failed: ${own(effect.why)}`;
    case 'downloads not begun':
      return say`${count(effect.count, 'download')} did not begin; Chrome holds back several from one page until the user allows them, or the server is slow`;
    case 'download':
      return effect.state === 'complete'
        ? say`downloaded ${quoted(effect.name)} (${effect.bytes} bytes)${effect.isRemote && " to the browser's machine"}`
        : say`download of ${quoted(effect.name)} has started and is not finished; the browser may be asking the user`;
  }
}

const OPEN_WORK = {
  animation: 'an animation',
  read: 'a request',
  write: 'a request',
  stream: 'a stream',
  socket: 'a socket',
  worker: 'a worker',
  task: 'work in the browser',
  file: 'a file that is loading',
  picture: 'a picture',
  hydration: "the page's hydration, until which it may ignore clicks",
  'busy sign': 'whatever the page shows as busy',
  document: 'the document, which is still arriving',
  script: "the page's script, which has not paused yet",
} as const;

function workPhrase(work: NamedWork): Phrase {
  if (work.kind === 'request') return say`${work.hasBegun && 'the rest of '}request ${work.id}`;
  if (work.kind === 'more requests') return count(work.count, 'more request');
  if (work.kind === 'timer') return work.ms ? say`a timer of ${work.ms} ms` : say`the next frame`;
  if (work.kind === 'loop') return work.ms ? say`a timer every ${work.ms} ms` : say`an animation loop`;
  return say`${OPEN_WORK[work.kind]}`;
}

function openLine({ open, isUnfinished }: Report): Phrase {
  const list = joined(', ', ...open.map(workPhrase));
  return list && (isUnfinished ? say`still running: ${list}; wait_for goes on with it` : say`still open: ${list}`);
}

function updateLines(updates: Update[]): Phrase[] {
  const has = (kind: Update['kind']) => updates.some((update) => update.kind === kind);
  // A load puts what came before it out of date.
  const latest = updates.slice(updates.findLastIndex(({ kind }) => kind === 'load' || kind === 'reload') + 1);
  const files = [...new Set(latest.flatMap(({ file }) => file ?? []))].slice(0, 5);
  const list = joined(', ', ...files.map((file) => quoted(file, { max: 100 })));
  return [
    has('load') ? say`the tab loaded another page` : has('reload') && say`the page reloaded`,
    latest.some(({ kind }) => kind === 'hot update') && say`a hot update came${list && say`: ${list}`}`,
    latest.at(-1)?.kind === 'build error' && say`the dev server reports a build error`,
  ];
}

export function reportSections(report: Report): Phrase[] {
  const { effects, updates, requests, problems, journalSections, longTaskMs, page, dialog } = report;
  return [
    ...effects.map(effectLine),
    ...updateLines(updates),
    block(say`requests:`, reportedRequests(requests)),
    requests.refusedName && refusedNameLine(requests.refusedName),
    requests.localNetworkHold && localNetworkLine(requests.localNetworkHold),
    ...journalSections,
    block(say`console:`, problemLines(problems)),
    lostMessageLine(problems),
    !!longTaskMs && say`long task: ${longTaskMs} ms; profile says why`,
    openLine(report),
    page && pageSection(page),
    dialog && dialogRaised(dialog),
  ];
}

function eventLines({ requests, problems, hasLateChanges, userMovedTo: to }: News): Phrase[] {
  return [
    ...(requests ? reportedRequests(requests) : []),
    ...problemLines(problems),
    hasLateChanges && say`the page has changed`,
    to !== undefined && say`the user has moved to ${typeof to === 'number' ? say`tab ${to}` : to}`,
  ];
}

/** A batch or a script gathers news at each step up to its first action, and they are told as one. */
export function newsSections(...all: News[]): Phrase[] {
  const backFrom = all.find((news) => news.backFrom !== undefined)?.backFrom;
  return [
    block(say`since your last call:`, [
      backFrom !== undefined && say`tab ${backFrom} has closed, and you are back in its opener`,
      ...updateLines(all.flatMap(({ updates }) => updates)),
      ...all.flatMap(eventLines),
    ]),
    all.at(-1)?.isBuilding && say`the dev server is still building, so the page may not have the last edit yet`,
    ...all.flatMap(({ problems, journalSections = [], findings = [], page, dialog }) => [
      lostMessageLine(problems),
      ...journalSections,
      ...findings,
      page && pageSection(page),
      dialog && dialogInTheWay(dialog),
    ]),
  ];
}
