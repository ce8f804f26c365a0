// record: steps as a video that a person can follow.

import type { ToolKind } from '../../../../protocol/tools.ts';
import { type Phrase, say } from '../../../shared/phrase.ts';
import { type Answer, isFailure, type Result, stepsOf } from '../../model/result.ts';
import { errorPhrase } from '../../render/reply.ts';
import type { Feature } from '../../server/feature.ts';
import { outputFile } from '../../tools/output-file.ts';
import type { StepsTool } from '../../tools/tool.ts';
import { DrawnInput } from './drawn-input.ts';
import { VideoRecorder } from './recording.ts';

const LINGER_MS = { first: 600, between: 700, last: 1500 };

function remarks(results: Result[], tabId: number): Phrase[] {
  const elsewhere = results.some((result) => stepsOf(result).some((step) => step.tabId !== tabId));
  return [
    results.some(isFailure) && say`the video ends at the step that failed`,
    elsewhere && say`the video shows only tab ${tabId}, not the steps in other tabs`,
  ];
}

const record: StepsTool<'record'> = {
  doing: 'recording a video',
  async run(steps, args) {
    const { call } = steps;
    const file = await outputFile(call, args, ['.mp4']);
    const { view, pages } = await steps.firstTab();
    const recording = await view.use(VideoRecorder).start(view);
    const drawnInput = new DrawnInput(pages, call.mask);
    const startedAt = performance.now();
    view.input.animator = drawnInput;

    const before = async (previous: ToolKind | undefined) => {
      // An empty tab is nothing to look at, and a step that only reads leaves nothing new.
      if (previous ? previous !== 'read' : view.top.url !== 'about:blank')
        await drawnInput.linger(previous ? LINGER_MS.between : LINGER_MS.first);
      view.signal.throwIfAborted();
      recording.mustBeWhole();
    };
    const after = async (results: Result[]): Promise<Answer> => {
      try {
        await drawnInput.linger(LINGER_MS.last);
        view.signal.throwIfAborted();
        const seconds = Math.round((performance.now() - startedAt) / 1000);
        const saved = await file.write(await recording.finish());
        return { sections: [say`${saved}: ${seconds} s of video`, ...remarks(results, view.id)] };
      } catch (error) {
        pages.logAndIgnore(error);
        return { sections: [say`No video was saved. ${errorPhrase(error)}`], isError: true };
      } finally {
        view.input.animator = undefined;
        drawnInput.end();
      }
    };
    try {
      return await steps.run({ before, after });
    } finally {
      // A call that was stopped has to answer at once.
      const closing = recording.close();
      if (!view.signal.aborted) await closing;
    }
  },
};

export const video = () => ({ tools: { record } }) satisfies Feature;
