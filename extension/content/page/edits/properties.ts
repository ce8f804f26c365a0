// The styles that are compared, and how they are read. Reading all that Chrome has would cost five times as much.
import { longhandsOf } from '../dom/style-sheets.ts';

const words = (text: string): string[] => text.split(/\s+/);

/** For these `getComputedStyle` gives what layout made of them, which would turn every move into a change. */
const LAID_OUT = words(`padding margin width height min-width min-height inset transform line-height
  grid-template-columns grid-template-rows`);
export const OF_TEXT = words(`color font-size font-weight font-family font-style letter-spacing word-spacing
  text-transform text-shadow font-variant-numeric`);
const ALSO_INHERITED = words(`line-height text-align text-indent white-space word-break overflow-wrap text-wrap-style
  visibility list-style-type fill stroke stroke-width accent-color color-scheme border-collapse direction`);
const OTHERS = words(`background-color background-image background-size background-position border-width border-style
  border-color border-radius box-shadow outline text-decoration-line text-decoration-color opacity max-width max-height
  position z-index float overflow text-overflow -webkit-line-clamp box-sizing vertical-align flex-direction flex-wrap flex
  order gap justify-content align-items align-self grid-area translate rotate scale filter backdrop-filter clip-path
  mask-image object-fit aspect-ratio content`);

/** A picture of the page at rest is the same with any value of these. */
export const NOT_IN_A_PICTURE =
  /^(?:-webkit-)?(?:cursor|transition|pointer-events|user-select|will-change|touch-action|(?:over)?scroll-|caret|tap-)/;

export const PROPERTIES = [...new Set(['display', ...OF_TEXT, ...LAID_OUT, ...OTHERS, ...ALSO_INHERITED])];
export const INHERITED = new Set([...OF_TEXT, ...ALSO_INHERITED]);
export const SIDES = ['top', 'right', 'bottom', 'left'];
/** Their values are kept as four, one for each side. */
export const FOUR_SIDED = new Set(['padding', 'margin', 'inset']);
export const BETWEEN_SIDES = '|';

/** Made on first use, so that putting the page script into a document costs nothing for them. */
let laidOut: Map<string, string[]> | undefined;
let owners: Map<string, string> | undefined;

/** The compared properties that a declaration sets. A variable may be behind any. */
export function comparedAs(name: string): string[] {
  if (name.startsWith('--')) return PROPERTIES;
  owners ??= new Map(PROPERTIES.flatMap((owner) => longhandsOf(owner).map((longhand) => [longhand, owner] as const)));
  return [...new Set(longhandsOf(name).flatMap((longhand) => owners?.get(longhand) ?? []))];
}

/** A pseudo-element has no map of computed values. */
export function readValues(style: CSSStyleDeclaration, map?: StylePropertyMapReadOnly): string[] {
  laidOut ??= new Map(LAID_OUT.map((name) => [name, longhandsOf(name)]));
  const read = (name: string) => (map ? `${map.get(name)}` : style.getPropertyValue(name));
  return PROPERTIES.map((name) => laidOut?.get(name)?.map(read).join(BETWEEN_SIDES) ?? style.getPropertyValue(name));
}
