// The pictures that the Chrome Web Store asks for, in its sizes, laid out from real screenshots.
import fs from 'node:fs';
import type { Page } from '../test/support/user.ts';

const asUrl = (png: Buffer) => `data:image/png;base64,${png.toString('base64')}`;
const ICON = `data:image/svg+xml;base64,${fs.readFileSync(new URL('../docs/images/icon.svg', import.meta.url), 'base64')}`;
const STYLE = `<style>
  body { margin: 0; height: 100vh; overflow: hidden; color: #fff; font: 600 30px system-ui; text-align: center }
  main { height: 100%; background: #134e4a }
  p { margin: 0; padding: 26px }
  img { vertical-align: top; margin: 0 10px; border-radius: 8px }
</style>`;

/** `shots` are PNGs. `picture` gives the options for saving one under a name. */
export async function takeStorePictures(
  page: Page,
  shots: Record<'shop' | 'popup' | 'options', Buffer>,
  picture: (name: string) => { path: string },
): Promise<void> {
  const screen = (caption: string, ...pngs: Buffer[]) =>
    `<main><p>${caption}</p>${pngs.map((png) => `<img src="${asUrl(png)}" style="max-height:690px">`).join('')}</main>`;
  const layouts: [name: string, width: number, height: number, html: string][] = [
    ['store-popup', 1280, 800, screen('See what agents do, and point them at what is wrong', shots.shop, shots.popup)],
    ['store-options', 1280, 800, screen('Off until you switch it on', shots.options)],
    ['store-tile', 440, 280, `<main><img src="${ICON}" width="120" style="margin-top:44px"><p>Tabwire</p></main>`],
    ['store-icon', 128, 128, `<img src="${ICON}" width="96" style="margin:16px">`],
  ];
  for (const [name, width, height, html] of layouts) {
    await page.setViewportSize({ width, height });
    await page.setContent(`<!doctype html>${STYLE}${html}`);
    await page.screenshot({ ...picture(name), omitBackground: name === 'store-icon' });
  }
}
