import { TabwireError } from '../../../protocol/errors.ts';
import { MiB } from '../../../protocol/limits.ts';
import type { Upload } from '../../../protocol/wire.ts';
import { settings } from '../../shared/settings.ts';
import { clip, quote } from '../../shared/text.ts';
import { type Action, actionTool } from '../action/action.ts';
import { host } from '../host.ts';
import { clickOn } from '../input/clicking.ts';
import { untilWorkable } from '../input/focus.ts';
import { type Page, pageOf } from '../page/page.ts';
import { nameOf, needTarget, type Target } from '../page/target.ts';
import { announce } from './pointer.ts';

const CHOOSER_MS = 1000;
/** A multiple of four, so that each piece is base64 by itself. */
const PIECE_CHARS = 4 * MiB;

export const selectOption = actionTool<'select_option'>(async (action, args) => {
  const { call } = action;
  const target = await needTarget(call, args, true);
  announce(call, 'choosing in', target);
  const { page } = target;
  const id = await page.call('selectFor', target.id);
  await untilWorkable(call, target, target.id, false);
  const labels = await page.call('optionLabels', id, args.values);
  await action.begin();
  action.target = { ...target, id };
  action.summary = `selected ${clip(labels.map(quote).join(', '), 300) || 'nothing'} in ${nameOf(call, target)}`;
  action.readBack = async () => {
    const differing = await page.call('differingValue', id, labels.join(', '), false);
    return differing && `the page changed it to ${quote(differing.value)}`;
  };
  await page.call('chooseOptions', id, args.values);
});

async function stage(page: Page, uploads: Upload[]): Promise<void> {
  await page.call(
    'stageFiles',
    uploads.map(({ name, type }) => ({ name, type })),
  );
  for (const [index, { base64 }] of uploads.entries()) {
    for (let start = 0; start < base64.length; start += PIECE_CHARS)
      await page.call('stageBytes', index, base64.slice(start, start + PIECE_CHARS));
  }
}

/** False if clicking the element opens no chooser. */
async function throughChooser(action: Action, target: Target, uploads: Upload[]): Promise<boolean> {
  const { tab, effects } = action;
  await clickOn(action, target, undefined, {}, () => `clicked ${nameOf(action.call, target)}`);
  await tab.until(() => !!effects.chooser, CHOOSER_MS);
  const opened = effects.chooser;
  effects.chooser = undefined;
  if (!opened?.backendNodeId) return false;
  const page = await pageOf(tab, tab.frames.byId(opened.frameId));
  await stage(page, uploads);
  await page.callOnNodes('fillChooser', [opened.backendNodeId]);
  return true;
}

export const uploadFile = actionTool<'upload_file'>(async (action, args) => {
  const { call } = action;
  const target = await needTarget(call, args, true);
  announce(call, 'giving files to', target);
  const { id, name, scope } = call.agent;
  const uploads = await host().request(
    'readUploads',
    { agent: { id, name, scope }, paths: args.paths, folders: settings.uploadFolders },
    call.signal,
  );
  const { page } = target;
  const summary = `gave ${clip(uploads.map((upload) => quote(upload.name)).join(', '), 300)} to ${nameOf(call, target)}`;
  const input = await page.call('fileInputFor', target.id);
  await stage(page, uploads);
  await action.begin();
  action.summary = summary;
  if (input !== undefined) return page.call('fillFileInput', input);
  // A page that takes drops anywhere would take one on a button too, and not as the button means it.
  const drop = async () => page.call('dropFiles', target.id);
  const isButton = /^(?:button|link|menuitem)$/.test(target.item.role);
  const done =
    (!isButton && (await drop())) || (await throughChooser(action, target, uploads)) || (isButton && (await drop()));
  if (!done)
    throw new TabwireError(
      `${nameOf(call, target)} took no file: it is no drop zone, and clicking it opened no file chooser. Give the file input, or the button that opens the chooser.`,
    );
  action.summary = summary;
});
