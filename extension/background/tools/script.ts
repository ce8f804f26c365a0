import type { StepsTool } from './tool.ts';

export const script: StepsTool<'script'> = {
  doing: 'running a script',
  run: (steps) => steps.run({ hidesLongTasks: true, hidesOpenWork: true }),
};
