// Why a component rendered.

export const REASON_KINDS = [
  'state',
  'store',
  'context',
  'prop',
  'new function',
  'equal copy',
  'parent',
  'mounted',
] as const;

/** `name` is that of the state, context or prop, where it is known. */
export interface RenderReason {
  kind: (typeof REASON_KINDS)[number];
  name?: string;
}

/** All renders of the components of one name. */
export interface Renders {
  component: string;
  count: number;
  reasons: RenderReason[];
}
