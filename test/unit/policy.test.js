import { describe, expect, test, vi } from 'vitest';
import { seenRequest } from '../../extension/background/access/journal-view.ts';
import { Policy } from '../../extension/background/access/policy.ts';
import { Remotes } from '../../extension/background/access/remotes.ts';
import { settingsSchema } from '../../extension/shared/settings.ts';

vi.mock('webextension-polyfill', () => ({ default: {} }));

const ALL = { kind: 'all', id: 'all' };
const WORKSPACE = { kind: 'workspace', id: 'w', name: 'shop', root: '/shop' };
const REMOTE = { kind: 'remote', id: 'far', name: 'devbox' };
const [OWN, OTHERS] = ['fwd-0123456789ab.localhost', 'fwd-ba9876543210.localhost'];
const remotes = Object.assign(new Remotes(), {
  forwards: [
    { scope: REMOTE, hostname: OWN, browserPort: 3000 },
    { scope: WORKSPACE, hostname: OTHERS, browserPort: 4000 },
  ],
});

function policyWith(settings = {}) {
  const wanted = [];
  const policy = new Policy(settingsSchema.parse(settings), {
    ownerOf: (tabId) => (tabId === 1 ? 'w' : undefined),
    forwardAt: (url) => remotes.forwardAt(url),
    isIdentityHost: ({ hostname }) => hostname === 'alice.localhost',
    noteWantedSite: (_, site) => wanted.push(site),
  });
  return Object.assign(policy, { wanted });
}

test.each([
  [{}, ALL, 'https://example.com/', 'open'],
  [{}, ALL, '', 'open'],
  [{}, ALL, 'chrome://settings/', 'listed'],
  [{}, ALL, 'view-source:chrome-extension://abc/options.html', 'hidden'],
  [{}, ALL, 'file:///etc/hosts', 'hidden'],
  [{ allowFiles: true }, ALL, 'file:///etc/hosts', 'open'],
  [{ allowFiles: true }, REMOTE, 'file:///etc/hosts', 'hidden'],
  [{ blockedSites: ['bank.example'] }, ALL, 'blob:https://online.bank.example/1', 'hidden'],
  [{ blockedSites: ['bank.example'] }, ALL, 'https://notbank.example/', 'open'],
  [{ blockedSites: ['localhost:8080'] }, ALL, 'http://127.0.0.1:8080/', 'hidden'],
  [{ localOnly: true }, WORKSPACE, 'https://example.com/', 'hidden'],
  [{ localOnly: true }, WORKSPACE, 'http://app.test/', 'open'],
  [{}, REMOTE, `http://${OWN}:3000/`, 'open'],
  ...[`${OWN}:3001`, `${OWN}:4000`, `${OTHERS}:3000`, `${OTHERS}:4000`, 'localhost:4000', '127.0.0.2:3000'].map(
    (host) => [{}, REMOTE, `http://${host}/`, 'listed'],
  ),
  [{ remoteSites: { far: ['localhost'] } }, REMOTE, `http://${OTHERS}:4000/`, 'listed'],
  [{ blockedSites: ['127.0.0.1:3000'] }, REMOTE, `http://${OWN}:3000/`, 'hidden'],
  [{ blockedSites: ['localhost'] }, ALL, `http://${OWN}:3000/`, 'hidden'],
  [{}, REMOTE, 'http://localhost:3001/', 'listed'],
  [{ remoteSites: { far: ['example.com'] } }, REMOTE, 'https://www.example.com/', 'open'],
  [{ remoteSites: { other: ['*'] } }, REMOTE, 'https://example.com/', 'listed'],
  [{ remoteSites: { far: ['*'] }, blockedSites: ['example.com'] }, REMOTE, 'https://example.com/', 'hidden'],
])('with %j, %j finds %j %s', (settings, scope, address, reach) => {
  expect(policyWith(settings).judge(scope, address).reach).toBe(reach);
});

test.each(['localhost', '127.0.0.1', '[::1]'])('%s leads to a forward, but is no page of it', (host) => {
  const address = `http://${host}:3000/a?b`;
  expect(policyWith().arrivalOf(address)).toBe(`http://${OWN}:3000/a?b`);
  expect(policyWith().reaches(REMOTE, address)).toBe(false);
  expect(policyWith({ blockedSites: [host] }).arrivalOf(address)).toBe(address);
});

test('a workspace lists only its own tabs, and nobody an incognito one', () => {
  const lists = (scope, tab) => policyWith().lists(scope, { url: 'https://example.com/', ...tab });
  const verdicts = [lists(WORKSPACE, { id: 1 }), lists(WORKSPACE, { id: 2 }), lists(ALL, { id: 2, incognito: true })];
  expect(verdicts).toEqual([true, false, false]);
});

test('a site is offered to the user only when a remote agent has tried it, a local one with its port', () => {
  const policy = policyWith();
  policy.judge(REMOTE, 'https://idle.example/');
  for (const address of ['https://docs.example/a', 'http://localhost/']) policy.refusalOf(REMOTE, address);
  expect(policy.wanted).toEqual(['docs.example', 'localhost:80']);
});

describe('of a request', () => {
  const request = {
    id: 'r1',
    sites: ['http://app.test/'],
    url: 'https://api.example/me?x=1',
    status: 200,
    requestHeaders: { cookie: 'a=1' },
    requestBody: 'private',
  };
  const seen = (settings, scope, change) => seenRequest(policyWith(settings), scope, { ...request, ...change });

  test('nothing is seen if it, or its page, is blocked', () => {
    expect(['api.example', 'app.test'].map((site) => seen({ blockedSites: [site] }, ALL))).toEqual([
      undefined,
      undefined,
    ]);
  });

  test('to a site out of reach, only the outcome is seen, and by a remote agent only the origin', () => {
    const local = seen({ localOnly: true }, ALL);
    expect([local.status, local.requestHeaders, local.requestBody]).toEqual([200, undefined, undefined]);
    const remote = seen({ remoteSites: { far: ['app.test'] } }, REMOTE);
    expect([remote.url, remote.status, remote.withheld]).toEqual(['https://api.example', undefined, 'outcome']);
  });

  test('the target of a redirect out of reach is not seen, in its headers either', () => {
    const redirect = { redirectTo: 'https://bank.example/a', responseHeaders: { location: 'https://bank.example/a' } };
    expect(JSON.stringify(seen({ blockedSites: ['bank.example'] }, ALL, redirect))).not.toContain('bank');
  });
});

test("an identity's name is blocked with its app, and open to a remote only under its own forward", () => {
  for (const rule of ['localhost', '127.0.0.1', '127.0.0.1:5000', 'alice.localhost'])
    expect(policyWith({ blockedSites: [rule] }).reaches(ALL, 'http://alice.localhost:5000/')).toBe(false);
  const reaches = (host) => policyWith().reaches(REMOTE, `http://${host}/`);
  const hosts = [`alice.${OWN}:3000`, `alice.${OTHERS}:4000`, 'alice.localhost:3000', 'alice.localhost:5000'];
  expect(hosts.map(reaches)).toEqual([true, false, false, false]);
});

test('a remote sees the call to localhost that was kept in its own forward, and not one that was not', () => {
  const request = { url: 'http://localhost:3000/api', sites: [`http://${OWN}:3000/`], status: 200 };
  expect(seenRequest(policyWith(), REMOTE, { ...request, sentTo: `http://${OWN}:3000/api` }).status).toBe(200);
  expect(seenRequest(policyWith(), REMOTE, request).withheld).toBe('outcome');
});
