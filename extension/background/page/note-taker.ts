// Gathers what the pages of a tab note during one step, and files it in the agent's trail.
import type { Cue, Located, Locator, Notes, Outcome } from '../../shared/spec/model.ts';
import type { Frame } from '../cdp/frames.ts';
import type { Place } from '../model/step.ts';
import type { Entry, Finding, Trail } from '../model/trail.ts';
import type { PageDocument } from './page-script.ts';

export class NoteTaker {
  readonly #trail: Trail;
  readonly #tabId: number;
  readonly #entry: Entry;
  /** The step before, in this tab. */
  readonly #previous: Entry | undefined;
  readonly since: Cue['since'];
  readonly #hasActed: () => boolean;
  readonly #documents = new Map<Frame, PageDocument>();
  readonly #located = new Map<PageDocument, Map<number, Located>>();
  /** Outcomes in a frame wait until it is known how to find the frame. */
  #unfiled: { document: PageDocument; outcome: Outcome; file(finding: Finding): void }[] = [];

  constructor(trail: Trail, tabId: number, entry: Entry, hasActed: () => boolean, earlier?: NoteTaker) {
    this.#trail = trail;
    this.#tabId = tabId;
    this.#entry = entry;
    this.#previous = trail.entries.findLast((other) => other.tabId === tabId);
    if (this.#previous && !this.#previous.isConcluded) this.since = this.#previous.step ? 'owed' : 'foreign';
    this.#hasActed = hasActed;
    if (earlier) this.#unfiled = earlier.#unfiled;
  }

  /** For one call to a page. */
  begin(document: PageDocument): { cue: Cue; take(notes: Notes): void } {
    const { entered, seen } = this.#trail;
    const inherits = !document.wasCued && !document.frame.parent && seen?.tabId === this.#tabId;
    document.wasCued = true;
    const [step, hasActed] = [this.#entry.number, this.#hasActed()];
    const cue = { step, hasActed, since: this.since, entered, seen: inherits ? seen.hashes : undefined };
    return { cue, take: (notes) => this.#take(document, cue, notes) };
  }

  #take(document: PageDocument, { hasActed }: Cue, notes: Notes): void {
    const { located, outcomes, found, unsteady, seen } = notes;
    const entry = this.#entry;
    this.#documents.set(document.frame, document);
    if (located) this.#located.set(document, (this.#located.get(document) ?? new Map()).set(located.id, located));
    // Whatever is true before this step's input is the doing of the one before.
    const cause = hasActed ? entry : this.#previous;
    if (outcomes && cause) {
      cause.isConcluded = true;
      for (const outcome of outcomes) this.#unfiled.push({ document, outcome, file: (it) => cause.findings.push(it) });
    }
    if (found) this.#unfiled.push({ document, outcome: found, file: (it) => Object.assign(entry, { found: it }) });
    if (unsteady) this.#trail.retract(unsteady.map((key) => `${document.key} ${key}`));
    if (seen) this.#trail.seen = { tabId: this.#tabId, hashes: seen };
    if (this.#tabId === entry.tabId) entry.viewport ??= notes.viewport;
    entry.scrollTop = notes.scrollTop ?? entry.scrollTop;
    this.#file();
  }

  /** Undefined if no call of this step has located it. */
  placeOf(document: PageDocument, id: number): Place | undefined {
    const { locator, position } = this.#located.get(document)?.get(id) ?? {};
    const frames = this.#framesAround(document);
    return frames && locator && { frames, locator, position };
  }

  #framesAround({ frame, ownerId }: PageDocument): Locator[] | undefined {
    if (!frame.parent) return [];
    const outer = this.#documents.get(frame.parent);
    const owner = outer && ownerId !== undefined ? this.placeOf(outer, ownerId) : undefined;
    return owner && [...owner.frames, owner.locator];
  }

  #file(): void {
    this.#unfiled = this.#unfiled.filter(({ document, outcome: { key, locator, ...rest }, file }) => {
      const frames = this.#framesAround(document);
      if (frames) file({ key: `${document.key} ${key}`, tabId: this.#tabId, place: { frames, locator }, ...rest });
      return !frames;
    });
  }
}
