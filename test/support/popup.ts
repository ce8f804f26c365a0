import { EXTENSION, type Page, type User, type Windows } from './user.ts';

/** The popup's page in a background tab, where it is about the active tab just as the real popup is. */
export async function openPopup(user: User, context: Windows) {
  const url = `${EXTENSION}/popup.html`;
  const opened = context.waitForEvent('page', (page) =>
    page.waitForURL(url).then(
      () => true,
      () => false,
    ),
  );
  await user.inWorker((address) => chrome.tabs.create({ url: address, active: false }), url);
  const popup = await opened;
  // A hidden tab is hardly drawn unless something is watching, and each click would wait a second for a frame.
  await (await context.newCDPSession(popup)).send('Page.startScreencast', { maxWidth: 16, maxHeight: 16 });
  return popup;
}

/** Takes the second step of what widens an agent's reach. */
export function agree(page: Page): Promise<void> {
  return page
    .getByRole('dialog')
    .getByRole('button', { name: /^(?:Allow|Share)/ })
    .click();
}
