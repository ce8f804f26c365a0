// A wiki that draws itself with a framework of its own, and saves in the background.
import fs from 'node:fs';
import path from 'node:path';
import { installOnDemand } from '../../test/support/on-demand.ts';
import { scratch, start } from '../../test/support/processes.ts';
import { type App, TOWNS } from './app.ts';

export const tiddlywiki: App = {
  name: 'TiddlyWiki',
  version: '5.4.1',
  async start(port) {
    const program = path.join(
      installOnDemand('tiddlywiki', { tiddlywiki: this.version }),
      'tiddlywiki',
      'tiddlywiki.js',
    );
    const wiki = scratch('wiki');
    await start(process.execPath, [program, wiki, '--init', 'server']).ended;
    fs.mkdirSync(path.join(wiki, 'tiddlers'));
    for (let index = 0; index < 40; index++) {
      const town = TOWNS[index % TOWNS.length];
      const note = `title: Visit ${index} to ${town}\ntags: ${town}\nmodified: 20260301120000000\n\nWe sold ${100 + index} kettles.`;
      fs.writeFileSync(path.join(wiki, 'tiddlers', `${index}.tid`), note);
    }
    return start(process.execPath, [program, wiki, '--listen', 'host=127.0.0.1', `port=${port}`]);
  },
  path: '/',
  steps: [
    { click: '.tc-sidebar-tabs-main > .tc-tab-buttons button:nth-of-type(2)', shows: 'Visit 11 to Dresden' },
    { type: '113', into: '.tc-search input', shows: '1 matches' },
    {
      click: '.tc-search-drop-down a[href*="Visit%2013"]',
      shows: 'We sold 113 kettles',
      slides: true,
      read: { from: '[data-tiddler-title^="Visit 13"] .tc-tiddler-body', value: 'We sold 113 kettles' },
    },
    { click: '[data-tiddler-title^="Visit 13"] button[aria-label^="Edit"]', shows: 'Add a new field' },
    { type: 'Return to Faro', into: '.tc-titlebar.tc-edit-texteditor', shows: 'of other tiddlers', slides: true },
    { click: '.tc-tiddler-edit-frame button[aria-label^="Confirm"]', shows: 'We sold 113 kettles', slides: true },
    { click: '[data-tiddler-title="Return to Faro"] button[aria-label="more"]', shows: 'export tiddler' },
    {
      click: '.tc-drop-down button[aria-label="info"]',
      shows: 'Backlinks',
      read: { from: '[data-tiddler-title="Return to Faro"] .tc-tiddler-info .tc-tab-buttons', value: 'Backlinks' },
    },
  ],
};
