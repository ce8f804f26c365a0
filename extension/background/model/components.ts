// What React, Vue, Svelte or Angular says of an element, as data.
import type { SourcePlace } from './stack.ts';

/** Each a name, and its value written out. */
export type NamedValues = [string, string][];

export interface SeenComponent {
  name: string;
  place?: SourcePlace;
  props: NamedValues;
  state: NamedValues;
}

/** A listener, or a framework's handler. It has no place if none of it is the app's own code. */
export interface SeenHandler {
  name: string;
  place?: SourcePlace;
}

export interface SeenFramework {
  name: 'React' | 'Vue' | 'Svelte' | 'Angular';
  /** Innermost first. */
  components: SeenComponent[];
  handlers: SeenHandler[];
}
