// What the worker, the page script and the tracker agree on about listeners.

export const POINTER_EVENTS = [
  'click',
  'dblclick',
  'contextmenu',
  'dragover',
  'drop',
  ...['down', 'up', 'enter', 'over'].flatMap((phase) => [`mouse${phase}`, `pointer${phase}`]),
];

/** React listens for every event on its root, on behalf of the elements inside. This rare one gives such a root away. */
export const ROOT_EVENT = 'compositionupdate';

/** The answer to `find-listeners` of a tracker that was there before the page's scripts. */
export const SAW_ALL = 'all';
