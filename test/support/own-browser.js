// The user's own browser: started by them, with the extension sideloaded and nothing switched on.
import fs from 'node:fs';
import path from 'node:path';
import { findBrowser } from '../../host/src/install/browsers.ts';
import { QUIET_FLAGS } from './browser.ts';
import { start } from './processes.ts';
import { EXTENSION, userOf } from './user.ts';
import { until } from './wait.ts';

export async function startOwnBrowser(profile, env, extension = path.join(env.TABWIRE_HOME, 'app', 'extension')) {
  fs.rmSync(path.join(profile, 'DevToolsActivePort'), { force: true });
  const flags = [
    '--headless',
    '--no-first-run',
    `--user-data-dir=${profile}`,
    `--load-extension=${extension}`,
    ...QUIET_FLAGS,
  ];
  const running = start(
    findBrowser(),
    [...flags, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), 'about:blank'],
    { env },
  );
  const user = await userOf(profile);
  const context = await user.playwright();
  await user.send('Browser.grantPermissions', { permissions: ['clipboardReadWrite', 'clipboardSanitizedWrite'] });
  return {
    user,
    context,
    /** The page that the extension opens by itself when it is installed. */
    optionsPage: () =>
      until('the options page', () => context.pages().find((page) => page.url() === `${EXTENSION}/options.html`)),
    async stop() {
      user.send('Browser.close').catch(() => {});
      await running.ended;
    },
  };
}

/** Pastes as a user would, since an extension's page may not read the clipboard. */
export async function pasted(page) {
  await page.evaluate(() =>
    document.body.appendChild(Object.assign(document.createElement('textarea'), { id: 'pasted' })).focus(),
  );
  await page.keyboard.press('ControlOrMeta+v');
  const text = await page.inputValue('#pasted');
  await page.evaluate(() => document.getElementById('pasted').remove());
  return text;
}
