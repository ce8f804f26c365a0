// A tab that an identity's page opens is in that identity too.
import { ignore } from '../../../../protocol/async.ts';
import { ALL_TABS } from '../../../../protocol/wire.ts';
import type { Access } from '../../access/browser-view.ts';
import { SiteRouting } from '../../access/site-routing.ts';
import { askForTab } from '../../browser/tab-infos.ts';
import { addressOf } from '../../model/tab-info.ts';
import { Tracker } from '../../page/tracker.ts';

export function followIdentityPopups({ screen, siteAliases, tabs, journals, policy }: Access): void {
  screen.tabOpened.listen((openerId, tabId) => {
    const opener = tabs.existing(openerId);
    const identity = siteAliases.identityIn(openerId, opener?.frames.top?.url ?? '');
    if (!identity) return;
    void siteAliases.join(tabId, identity);
    if (!opener?.connection.attached) return;
    // Its page calls its API as it loads, before any agent has come to it.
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
