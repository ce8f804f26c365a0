// "What did my edit do?": after a hot update or a reload of a local page, the next reply says what looks different.
import type { Baseline, EditEffect } from '../../../shared/edits.ts';
import type { Step } from '../../model/step.ts';
import type { Pages } from '../../page/pages.ts';
import type { Feature } from '../../server/feature.ts';
import type { FeatureNote } from '../../tools/hooks.ts';
import { Baselines, isLocal, keyOf } from './baselines.ts';
import { reasonsFor } from './reasons.ts';
import { differs, editSection, type FrameEffect } from './words.ts';

/** A reload may be only that, and then a page that shows other data is no news. */
const hasSignOfEdit = ({ hasNewDeclarations, sources, restyled, animations, pictures }: EditEffect): boolean =>
  hasNewDeclarations || [sources, restyled, animations, pictures].some(({ length }) => length > 0);

/** Without a baseline there is no note, so that no reply claims what was not seen. */
async function describeEdit(pages: Pages, hasWaited: boolean): Promise<FeatureNote | undefined> {
  const { view } = pages;
  const baselines = view.find(Baselines) ?? (view.hasPage && isLocal(view.top) ? view.use(Baselines) : undefined);
  const edit = baselines?.editSince(view);
  if (!baselines || !edit || edit === 'build error' || view.dialog || view.loading.fetching) return undefined;
  if (!hasWaited) await baselines.untilLoaded(pages);
  const [updated, onlyStyles] = [baselines.filesSince(view), baselines.gotOnlyStyles(view)];
  const [kept, mark] = [new Map<string, Baseline>(), view.journal.mark()];
  const frames = await pages.inEvery(async (page) => {
    if (!isLocal(page.frame) || !(await page.isShown())) return [];
    const baseline = baselines.of(view, page.frame);
    const compared = baseline && (await page.call('compareWithBaseline', baseline.appearance, onlyStyles));
    if (compared) kept.set(keyOf(view, page.frame), compared.next);
    return [{ page, effect: compared?.effect }];
  });
  baselines.keep(view, kept, mark);
  const all = frames.flat();
  const compared = all.filter((frame): frame is typeof frame & { effect: EditEffect } => !!frame.effect);
  const wasEdited = edit === 'hot update' || compared.some(({ effect }) => hasSignOfEdit(effect));
  if (!all[0]?.effect || !wasEdited) return undefined;
  const effects: FrameEffect[] = [];
  for (const { page, effect } of compared) effects.push({ page, effect, ...(await reasonsFor(page, effect)) });
  return { section: editSection(effects, updated, compared.length < all.length), isChange: effects.some(differs) };
}

async function afterStep(pages: Pages, { act, ending }: Step): Promise<FeatureNote | undefined> {
  const onlyLooks = act?.kind === 'wait' || act?.kind === 'navigate';
  if (!onlyLooks) return void (act && pages.view.find(Baselines)?.drop());
  const hasWaited = ending === 'settled' || ending === 'shown' || ending === 'unfinished';
  return hasWaited ? describeEdit(pages, hasWaited) : undefined;
}

export const edits = () =>
  ({
    hooksFor: ({ pages, view }) => ({
      afterTakingTurn: () => view.find(Baselines)?.end(),
      news: () => describeEdit(pages, false),
      afterStep: (step) => afterStep(pages, step),
      afterRelease(isIdle) {
        if (isIdle && view.hasPage && view.reachesFrame(view.top) && isLocal(view.top))
          view.use(Baselines).follow(pages);
      },
    }),
  }) satisfies Feature;
