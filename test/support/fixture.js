import { afterAll, beforeAll } from 'vitest';
import { launch } from './browser.ts';
import { startSite } from './site.ts';

/** One browser, one site and one agent with all tabs for a file of tests. The object is filled before they run. */
export function useBrowser(options) {
  const t = {};
  beforeAll(async () => {
    [t.browser, t.site] = await Promise.all([launch(options), startSite()]);
    t.user = t.browser.user;
    t.agent = await t.browser.agent();
    const { call, refused, value, raw } = t.agent;
    Object.assign(t, { call, refused, value, raw });
    t.go = (url) => call('navigate', { url });
    t.show = (html, pageOptions) => t.go(t.site.page(html, pageOptions));
    /** What the page has noted. */
    t.seen = () => value('seen');
    await call('open_tab', { url: 'about:blank' });
  });
  afterAll(async () => {
    await t.browser?.stop();
    t.site?.close();
  });
  return t;
}
