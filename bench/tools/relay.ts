import { tabwireMcp } from '../../test/support/agent.ts';
import type { Browser } from '../../test/support/browser.ts';
import { agree } from '../../test/support/popup.ts';
import { freshUser, scratch, startCli } from '../../test/support/processes.ts';
import { EXTENSION } from '../../test/support/user.ts';

/** A relay on loopback that the browser is paired with, and an agent that reaches the browser through it. */
export async function pairedRelay(browser: Browser, cwd = scratch()) {
  const env = freshUser();
  const relay = startCli(['relay', '--json', '--port', '0'], { env });
  const { code, credential } = JSON.parse((await relay.printed(/^\{.*\}$/m))[0]);
  const options = await (await browser.user.playwright()).newPage();
  await options.goto(`${EXTENSION}/options.html`);
  await options.getByLabel('Pairing code').fill(code);
  await options.getByRole('button', { name: 'Pair' }).click();
  await agree(options);
  await relay.printed(/browser is connected/);
  await options.close();
  // While it is connected, Playwright dismisses every dialog.
  await options.context().browser()?.close();
  return { relay, remote: await tabwireMcp(['--remote', credential], { env, cwd }) };
}
