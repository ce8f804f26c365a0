// Finds the values of password fields and cookies, which only the page can know. The worker is told of them, and masks
// them wherever they appear.
import type { Item } from '../../../shared/page-model.ts';
import { holdsSecret, isPasswordName } from '../../../shared/secret-names.ts';
import { givenName } from './accessible-names.ts';
import { fallbackName } from './hints.ts';
import { takeLabelledSecrets } from './labelled-secrets.ts';

type TextField = HTMLInputElement | HTMLTextAreaElement;

export interface FoundSecrets {
  passwords: string[];
  cookies?: string;
}

const MAX_UNREPORTED = 200;
const NOT_TYPED_INTO = new Set('checkbox radio button submit reset image file range color'.split(' '));
/** Comboboxes set `new-password` only to turn off the browser's own suggestions. */
const NO_PASSWORD =
  '[autocomplete=new-password]:is([role=combobox],[aria-autocomplete=list],[list],[type=search],[type=email],[type=url])';
const TEXT_INPUTS = `input:not(${[...NOT_TYPED_INTO].map((type) => `[type=${type}]`)})`;

/** "Show password" turns the field into plain text, and its value is no less secret. */
const passwordFields = new WeakSet<Element>();
/** The value of each field when it was last checked. */
const seenValues = new WeakMap<Element, string>();
const unreported = new Map<Element, string>();
let seenCookies = '';
let cookiesChanged = false;

const isTextField = (element: unknown): element is TextField =>
  element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && !NOT_TYPED_INTO.has(element.type));

function namesOf(field: TextField): string[] {
  return [field.name, field.id, (givenName(field) || fallbackName(field, true)).replace(/[\s:*]+$/, '')];
}

export function notePasswordField(element: Element): void {
  passwordFields.add(element);
}

export function isPasswordField(element: Element): boolean {
  if (!isTextField(element)) return false;
  if (element.type === 'password') passwordFields.add(element);
  return (
    passwordFields.has(element) ||
    (/password|cc-(?:number|csc)/i.test(element.getAttribute('autocomplete') ?? '') && !element.matches(NO_PASSWORD)) ||
    /disc|circle|square/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security')) ||
    namesOf(element).some(isPasswordName)
  );
}

function checkForPassword(element: unknown): void {
  if (!isTextField(element) || !element.value || seenValues.get(element) === element.value) return;
  seenValues.set(element, element.value);
  if (unreported.size < MAX_UNREPORTED && isPasswordField(element)) unreported.set(element, element.value);
}

/** Whether a field's whole value is secret. */
export function isSecretValue(element: Element, value: string): Item['secret'] {
  if (!isTextField(element)) return undefined;
  checkForPassword(element);
  return isPasswordField(element) || namesOf(element).some((name) => holdsSecret(name, value)) || undefined;
}

/** Checks a field as it is typed into, since the form may be submitted and gone before the worker next asks. */
export function noteTyping(event: Event): void {
  checkForPassword(event.composedPath()[0]);
}

/** Also finds fields that are hidden, or that no snapshot has shown. */
export function findSecrets(): void {
  for (const input of document.querySelectorAll(TEXT_INPUTS)) checkForPassword(input);
  // A sandboxed or opaque document has no cookies, and throws when asked.
  const cookies = origin === 'null' ? '' : document.cookie;
  cookiesChanged ||= cookies !== seenCookies;
  seenCookies = cookies;
}

/** What the worker has not been told yet. */
export function takeSecrets(): FoundSecrets | undefined {
  const passwords = [...unreported.values(), ...takeLabelledSecrets()];
  if (passwords.length === 0 && !cookiesChanged) return undefined;
  const found = { passwords, cookies: cookiesChanged ? seenCookies : undefined };
  unreported.clear();
  cookiesChanged = false;
  return found;
}

/** A page must not answer `has-new-secrets` in our place, so it is asked with a key that only the worker is told. */
export const SECRETS_KEY = crypto.getRandomValues(new Uint32Array(2)).join('-');

export function hasNewSecrets(): boolean {
  findSecrets();
  return unreported.size > 0 || cookiesChanged;
}
