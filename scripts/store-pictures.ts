// The pictures that the Chrome Web Store asks for, in its sizes, laid out from real screenshots.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Page } from '../test/support/user.ts';

const inStore = (file: string) => fileURLToPath(new URL(`../store/${file}`, import.meta.url));
const asUrl = (png: Buffer) => `data:image/png;base64,${png.toString('base64')}`;
const ICON = `data:image/svg+xml;base64,${fs.readFileSync(inStore('icon.svg'), 'base64')}`;
const STYLE = `<style>
  body { margin: 0; height: 100vh; overflow: hidden; color: #fff; font: 600 30px system-ui; text-align: center }
  main { height: 100%; background: #134e4a }
  p { margin: 0; padding: 26px }
  img { vertical-align: top; margin: 0 10px; border-radius: 8px }
</style>`;

/** `shots` are PNGs. */
export async function takeStorePictures(
  page: Page,
  shots: Record<'shop' | 'popup' | 'options', Buffer>,
): Promise<void> {
  const screen = (caption: string, ...pngs: Buffer[]) =>
    `<main><p>${caption}</p>${pngs.map((png) => `<img src="${asUrl(png)}" style="max-height:690px">`).join('')}</main>`;
  const layouts: [name: string, width: number, height: number, html: string][] = [
    ['popup', 1280, 800, screen('See what agents do, and point them at what is wrong', shots.shop, shots.popup)],
    ['options', 1280, 800, screen('Off until you switch it on', shots.options)],
    ['tile', 440, 280, `<main><img src="${ICON}" width="120" style="margin-top:44px"><p>Tabwire</p></main>`],
    ['icon', 128, 128, `<img src="${ICON}" width="96" style="margin:16px">`],
  ];
  for (const [name, width, height, html] of layouts) {
    await page.setViewportSize({ width, height });
    await page.setContent(`<!doctype html>${STYLE}${html}`);
    await page.screenshot({ path: inStore(`${name}.png`), omitBackground: name === 'icon' });
  }
}
