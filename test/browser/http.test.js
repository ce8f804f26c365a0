import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';
import { scratch } from '../support/processes.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
const initialize = (protocolVersion) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion, capabilities: {}, clientInfo: { name: 'raw', version: '1' } },
});

function post(body, headers = {}, { method = 'POST', at = '/mcp' } = {}) {
  const all = {
    authorization: `Bearer ${t.browser.token}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    ...headers,
  };
  return new Promise((resolve, reject) => {
    const request = http.request(new URL(at, t.browser.url), { method, headers: all, agent: false }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, text: (await response.toArray()).join('') }),
    );
    request.on('error', reject).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
}

test.each([
  ['no token', { authorization: '' }, 401],
  ['a wrong token', { authorization: 'Bearer wrong' }, 401],
  ['an upgrade without a token', { authorization: '', connection: 'upgrade', upgrade: 'websocket' }, 401],
  ['a rebound host name', { host: 'rebound.example' }, 403],
  ['a web page', { origin: 'http://localhost:3000' }, 403],
  ['a sandboxed page', { origin: 'null' }, 403],
  ["a tunnel's port", { host: 'localhost:9' }, 200],
  ['starting again with an old id', { 'mcp-session-id': 'gone' }, 200],
])('%s gets its status, and no CORS header', async (_, headers, status) => {
  const response = await post(initialize('2025-11-25'), headers);
  expect([response.status, response.headers['access-control-allow-origin']]).toEqual([status, undefined]);
  if (status === 401) expect(response.text).toContain('tabwire config');
});

test('bodies that are too large or malformed are refused', async () => {
  expect((await post(`"${'x'.repeat(4 * 2 ** 20)}"`)).status).toBe(413);
  expect(await post('{')).toMatchObject({ status: 400, text: expect.stringContaining('-32700') });
});

test('a wrong path or method is named as such, and no client is sent on to OAuth', async () => {
  const ask = (options, headers) => post('', headers, options);
  expect(await ask({ at: '/sse' })).toMatchObject({ status: 404, text: expect.stringContaining('/mcp') });
  const stranger = { authorization: 'Bearer wrong' };
  expect(await ask({ at: '/sse' }, stranger)).toMatchObject({
    status: 401,
    headers: { 'www-authenticate': expect.stringMatching(/^Bearer/) },
  });
  expect(await ask({ at: '/.well-known/oauth-protected-resource', method: 'GET' }, stranger)).toMatchObject({
    status: 404,
    text: expect.stringContaining('tabwire config'),
  });
  expect(await ask({ method: 'OPTIONS' })).toMatchObject({ status: 405, headers: { allow: 'POST, GET, DELETE' } });
});

test('a session that was ended or never opened stays unknown, and Cursor gets no stream that could break', async () => {
  const hello = initialize('2025-11-25');
  hello.params.clientInfo.name = 'cursor-vscode';
  const id = (await post(hello)).headers['mcp-session-id'];
  const status = async (session, method) =>
    (await post(method ? '' : { jsonrpc: '2.0', id: 2, method: 'ping' }, { 'mcp-session-id': session }, { method }))
      .status;
  expect([await status(id, 'GET'), await status(id), await status(`x${id}`)]).toEqual([405, 200, 404]);
  expect([await status(id, 'DELETE'), await status(id)]).toEqual([200, 404]);
});

test('each revision is spoken, and a newer one falls back', async () => {
  for (const revision of ['2025-03-26', '2025-06-18', '2025-11-25'])
    expect(JSON.parse((await post(initialize(revision))).text).result.protocolVersion).toBe(revision);
  expect(
    (await post({ jsonrpc: '2.0', id: 1, method: 'server/discover' }, { 'mcp-protocol-version': '2026-07-28' })).status,
  ).toBe(400);
  const opened = await post(initialize('2026-07-28'));
  expect(JSON.parse(opened.text).result.protocolVersion).toBe('2025-11-25');
  const batch = [
    { jsonrpc: '2.0', id: 2, method: 'ping' },
    { jsonrpc: '2.0', id: 3, method: 'tools/call', params: { name: 'list_tabs' } },
  ];
  expect((await post(batch, { 'mcp-session-id': opened.headers['mcp-session-id'] })).text).toMatch(
    /"id":2[\s\S]*about:blank/,
  );
});

test("a client gets only the reply's text, not the data that the worker sends the host with it", async () => {
  const session = { 'mcp-session-id': (await post(initialize('2025-11-25'))).headers['mcp-session-id'] };
  const { text } = await post(
    { jsonrpc: '2.0', id: 2, method: 'tools/call', params: { name: 'list_forwards' } },
    session,
  );
  expect(JSON.parse(text).result).toEqual({ content: [{ type: 'text', text: expect.any(String) }] });
});

test('a message over 1 MiB crosses to the browser whole, and a slow answer comes as a stream', async () => {
  await t.show('');
  expect(await t.value(`"${'日😀'.repeat(400_000)}".length`)).toBe(1_200_000);
  expect(await t.value('pause(2200).then(() => "late")')).toBe('late');
});

test('a cancelled call frees its tab', async () => {
  const controller = new AbortController();
  const waiting = t.call('evaluate', { expression: 'fetch("/hang")' }, { signal: controller.signal });
  await until('the call to run', () => t.site.hits.includes('127.0.0.1/hang'));
  controller.abort();
  await expect(waiting).rejects.toThrow();
  expect(await t.call('evaluate', { expression: '6 * 7' }, { timeout: 10_000 })).toMatch(/42$/);
});

test('a client that vanishes has its call stopped', async () => {
  const agent = await t.browser.agent();
  const url = t.site.page('');
  const tabId = Number(/\d+/.exec(await agent.call('open_tab', { url })));
  t.site.hits.length = 0;
  agent.call('evaluate', { expression: 'fetch("/hang?again")' }).catch(() => {});
  await until('the call to run', () => t.site.hits.includes('127.0.0.1/hang'));
  await agent.close();
  expect(await t.call('evaluate', { tabId, expression: '6 * 7' }, { timeout: 15_000 })).toMatch(/42$/);
});

test("a credential's sessions are bounded, and one that gave way is taken up again by that credential alone", async () => {
  const file = path.join(scratch(), 'remote.json');
  await t.browser.cli(['remote', 'add', 'box', '--credential', file]);
  const remote = JSON.parse(fs.readFileSync(file, 'utf8'));
  const send = ({ url, token }, session, body) =>
    fetch(url, {
      method: body ? 'POST' : 'GET',
      headers: {
        authorization: `Bearer ${token}`,
        'content-type': 'application/json',
        ...(session && { 'mcp-session-id': session }),
      },
      body: JSON.stringify(body),
    });
  const open = async (who) => (await send(who, undefined, initialize('2025-11-25'))).headers.get('mcp-session-id');
  const ping = async (who, session) => (await send(who, session, { jsonrpc: '2.0', id: 2, method: 'ping' })).status;

  const bystander = await open(t.browser);
  const sessions = [];
  while (sessions.length < 200) sessions.push(await open(remote));
  await ping(remote, sessions[0]);
  sessions.push(await open(remote));
  const [evicted] = sessions.splice(1, 1);
  expect([await ping(t.browser, bystander), await ping(remote, sessions[0]), await ping(t.browser, evicted)]).toEqual([
    200, 200, 404,
  ]);

  const streams = await Promise.all(sessions.map((session) => send(remote, session)));
  expect((await send(remote, undefined, initialize('2025-11-25'))).status).toBe(429);
  expect(await ping(t.browser, await open(t.browser))).toBe(200);
  await Promise.all(streams.map(({ body }) => body.cancel()));
  await until('room for it', async () => (await ping(remote, evicted)) === 200);
});
