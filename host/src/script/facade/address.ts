// What pages, frames, locators and handles stand for, and how their arguments travel to the worker.
import { parseEvaluationResultValue, serializeAsCallArgument } from 'playwright:utilityScriptSerializers';
import type { StepArgs } from '../../../../protocol/script-steps.ts';
import { bytesOf, toBase64 } from './bytes.ts';
import type { Options } from './link.ts';
import type { SandboxTab } from './tab.ts';

export type PageFunction = string | ((...args: never[]) => unknown);
export type Files = string | FilePayload | (string | FilePayload)[];
type FilePayload = { name: string; mimeType: string; buffer: Uint8Array };

/** Where a locator, a frame or a page begins to look. */
export interface Address {
  tab: SandboxTab;
  frameId?: string;
  selector?: string;
}

/** Stored outside the objects, so that a script sees only Playwright's members on them. */
export const addresses = new WeakMap<object, Address>();
/** The script's own page for a tab. */
export const pageOfTab = new WeakMap<SandboxTab, object>();

export function addressOf(owner: unknown): Address | undefined {
  return addresses.get(owner as object);
}

export function selectorOf(locator: object | undefined): string {
  const selector = addressOf(locator)?.selector;
  if (selector === undefined) throw new TypeError('A locator is needed here, such as page.getByText("Save").');
  return selector;
}

/** A function for the page, with its argument. */
export function pageCode(code: PageFunction, given: unknown): Omit<StepArgs<'waitForFunction'>, 'frameId'> {
  const handles: string[] = [];
  const arg = serializeAsCallArgument(given, (value) =>
    addressOf(value)?.selector !== undefined
      ? { h: handles.push(selectorOf(value as object)) - 1 }
      : { fallThrough: value },
  );
  return { source: `${code}`, isFunction: typeof code === 'function', arg: JSON.stringify(arg), handles };
}

export function pageValue(json: string): unknown {
  return parseEvaluationResultValue(JSON.parse(json));
}

export function filesOf(files: Files): Pick<StepArgs<'setInputFiles'>, 'paths' | 'payloads'> {
  const all = [files].flat();
  const payloads = all.flatMap((file) =>
    typeof file === 'string' ? [] : { name: file.name, type: file.mimeType ?? '', base64: toBase64(file.buffer) },
  );
  return { paths: all.filter((file) => typeof file === 'string'), payloads };
}

/** A picture is given to the agent with the reply, or saved. */
export async function screenshot({ tab, frameId, selector }: Address, options?: Options): Promise<Uint8Array> {
  return bytesOf(await tab.ask<string>('screenshot', 'screenshot', { frameId, selector }, options));
}
