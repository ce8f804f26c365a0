// Takes the pictures in docs/images and store/ from a real browser with real agents.
import path from 'node:path';
import { startShop } from '../examples/shop/server.ts';
import { launch } from '../test/support/browser.ts';
import { openPopup } from '../test/support/popup.ts';
import { freshUser, ROOT, scratch, start } from '../test/support/processes.ts';
import { EXTENSION } from '../test/support/user.ts';
import { takeStorePictures } from './store-pictures.ts';

const picture = (name: string) =>
  ({ path: path.join(ROOT, 'docs', 'images', `${name}.png`), animations: 'disabled' }) as const;
const [browser, shop] = await Promise.all([launch({ env: freshUser({ TABWIRE_PORT: undefined }) }), startShop(4310)]);
const folders = [scratch('fix-checkout'), scratch('new-search')] as const;
const server = start(process.execPath, ['-e', "require('http').createServer().listen(5173, '127.0.0.1')"], {
  cwd: folders[0],
});
try {
  const [first, second] = await Promise.all([
    browser.agentIn(folders[0], [], 'claude-code'),
    browser.agentIn(folders[1], [], 'cursor'),
  ]);
  await second.call('open_tab', { url: shop.url });
  await first.call('open_tab', { url: shop.url, background: false });
  await first.call('click', { selector: 'tr:last-child button' });
  await first.call('click', { selector: '#coupon button' });
  await browser.user.sets({ blockedSites: ['bank.example'] });
  const context = await browser.user.playwright();

  let popup = await openPopup(browser.user, context);
  await popup.getByText('Send to agent').click();
  await popup.getByRole('button', { name: 'Pick element' }).click();
  const hinted = context.pages().filter((each) => each.url().startsWith(shop.url));
  const page = await Promise.any(
    hinted.map((each) =>
      each
        .getByText('Click the element')
        .waitFor()
        .then(() => each),
    ),
  );
  await page.click('#coupon button');
  await page.getByText('Click the element').waitFor({ state: 'detached' });
  first.raw('wait_for', { text: 'Coupon applied', timeoutMs: 60_000 }).catch(() => {});
  popup = await openPopup(browser.user, context);
  await popup.getByLabel('About button').fill('Fails for every code');
  await popup.getByText('2 errors').click();
  await popup.getByRole('button', { name: ':5173' }).waitFor();
  await popup.locator('#messages li').first().waitFor();
  const popupShot = await popup.locator('body').screenshot(picture('popup'));
  await page.setViewportSize({ width: 820, height: 690 });
  const shopShot = await page.screenshot();

  const options = await context.newPage();
  await options.setViewportSize({ width: 760, height: 640 });
  await options.goto(`${EXTENSION}/options.html`);
  await options.getByText('Running at').waitFor();
  // The command would name this run's temporary folders.
  await options.locator('#installs code').evaluate((code) => {
    code.textContent = code.textContent
      .replace(/--env \S+ /, '')
      .replace(/ -- .* mcp /, ' -- ~/.tabwire/bin/tabwire mcp ');
  });
  await options.screenshot({ ...picture('options'), fullPage: true });
  const shots = { popup: popupShot, shop: shopShot, options: await options.screenshot() };
  await takeStorePictures(await context.newPage(), shots);
} finally {
  await Promise.all([browser.stop(), server.stop()]);
  shop.close();
}
