// Stand-ins for an agent's machine: a network namespace, and a real sshd on loopback.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import which from 'which';
import { scratch, start } from './processes.ts';
import { freePort } from './site.ts';

/** As root on Linux, a namespace joined to this one by a cable. Elsewhere, just this machine. */
export function otherMachine() {
  const here = { prefix: [], address: '127.0.0.1', remove() {} };
  if (process.platform !== 'linux' || process.getuid?.() !== 0 || !which.sync('ip', { nothrow: true })) return here;
  const name = `tw${process.pid}`;
  // From the range that is set aside for testing networks.
  const net = `198.18.${process.pid % 250}`;
  const ip = (line: string) => execFileSync('ip', line.split(' '), { stdio: 'pipe' });
  try {
    ip(`netns add ${name}`);
  } catch {
    // Root in a container may not make one.
    return here;
  }
  ip(`link add ${name}a type veth peer name ${name}b netns ${name}`);
  ip(`addr add ${net}.1/30 dev ${name}a`);
  ip(`link set ${name}a up`);
  for (const line of [`addr add ${net}.2/30 dev ${name}b`, `link set ${name}b up`, 'link set lo up'])
    ip(`-n ${name} ${line}`);
  return { prefix: ['ip', 'netns', 'exec', name], address: `${net}.2`, remove: () => ip(`netns delete ${name}`) };
}

export const SSHD = which.sync('sshd', { nothrow: true, path: `${process.env.PATH}:/usr/sbin` });

export async function startSshd() {
  if (!SSHD) throw new Error("This needs sshd, from your system's OpenSSH server package.");
  const folder = scratch('ssh');
  const at = (name: string) => path.join(folder, name);
  for (const key of ['host', 'user']) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', at(key)]);
  if (process.getuid?.() === 0) fs.mkdirSync('/run/sshd', { recursive: true });
  const port = await freePort();
  const settings = {
    ListenAddress: `127.0.0.1:${port}`,
    HostKey: at('host'),
    AuthorizedKeysFile: at('user.pub'),
    StrictModes: 'no',
    PidFile: 'none',
    PasswordAuthentication: 'no',
  };
  const flags = (options: Record<string, string>) =>
    Object.entries(options).flatMap(([key, value]) => ['-o', `${key}=${value}`]);
  const server = start(SSHD, ['-D', '-e', '-f', '/dev/null', ...flags(settings)]);
  await server.printed(/listening/);
  return {
    stop: server.stop,
    /** `forwarding` is such as `['-R', '1:127.0.0.1:2']`. Resolves when the tunnel is up. */
    async tunnel(forwarding: string[]) {
      const options = {
        StrictHostKeyChecking: 'no',
        UserKnownHostsFile: at('known'),
        IdentityFile: at('user'),
        IdentitiesOnly: 'yes',
        ExitOnForwardFailure: 'yes',
        BatchMode: 'yes',
      };
      const client = start('ssh', [
        '-F',
        '/dev/null',
        ...flags(options),
        '-p',
        `${port}`,
        ...forwarding,
        `${os.userInfo().username}@127.0.0.1`,
        'echo up; cat',
      ]);
      await client.printed(/^up$/m);
      return client;
    },
  };
}
