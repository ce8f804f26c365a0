// The README's headline and the table for each app, from what was measured.
import { figure, median, sum, table } from '../../test/support/measure.ts';
import { PEER_VERSIONS } from '../contenders/contender.ts';
import type { ContenderName } from '../contenders/contenders.ts';
import type { Figures } from '../record.ts';
import type { App } from './app.ts';

/** Of one step, or of one script. */
export interface Cost {
  ms: number;
  secondCalls: number;
  tokens: number;
  /** Without the snapshots that Playwright MCP keeps out of its replies. */
  unlinkedTokens?: number;
  /** From the outcome to the last reply. */
  lateMs?: number;
}

export interface TaskCosts {
  costs: Cost[];
  failedOnce: boolean;
}

export interface Measured {
  tool: ContenderName;
  app: App;
  actions: TaskCosts;
  script: TaskCosts;
}

type Route = 'actions' | 'script';
type Measure = (costs: Cost[]) => number;

const total =
  (key: keyof Cost): Measure =>
  (costs) =>
    sum(costs.map((cost) => cost[key] ?? 0));
const seconds: Measure = (costs) => total('ms')(costs) / 1000;
const lateMs: Measure = (costs) => median(costs.flatMap((cost) => cost.lateMs ?? []));

const ROUTES: Route[] = ['actions', 'script'];
const ROUTE_NAMES: Record<Route, string> = { actions: 'One action a call', script: 'One script a task' };
const MEASURES = { 'second calls': total('secondCalls'), seconds, tokens: total('tokens') };
const listed = (items: string[]) => new Intl.ListFormat('en-GB').format(items);

export function appFigures(measured: Measured[]): Figures {
  const tools = [...new Set(measured.map(({ tool }) => tool))];
  const apps = [...new Set(measured.map(({ app }) => app))];
  const costsOf = (route: Route, tool?: ContenderName, app?: App) =>
    measured.filter((each) => each.tool === tool && (!app || each.app === app)).flatMap((each) => each[route].costs);
  const cellsOf = (route: Route, measure: Measure, app?: App) =>
    tools.map((tool) => measure(costsOf(route, tool, app)));
  const row = (label: string, cells: number[]) => {
    const least = figure(Math.min(...cells));
    return [label, ...cells.map(figure).map((cell) => (cell === least ? `**${cell}**` : cell))];
  };
  const rowsOf = (app?: App) =>
    ROUTES.flatMap((route) =>
      Object.entries(MEASURES).map(([name, measure]) =>
        row(`${ROUTE_NAMES[route]}: ${name}`, cellsOf(route, measure, app)),
      ),
    );
  const quickest = (route: Route) => {
    const cells = cellsOf(route, seconds);
    return tools[cells.indexOf(Math.min(...cells))];
  };
  const failures = measured.flatMap((each) =>
    ROUTES.filter((route) => each[route].failedOnce).map(
      (route) => `The ${route} of ${each.tool} in ${each.app.name} failed once, and the second try counts.`,
    ),
  );
  const unlinked = total('unlinkedTokens')(costsOf('actions', 'Playwright MCP'));
  const remarks = [
    `The quickest is ${quickest('actions')} with single actions, and ${quickest('script')} with scripts.`,
    'A second call is needed when a reply lacks the outcome. It costs the agent a turn, which the seconds leave out.',
    `Without the snapshots that show the outcome, Playwright MCP's single actions take ${figure(unlinked)} tokens.`,
    ...failures,
  ];
  const headline = [
    `Each tool does the same task in each of ${listed(apps.map(({ name }) => name))}: ${costsOf('actions', tools[0]).length} steps in all. The least of each row is bold.`,
    table([['', ...tools], ...rowsOf()]),
    remarks.join(' '),
  ];
  const peers = Object.entries(PEER_VERSIONS).map(([name, version]) => `\`${name}\` ${version}`);
  const details = [
    `The peers are ${listed(peers)}.`,
    table([
      [ROUTE_NAMES.actions, ...tools],
      row('From the outcome to the reply that shows it, median (ms)', cellsOf('actions', lateMs)),
    ]),
    ...apps.map((app) => table([[`In ${app.name} ${app.version}`, ...tools], ...rowsOf(app)])),
  ];
  return { apps: headline.join('\n\n'), 'each-app': details.join('\n\n') };
}
