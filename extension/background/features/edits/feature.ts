// "What did my edit do?": after a hot update or a reload of a local page, the next reply says what looks different.
import type { Feature } from '../../server/feature.ts';
import { edits as inCall } from './edits.ts';

export const edits = () =>
  ({
    hooksFor: ({ pages }) => ({
      afterTakingTurn: () => inCall.beforeCall(pages),
      news: () => inCall.news(pages),
      afterStep: (step) => inCall.afterStep(pages, step),
      afterRelease: (isIdle) => isIdle && inCall.whenIdle(pages),
    }),
  }) satisfies Feature;
