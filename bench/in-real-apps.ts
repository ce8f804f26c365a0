// The same tasks through each tool, in apps that Tabwire was not built on.
import { setTimeout as delay } from 'node:timers/promises';
import { countTokens, figure, median, sum, table, timed } from '../test/support/measure.ts';
import { freePort } from '../test/support/site.ts';
import type { Send } from '../test/support/user.ts';
import { until } from '../test/support/wait.ts';
import { type App, answering, type Step } from './apps/app.ts';
import { django } from './apps/django.ts';
import { mailpit } from './apps/mailpit.ts';
import { tiddlywiki } from './apps/tiddlywiki.ts';
import { verdaccio } from './apps/verdaccio.ts';
import { barChart } from './chart.ts';
import { CONTENDERS, type Contender, type Reply } from './contenders.ts';
import { startOutcomeClock, valueIn } from './outcome-clock.ts';
import { type Figures, isVerbose } from './record.ts';

interface Done {
  isShown: boolean;
  ms: number;
  lateMs: number;
  reply: Reply;
}

const APPS = [tiddlywiki, django, mailpit, verdaccio];
/** An agent takes longer than this to think, so no step pays for what the one before it left running. */
const THINKING_MS = 1000;

const late = (steps: Done[]) => steps.filter(({ isShown }) => isShown).map(({ lateMs }) => lateMs);
const ROWS: Record<string, (steps: Done[]) => number> = {
  'Steps whose reply shows the outcome': (steps) => late(steps).length,
  'Time in calls, all steps (s)': (steps) => sum(steps.map(({ ms }) => ms)) / 1000,
  'From the outcome to the reply, median (ms)': (steps) => median(late(steps)),
  'Tokens, all steps': (steps) => sum(steps.map(({ reply }) => countTokens(reply.text))),
};

async function take(tool: Contender, send: Send, step: Step): Promise<Done | undefined> {
  const selector = 'click' in step ? step.click : step.into;
  await until(selector, () => valueIn(send, `!!document.querySelector(${JSON.stringify(selector)})`));
  const target = await tool.targetOf(selector);
  await delay(THINKING_MS);
  const act = () => ('click' in step ? tool.click(target) : tool.type(target, step.type, !!step.submit));
  if (!step.shows) return act().then(() => undefined);
  const shownAt = await startOutcomeClock(send, step.shows);
  const { ms, result: reply } = await timed(act);
  const repliedAt = Date.now();
  if (isVerbose) console.error(`\n${JSON.stringify(step)}: ${figure(ms)} ms\n${reply.text.slice(0, 2000)}`);
  return { isShown: reply.text.includes(step.shows), ms, lateMs: repliedAt - (await shownAt()), reply };
}

async function runTask(tool: Contender, app: App): Promise<Done[]> {
  const port = await freePort();
  const server = await app.start(port);
  const done: Done[] = [];
  try {
    await answering(port);
    await tool.open(`http://127.0.0.1:${port}${app.path}`);
    await tool.snapshot();
    await tool.user.within(`:${port}/`, async (send) => {
      for (const step of app.steps) done.push(...[await take(tool, send, step)].filter((each) => !!each));
    });
  } finally {
    await server.stop();
  }
  return done;
}

export async function inRealApps(): Promise<Figures> {
  const results: Done[][] = [];
  for (const [name, startTool] of Object.entries(CONTENDERS)) {
    console.error(`measuring ${name}`);
    const tool = await startTool();
    const steps: Done[] = [];
    try {
      for (const app of APPS) steps.push(...(await runTask(tool, app)));
    } finally {
      await tool.stop();
    }
    results.push(steps);
  }
  const names = Object.keys(CONTENDERS);
  const panels = Object.entries(ROWS).map(([label, of]): [string, number[]] => [
    label.replace('Steps', `Of ${results[0]?.length} steps, those`),
    results.map(of),
  ]);
  const unlinked = results.map((steps) => sum(steps.map(({ reply }) => countTokens(reply.unlinked ?? reply.text))));
  const rows = [...panels, ['Tokens, without linked snapshots', unlinked] as const];
  return {
    text: table([['', ...names], ...rows.map(([label, values]) => [label, ...values.map(figure)])]),
    chart: barChart(names, panels),
  };
}
