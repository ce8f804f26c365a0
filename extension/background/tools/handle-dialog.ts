import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { DialogOpen } from '../cdp/dialogs.ts';
import { originOf } from '../model/tab-info.ts';
import { actionTool } from './tool.ts';

export const handleDialog = actionTool<'handle_dialog'>(
  { doing: 'answering a dialog', startsWithoutPage: ({ dialog }) => !!dialog },
  async (action, { accept, text, username }, call) => {
    const { view } = action;
    const { dialog } = view;
    if (!dialog)
      throw new TabwireError(
        'No dialog is open in this tab. A dialog that the page draws itself is answered with click.',
      );
    if (dialog.outOfReach) throw new DialogOpen(dialog);
    const answer = text && call.restore(text, originOf(dialog.site), 'text');
    const signsIn = accept && dialog.type === 'sign-in';
    if (signsIn && username === undefined)
      throw new TabwireError('A sign-in needs username, and the password as text. Or cancel it with accept: false.');
    const name = username && call.restore(username, originOf(dialog.site), 'text');
    if (signsIn && answer) action.pages.secrets.addPassword(answer, originOf(dialog.site));
    await action.begin('browser');
    action.record({ kind: 'dialog', dialog, accept, answer, username: name });
    const { tookScreen } = await view.dialogs.answer(accept, answer, name);
    if (dialog.type === 'sign-in') await view.dialogs.untilSignInIsJudged();
    if (tookScreen) call.browser.screen.restoreFront(view.id).catch(ignore);
    return undefined;
  },
);
