// Draws the pointer and captions for a video. They lie outside the body, so snapshots omit them, and take no input.
import type { Point } from '../../../shared/page-model.ts';
import { pause } from '../dom/timing.ts';
import { onStop } from '../read/watcher.ts';

export interface PointerState {
  at: Point;
  caption?: string;
}

const STYLES = `
  :host { display: contents !important }
  * { all: initial; position: fixed; left: 0; top: 0; pointer-events: none }
  tabwire-layer { width: 100vw; height: 100vh }
  tabwire-arrow { filter: drop-shadow(0 1px 2px #0008) }
  tabwire-arrow::before, tabwire-arrow::after { content: ''; position: absolute; width: 22px; height: 32px }
  tabwire-arrow::before { background: #fff; clip-path: path('M0 0V27L6 21.5 10.5 31 16.5 28 12.5 19.5H20Z') }
  tabwire-arrow::after { background: #111; clip-path: path('M1.7 4V23.2L6.5 18.7 11.3 28.7 14.3 27.2 9.9 17.8H15.8Z') }
  tabwire-ring { width: 44px; height: 44px; margin: -22px; border-radius: 50%; background: #f59e0b; opacity: 0 }
  tabwire-caption { left: 50%; top: auto; bottom: 24px; translate: -50%; max-width: 80vw; padding: 8px 18px; border-radius: 8px;
    background: #111d; color: #fff; font: 500 20px/1.3 system-ui, sans-serif; overflow-wrap: anywhere }
  tabwire-caption:empty { display: none }`;
const RING_MS = 500;

let drawn: Record<'host' | 'layer' | 'arrow' | 'ring' | 'caption', HTMLElement> | undefined;

onStop(erasePointer);

const placed = ({ x, y }: Point): string => `${x}px ${y}px`;

function parts(): NonNullable<typeof drawn> {
  if (!drawn) {
    const make = (name: string) => document.createElement(`tabwire-${name}`);
    drawn = {
      host: make('pointer'),
      layer: make('layer'),
      arrow: make('arrow'),
      ring: make('ring'),
      caption: make('caption'),
    };
    // A constructed sheet is exempt from the page's Content Security Policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    const root = drawn.host.attachShadow({ mode: 'closed' });
    root.adoptedStyleSheets = [sheet];
    drawn.layer.popover = 'manual';
    drawn.layer.append(drawn.caption, drawn.ring, drawn.arrow);
    root.append(drawn.layer);
  }
  if (!drawn.host.isConnected) document.documentElement.append(drawn.host);
  // Enters the top layer again, since only the last element to enter it lies over a modal dialog.
  drawn.layer.togglePopover(false);
  drawn.layer.togglePopover(true);
  return drawn;
}

/** With `glide`, the pointer moves there gradually, and this resolves when it has arrived. */
export async function drawPointer(
  { at, caption = '' }: PointerState,
  glide?: { from: Point; ms: number },
): Promise<void> {
  const { arrow, caption: box } = parts();
  box.textContent = caption;
  arrow.style.translate = placed(at);
  if (!glide) return;
  arrow.animate({ translate: [placed(glide.from), placed(at)] }, { duration: glide.ms, easing: 'ease-in-out' });
  await pause(glide.ms);
}

export function drawPress(at: Point): void {
  const { ring } = parts();
  ring.style.translate = placed(at);
  ring.animate({ opacity: [0.8, 0], scale: [0.4, 1.2] }, RING_MS);
}

export function erasePointer(): void {
  drawn?.host.remove();
  drawn = undefined;
}
