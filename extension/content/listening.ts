// Runs for one call in the page's world, the only one where the console's getEventListeners sees the page's listeners.
// The page script names each part of the page with an event, and is told the places in it of the elements that listen.
import { elementsIn, listenerEvents, reactsToPointer } from '../shared/listeners.ts';

/** False if the page script did not hear, or the page has taken the console's name for something else. */
export default function tellListeners(
  listenersOf: (target: EventTarget) => object,
  documentKey: string,
  where: string,
): boolean {
  if (!/^function getEventListeners\(\w*\) \{ \[(?:native code|Command Line API)\] \}$/.test(`${listenersOf}`))
    return false;
  const names = listenerEvents(documentKey);
  const answer = (event: Event) => {
    const elements = elementsIn(event.composedPath()[0] as Element | ShadowRoot);
    const places = [];
    for (let place = 0; place < elements.length; place++)
      if (reactsToPointer(Object.keys(listenersOf(elements[place] as Element)))) places.push(place);
    dispatchEvent(new CustomEvent(names.found, { detail: places.join() }));
  };
  addEventListener(names.part, answer, true);
  const heard = !dispatchEvent(new CustomEvent(names.begin, { detail: where, cancelable: true }));
  removeEventListener(names.part, answer, true);
  return heard;
}
