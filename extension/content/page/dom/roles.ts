// The one table of roles, and the role of an element as a snapshot gives it.
import { getRole } from 'dom-accessibility-api';
import { closest, isFrameElement, tagOf, unclobbered } from './tree.ts';

type RoleKind =
  /** Takes clicks, and is named by its content. */
  | 'control'
  /** Holds a value. */
  | 'field'
  /** Is there for its text. */
  | 'message'
  /** Gets a line in a snapshot, with its content indented below. */
  | 'container'
  /** A container of rows. */
  | 'grid'
  /** A container that gets a line only if it has a name. */
  | 'named container'
  | 'cell'
  | 'other';

interface RoleFacts {
  kind: RoleKind;
  /** A selector for the elements to which Playwright gives this role implicitly. If two match, the earlier row wins. */
  native?: string;
  /** Exported tests never pass it to `getByRole`. Some of these are Tabwire's own words for native inputs. */
  notInLocators?: true;
}

const inputs = (...types: string[]) => `input:is(${types.map((type) => `[type=${type}]`).join()})`;
const NOT_TEXT = inputs(...'button submit reset image file checkbox radio range number search hidden'.split(' '));

const ROLE_TABLE: Record<string, RoleFacts> = {
  button: { kind: 'control', native: `button,${inputs('button', 'submit', 'reset', 'image', 'file')}` },
  link: { kind: 'control', native: 'a[href],area[href]' },
  checkbox: { kind: 'control', native: inputs('checkbox') },
  radio: { kind: 'control', native: inputs('radio') },
  switch: { kind: 'control' },
  tab: { kind: 'control' },
  option: { kind: 'control', native: 'option' },
  menuitem: { kind: 'control' },
  menuitemcheckbox: { kind: 'control' },
  menuitemradio: { kind: 'control' },
  treeitem: { kind: 'control' },

  slider: { kind: 'field', native: inputs('range') },
  spinbutton: { kind: 'field', native: inputs('number') },
  combobox: { kind: 'field', native: 'input[list],select:not([multiple],[size])' },
  searchbox: { kind: 'field', native: `${inputs('search')}:not([list])` },
  textbox: { kind: 'field', native: `textarea,input:not([list],${NOT_TEXT})` },
  progressbar: { kind: 'field', native: 'progress' },
  meter: { kind: 'field', notInLocators: true },
  date: { kind: 'field', notInLocators: true },
  time: { kind: 'field', notInLocators: true },
  color: { kind: 'field', notInLocators: true },
  file: { kind: 'field', notInLocators: true },

  heading: { kind: 'message', native: 'h1,h2,h3,h4,h5,h6' },
  alert: { kind: 'message' },
  status: { kind: 'message', native: 'output' },
  tooltip: { kind: 'message' },

  main: { kind: 'container', native: 'main' },
  navigation: { kind: 'container', native: 'nav' },
  banner: { kind: 'container' },
  contentinfo: { kind: 'container' },
  complementary: { kind: 'container', native: 'aside' },
  search: { kind: 'container' },
  dialog: { kind: 'container', native: 'dialog' },
  alertdialog: { kind: 'container' },
  menu: { kind: 'container' },
  menubar: { kind: 'container' },
  listbox: { kind: 'container', native: 'select:is([multiple],[size])' },
  tablist: { kind: 'container' },
  tree: { kind: 'container' },
  radiogroup: { kind: 'container' },
  toolbar: { kind: 'container' },
  log: { kind: 'container' },

  grid: { kind: 'grid' },
  treegrid: { kind: 'grid' },
  table: { kind: 'grid', native: 'table' },

  region: { kind: 'named container', native: 'section:is([aria-label],[aria-labelledby])' },
  form: { kind: 'named container', native: 'form:is([aria-label],[aria-labelledby])' },
  group: { kind: 'named container', native: 'fieldset,details,optgroup' },
  tabpanel: { kind: 'named container' },
  list: { kind: 'named container', native: 'ul,ol,menu' },
  article: { kind: 'named container', native: 'article' },
  figure: { kind: 'named container', notInLocators: true },
  application: { kind: 'named container', notInLocators: true },

  cell: { kind: 'cell', native: 'table:not([role]) td' },
  gridcell: { kind: 'cell' },
  columnheader: { kind: 'cell', native: 'thead th' },
  rowheader: { kind: 'cell' },

  img: { kind: 'other', native: 'img:not([alt=""]),svg' },
  listitem: { kind: 'other', native: 'li' },
  row: { kind: 'other', native: 'table:not([role=presentation],[role=none]) tr' },
};

export const ROLES = new Map(Object.entries(ROLE_TABLE));

function rolesOfKind(...kinds: RoleKind[]): Set<string> {
  return new Set(ROLES.entries().flatMap(([role, { kind }]) => (kinds.includes(kind) ? [role] : [])));
}

export const NAMED_BY_CONTENT = rolesOfKind('control');
export const FIELDS = rolesOfKind('field');
export const MESSAGE_ROLES = rolesOfKind('message');
export const CONTAINERS = rolesOfKind('container', 'grid');
/** Also those that get a line only if they have a name. */
export const ALL_CONTAINERS = rolesOfKind('container', 'grid', 'named container');
export const GRIDS = rolesOfKind('grid');
export const CELLS = rolesOfKind('cell');

/** Native elements to which ARIA gives no role, but that an agent must be able to name. */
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

/** Whether it takes keys through the EditContext API, for an editor that draws the text elsewhere. */
export function hasEditContext(element: Element): boolean {
  return 'editContext' in element && !!unclobbered(element).editContext;
}

/** The ARIA role, or a plain word such as `date` for a native element that has none. Empty for a mere wrapper. */
export function roleOf(element: Element): string {
  const tag = tagOf(element);
  if (isFrameElement(element)) return 'iframe';
  const safe = unclobbered(element);
  const hasRole = safe.hasAttribute('role');
  const given = (hasRole && getRole(safe)) || '';
  const editable =
    ((safe.hasAttribute('contenteditable') || tag === 'body') && isEditingHost(element)) || hasEditContext(element);
  if (editable && !FIELDS.has(given) && !CELLS.has(given)) return 'textbox';
  // Replies show the role without quotes, so a role that the page made up must be a plain word.
  if (/^[a-z-]+$/.test(given)) return given === 'image' ? 'img' : given;
  if (tag === 'div' || tag === 'span' || hasRole) return '';
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? getRole(element) ?? '';
  if ((tag === 'header' || tag === 'footer') && closest(element, 'article,aside,main,nav,section,dialog')) return '';
  return TAG_ROLES.get(tag) ?? (tag === 'svg' ? 'img' : (getRole(safe) ?? ''));
}

export function isControlRole(role: string): boolean {
  return NAMED_BY_CONTENT.has(role) || FIELDS.has(role);
}

/** A container or a message. It has a ref, but takes no input. */
export function isStructureRole(role: string): boolean {
  return ALL_CONTAINERS.has(role) || MESSAGE_ROLES.has(role);
}
