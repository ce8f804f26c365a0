// `tabwire relay`: starts a relay, and prints the code that pairs it with a browser.
import http from 'node:http';
import https from 'node:https';
import os from 'node:os';
import path from 'node:path';
import { isLoopbackHost, parseUrl, urlHost } from '../../../protocol/address.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { shellQuote } from '../../../protocol/shell-quote.ts';
import { MAX_NAME_CHARS } from '../agents.ts';
import { newSecret } from '../crypto.ts';
import { listen } from '../net/listen.ts';
import { type PinnedAddress, withPath } from '../net/websocket.ts';
import { interrupted } from '../processes.ts';
import { CODE_MS, Relay } from '../relay/relay.ts';
import {
  type Certificate,
  fingerprintOf,
  givenCertificate,
  readPairing,
  savePairing,
  selfSignedCertificate,
} from '../relay/state.ts';
import { writeCredential } from '../remote/credential.ts';
import { writeCode } from '../remote/pairing.ts';
import { newRemoteId } from '../remote/remotes.ts';
import { homePath } from '../state/home.ts';
import { errorCode } from '../system-errors.ts';

export interface RelayCommandOptions {
  host: string;
  port: number;
  url?: string;
  behindProxy?: string;
  cert?: string;
  key?: string;
  name?: string;
  credential?: string;
  pair?: boolean;
  json?: boolean;
}

const isWildcard = (host: string): boolean => host === '0.0.0.0' || host === '::';

function publicUrl(given: string): string {
  const url = parseUrl(given);
  if (url?.protocol !== 'https:' || url.search || url.username)
    throw new TabwireError(`${given} is no address for a relay. Write it like https://devbox.example:7443.`);
  return url.href.replace(/\/$/, '');
}

/** Undefined if a proxy on this machine handles TLS. */
async function certificateFor({ cert, key, behindProxy, host }: RelayCommandOptions): Promise<Certificate | undefined> {
  if (cert && key) return givenCertificate(cert, key);
  if (cert || key) throw new TabwireError('Give both --cert and --key, or neither.');
  return behindProxy && isLoopbackHost(urlHost(host)) ? undefined : selfSignedCertificate();
}

export async function relay(options: RelayCommandOptions): Promise<void> {
  const { host, behindProxy, json } = options;
  const givenUrl = behindProxy ?? options.url;
  const outerUrl = givenUrl && publicUrl(givenUrl);
  if (isWildcard(host) && !outerUrl)
    throw new TabwireError(
      `With --host ${host}, say with --url where the browser's machine reaches this one, such as https://${os.hostname()}:${options.port}.`,
    );
  const certificate = await certificateFor(options);
  const server = certificate ? https.createServer(certificate) : http.createServer();
  const port = await listen(server, options.port, host).catch((error: unknown) => {
    throw new TabwireError(
      `Cannot listen on ${host} port ${options.port} (${errorCode(error)}). Stop what holds it, or choose another with --port.`,
    );
  });

  const trust =
    certificate && !behindProxy ? { pin: fingerprintOf(certificate), orTrusted: options.cert ? true : undefined } : {};
  const ownUrl = `https://${urlHost(isWildcard(host) ? '127.0.0.1' : host)}:${port}`;
  const forBrowser: PinnedAddress = { url: outerUrl || ownUrl, ...trust };
  // An agent beside the relay may be unable to reach its outer address, as in a container.
  const forAgent: PinnedAddress = options.cert || behindProxy ? forBrowser : { url: ownUrl, ...trust };
  if (options.pair) savePairing(undefined);
  const earlier = readPairing();
  if (earlier && earlier.url !== forBrowser.url) {
    throw new TabwireError(
      `This relay was paired as ${earlier.url}, where the browser still looks for it. Start it as before, or add --pair to pair anew.`,
    );
  }
  const { id, agentToken } = earlier ?? { id: newRemoteId(), agentToken: newSecret() };
  const file = path.resolve(options.credential ?? homePath('remote.json'));
  writeCredential(file, { ...withPath(forAgent, `/mcp/${id}`), token: agentToken });

  const report = (event: string) => console.error(event);
  let expiry: NodeJS.Timeout | undefined;
  const { secret } = new Relay(server, {
    id,
    agentToken,
    hostDigest: earlier?.hostDigest,
    name: (options.name || os.hostname()).slice(0, MAX_NAME_CHARS),
    report,
    paired(hostDigest) {
      clearTimeout(expiry);
      savePairing({ id, agentToken, hostDigest, url: forBrowser.url });
    },
    revoked() {
      savePairing(undefined);
      report('The user revoked this pairing. Start the relay again for a new code.');
    },
  });
  const code = earlier ? undefined : writeCode({ ...forBrowser, secret });
  if (code) expiry = setTimeout(() => report('The code has expired. Start the relay again for a new one.'), CODE_MS);
  const pairing = code
    ? `Paste this code into Tabwire's options, under "Agents on other machines". It works once, for ${CODE_MS / 60_000} minutes.\n\n${code}`
    : 'It is paired already; --pair starts afresh.';
  const greeting = `The relay is running at ${forBrowser.url}\n${pairing}\n\nGive the agent this MCP server:\n  tabwire mcp --remote ${shellQuote(file)}\n`;
  console.log(json ? JSON.stringify({ url: forBrowser.url, code, credential: file }) : greeting);
  await interrupted();
}
