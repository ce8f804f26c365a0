// batch and script. Both only run their steps, which `server/steps.ts` has checked.
import type { StepsTool } from './tool.ts';

export const batch: StepsTool<'batch'> = {
  doing: 'running several steps',
  run: (steps, { show }) => steps.run({ show }),
};

export const script: StepsTool<'script'> = {
  doing: 'running a script',
  run: (steps) => steps.run({ hidesLongTasks: true, hidesOpenWork: true }),
};
