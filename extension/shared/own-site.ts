/** The key of a symbol on `window`, by which the worker tells the tracker that a page has a site of its own. */
export const OWN_SITE_FLAG = 'tabwire.ownSite';
