// `tabwire doctor`: runs the checks in doctor/, and prints each with its fix.
import { runningHosts } from '../control/running-hosts.ts';
import { checkClients } from '../doctor/clients.ts';
import { broken, type Diagnosis, RUN_SETUP, warning } from '../doctor/diagnosis.ts';
import { checkHosts, checkUnlistedHost } from '../doctor/hosts.ts';
import { checkBrowsers, checkInstallation } from '../doctor/installation.ts';
import { checkRegistrations } from '../doctor/registration.ts';
import { checkFaults, checkStateFolder } from '../doctor/state-folder.ts';
import { readRecord } from '../install/install-record.ts';
import { forbiddingPolicies, POLICY_FIX } from '../install/policies.ts';
import { homePath } from '../state/home.ts';

/** Gives the exit code. */
export async function doctor({ json }: { json?: boolean }): Promise<number> {
  const record = readRecord();
  // A browser from `launch` needs no setup.
  const running = runningHosts().length > 0;
  const findings: Diagnosis[] = [
    ...checkStateFolder(),
    ...(await checkUnlistedHost()),
    ...(record
      ? await checkInstallation(record)
      : [(running ? warning : broken)('setup', `Tabwire is not set up in ${homePath()}.`, RUN_SETUP)]),
    ...checkBrowsers(),
    ...(await forbiddingPolicies()).map((policy) => warning('browser', policy, POLICY_FIX)),
    ...(record || running ? [...(await checkRegistrations(record, running)), ...(await checkHosts())] : []),
    ...checkClients(record),
    ...checkFaults(),
  ];
  const works = findings.every(({ status }) => status !== 'broken');
  if (json) console.log(JSON.stringify({ ok: works, checks: findings }, null, 2));
  else {
    for (const { status, check, detail, fix } of findings)
      console.log(`${status.padEnd(8)}${check.padEnd(10)}${detail}${fix ? `\n${' '.repeat(18)}Fix: ${fix}` : ''}`);
    console.log(works ? '\nNothing is broken.' : '\nMend the first thing that is broken, then run this again.');
  }
  return works ? 0 : 1;
}
