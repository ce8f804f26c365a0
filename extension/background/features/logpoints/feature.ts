// Logpoints: the values of expressions each time that a line runs, and the locals of errors, with no edit.

import { isLocalHost, parseUrl } from '../../../../protocol/address.ts';
import type { AgentInfo } from '../../../../protocol/wire.ts';
import type { Phrase } from '../../../shared/phrase.ts';
import { block, say } from '../../../shared/phrase.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { JournalSpan, LocatedMessage } from '../../model/console.ts';
import { appPlace } from '../../model/stack.ts';
import type { Feature } from '../../server/feature.ts';
import type { WorkerParts } from '../../server/worker-parts.ts';
import { Logpoints } from './logpoints.ts';
import { logpointsTool } from './logpoints-tool.ts';
import { hitLines, localsPhrase } from './values.ts';

/** An error with a stack that passes through the code of an app on this machine. */
function isThrownByLocalApp({ kind, level, parts, loggedFrom, sites, from }: LocatedMessage): boolean {
  // The user's other tabs share these workers, so they are never paused.
  if (from === 'service worker' || from === 'shared worker') return false;
  const stack = [
    ...parts.filter((part) => typeof part !== 'string').flat(),
    ...(kind === 'uncaught' ? loggedFrom : []),
  ];
  return level === 'error' && !!appPlace(stack) && isLocalHost(parseUrl(sites[0] ?? '')?.hostname ?? '');
}

export function logpoints({ tabs }: WorkerParts) {
  /** By agent, the tabs in which it knows that it can ask for locals. */
  const advised = new WeakMap<AgentInfo, Set<number>>();
  const noteAdvised = ({ agent, id }: TabView) => advised.set(agent, (advised.get(agent) ?? new Set()).add(id));

  function journalSection(view: TabView, span: JournalSpan): Phrase {
    const thrown = span.problems.listed.find(isThrownByLocalApp);
    if (thrown && !advised.get(view.agent)?.has(view.id)) {
      thrown.note ??= localsPhrase({ unread: 'not asked for' });
      noteAdvised(view);
    }
    const entries = view.journal.featureEntries(span);
    const hits = tabs.existing(view.id)?.plugins.find(Logpoints)?.hitsAmong(entries) ?? [];
    return block(say`logpoints${span.isNews && ', since your last call'}:`, hitLines(hits));
  }

  return {
    tools: { logpoints: logpointsTool(tabs, noteAdvised) },
    hooksFor: ({ view }) => ({ journalSection: (span) => journalSection(view, span) }),
    setUp: { kind: 'logpoints', name: 'your logpoints' },
  } satisfies Feature;
}
