// Checks the hosts that run now and their ports.
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { ignore, within } from '../../../protocol/async.ts';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { connectTo } from '../control/client.ts';
import { hostPids, type RunningHost, runningHosts } from '../control/running-hosts.ts';
import { listenOnFreePort } from '../net/listen.ts';
import { openProfile } from '../state/browser-profile.ts';
import { listHome } from '../state/home.ts';
import { hostLogFile } from '../state/log.ts';
import { broken, type Diagnosis, ok, warning } from './diagnosis.ts';

const ANSWER_MS = 3000;

async function isPaused(host: RunningHost): Promise<boolean> {
  const { peer, channel } = await connectTo(host);
  const paused = await within(ANSWER_MS, peer.request('isPaused', {})).finally(() => channel.close());
  if (paused === undefined) throw new TabwireError('Its extension does not answer.');
  return paused;
}

async function checkHost(host: RunningHost): Promise<Diagnosis[]> {
  const restart = `Switch Tabwire off and on in its options page. The log is ${hostLogFile()}.`;
  const outcome = await isPaused(host).catch(messageOf);
  const resume = 'Press "Resume" in the Tabwire popup or options page.';
  const status = (await fetch(host.url, { signal: AbortSignal.timeout(ANSWER_MS) }).catch(ignore))?.status;
  return [
    typeof outcome === 'string'
      ? broken('host', `The host of ${host.name} cannot be used. ${outcome}`, restart)
      : ok('host', `Running for ${host.name}, with the extension connected.`),
    ...(outcome === true
      ? [broken('pause', `Agents are paused in ${host.name}, so every call is refused.`, resume)]
      : []),
    status === 401 ? ok('port', host.url) : broken('port', `${host.url} does not answer as Tabwire does.`, restart),
  ];
}

async function checkFreePort(): Promise<Diagnosis> {
  const trial = net.createServer();
  try {
    const port = await listenOnFreePort(trial, undefined);
    await once(trial.close(), 'close');
    return ok('port', `Port ${port} is free.`);
  } catch (error) {
    return broken('port', 'The host has no port to serve on.', messageOf(error));
  }
}

function checkProfiles(): Diagnosis[] {
  return listHome('profiles', '.json').flatMap((file) => {
    try {
      openProfile(path.basename(file, '.json'), '');
      return [];
    } catch (error) {
      return broken('host', "A profile's file cannot be read.", messageOf(error));
    }
  });
}

/** Must run before `doctor` starts a host to try the launcher, which would be taken for an unlisted one. */
export async function checkUnlistedHost(): Promise<Diagnosis[]> {
  if (runningHosts().length > 0 || (await hostPids()).length === 0) return [];
  const detail = 'A host runs that commands cannot find, as after the state folder was deleted.';
  return [warning('host', detail, 'Switch Tabwire off and on in its options page.')];
}

export async function checkHosts(): Promise<Diagnosis[]> {
  const hosts = runningHosts();
  if (hosts.length > 0) return [...(await Promise.all(hosts.map(checkHost))).flat(), ...checkProfiles()];
  return [...checkProfiles(), await checkFreePort()];
}
