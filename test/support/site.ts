// Serves test pages on loopback. Each host name of the one server counts as another site.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { type BuildOptions, build } from 'esbuild';
import { lookup } from 'mrmime';
import { WebSocketServer } from 'ws';
import { TESTS } from './processes.ts';
import { portOf } from './tcp.ts';

export type Site = Awaited<ReturnType<typeof startSite>>;
interface PageOptions {
  host?: string;
  headers?: http.OutgoingHttpHeaders;
  pathname?: string;
}

const HEAD = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Test</title><link rel="icon" href="data:,">';
/** `note` records what a page saw, for a test to read back; `say` shows an outcome. */
const HELPERS = `<script>var seen=[],note=(...what)=>{seen.push(what.join(' '))},one=(selector)=>document.querySelector(selector),
say=(text)=>document.body.appendChild(document.createElement('p')).append(text),pause=(ms)=>new Promise((done)=>setTimeout(done,ms))</script><body>`;

export async function bundle(
  source: string,
  { mode = 'production', ...options }: BuildOptions & { mode?: string } = {},
): Promise<string[]> {
  const stdin = { contents: source, loader: 'tsx', resolveDir: TESTS, sourcefile: 'app.tsx' } as const;
  const define = {
    'process.env.NODE_ENV': JSON.stringify(mode),
    __VUE_OPTIONS_API__: 'true',
    __VUE_PROD_DEVTOOLS__: 'false',
    __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: 'false',
  };
  const { outputFiles = [] } = await build({
    stdin,
    define,
    bundle: true,
    jsx: 'automatic',
    write: false,
    outfile: 'app.js',
    absWorkingDir: TESTS,
    logLevel: 'error',
    ...options,
  });
  return outputFiles.map(({ text }) => text);
}

export async function freePort(): Promise<number> {
  const server = http.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const port = portOf(server);
  await once(server.close(), 'close');
  return port;
}

/** Any path takes `?ms=` to answer late. `/text?say=&status=`, `/redirect?to=`, `/hang` and `/npm/…` are built in. */
export async function startSite() {
  const routes = new Map<string, http.RequestListener>();
  const hits: string[] = [];
  const server = http.createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url ?? '/', 'http://site');
    hits.push((request.headers.host ?? '').replace(/:\d+$/, '') + pathname);
    if (query.has('ms')) await delay(Number(query.get('ms')));
    response.setHeader('cache-control', 'no-store');
    const handler = routes.get(pathname);
    if (handler) return handler(request, response);
    if (pathname === '/hang') return;
    if (pathname === '/redirect') return response.writeHead(302, { location: query.get('to') ?? '/' }).end();
    if (pathname === '/text')
      return response
        .writeHead(Number(query.get('status') ?? 200), { 'content-type': 'text/plain' })
        .end(query.get('say') ?? 'ok');
    if (!pathname.startsWith('/npm/')) return response.writeHead(404).end('no such page');
    response
      .writeHead(200, { 'content-type': lookup(pathname) })
      .end(fs.readFileSync(path.join(TESTS, 'node_modules', pathname.slice(5))));
  });
  const sockets = new WebSocketServer({ server });
  sockets.on('connection', (socket) =>
    socket.on('message', (data) => setTimeout(() => socket.send(`echo ${data}`), 100)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const port = portOf(server);
  const at = (pathname: string, host = '127.0.0.1') => `http://${host}:${port}${pathname}`;

  /** Gives the URL. */
  function route(pathname: string, handler: http.RequestListener, host?: string): string {
    routes.set(pathname, handler);
    return at(pathname, host);
  }
  const file = (pathname: string, body?: string | Buffer, headers?: http.OutgoingHttpHeaders, host?: string) =>
    route(
      pathname,
      (_, response) =>
        response.writeHead(200, { 'content-type': lookup(pathname) ?? 'text/plain', ...headers }).end(body),
      host,
    );
  const page = (html: string, { host, headers, pathname = `/page-${routes.size}` }: PageOptions = {}) =>
    file(pathname, HEAD + HELPERS + html, { 'content-type': 'text/html', ...headers }, host);

  return {
    port,
    hits,
    sockets,
    at,
    route,
    file,
    page,
    /** A page with a bundled script, which may import any installed package. */
    async app(source: string, html = '<div id="root"></div>', mode?: string) {
      const [script] = await bundle(source, { mode });
      return page(`${html}<script src="${file(`/app-${routes.size}.js`, script)}"></script>`);
    },
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
}

/** The source of a React app whose root component is `App`. */
export function react(source: string): string {
  return `import * as React from 'react'; import { createRoot } from 'react-dom/client'; ${source}; createRoot(document.getElementById('root')).render(<App />);`;
}
