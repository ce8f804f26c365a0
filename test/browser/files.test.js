// Files that tools write to an agent's folder.
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';
import { scratch } from '../support/processes.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();

describe("an agent's folder", () => {
  let folder;
  let agent;
  const at = (...names) => path.join(folder, ...names);
  const listing = () => fs.readdirSync(folder, { recursive: true }).sort();

  beforeAll(async () => {
    folder = fs.realpathSync(scratch());
    agent = await t.browser.agentIn(folder, ['--all-tabs']);
    await agent.call('open_tab', { url: t.site.page('<h1>Receipt</h1><div style="height: 4500px"></div>') });
  });

  test('takes pictures and PDFs, and a long page is one picture', async () => {
    const { text, images } = await agent.raw('screenshot', { path: 'shots/all.png', fullPage: true });
    expect(text).toContain(`saved ${at('shots', 'all.png')} (`);
    expect(images).toEqual([]);
    expect(fs.readFileSync(at('shots', 'all.png')).readUInt32BE(20)).toBeGreaterThan(4500);
    await agent.call('screenshot', { path: 'title.JPG', selector: 'h1' });
    expect(fs.readFileSync(at('title.JPG'), 'hex')).toMatch(/^ffd8ff/);
    await agent.call('screenshot', { path: at('receipt.pdf') });
    expect(fs.readFileSync(at('receipt.pdf'), 'latin1')).toMatch(/^%PDF.*%%EOF\s*$/s);
  });

  test('gets no picture of a viewport that has no area, and the agent is told so', async () => {
    const url = t.site.page('<h1>Receipt</h1>', { host: 'tiny.example' });
    const tabId = await t.user.opens(url);
    const other = await t.browser.agentIn(folder, ['--all-tabs']);
    // No window of the tests' browser gets so small, but one pixel that is zoomed in rounds down to none.
    await t.user.inWorker((id) => chrome.tabs.setZoom(id, 3), tabId);
    await t.user.within(url, async (send) => {
      await send('Emulation.setDeviceMetricsOverride', { width: 1, height: 1, deviceScaleFactor: 1, mobile: false });
      await until('no area', () => t.user.evaluate(url, 'innerHeight === 0'));
      for (const args of [{}, { path: 'none.png' }])
        expect(await other.refused('screenshot', { tabId, ...args })).toContain('has no area, so no picture was taken');
    });
  });

  test('refuses what lies elsewhere or is not fit, and leaves nothing behind', async () => {
    const elsewhere = scratch();
    fs.symlinkSync(elsewhere, at('out'));
    fs.symlinkSync(path.join(elsewhere, 'none'), at('dangling'));
    fs.writeFileSync(at('index.js'), 'mine');
    fs.symlinkSync(at('index.js'), at('link.png'));
    const before = listing();
    const refusals = {
      '../a.png': /is outside your folder/,
      '~/a.png': /is outside your folder/,
      'out/new/a.png': /through a link/,
      'dangling/a.png': /not a folder/,
      'index.js/a.png': /not a folder/,
      'link.png': /is a link/,
      '.git/a.png': /dot-folder/,
      'a\n.png': /not a name/,
      [`${'a'.repeat(300)}.png`]: /too long/,
      'index.js': /ends in .png, .jpg, .jpeg or .pdf/,
    };
    for (const [file, why] of Object.entries(refusals))
      expect(await agent.refused('screenshot', { path: file, overwrite: true })).toMatch(why);
    expect(await agent.refused('screenshot', { path: 'new/a.pdf', selector: 'h1' })).toMatch(/whole page/);
    expect([listing(), fs.readdirSync(elsewhere), fs.readFileSync(at('index.js'), 'utf8')]).toEqual([
      before,
      [],
      'mine',
    ]);
  });

  test('a file is replaced unasked only while it is as the agent wrote it', async () => {
    const shot = { path: 'logo.png', selector: 'h1' };
    await agent.call('screenshot', shot);
    await agent.call('screenshot', shot);
    fs.writeFileSync(at('logo.png'), 'mine');
    expect(await agent.refused('screenshot', shot)).toMatch(/exists.*overwrite: true/);
    expect(fs.readFileSync(at('logo.png'), 'utf8')).toBe('mine');
    await agent.call('screenshot', { ...shot, overwrite: true });
    expect(fs.readFileSync(at('logo.png'), 'latin1')).toMatch(/^.PNG/);
  });

  test('a file of 45 MiB is written whole, and one byte more leaves it as it was', async () => {
    await agent.call('open_tab', { url: t.site.page('<img>') });
    // Chrome puts a JPEG into a PDF as it is, along with whatever follows its end.
    const print = async (padding) => {
      await agent.call('evaluate', {
        expression: `const canvas = new OffscreenCanvas(8, 8);
        canvas.getContext('2d').fillRect(0, 0, 8, 8);
        const jpeg = await canvas.convertToBlob({ type: 'image/jpeg' });
        one('img').src = URL.createObjectURL(new Blob([jpeg, new Uint8Array(${padding})], jpeg));
        await one('img').decode()`,
      });
      return agent.raw('screenshot', { path: 'large.pdf' });
    };
    const LIMIT = 45 * 2 ** 20;
    // A PDF states its own lengths, so the trial has as many digits as the limit.
    const TRIAL = 10_000_000;
    await print(TRIAL);
    const padding = TRIAL + LIMIT - fs.statSync(at('large.pdf')).size;
    expect((await print(padding)).text).toContain(`saved ${at('large.pdf')} (45 MB)`);
    const [written, files] = [fs.readFileSync(at('large.pdf')), listing()];
    expect(written.length).toBe(LIMIT);
    expect(`${written.subarray(-8)}`).toContain('%%EOF');
    expect(await print(padding + 1)).toMatchObject({
      isError: true,
      text: expect.stringContaining('"large.pdf" was not written: it would be over 45 MB. Ask for less'),
    });
    expect([fs.readFileSync(at('large.pdf')).equals(written), listing()]).toEqual([true, files]);
  });

  test('an agent with none gets its file in the state folder, and can upload it', async () => {
    await t.show('<input type=file onchange="say(this.files[0].type)">');
    const [, file] = /saved (.*) \(/.exec(await t.call('screenshot', { path: 'a.png' }));
    expect(file).toBe(path.join(fs.realpathSync(t.browser.env.TABWIRE_HOME), 'files', 'a.png'));
    expect(await t.call('upload_file', { selector: 'input', paths: [file] })).toContain('+ image/png');
    expect(await t.refused('screenshot', { path: at('b.png') })).toMatch(/You have no folder/);
  });
});
