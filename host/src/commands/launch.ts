// `tabwire launch`: starts a separate browser with Tabwire switched on.
import path from 'node:path';
import { resolveAddress } from '../../../protocol/address.ts';
import { within } from '../../../protocol/async.ts';
import { clientConfig, clients, DEFAULT_CLIENT } from '../../../protocol/clients.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { Endpoint } from '../../../protocol/wire.ts';
import { copyApp } from '../install/app.ts';
import { launchVariables } from '../install/batch-launcher.ts';
import { findBrowser, installBrowserCommand, thisSystem } from '../install/browsers.ts';
import { writeHostLauncher } from '../install/launcher.ts';
import { forbiddingPolicies } from '../install/policies.ts';
import { manifestIn, writeManifest } from '../install/registration.ts';
import { startBrowser } from '../launch/browser.ts';
import { switchOn } from '../launch/switch-on.ts';
import { registerTemporarily, type Unregister } from '../launch/temporary-registration.ts';
import { portRange } from '../net/listen.ts';
import { interrupted } from '../processes.ts';
import { homePath } from '../state/home.ts';

const START_MS = 60_000;

export interface LaunchOptions {
  headless?: boolean;
  json?: boolean;
  profile?: string;
  browser?: string;
}

function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

interface PreparedProfile {
  extension: string;
  /** Environment variables for the browser. */
  env?: NodeJS.ProcessEnv;
  unregister?: Unregister;
}

async function prepareProfile(program: string, profile: string): Promise<PreparedProfile> {
  const app = path.join(profile, 'Tabwire');
  const { script, extension } = copyApp(app);
  const launcher = writeHostLauncher(app, script);
  writeManifest(manifestIn(profile), launcher);
  const unregister = await registerTemporarily(program, manifestIn(profile), launcher);
  return { extension, unregister, env: unregister && launchVariables(process.execPath, homePath(), script) };
}

function greeting(endpoint: Endpoint): string {
  return `Tabwire is running at ${endpoint.url}

Paste this into your client's MCP config (it is in ${clients[DEFAULT_CLIENT].label}'s form; the extension's options page has the others):

${clientConfig(DEFAULT_CLIENT, endpoint)}

Press Ctrl+C to stop.`;
}

export async function launch(address: string | undefined, flags: string[], options: LaunchOptions): Promise<void> {
  const url = address === undefined ? undefined : resolveAddress(address);
  portRange();
  const program = options.browser ?? findBrowser();
  if (!program) {
    throw new TabwireError(
      `Found no Chromium-family browser. Name yours with --browser, or install one:\n  ${installBrowserCommand(thisSystem())}`,
    );
  }
  const profile = path.resolve(options.profile ?? homePath('launch-profile'));
  const { extension, env, unregister } = await prepareProfile(program, profile);
  const stopped = interrupted();
  const browser = startBrowser(program, profile, options.headless || !hasDisplay(), flags, env);
  try {
    const outcome = await Promise.race([within(START_MS, switchOn(browser.pipe, extension, url)), browser.exited]);
    if (typeof outcome !== 'object') {
      const failure = `${program} did not start with Tabwire. Check that it is a Chromium-family browser and that no other one is using ${profile} (--profile picks another folder).`;
      throw new TabwireError([failure, ...(await forbiddingPolicies()), outcome].filter(Boolean).join('\n'));
    }
    console.log(options.json ? JSON.stringify({ url: outcome.url, token: outcome.token }) : greeting(outcome));
    await Promise.race([stopped, browser.exited]);
  } finally {
    await browser.quit();
    await unregister?.();
  }
}
