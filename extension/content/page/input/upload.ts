// Hands files to a page as bytes, which needs no access to the disk and so works for remote agents too.
import { TabwireError } from '../../../../protocol/errors.ts';
import type { Upload } from '../../../../protocol/wire.ts';
import { elementOf, idOf } from '../dom/ids.ts';
import { elementAt, encloses, queryDeep } from '../dom/tree.ts';
import { isDisabled } from './aim.ts';
import { dispatchInputEvents } from './fields.ts';

let staged: (Omit<Upload, 'base64'> & { parts: Blob[] })[] = [];

export function stageFiles(files: Omit<Upload, 'base64'>[]): void {
  staged = files.map((file) => ({ ...file, parts: [] }));
}

export function dropStagedFiles(): void {
  staged = [];
}

export function stageBytes(index: number, base64: string): void {
  staged[index]?.parts.push(new Blob([Uint8Array.fromBase64(base64)]));
}

function stagedFiles(): DataTransfer {
  const transfer = new DataTransfer();
  for (const { parts, name, type, lastModified } of staged)
    transfer.items.add(new File(parts, name, { type, lastModified }));
  return transfer;
}

/** The file input that an element is, labels or holds. */
export function fileInputFor(id: number): number | undefined {
  const element = elementOf(id);
  const own = element instanceof HTMLLabelElement ? element.control : element;
  const inputs = own?.matches('input[type=file]') ? [own] : queryDeep('input[type=file]', element);
  return inputs.length === 1 && inputs[0] ? idOf(inputs[0]) : undefined;
}

export function fillFileInput(id: number): void {
  const input = elementOf(id) as HTMLInputElement;
  if (isDisabled(input)) throw new TabwireError('The file input is disabled. Do what the page needs first.');
  fill(input);
  dispatchInputEvents(id);
}

/** For the input behind a file chooser, which pages often never add to the document. */
export function fillChooser(input: unknown): void {
  if (!(input instanceof HTMLInputElement)) throw new TabwireError('The page closed its file chooser. Try again.');
  fill(input);
  for (const type of ['input', 'change']) input.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

function fill(input: HTMLInputElement): void {
  const isFolder = !!staged[0]?.relativePath;
  if (input.webkitdirectory && !isFolder) throw new TabwireError('This input takes a folder. Give the path of one.');
  if (isFolder && !input.webkitdirectory)
    throw new TabwireError('This input takes no folder. Name the files one by one.');
  if (staged.length > 1 && !input.multiple && !isFolder)
    throw new TabwireError('This input takes one file. Give one path.');
  input.files = stagedFiles().files;
}

/** False if the element is not a drop zone, which must cancel `dragover` to accept a drop. */
export function dropFiles(id: number): boolean {
  const element = elementOf(id);
  const { left, top, width, height } = element.getBoundingClientRect();
  const [clientX, clientY] = [left + width / 2, top + height / 2];
  const hit = elementAt(clientX, clientY);
  const target = hit && encloses(element, hit) ? hit : element;
  const init = { dataTransfer: stagedFiles(), clientX, clientY, bubbles: true, cancelable: true, composed: true };
  target.dispatchEvent(new DragEvent('dragenter', init));
  const accepted = !target.dispatchEvent(new DragEvent('dragover', init));
  target.dispatchEvent(new DragEvent(accepted ? 'drop' : 'dragleave', init));
  return accepted;
}
