// Runs in the page's world while a profile is taken: notes which components render, and why.
import type { Renders } from '../../shared/renders.ts';
import { hear } from '../world-channel.ts';
import { watchReact } from './react.ts';
import type { NoteRender } from './reasons.ts';
import { watchVue } from './vue.ts';

const MAX_COMPONENTS = 500;
const MAX_REASONS = 20;

function nodesUnder(root: Document | ShadowRoot): Node[] {
  const elements = [...root.querySelectorAll('*')];
  return [root, ...elements, ...elements.flatMap(({ shadowRoot }) => (shadowRoot ? nodesUnder(shadowRoot) : []))];
}

/**
 * React's development build marks each render for DevTools. In a large app, a few keys would fill the trace with those.
 */
function muteMarks(): (() => void)[] {
  const { timeStamp } = console;
  Reflect.set(console, 'timeStamp', () => {});
  return [() => void Reflect.set(console, 'timeStamp', timeStamp)];
}

/** Returns the function that stops watching and tells what has rendered. Only the debugger holds it. */
export default function watchRenders(keepsMarks: boolean): () => Renders[] {
  const byName = new Map<string, Renders>();
  const note: NoteRender = (name, reasons) => {
    const component = name || 'Anonymous';
    const renders = byName.get(component) ?? { component, count: 0, reasons: [] };
    if (byName.size < MAX_COMPONENTS) byName.set(component, renders);
    renders.count++;
    for (const reason of reasons) {
      const isKnown = renders.reasons.some((known) => known.kind === reason.kind && known.name === reason.name);
      if (!isKnown && renders.reasons.length < MAX_REASONS) renders.reasons.push(reason);
    }
  };
  const nodes = nodesUnder(document);
  const stops = [watchReact(nodes, note), watchVue(nodes, note), keepsMarks ? [] : muteMarks()];
  const stop = () => {
    stopHearing();
    for (const undo of stops.splice(0).flat()) undo();
    return [...byName.values()];
  };
  const stopHearing = hear('let-go', () => void stop());
  return stop;
}
