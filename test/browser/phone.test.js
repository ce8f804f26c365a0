// What a page gets from an emulated phone.
import { expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';

const t = useBrowser();

test("client hints are a phone's only on a phone, and keep the browser's brands", async () => {
  const url = t.site.route('/hints', ({ headers }, response) =>
    response.end(`${headers['sec-ch-ua-mobile']} ${headers['accept-language']}`),
  );
  const hints = async (conditions) => {
    await t.call('emulate', { reset: true, ...conditions });
    await t.go(url);
    return t.value(
      '[document.body.innerText, navigator.language, navigator.userAgentData.mobile, navigator.userAgentData.brands.length > 0]',
    );
  };
  expect(await hints({ locale: 'de-DE' })).toEqual(['?0 de-DE', 'de-DE', false, true]);
  expect(await hints({ locale: 'fr-FR', mobile: true })).toEqual(['?1 fr-FR', 'fr-FR', true, true]);
});
