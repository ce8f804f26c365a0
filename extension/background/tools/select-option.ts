import { USABLE_MS } from '../../../protocol/limits.ts';
import { RETRY_MS } from '../actions/aiming.ts';
import { untilWorkable } from '../actions/focus.ts';
import { needTarget, stepTarget } from '../page/target.ts';
import { actionTool } from './tool.ts';

export const selectOption = actionTool<'select_option'>(
  { doing: 'choosing an option', doingTo: 'choosing in' },
  async (action, args, call) => {
    let target = await needTarget(action.pages, args, true);
    call.workingOn(target);
    const deadline = performance.now() + USABLE_MS;
    while (!(await target.page.call('offersOptions', target.id, args.values)) && performance.now() < deadline) {
      await target.page.call('nextChange', RETRY_MS);
      target = await needTarget(action.pages, args, true);
    }
    const { page } = target;
    const id = await page.call('selectFor', target.id);
    const labels = await page.call('optionLabels', id, args.values);
    await untilWorkable(action.pages, target, target.item.role === 'option' ? id : target.id, false);
    const [select] = await Promise.all([stepTarget(target, { usedId: id }), action.begin()]);
    await action.attempt({ kind: 'select', target: select, labels }, { ...target, id }, () =>
      page.call('chooseOptions', id, args.values),
    );
    return {
      async readBack() {
        const field = await page.call('differingValue', id, labels.join(', '), false);
        return field && { kind: 'choice changed', field };
      },
    };
  },
);
