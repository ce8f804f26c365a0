import { EXTENSION } from './user.js';

/** The popup's page in a background tab, where it is about the active tab just as the real popup is. */
export async function openPopup(user, context) {
  const url = `${EXTENSION}/popup.html`;
  const opened = context.waitForEvent('page', (page) =>
    page.waitForURL(url).then(
      () => true,
      () => false,
    ),
  );
  await user.inWorker((address) => chrome.tabs.create({ url: address, active: false }), url);
  return opened;
}
