// emulate: the device and conditions that an agent has a tab imitate.
import { ignore } from '../../../protocol/async.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { address, joined, own, type Phrase, quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { TabPlugin } from '../cdp/plugins.ts';
import type { Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import { throttleIn, throttleServiceWorker } from '../cdp/throttling.ts';
import { type Conditions, PHONE, PHONE_HINTS, phoneUserAgent } from '../model/emulation.ts';
import type { Tool } from './tool.ts';

function mediaFeatures({ reducedMotion, forcedColors, contrast }: Conditions): { name: string; value: string }[] {
  const all = { 'prefers-reduced-motion': reducedMotion, 'forced-colors': forcedColors, 'prefers-contrast': contrast };
  return Object.entries(all).flatMap(([name, value]) => (value ? { name, value } : []));
}

function setViewport(session: Session, conditions: Conditions): Promise<unknown> {
  const { mobile = false } = conditions;
  const { width = 0, height = 0 } = { ...(mobile && PHONE), ...conditions };
  return width || height
    ? session.send('Emulation.setDeviceMetricsOverride', { width, height, mobile, deviceScaleFactor: 0 })
    : session.send('Emulation.clearDeviceMetricsOverride');
}

function commands(session: Session, conditions: Conditions): Promise<unknown>[] {
  const { mobile = false, colorScheme = '', cpuSlowdown = 1, locale, timezone = '' } = conditions;
  const throttle = throttleIn(session, conditions.network);
  if (session.kind === 'worker') return [throttle.catch(ignore)];
  const agent = mobile ? { userAgent: phoneUserAgent(), ...PHONE_HINTS } : { userAgent: '' };
  const everywhere = [
    throttle,
    session.send('Emulation.setEmulatedMedia', {
      media: conditions.media ?? '',
      features: [{ name: 'prefers-color-scheme', value: colorScheme }, ...mediaFeatures(conditions)],
    }),
    session.send('Emulation.setCPUThrottlingRate', { rate: cpuSlowdown }),
    session.send('Emulation.setLocaleOverride', { locale }),
    session.send('Emulation.setTimezoneOverride', { timezoneId: timezone }),
    session.send('Emulation.setUserAgentOverride', { ...agent, acceptLanguage: locale }),
  ];
  if (session.kind === 'iframe') return everywhere.map((sent) => sent.catch(ignore));
  return [
    ...everywhere,
    session.send('Emulation.setTouchEmulationEnabled', { enabled: mobile }),
    setViewport(session, conditions),
  ];
}

export class Emulation implements TabPlugin {
  readonly name = 'emulation';
  conditions: Conditions = {};
  /** The agent whose leaving ends it. */
  #owner: string | undefined;
  readonly #tab: Tab;

  constructor(tab: Tab) {
    this.#tab = tab;
  }

  apply(session: Session): void {
    if (this.describe()) Promise.all(commands(session, this.conditions)).catch(ignore);
  }

  describe(): Phrase {
    const { width, height, mobile, colorScheme, network, cpuSlowdown = 1, locale, timezone } = this.conditions;
    const size =
      width && height ? say`${width}x${height}` : width ? say`${width} px wide` : !!height && say`${height} px high`;
    const parts = joined(
      ', ',
      size,
      mobile && 'mobile',
      colorScheme,
      this.conditions.media,
      ...mediaFeatures(this.conditions).map(({ name, value }) => own(`${name}: ${value}`)),
      network !== 'online' && network,
      cpuSlowdown > 1 && say`CPU ${cpuSlowdown}x slower`,
      locale && address(locale),
      timezone && address(timezone),
    );
    return parts && say`emulating ${parts}`;
  }

  setUpBy(agentId: string): 'emulation' | false {
    return agentId === this.#owner && !!this.describe() && 'emulation';
  }

  end(agentId?: string): Promise<void> | undefined {
    return this.describe() && (!agentId || agentId === this.#owner) ? this.#change({}, undefined) : undefined;
  }

  /** If Chrome refuses any of them, the conditions stay as they were. */
  async set(conditions: Conditions, owner: string): Promise<void> {
    const before = [this.conditions, this.#owner] as const;
    await this.#change(conditions, owner).catch(async (error: unknown) => {
      await this.#change(...before).catch(ignore);
      throw new Refusal(
        say`Chrome refused that (${quoted(messageOf(error))}). Write a locale like de-DE and a time zone like Europe/Berlin; tabs of one site may have to share them.`,
      );
    });
  }

  /** After an audit has tried other widths. */
  restoreViewport(): Promise<unknown> {
    return setViewport(this.#tab.connection.root, this.conditions);
  }

  async #change(conditions: Conditions, owner: string | undefined): Promise<void> {
    this.conditions = conditions;
    this.#owner = owner;
    this.#tab.isMobile = !!conditions.mobile;
    const { connection, interception } = this.#tab;
    await Promise.all([
      ...connection.sessions.flatMap((session) => commands(session, conditions)),
      interception.set(this, throttleServiceWorker(conditions.network)),
    ]);
  }
}

export const emulate: Tool<'emulate'> = {
  doing: 'emulating a device',
  needs: 'page',
  async run({ view, pages }, { reset, tabId: _, ...change }) {
    const emulation = view.use(Emulation);
    await view.ask(emulation.set({ ...(!reset && emulation.conditions), ...change }, view.agent.id));
    // The page sees a new size or colour scheme with its next frame.
    await (await pages.of()).call('nextFrame');
    const needsReload = change.mobile !== undefined || !!change.locale || !!change.timezone;
    const set = say`set${needsReload && '; reload if the page read these when it loaded'}`;
    return { sections: [emulation.describe() ? set : say`nothing is emulated`] };
  },
};
