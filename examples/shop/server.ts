// A small shop with nine planted faults, for trying Tabwire and for its tests.
// The README, docs/find-a-cause.md and docs/see-what-an-edit-did.md go through them.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

interface Answer {
  status: number;
  headers?: http.OutgoingHttpHeaders;
  body?: string;
}
type Route = (url: URL, request: http.IncomingMessage) => Answer | Promise<Answer>;
interface Bundle {
  map: string;
  script: string;
}

const folder = fileURLToPath(new URL('.', import.meta.url));
const PRODUCTS = [
  { name: 'Teapot', price: { cents: 2400 } },
  // This price is text, which the cart joins to its total.
  { name: 'Tea towel', price: { cents: '800' } },
  { name: 'Tent', price: { cents: 15_900 } },
  { name: 'Gift card' },
];

async function bundle(): Promise<Bundle> {
  const options = { entryPoints: ['src/main.ts'], outfile: 'shop.js', bundle: true, minify: true, sourcemap: true };
  const { outputFiles } = await build({ ...options, absWorkingDir: folder, write: false });
  const [map = '', script = ''] = outputFiles.map((file) => file.text);
  return { map, script };
}

function routesFor({ map, script }: Bundle): Record<string, Route> {
  const page = fs.readFileSync(new URL('index.html', import.meta.url), 'utf8');
  const send = (type: string, body: string, status = 200, headers = {}) => ({
    status,
    body,
    headers: { 'content-type': type, ...headers },
  });
  const json = (value: unknown, status?: number, headers?: Answer['headers']) =>
    send('application/json', JSON.stringify(value), status, headers);
  const redirect = (status: number, location: string) => ({ status, headers: { location } });
  return {
    'GET /': () => send('text/html; charset=utf-8', page),
    // Read each time, so that an edit shows after a reload.
    'GET /shop.css': () => send('text/css', fs.readFileSync(new URL('shop.css', import.meta.url), 'utf8')),
    'GET /shop.js': () => send('text/javascript', script),
    'GET /shop.js.map': () => send('application/json', map),
    'GET /api/products': async (url) => {
      const query = (url.searchParams.get('q') ?? '').toLowerCase();
      const found = PRODUCTS.filter(({ name }) => name.toLowerCase().includes(query));
      // More matches take longer, so the answer for "t" arrives after the answer for "tent".
      if (query) await delay(found.length * 120);
      return json(found);
    },
    'POST /api/coupon': () => json({ error: 'table "coupons" does not exist' }, 500),
    // The cookie's path should be /.
    'POST /auth/login': () =>
      json({ ok: true }, 200, { 'set-cookie': 'session=f3a9c1d27be84e10; Path=/auth; HttpOnly' }),
    'GET /api/orders': (_, request) =>
      request.headers.cookie?.includes('session=') ? json([]) : json({ error: 'not signed in' }, 401),
    // The link lacks the slash, and the address with the slash is out of date.
    'GET /checkout': () => redirect(301, '/checkout/'),
    'GET /checkout/': () => redirect(302, '/pay'),
    'GET /pay': () =>
      send('text/html', '<!doctype html><title>Payment</title><h1>Payment</h1><a href="/">Back to the shop</a>'),
  };
}

export async function startShop(port: number): Promise<{ url: string; close(): void }> {
  const routes = routesFor(await bundle());
  const server = http.createServer(async (request, response) => {
    const url = new URL(request.url ?? '/', 'http://shop');
    const { status, headers, body } = (await routes[`${request.method} ${url.pathname}`]?.(url, request)) ?? {
      status: url.pathname === '/favicon.ico' ? 204 : 404,
    };
    response.writeHead(status, { 'cache-control': 'no-store', ...headers }).end(body);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://localhost:${(server.address() as AddressInfo).port}/`, close };
}
