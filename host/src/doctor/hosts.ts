// Checks the hosts that run now and their ports.
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { ignore } from '../../../protocol/async.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { connectTo } from '../control/client.ts';
import { type RunningHost, runningHosts } from '../control/running-hosts.ts';
import { listenOnFreePort } from '../net/listen.ts';
import { homePath, listHome } from '../state/home.ts';
import { hostLogFile } from '../state/log.ts';
import { knownProfiles, openProfile } from '../state/profile.ts';
import { broken, type Finding, ok } from './finding.ts';

async function checkHost(host: RunningHost): Promise<Finding[]> {
  const restart = `Switch the bridge off and on in the options page. The log is ${hostLogFile()}.`;
  const failure = await connectTo(host).then((connection) => connection.channel.close(), messageOf);
  const status = (await fetch(host.url, { signal: AbortSignal.timeout(3000) }).catch(ignore))?.status;
  return [
    failure
      ? broken('host', `The host of ${host.name} cannot be used. ${failure}`, restart)
      : ok('host', `Running for ${host.name}, with the extension connected.`),
    status === 401 ? ok('port', host.url) : broken('port', `${host.url} does not answer as Tabwire does.`, restart),
  ];
}

async function checkFreePort(): Promise<Finding> {
  const trial = net.createServer();
  try {
    const port = await listenOnFreePort(trial, undefined);
    await once(trial.close(), 'close');
    return ok('port', `Port ${port} is free.`);
  } catch (error) {
    return broken('port', 'The host has no port to serve on.', messageOf(error));
  }
}

function checkProfiles(): Finding[] {
  return listHome('profiles', '.json').flatMap((file) => {
    try {
      openProfile(path.basename(file, '.json'), '');
      return [];
    } catch (error) {
      return broken('host', "A profile's file cannot be read.", messageOf(error));
    }
  });
}

export async function checkHosts(): Promise<Finding[]> {
  const hosts = runningHosts();
  if (hosts.length > 0) return [...(await Promise.all(hosts.map(checkHost))).flat(), ...checkProfiles()];
  const absent =
    knownProfiles().length > 0
      ? broken(
          'host',
          'No host is running.',
          'Open the browser, and see in the Tabwire options page that the bridge is switched on.',
        )
      : broken(
          'extension',
          'No extension has ever connected.',
          `On chrome://extensions, choose "Load unpacked" with ${homePath('app', 'extension')}, then switch the bridge on in its options page.`,
        );
  return [absent, ...checkProfiles(), await checkFreePort()];
}
