// The device and conditions that an agent has a tab imitate.
import { ignore } from '../../../protocol/async.ts';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import type { Session } from './cdp.ts';
import type { Connection } from './connection.ts';

export type Conditions = Omit<ToolArgs<'emulate'>, 'reset' | 'tabId'>;

/** Latency in ms, then kilobits a second down and up. */
const NETWORKS = {
  online: [0, 0, 0],
  offline: [0, 0, 0],
  'slow-3g': [2000, 400, 400],
  'fast-3g': [560, 1440, 675],
  'slow-4g': [560, 1440, 675],
  'fast-4g': [165, 8100, 1350],
} as const;
const PHONE = { width: 390, height: 844 };

function phoneAgent(): string {
  return navigator.userAgent.replace(/\(.*?\)/, '(Linux; Android 10; K)').replace(' Safari/', ' Mobile Safari/');
}

function commands(session: Session, conditions: Conditions): Promise<unknown>[] {
  const { mobile = false, colorScheme = '', network = 'online', cpuSlowdown = 1, locale, timezone = '' } = conditions;
  const [latency, down, up] = NETWORKS[network];
  const throughput = { downloadThroughput: down * 125 || -1, uploadThroughput: up * 125 || -1 };
  const throttle = session.send('Network.emulateNetworkConditions', {
    offline: network === 'offline',
    latency,
    ...throughput,
  });
  if (session.kind === 'worker') return [throttle.catch(ignore)];
  const userAgent = mobile ? phoneAgent() : locale ? navigator.userAgent : '';
  const everywhere = [
    throttle,
    session.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: colorScheme }] }),
    session.send('Emulation.setCPUThrottlingRate', { rate: cpuSlowdown }),
    session.send('Emulation.setLocaleOverride', { locale }),
    session.send('Emulation.setTimezoneOverride', { timezoneId: timezone }),
    session.send('Emulation.setUserAgentOverride', { userAgent, acceptLanguage: locale }),
  ];
  if (session.kind === 'iframe') return everywhere.map((sent) => sent.catch(ignore));
  const { width = 0, height = 0 } = { ...(mobile && PHONE), ...conditions };
  return [
    ...everywhere,
    session.send('Emulation.setTouchEmulationEnabled', { enabled: mobile }),
    width || height
      ? session.send('Emulation.setDeviceMetricsOverride', { width, height, mobile, deviceScaleFactor: 0 })
      : session.send('Emulation.clearDeviceMetricsOverride'),
  ];
}

export class Emulation {
  conditions: Conditions = {};
  /** The agent whose leaving ends it. */
  owner: string | undefined;
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
    connection.sessionStarted.listen((session) => {
      if (this.summary) Promise.all(commands(session, this.conditions)).catch(ignore);
    });
  }

  /** Empty when nothing is emulated. */
  get summary(): string {
    const { width, height, mobile, colorScheme, network, cpuSlowdown = 1, locale, timezone } = this.conditions;
    const size = width && height ? `${width}x${height}` : width ? `${width} px wide` : height && `${height} px high`;
    const speed = [network !== 'online' && network, cpuSlowdown > 1 && `CPU ${cpuSlowdown}x slower`];
    return [size, mobile && 'mobile', colorScheme, ...speed, locale, timezone].filter(Boolean).join(', ');
  }

  /** If Chrome refuses any of them, the conditions stay as they were. */
  async set(conditions: Conditions, owner?: string): Promise<void> {
    const apply = (wanted: Conditions) =>
      Promise.all(this.#connection.sessions.flatMap((session) => commands(session, wanted)));
    const before = { conditions: this.conditions, owner: this.owner };
    Object.assign(this, { conditions, owner });
    try {
      await apply(conditions);
    } catch (error) {
      Object.assign(this, before);
      await apply(before.conditions).catch(ignore);
      throw new TabwireError(
        `Chrome refused that (${messageOf(error)}). Write a locale like de-DE and a time zone like Europe/Berlin; tabs of one site may have to share them.`,
      );
    }
  }
}
