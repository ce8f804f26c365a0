// `tabwire call` when nothing is out of the ordinary. It loads no library, and leaves whatever needs
// explaining to the full command, which then starts over.
import fs from 'node:fs';
import net from 'node:net';
import { BUILD } from '../../../protocol/release.ts';
import { CUT_OFF } from '../agents.ts';
import type { RunningHost } from '../control/running-hosts.ts';
import { encodeMessage, readMessages } from '../net/length-prefixed.ts';
import { listHome } from '../state/home.ts';
import { currentPlace } from '../workspace/place.ts';
import { inputsOf } from './inputs.ts';
import { finish, type Outcome } from './outcome.ts';

const HELLO_MS = 1000;

interface Answer {
  type: string;
  body?: Outcome & { build?: string };
}

function earliestHost(): RunningHost | undefined {
  const notes = listHome('hosts', '.json').map((file): RunningHost => JSON.parse(fs.readFileSync(file, 'utf8')));
  return notes.sort((a, b) => a.startedAt - b.startedAt)[0];
}

/** Undefined if nothing was done. */
function exchange({ socket: address, secret }: RunningHost, call: object): Promise<Outcome | undefined> {
  const socket = net.connect(address).on('error', () => {});
  const ask = (id: number, method: string, body: object) =>
    socket.write(encodeMessage(JSON.stringify({ type: 'request', id, method, body })));
  const silence = setTimeout(() => socket.destroy(), HELLO_MS);
  let isSent = false;
  ask(1, 'hello', { secret });
  return new Promise((resolve) => {
    socket.once('close', () => resolve(isSent ? { output: CUT_OFF, isError: true } : undefined));
    readMessages(socket, (message) => {
      const { type, body } = message as Answer;
      clearTimeout(silence);
      if (type === 'result' && isSent) return resolve(body);
      isSent = type === 'result' && body?.build === BUILD;
      if (isSent) ask(2, 'shellCall', call);
      else socket.destroy();
    });
  });
}

function attempt([tool, ...inputs]: string[]): Promise<Outcome | undefined> | undefined {
  try {
    const host = tool && !tool.startsWith('-') ? earliestHost() : undefined;
    return host && exchange(host, { place: currentPlace(), tool, args: inputsOf(inputs) });
  } catch {
    return undefined;
  }
}

/** False if nothing was done. */
export async function quickCall(words: string[]): Promise<boolean> {
  const outcome = await attempt(words);
  if (outcome) finish(outcome);
  return !!outcome;
}
