import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { RecursiveWatcher } from '../../host/src/workspace/recursive-watcher.ts';
import { scratch } from '../support/processes.ts';
import { until } from '../support/wait.ts';

test('edits are heard in old, new and replaced folders, with no watch for each file', async () => {
  const root = scratch();
  const write = (name) => {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), '');
  };
  for (let count = 0; count < 200; count++) write(`src/${count}.js`);
  write('skipped/old.js');
  const watches = () => process.getActiveResourcesInfo().filter((kind) => kind === 'FSEventWrap').length;
  const before = watches();
  const heard = new Set();
  const isSkipped = (file) => path.basename(file) === 'skipped';
  const events = new RecursiveWatcher(root, isSkipped, (file) => heard.add(path.relative(root, file)));
  onTestFinished(() => events.close());
  const isHeard = (name) => heard.has(path.normalize(name));

  await until('the watch to start', () => write('src/0.js') ?? isHeard('src/0.js'));
  expect(watches() - before).toBeLessThanOrEqual(2);
  write('skipped/old.js');
  write('new/deep/file.js');
  await until('a file in a new folder', () => isHeard('new/deep/file.js'));
  fs.rmSync(path.join(root, 'new'), { recursive: true });
  write('new/deep/again.js');
  await until('a file in the folder that replaced it', () => isHeard('new/deep/again.js'));
  write('new/deep/later.js');
  await until('a later one', () => isHeard('new/deep/later.js'));
  expect(isHeard('skipped/old.js')).toBe(false);
});
