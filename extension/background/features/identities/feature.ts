// Identities: a local app is shown as NAME.localhost, where it has cookies and storage apart from the user's.

import { ignore } from '../../../../protocol/async.ts';
import { ALL_TABS } from '../../../../protocol/wire.ts';
import { SiteRouting } from '../../access/site-routing.ts';
import { askForTab } from '../../browser/tabs.ts';
import { addressOf } from '../../model/tab-info.ts';
import { Tracker } from '../../page/tracker.ts';
import type { Feature } from '../../server/feature.ts';
import type { WorkerParts } from '../../server/worker-parts.ts';
import { IdentityNames } from './names.ts';
import { OpenIdentities } from './open-identities.ts';

/** A tab that an identity's page opens is in that identity too. */
function followPopups({ screen, siteAliases, tabs, journals, policy }: WorkerParts, open: OpenIdentities): void {
  screen.tabOpened.listen((openerId, tabId) => {
    const opener = tabs.existing(openerId);
    const identity = open.inTab(openerId, opener?.frames.top?.url ?? '');
    if (!identity) return;
    void open.join(tabId, identity);
    if (!opener?.connection.attached) return;
    // The popup calls its API as it loads, before any agent has come to it, so its requests are rerouted at once.
    const popup = tabs.of(tabId);
    for (const agentId of opener.agents) popup.agents.add(agentId);
    const route = async () => {
      popup.plugins.use(Tracker);
      await popup.plugins.use(SiteRouting).start(siteAliases, journals.of(tabId).network, '');
      const info = await askForTab(tabId);
      if (info && policy.judge(ALL_TABS, addressOf(info)).reach === 'hidden') await popup.release();
    };
    popup.connection.attach().then(route).catch(ignore);
  });
}

export function identities(worker: WorkerParts) {
  const { siteAliases, settings } = worker;
  const open = new OpenIdentities(new IdentityNames(settings), () => siteAliases.applyRules());
  siteAliases.identities = open;
  open.follow();
  followPopups(worker, open);
  return {
    restore: () => open.restore(),
    setUp: {
      kind: 'identity',
      name: 'the identity (localhost now goes as the user)',
      isInForce: (_, tabId) => tabId !== undefined && !!open.inTab(tabId, ''),
    },
  } satisfies Feature;
}
