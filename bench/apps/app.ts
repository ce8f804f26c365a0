import type { Started } from '../../test/support/processes.ts';
import { until } from '../../test/support/wait.ts';

/** One action of a task. Elements are CSS selectors. */
export type Step = ({ click: string } | { type: string; into: string; submit?: true }) & {
  /** A text that the app shows only after the action. With one action a call, a step without it is not counted. */
  shows?: string;
  /** What a script reads after the action, and must give back. */
  read?: { from: string; value: string };
  loadsDocument?: true;
  /** The next step's element is there too early, so a script must wait for this step's text. */
  mustWait?: true;
  /** The next step's element slides in, which a script must wait out unless its tool does. */
  slides?: true;
};

export interface App {
  name: string;
  version: string;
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
