import { getRole } from 'dom-accessibility-api';
import { closest, isFrameElement, tagOf, unclobbered } from './tree.ts';

const words = (list: string): Set<string> => new Set(list.split(' '));

/** Controls that are named by what they show. */
export const NAMED_BY_CONTENT = words(
  'button link checkbox radio switch tab option menuitem menuitemcheckbox menuitemradio treeitem',
);
/** Controls that hold a value. */
export const FIELDS = words('textbox searchbox combobox spinbutton slider date time color file progressbar meter');
/** Elements whose text is their message. */
export const MESSAGE_ROLES = words('heading alert status tooltip');
/** Elements that give their content a frame of meaning. */
export const CONTAINERS = words(
  'main navigation banner contentinfo complementary search dialog alertdialog menu menubar listbox tablist tree treegrid grid table radiogroup toolbar log',
);
/** Containers that are worth a line only when they have a name. */
export const NAMED_CONTAINERS = words('region form group tabpanel list article figure application');
export const GRIDS = words('grid treegrid table');
export const CELLS = words('cell gridcell columnheader rowheader');

const INPUT_ROLES: Record<string, string> = {
  password: 'textbox',
  date: 'date',
  'datetime-local': 'date',
  month: 'date',
  week: 'date',
  time: 'time',
  color: 'color',
  file: 'file',
};
const TAG_ROLES = new Map(
  Object.entries({ canvas: 'canvas', video: 'video', audio: 'audio', meter: 'meter', search: 'search' }),
);

export function isEditingHost(element: Element): element is HTMLElement {
  const editable = element instanceof HTMLElement && unclobbered(element).isContentEditable;
  return editable && (element === document.body || !element.parentElement?.isContentEditable);
}

/** It takes keys for an editor that draws the text elsewhere. */
export function hasEditContext(element: Element): boolean {
  return 'editContext' in element && !!unclobbered(element).editContext;
}

/** The ARIA role, with plain words for the native elements that have none. Empty for a mere wrapper. */
export function roleOf(element: Element): string {
  const tag = tagOf(element);
  if (isFrameElement(element)) return 'iframe';
  const own = unclobbered(element);
  const hasRole = own.hasAttribute('role');
  const given = (hasRole && getRole(own)) || '';
  const editable =
    ((own.hasAttribute('contenteditable') || tag === 'body') && isEditingHost(element)) || hasEditContext(element);
  if (editable && !FIELDS.has(given) && !CELLS.has(given)) return 'textbox';
  // The role is written into replies unquoted.
  if (/^[a-z-]+$/.test(given)) return given === 'image' ? 'img' : given;
  if (tag === 'div' || tag === 'span' || hasRole) return '';
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? getRole(element) ?? '';
  if ((tag === 'header' || tag === 'footer') && closest(element, 'article,aside,main,nav,section,dialog')) return '';
  return TAG_ROLES.get(tag) ?? (tag === 'svg' ? 'img' : (getRole(own) ?? ''));
}

export function isControlRole(role: string): boolean {
  return NAMED_BY_CONTENT.has(role) || FIELDS.has(role);
}
