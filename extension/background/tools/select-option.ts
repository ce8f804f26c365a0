import { untilWorkable } from '../actions/focus.ts';
import { needTarget, stepTarget } from '../page/target.ts';
import { actionTool } from './tool.ts';

export const selectOption = actionTool<'select_option'>(
  { doing: 'choosing an option', doingTo: 'choosing in' },
  async (action, args, call) => {
    const target = await needTarget(action.pages, args, true);
    call.workingOn(target);
    const { page } = target;
    const id = await page.call('selectFor', target.id);
    await untilWorkable(action.pages, target, target.id, false);
    const labels = await page.call('optionLabels', id, args.values);
    await action.begin();
    await action.attempt({ kind: 'select', target: stepTarget(target), labels }, { ...target, id }, () =>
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
