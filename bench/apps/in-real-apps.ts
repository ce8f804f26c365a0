// The same tasks through each tool, in apps that Tabwire was not built on: one action a call, and then as one script.
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../protocol/errors.ts';
import { countTokens, figure, sum, timed } from '../../test/support/measure.ts';
import { freePort } from '../../test/support/site.ts';
import type { Send } from '../../test/support/user.ts';
import { until } from '../../test/support/wait.ts';
import { type Contender, quote } from '../contenders/contender.ts';
import { withContender } from '../contenders/contenders.ts';
import { chosenContenders, type Figures, trace } from '../record.ts';
import { type App, answering, type Step } from './app.ts';
import { django } from './django.ts';
import { appFigures, type Cost, type Measured, type TaskCosts } from './figures.ts';
import { mailpit } from './mailpit.ts';
import { startOutcomeClock, valueIn } from './outcome-clock.ts';
import { tiddlywiki } from './tiddlywiki.ts';
import { verdaccio } from './verdaccio.ts';

const APPS = [tiddlywiki, django, mailpit, verdaccio];
/** An agent takes longer than this to think, so no step pays for an animation that the one before it left running. */
const THINKING_MS = 700;

const selectorOf = (step: Step) => ('click' in step ? step.click : step.into);

function untilThere(send: Send, step: Step): Promise<unknown> {
  return until(selectorOf(step), () => valueIn(send, `!!document.querySelector(${quote(selectorOf(step))})`));
}

/** Starts the app with new data, and opens it. `send` reaches the page behind the tool's back. */
async function inApp<Result>(tool: Contender, app: App, task: (send: Send) => Promise<Result>): Promise<Result> {
  const port = await freePort();
  const server = await app.start(port);
  try {
    await answering(port);
    await tool.open(`http://127.0.0.1:${port}${app.path}`);
    return await tool.user.within(`:${port}/`, task);
  } finally {
    await server.stop();
  }
}

async function takeStep(tool: Contender, send: Send, step: Step): Promise<Cost | undefined> {
  const { shows } = step;
  await untilThere(send, step);
  const target = await tool.targetOf(selectorOf(step));
  await delay(THINKING_MS);
  const act = () => ('click' in step ? tool.click(target) : tool.type(target, step.type, !!step.submit));
  if (!shows) return act().then(() => undefined);
  const shownAt = await startOutcomeClock(send, shows);
  const { ms, result: replies } = await timed(async () => {
    const first = await act();
    return first.text.includes(shows) && !first.isUnfinished ? [first] : [first, await tool.waitFor(shows, first)];
  });
  const repliedAt = Date.now();
  trace(`${JSON.stringify(step)}: ${figure(ms)} ms`, ...replies.map(({ text }) => text));
  if (!replies.some(({ text }) => text.includes(shows))) throw new Error(`No reply shows "${shows}".`);
  return {
    ms,
    secondCalls: replies.length - 1,
    tokens: sum(replies.map(({ text }) => countTokens(text))),
    unlinkedTokens: sum(replies.map(({ text, unlinked = text }) => countTokens(unlinked))),
    lateMs: repliedAt - (await shownAt()),
  };
}

function byActions(tool: Contender, app: App): Promise<Cost[]> {
  return inApp(tool, app, async (send) => {
    await tool.snapshot();
    const costs = [];
    for (const step of app.steps) costs.push(await takeStep(tool, send, step));
    return costs.filter((cost) => !!cost);
  });
}

function byScript(tool: Contender, app: App): Promise<Cost[]> {
  return inApp(tool, app, async (send) => {
    await untilThere(send, app.steps[0] as Step);
    await delay(THINKING_MS);
    const { ms, result } = await timed(() => tool.script(app.steps));
    const texts = result.calls.flatMap(({ code, reply }) => [code, reply]);
    trace(`The script in ${app.name}: ${figure(ms)} ms`, ...texts);
    const wanted = app.steps.flatMap(({ read }) => read?.value ?? []);
    if (!wanted.every((value, index) => result.values[index]?.includes(value)))
      throw new Error(`The script in ${app.name} gave ${JSON.stringify(result.values)}.`);
    return [{ ms, secondCalls: result.calls.length - 1, tokens: countTokens(texts.join('\n')) }];
  });
}

/** An agent would try a failed task again. The failure is published, and a second one ends the run. */
async function withSecondTry(task: () => Promise<Cost[]>): Promise<TaskCosts> {
  try {
    return { costs: await task(), failedOnce: false };
  } catch (error) {
    console.error(`trying again after: ${messageOf(error).slice(-1000)}`);
    return { costs: await task(), failedOnce: true };
  }
}

export async function inRealApps(): Promise<Figures> {
  const measured: Measured[] = [];
  for (const name of chosenContenders()) {
    await withContender(name, async (tool) => {
      for (const app of APPS) {
        const actions = await withSecondTry(() => byActions(tool, app));
        measured.push({ tool: name, app, actions, script: await withSecondTry(() => byScript(tool, app)) });
      }
    });
  }
  return appFigures(measured);
}
