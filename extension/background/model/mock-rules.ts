import type { ToolArgs } from '../../../protocol/tools.ts';

export type MockRule = Omit<ToolArgs<'mock_requests'>, 'clear' | 'tabId'> & { url: string };

/** False for a mock that only delays or fails a request. */
export const givesAnswer = ({ status, body, delayMs, fail }: MockRule): boolean =>
  status !== undefined || body !== undefined || !(delayMs || fail);
