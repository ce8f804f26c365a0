import type { StepsTool } from './tool.ts';

export const batch: StepsTool<'batch'> = {
  doing: 'running several steps',
  run: (steps, { show }) => steps.run({ show }),
};
