import type { Started } from '../../test/support/processes.ts';
import { until } from '../../test/support/wait.ts';

/** One action, and a text that the app shows only after it. A step without one is not counted. Elements are CSS selectors. */
export type Step = ({ click: string } | { type: string; into: string; submit?: true }) & { shows?: string };

export interface App {
  /** Starts the app on this port of the loopback address, with new data. */
  start(port: number): Promise<Started>;
  path: string;
  steps: Step[];
}

export const TOWNS = ['Aberdeen', 'Bergen', 'Cork', 'Dresden', 'Espoo', 'Faro', 'Ghent', 'Haarlem'];

export function answering(port: number): Promise<unknown> {
  const ask = () =>
    fetch(`http://127.0.0.1:${port}/`).then(
      ({ status }) => status < 500,
      () => false,
    );
  return until('the app to answer', ask, 60_000);
}
