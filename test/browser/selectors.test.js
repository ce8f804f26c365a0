import { expect, test } from 'vitest';
import { refIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';

const t = useBrowser();
const row = (name) => `<li>${name} <button title="a >> ${name}" onclick="note('${name}')">Drop</button>`;
const frame = (html) => `<iframe title=Pay src="${t.site.page(html, { host: 'localhost' })}"></iframe>`;

test("tools take Playwright's selectors and locators", async () => {
  const page = await t.show(`<ul>${['Figs', 'Plums'].map(row).join('')}</ul><button hidden>Drop</button>`);
  const selectors = [
    'role=button[name="Drop"] >> nth=1',
    'li:has-text("plums") :text-is("Drop"):visible',
    'text=Plums >> button',
    '//li[2]/button',
    '[title="a >> Plums"]',
    "getByRole('listitem').filter({ hasText: /^Plums/ }).getByRole('button')",
    "page.getByTitle('Plums')",
    `aria-ref=${refIn(page, 'Drop')} >> xpath=../following-sibling::li/button`,
  ];
  for (const selector of selectors) await t.call('click', { selector });
  expect(await t.seen()).toEqual(selectors.map(() => 'Plums'));
  expect(await t.refused('click', { selector: 'text=Drop' })).toMatch(/matches 2 visible elements/);
  await t.call('wait_for', { selector: "getByText('Pears')", gone: true });
  await t.call('wait_for', { selector: 'li >> nth=0', text: 'Figs' });
});

test('they enter a frame where they say so', async () => {
  await t.show(frame(`<button onclick="this.append('!')">Buy</button>`));
  expect(await t.refused('inspect', { selector: 'text=Buy' })).toMatch(/begin with frameLocator\(\)/);
  await t.call('click', { selector: "getByTitle('Pay').contentFrame().getByText('Buy')" });
  expect(await t.call('click', { selector: "frameLocator().getByRole('button')" })).toMatch(/Buy!!/);
  expect(await t.refused('click', { selector: "frameLocator('body').getByText('Buy')" })).toMatch(/is not a frame/);
});

test.each(["getByRole('button'", "getByColour('red')", 'colour=red', 'role=button[size=3]', 'li >> ', '//li['])(
  '%s is refused as invalid',
  async (selector) => {
    expect(await t.refused('click', { selector })).toMatch(/is not a valid selector: "/);
  },
);
