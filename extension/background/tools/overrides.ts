// emulate and mock_requests.
import { TabwireError } from '../../../protocol/errors.ts';
import { counted, quote } from '../../shared/text.ts';
import type { Handler } from '../call.ts';
import { pageOf } from '../page/page.ts';
import { block } from '../reply/render.ts';
import type { Mock } from '../tab/interception.ts';

const MAX_MOCKS = 50;

export const emulate: Handler<'emulate'> = {
  on: 'page',
  async run({ tab, agent }, { reset, tabId: _, ...change }) {
    await tab.ask(tab.emulation.set({ ...(!reset && tab.emulation.conditions), ...change }, agent.id));
    // The page sees a new size or colour scheme with its next frame.
    await (await pageOf(tab)).call('nextFrame');
    const needsReload = change.mobile !== undefined || change.locale || change.timezone;
    return {
      sections: [
        tab.emulation.summary
          ? `set${needsReload ? '; reload if the page read these when it loaded' : ''}`
          : 'nothing is emulated',
      ],
    };
  },
};

function mockLine({ method, url, status, body, delayMs, fail, hits }: Mock): string {
  const answer = fail
    ? 'fails'
    : status || body !== undefined || !delayMs
      ? `answers ${status ?? 200}`
      : 'goes to the server';
  return `${method?.toUpperCase() ?? 'any method'} ${quote(url)} ${answer}${delayMs ? ` after ${delayMs} ms` : ''}, used ${counted(hits, 'time')}`;
}

export const mockRequests: Handler<'mock_requests'> = {
  on: 'page',
  async run({ tab, agent }, { clear, tabId: _, url, ...answer }) {
    if (!url && Object.keys(answer).length > 0)
      throw new TabwireError('Say which requests: give url, such as "*/api/cart*".');
    if (url && !/^(?:\*|[a-z]+:)/.test(url))
      throw new TabwireError(
        `url is matched against the whole URL, so this would match nothing. Write ${quote(`*${url}`)}.`,
      );
    if (answer.fail && (answer.status || answer.body))
      throw new TabwireError('Give either fail, or a status and body.');
    const replaced = (mock: Mock) =>
      mock.url === url && (clear || mock.method?.toUpperCase() === answer.method?.toUpperCase());
    const mocks =
      clear && (!url || Object.keys(answer).length > 0) ? [] : tab.interception.mocks.filter((mock) => !replaced(mock));
    if (url && (!clear || Object.keys(answer).length > 0))
      mocks.push({ ...answer, url, owner: agent.id, scope: agent.scope, hits: 0 });
    if (mocks.length > MAX_MOCKS) throw new TabwireError('A tab takes at most 50 mocks. Remove some with clear.');
    await tab.ask(tab.interception.setMocks(mocks));
    return {
      sections: [block('mocks, of which the last that matches answers:', mocks.map(mockLine)) ?? 'there are no mocks'],
    };
  },
};
