// Checks what `setup` wrote, from the browser's manifest down to Node.
import fs from 'node:fs';
import spawn from 'cross-spawn';
import * as z from 'zod';
import { within } from '../../../protocol/async.ts';
import { BUILD, EXTENSION_ID, versionFix } from '../../../protocol/release.ts';
import { browserFolderAt, setupCommandFor } from '../install/browser-folders.ts';
import { installBrowserCommand, installedBrowsers, sandboxedBrowsers, thisSystem } from '../install/browsers.ts';
import type { InstallRecord } from '../install/install-record.ts';
import { installedScript, launcherPath } from '../install/launcher.ts';
import { hasRegistryKey, originOf, readManifest, userDataFolderOf } from '../install/registration.ts';
import { encodeMessage, readMessages } from '../net/length-prefixed.ts';
import { lastMismatch } from '../state/browser-profile.ts';
import { readText } from '../state/files.ts';
import { homePath } from '../state/home.ts';
import { isUnreadable } from '../system-errors.ts';
import { broken, type Diagnosis, ok, RUN_SETUP, unknown, warning } from './diagnosis.ts';

const START_MS = 10_000;

/** Starts the host as a browser would, and gives its version. */
async function tryLauncher(launcher: string): Promise<string | undefined> {
  const host = spawn(launcher, [originOf(EXTENSION_ID)], { stdio: ['pipe', 'pipe', 'ignore'] });
  const answered = new Promise<string | undefined>((resolve) => {
    host.once('error', () => resolve(undefined)).once('close', () => resolve(undefined));
    if (!host.stdout) return;
    host.stdout.on('error', () => resolve(undefined));
    readMessages(host.stdout, (message) =>
      resolve(z.object({ body: z.object({ version: z.string() }) }).parse(message).body.version),
    );
  });
  host.stdin
    ?.on('error', () => {})
    .write(encodeMessage(JSON.stringify({ type: 'request', id: 1, method: 'hello', body: { version: 'doctor' } })));
  return within(START_MS, answered).finally(() => host.kill());
}

function checkVersions(host: string, extension: string | undefined): Diagnosis {
  const seen = lastMismatch();
  if (seen?.host === host) {
    const fix = versionFix(host, seen.extension);
    return broken('versions', `The browser runs extension ${seen.extension}, and the host is ${host}.`, fix);
  }
  if (host === BUILD && (extension ?? host) === host)
    return ok('versions', `This command and the installed host and extension are all ${BUILD}.`);
  return broken(
    'versions',
    `This command is ${BUILD}, the installed host ${host} and its extension ${extension}.`,
    'Run "tabwire setup" with the newest Tabwire, then reload the extension.',
  );
}

function extensionVersion(): string | undefined {
  try {
    const manifest = z
      .object({ version: z.string(), version_name: z.string().optional() })
      .parse(JSON.parse(readText(homePath('app', 'extension', 'manifest.json'))));
    const complete = fs.existsSync(homePath('app', 'extension', 'background.js'));
    return complete ? (manifest.version_name ?? manifest.version) : undefined;
  } catch {
    return undefined;
  }
}

function checkManifest(file: string, launcher: string, { storeIds }: InstallRecord): Diagnosis {
  if (isUnreadable(file)) return unknown('manifest', file, 'it is in order');
  const manifest = readManifest(file);
  const place = browserFolderAt(userDataFolderOf(file));
  if (!place.browser && !fs.existsSync(place.folder))
    return warning('manifest', `The profile ${place.folder} has gone.`, 'Run "tabwire setup" to forget it.');
  const fix = process.platform === 'win32' ? RUN_SETUP : `Run "${setupCommandFor(place)}".`;
  if (!manifest) return broken('manifest', `${file} is missing or damaged.`, fix);
  if (manifest.path !== launcher)
    return broken('manifest', `${file} starts ${manifest.path}, which is not this installation's host.`, fix);
  const refused = [EXTENSION_ID, ...storeIds].find((id) => !manifest.allowed_origins.includes(originOf(id)));
  return refused ? broken('manifest', `${file} does not allow the extension ${refused}.`, fix) : ok('manifest', file);
}

export function checkBrowsers(): Diagnosis[] {
  const system = thisSystem();
  const usable = installedBrowsers(system);
  const install = `Install a browser that is not sandboxed: ${installBrowserCommand(system)}`;
  const sandboxed = sandboxedBrowsers(system).map((name) =>
    (usable.length > 0 ? warning : broken)(
      'browser',
      `${name} runs in a sandbox, from which it cannot start Tabwire's host.`,
      install,
    ),
  );
  if (usable.length > 0) return [ok('browser', `Found ${usable.join(', ')}.`), ...sandboxed];
  return sandboxed.length > 0
    ? sandboxed
    : [
        warning(
          'browser',
          'Found no Chromium-family browser in the usual places.',
          `${install}. Or use one on another machine: see docs/work-remotely.md.`,
        ),
      ];
}

export async function checkInstallation(record: InstallRecord): Promise<Diagnosis[]> {
  const launcher = launcherPath(homePath('bin'), 'tabwire-host');
  const missing = [launcher, launcherPath(homePath('bin'), 'tabwire'), installedScript()].find(
    (file) => !fs.existsSync(file),
  );
  const host = missing ? undefined : await tryLauncher(launcher);
  const extension = extensionVersion();
  const hasNode = fs.existsSync(record.node);
  const keys = await Promise.all(
    record.registryKeys.map(async (key) =>
      (await hasRegistryKey(key))
        ? ok('manifest', key)
        : broken('manifest', `The registry key ${key} is missing.`, RUN_SETUP),
    ),
  );
  return [
    hasNode
      ? ok('node', record.node)
      : (host ? warning : broken)(
          'node',
          `The Node that ran setup is gone: ${record.node}${host ? '. Another is used.' : ''}`,
          'Run "tabwire setup" with Node 20.19 or later.',
        ),
    host
      ? ok('launcher', launcher)
      : broken('launcher', missing ? `${missing} is missing.` : `${launcher} does not start the host.`, RUN_SETUP),
    ...record.manifests.map((file) => checkManifest(file, launcher, record)),
    ...keys,
    extension
      ? ok('extension', homePath('app', 'extension'))
      : broken(
          'extension',
          `The extension's files in ${homePath('app', 'extension')} are missing or damaged.`,
          'Run "tabwire setup", then reload the extension.',
        ),
    ...(host ? [checkVersions(host, extension)] : []),
  ];
}
