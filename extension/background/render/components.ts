// How an element's components and handlers are written.
import { bare, block, joined, type Phrase, say } from '../../shared/phrase.ts';
import type { NamedValues, SeenComponent, SeenFramework, SeenHandler } from '../model/components.ts';
import { placePhrase } from './stack.ts';

/** State is often kept a level or two above the component that shows it. */
const WITH_VALUES = 3;
const LISTED_COMPONENTS = 8;
const LISTED_VALUES = 12;
const VALUE_CHARS = 200;

export function handlerLine({ name, place }: SeenHandler): Phrase {
  return joined(' at ', bare(name, { max: 40 }), place && placePhrase(place));
}

function valuesLine(label: Phrase, values: NamedValues): Phrase {
  const listed = values
    .slice(0, LISTED_VALUES)
    .map(([name, text]) => bare(`${name}: ${text.replace(/\s/g, ' ')}`, { form: 'data', max: VALUE_CHARS }));
  const more = values.length - listed.length;
  return listed.length > 0 && say`${label} {${joined(', ', ...listed, more > 0 && say`… ${more} more`)}}`;
}

function componentLine(component: SeenComponent, withValues: boolean, framework: SeenFramework['name']): Phrase {
  const { name, place, props, state } = component;
  return joined(
    '\n',
    joined(' in ', bare(name), place && (place.isLibrary ? say`a library` : placePhrase(place))),
    withValues && valuesLine(framework === 'Angular' ? say`inputs` : say`props`, props),
    withValues && valuesLine(say`state`, state),
  );
}

export function frameworkSections({ name, components, handlers }: SeenFramework, withValues = WITH_VALUES): Phrase[] {
  const inApp = components.filter(({ place }) => !place?.isLibrary);
  // Of a library's components, only those between the element and the app's first tell something.
  const firstInApp = components.findIndex((component) => inApp.includes(component));
  const listed = components.filter(
    (component, index) => inApp.includes(component) || firstInApp < 0 || index < firstInApp,
  );
  const lines = listed
    .slice(0, Math.max(LISTED_COMPONENTS, firstInApp + 1))
    .map((component) => componentLine(component, inApp.slice(0, withValues).includes(component), name));
  return [
    block(say`${name} handlers:`, handlers.map(handlerLine)),
    block(say`${name} components, innermost first:`, lines),
  ];
}
