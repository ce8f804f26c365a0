// The scenarios of the official suite that apply to a server with tools only and no fixtures of the suite's.
import { once } from 'node:events';
import http from 'node:http';
import { pipeline } from 'node:stream';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';
import { scratch, start } from '../support/processes.ts';
import { deadEnd, node22, programPath } from './programs.js';

const t = useBrowser();

// The suite cannot send a token. This adds it, and leaves Host and Origin as they came.
const proxy = http.createServer((request, response) => {
  const headers = { ...request.headers, authorization: `Bearer ${t.browser.token}` };
  const onward = http.request(t.browser.url, { method: request.method, headers }, (answer) => {
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    pipeline(answer, response, () => {});
  });
  pipeline(request, onward, () => {});
});

beforeAll(() => once(proxy.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => {
  proxy.close().closeAllConnections();
  deadEnd.close();
});

test.each(['server-initialize', 'ping', 'tools-list', 'server-sse-multiple-streams', 'dns-rebinding-protection'])(
  '%s',
  async (scenario) => {
    const args = ['server', '--url', `http://127.0.0.1:${proxy.address().port}/mcp`, '--scenario', scenario];
    const { code, stdout } = await start(node22(), [programPath('conformance'), ...args], { cwd: scratch() }).ended;
    expect(stdout).toMatch(/Passed: [1-9]\d*\/\d+, 0 failed/);
    expect(code).toBe(0);
  },
);
