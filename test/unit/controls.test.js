import { expect, test } from 'vitest';
import { workspaceName } from '../../extension/popup/workspace-names.ts';
import { settingsSchema } from '../../extension/shared/settings.ts';
import { questionAbout } from '../../extension/ui/widening.ts';

test('no two workspaces have one name, and a name is no longer than it must be', () => {
  const at = (root, id) => ({ kind: 'workspace', id, root, name: root.split(/[/\\]/).at(-1) });
  const all = [
    at('/code/blog', 'a'),
    at('/one/x/app', 'b'),
    at('/two/x/app', 'c'),
    at('C:\\code\\shop', '00001111'),
    at('C:\\code\\shop', '00002222'),
    at('C:\\code\\shop', '99992222'),
    { kind: 'remote', id: 'f', name: 'box' },
    { kind: 'remote', id: 'g', name: 'box' },
  ];
  expect(all.map((scope) => workspaceName(scope, all))).toEqual([
    'blog',
    'one/x/app',
    'two/x/app',
    'shop #1111',
    'shop #00002222',
    'shop #99992222',
    'box (remote) #f',
    'box (remote) #g',
  ]);
});

test.each([
  [{}, { remoteSites: { id: ['*'] } }, /devbox use every site/],
  [{ remoteSites: { id: ['a.test'] } }, { remoteSites: { id: ['a.test', 'b.test'] } }, /devbox use b\.test/],
  [{}, { approvedFolders: ['/code'] }, /use \/code/],
  [{}, { uploadFolders: ['/pictures'] }, /upload from \/pictures/],
  [{ blockedSites: ['www.bank.example', 'localhost:82'] }, { blockedSites: ['localhost:82'] }, /bank\.example again/],
  [{ blockedSites: ['bank.example'] }, { blockedSites: ['www.bank.example'] }, /use bank\.example again/],
  [{ localOnly: true }, {}, /beyond local/],
  [{}, { allowFiles: true }, /file: pages/],
  [{}, { maskSecrets: false }, /secrets/],
  [{}, { links: 'all' }, /every link/],
])('from %j to %j is asked about, and the way back is not', (narrow, wide, title) => {
  const [before, after] = [narrow, wide].map((settings) => settingsSchema.parse(settings));
  expect(questionAbout(before, after, 'devbox').title).toMatch(title);
  expect(questionAbout(after, before)).toBeUndefined();
});
