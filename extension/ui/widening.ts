// Which changes of the settings let agents reach more, and what the user is asked before each.
import { parseUrl } from '../../protocol/address.ts';
import { isBlockedBy } from '../../protocol/site-rules.ts';
import { EVERY_SITE, type Settings } from '../shared/settings.ts';
import type { Question } from './confirm.ts';

const added = (before: string[] = [], after: string[] = []) => after.find((entry) => !before.includes(entry));

function isStillBlocked(rule: string, { blockedSites }: Settings): boolean {
  const url = parseUrl(`http://${rule}/`);
  return blockedSites.some((other) => other === rule || (!!url && isBlockedBy(other, url)));
}

/** `remote` is the name of the remote agent whose sites change, if any do. */
export function questionAbout(before: Settings, after: Settings, remote = 'this remote'): Question | undefined {
  const allow = (title: string, detail: string): Question => ({ title, detail, yes: 'Allow' });
  for (const [id, sites] of Object.entries(after.remoteSites)) {
    const site = added(before.remoteSites[id], sites);
    if (!site) continue;
    return site === EVERY_SITE
      ? allow(`Let ${remote} use every site?`, 'It can then act as you on any site that you have not blocked.')
      : allow(`Let ${remote} use ${site}?`, 'It can then act as you there, with your sign-in.');
  }
  const project = added(before.approvedFolders, after.approvedFolders);
  if (project) return allow(`Let agents use ${project}?`, 'They can then read and write files in that folder.');
  const folder = added(before.uploadFolders, after.uploadFolders);
  if (folder) return allow(`Let agents upload from ${folder}?`, 'They can then send any file in it to a site.');
  const unblocked = before.blockedSites.find((rule) => !isStillBlocked(rule, after));
  if (unblocked) return allow(`Let agents use ${unblocked} again?`, 'They can then act as you there.');
  if (before.localOnly && !after.localOnly)
    return allow('Let agents go beyond local addresses?', 'They can then act as you on sites that are not blocked.');
  if (!before.allowFiles && after.allowFiles)
    return allow('Let agents open file: pages?', 'They can then read any file of yours.');
  if (before.maskSecrets && !after.maskSecrets)
    return allow('Let agents see secrets?', 'Their replies will then hold passwords, cookies and tokens in clear.');
  if (before.links !== 'all' && after.links === 'all')
    return allow('Give workspaces every link?', 'Its agents can then use each page that "tabwire open" opens.');
  return undefined;
}
