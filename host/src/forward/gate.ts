// Holds back the start of each connection to a forward until it is known who is calling, and under which host name.
// Cookies ignore ports, so a browser may talk to the target only under the forward's own name. Other programs may use
// any name.
import { isUnderHost } from '../../../protocol/address.ts';
import { KiB } from '../../../protocol/limits.ts';
import { acceptedHandshake, type ForwardSite, HEAD_TOO_LARGE, NO_WEBSOCKET, ruleOnRequest } from './first-request.ts';
import { readHello, startsHello, WRONG_NAME_ALERT } from './tls-hello.ts';

const MAX_HELD_BYTES = 256 * KiB;
const NOTHING = Buffer.alloc(0);

const METHOD_SO_FAR = /^[\w!#$%&'*+.^`|~-]+ ?$/;
const REQUEST_SO_FAR = /^[\w!#$%&'*+.^`|~-]+ \/[^ \r\n]*(?: [HTP/\d.]{0,8}\r?)?$/;
const REQUEST_LINE = /^[\w!#$%&'*+.^`|~-]+ \/[^ \r\n]* HTTP\/1\.\d\r?\n/;
const HEAD_END = /\r?\n\r?\n/;
/** Chromium looks for a status line in the first eight bytes, and also accepts Shoutcast's `ICY`. */
const RESPONSE_START = /^(?:.{0,4}http|icy)/is;
const RESPONSE_START_BYTES = 8;
/** On this port a browser takes any bytes for a page. */
const HTTP_PORT = 80;

const latin1 = (text: string): Buffer => Buffer.from(text, 'latin1');

export interface GateExits {
  toTarget(data: Buffer): void;
  toClient(data: Buffer): void;
  /** Ends the connection with these bytes. */
  turnAway(answer: Buffer): void;
}

export class Gate {
  readonly #site: ForwardSite;
  readonly #exits: GateExits;
  #state: 'judging' | 'upgrading' | 'open' | 'shut' = 'judging';
  #fromClient: Buffer = NOTHING;
  #fromTarget: Buffer = NOTHING;
  /**
   * What has already been passed on before the ruling: the end of the client's first word, and the target's first
   * bytes.
   */
  #method = '';
  #greeting = '';

  constructor(site: ForwardSite, exits: GateExits) {
    this.#site = site;
    this.#exits = exits;
  }

  get isOpen(): boolean {
    return this.#state === 'open';
  }

  fromClient(data: Buffer): void {
    if (this.#state === 'shut') return;
    this.#fromClient = Buffer.concat([this.#fromClient, data]);
    if (this.#state === 'judging') this.#judge(false);
    if (this.#fromClient.length > MAX_HELD_BYTES) this.#shut(latin1(HEAD_TOO_LARGE));
  }

  clientEnded(): void {
    if (this.#state === 'judging' && this.#fromClient.length > 0) this.#judge(true);
  }

  fromTarget(data: Buffer): void {
    if (this.#state === 'shut') return;
    this.#fromTarget = Buffer.concat([this.#fromTarget, data]);
    if (this.#state === 'upgrading') this.#finishUpgrade();
    else this.#greet();
    if (this.#fromTarget.length > MAX_HELD_BYTES) this.#shut(NOTHING);
  }

  /**
   * Passes on the greeting of a server that speaks first, such as a database. One that looks like an HTTP response is
   * held back: a browser opens connections in advance, and would take it for the answer to its next request.
   */
  #greet(): void {
    const start = (this.#greeting + this.#fromTarget.toString('latin1', 0, RESPONSE_START_BYTES)).slice(
      0,
      RESPONSE_START_BYTES,
    );
    if (RESPONSE_START.test(start) || this.#site.port === HTTP_PORT) return;
    this.#greeting = start;
    this.#exits.toClient(this.#fromTarget);
    this.#fromTarget = NOTHING;
  }

  #judge(isAll: boolean): void {
    const text = this.#method + this.#fromClient.toString('latin1');
    if (!this.#method && startsHello(this.#fromClient)) {
      this.#judgeHello(isAll);
    } else if (METHOD_SO_FAR.test(text)) {
      // A bare word gives nothing away, and its sender may be waiting for an answer.
      this.#method = text.slice(-2);
      this.#exits.toTarget(this.#fromClient);
      this.#fromClient = NOTHING;
    } else if (REQUEST_LINE.test(text)) {
      const end = HEAD_END.exec(text);
      if (end || isAll) this.#judgeRequest(text.slice(0, end?.index));
    } else if (isAll || !REQUEST_SO_FAR.test(text)) {
      this.#open();
    }
  }

  #judgeHello(isAll: boolean): void {
    const hello = readHello(this.#fromClient);
    if (hello?.fromBrowser && !isUnderHost(hello.serverName ?? '', this.#site.hostname)) this.#shut(WRONG_NAME_ALERT);
    else if (hello || isAll) this.#open();
  }

  #judgeRequest(head: string): void {
    const ruling = ruleOnRequest(head, this.#site);
    if (ruling === 'pass') {
      this.#open();
    } else if ('answer' in ruling) {
      this.#shut(latin1(ruling.answer));
    } else if (this.#greeting) {
      this.#shut(NOTHING);
    } else {
      this.#state = 'upgrading';
      // A browser sends nothing more until it is answered.
      this.#fromClient = NOTHING;
      this.#exits.toTarget(latin1(ruling.handshake.slice(this.#method.length)));
    }
  }

  #finishUpgrade(): void {
    const text = this.#fromTarget.toString('latin1');
    const end = HEAD_END.exec(text);
    if (!end) return;
    const head = acceptedHandshake(text.slice(0, end.index));
    if (head) {
      this.#fromTarget = latin1(head + text.slice(end.index + end[0].length));
      this.#open();
    } else {
      this.#shut(latin1(NO_WEBSOCKET));
    }
  }

  #open(): void {
    const [fromClient, fromTarget] = [this.#fromClient, this.#fromTarget];
    this.#settle('open');
    this.#exits.toTarget(fromClient);
    if (fromTarget.length > 0) this.#exits.toClient(fromTarget);
  }

  #shut(answer: Buffer): void {
    this.#settle('shut');
    // After the target's first bytes, ours would be read as the rest of its response.
    this.#exits.turnAway(this.#greeting ? NOTHING : answer);
  }

  #settle(state: 'open' | 'shut'): void {
    this.#state = state;
    this.#fromClient = NOTHING;
    this.#fromTarget = NOTHING;
  }
}
