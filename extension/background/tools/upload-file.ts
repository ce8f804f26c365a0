import { MiB } from '../../../protocol/limits.ts';
import type { Upload } from '../../../protocol/wire.ts';
import { say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Action } from '../actions/action.ts';
import { clickOn } from '../actions/clicking.ts';
import { callOn } from '../cdp/page-functions.ts';
import type { Act } from '../model/step.ts';
import type { Page } from '../page/page.ts';
import { nameOf, needTarget, stepTarget, type Target } from '../page/target.ts';
import { systemPickerPhrase } from '../render/report.ts';
import { actionTool, type Call, infoOf } from './tool.ts';

const CHOOSER_MS = 1000;
/** A multiple of four, so that each piece is base64 by itself. */
const PIECE_CHARS = 4 * MiB;

/** Has the files in the page script for as long as `use` runs. */
async function withFiles<T>(page: Page, uploads: Upload[], use: () => Promise<T>): Promise<T> {
  try {
    const files = uploads.map(({ base64: _, ...file }) => file);
    await page.call('stageFiles', files);
    for (const [index, { base64 }] of uploads.entries()) {
      for (let start = 0; start < base64.length; start += PIECE_CHARS)
        await page.call('stageBytes', index, base64.slice(start, start + PIECE_CHARS));
    }
    return await use();
  } finally {
    page.post('dropStagedFiles');
  }
}

/**
 * A script cannot give a file a path. So this sets `webkitRelativePath` in the page's world, before the page hears of
 * the files.
 */
function definePaths(this: HTMLInputElement, paths: (string | undefined)[]): void {
  const define = (file: File, index: number) => {
    const value = paths[index];
    if (value?.endsWith(`/${file.name}`)) Object.defineProperty(file, 'webkitRelativePath', { value });
  };
  const onInput = (event: Event) => event.isTrusted || [...(this.files ?? [])].forEach(define);
  this.addEventListener('input', onInput, { capture: true, once: true });
}

const isFolder = (uploads: Upload[]): boolean => !!uploads[0]?.relativePath;

async function setPaths(page: Page, objectId: string, uploads: Upload[]): Promise<void> {
  const paths = uploads.map(({ relativePath }) => relativePath);
  await callOn({ session: page.session, objectId, via: page.view }, definePaths, [paths]);
}

/** `staged` is the page that has the files already. */
async function fillChooser(
  action: Action,
  frameId: string,
  nodeId: number,
  uploads: Upload[],
  act: Act,
  staged?: Page,
): Promise<void> {
  const page = await action.pages.of(action.view.frameById(frameId));
  if (isFolder(uploads)) await setPaths(page, await page.mainHandleOfNode(nodeId), uploads);
  const fill = () => action.attempt(act, undefined, () => page.callOnNodes('fillChooser', [nodeId]));
  await (page === staged ? fill() : withFiles(page, uploads, fill));
}

/** False if clicking the element opens no chooser. */
async function throughChooser(action: Action, target: Target, uploads: Upload[], act: Act): Promise<boolean> {
  const { view, effects } = action;
  await clickOn(action, target, undefined, {});
  await view.until(() => !!effects.chooser, CHOOSER_MS);
  if (!effects.chooser) return false;
  const { frameId, backendNodeId } = effects.chooser;
  effects.chooser = undefined;
  if (!backendNodeId) {
    action.retract();
    throw new Refusal(say`${nameOf(target)} took no file: ${systemPickerPhrase()}.`);
  }
  await fillChooser(action, frameId, backendNodeId, uploads, act, target.page);
  return true;
}

async function give(action: Action, target: Target, uploads: Upload[], paths: string[]): Promise<boolean> {
  const { page } = target;
  const input = await page.call('fileInputFor', target.id);
  const [taker] = await Promise.all([stepTarget(target, { usedId: input }), action.begin()]);
  const names = uploads.map(({ name }) => name);
  const act: Act = { kind: 'upload', target: taker, names, paths, way: 'chooser' };
  if (input !== undefined) {
    if (isFolder(uploads)) await setPaths(page, await page.mainHandle(input), uploads);
    await action.attempt({ ...act, way: 'input' }, undefined, () => page.call('fillFileInput', input));
    return true;
  }
  const drop = async () => {
    const taken = await action.attempt({ ...act, way: 'drop' }, undefined, () => page.call('dropFiles', target.id));
    if (!taken) action.retract();
    return taken;
  };
  if (isFolder(uploads)) return throughChooser(action, target, uploads, act);
  // A page that takes drops anywhere would take one on a button too, and might use the file for something else. So a
  // button is clicked first.
  const isButton = /^(?:button|link|menuitem)$/.test(target.item.role);
  return (
    (!isButton && (await drop())) ||
    (await throughChooser(action, target, uploads, act)) ||
    (isButton && (await drop()))
  );
}

export function readUploads(call: Call, paths: string[]): Promise<Upload[]> {
  const { host, settings } = call.services;
  const wanted = { agent: infoOf(call.agent), paths, folders: settings.uploadFolders };
  return host.connected.request('readUploads', wanted, call.signal);
}

export async function giveFiles(
  action: Action,
  target: Target,
  uploads: Upload[],
  paths: string[],
): Promise<undefined> {
  if (await withFiles(target.page, uploads, () => give(action, target, uploads, paths))) return;
  action.retract();
  if (isFolder(uploads))
    throw new Refusal(say`${nameOf(target)} took no folder: only a folder input does. Name the files one by one.`);
  throw new Refusal(
    say`${nameOf(target)} took no file: it is no drop zone, and clicking it opened no file chooser. Give the file input, or the button that opens the chooser.`,
  );
}

/** For a chooser that an earlier step of the same call has opened. */
export async function answerChooser(action: Action, uploads: Upload[], paths: string[]): Promise<undefined> {
  const { chooser } = action.effects;
  if (!chooser?.backendNodeId) throw new Refusal(chooser ? systemPickerPhrase() : say`No file chooser is open.`);
  await action.begin();
  await fillChooser(action, chooser.frameId, chooser.backendNodeId, uploads, {
    kind: 'call',
    method: 'fileChooser.setFiles',
    args: [paths],
  });
  action.effects.chooser = undefined;
}

export const uploadFile = actionTool<'upload_file'>(
  { doing: 'uploading files', doingTo: 'giving files to' },
  async (action, args, call) => {
    const target = await needTarget(action.pages, args, true);
    call.workingOn(target);
    return giveFiles(action, target, await readUploads(call, args.paths), args.paths);
  },
);
