import * as z from 'zod';

export const tabChoiceSchema = z.object({
  /** The tab that it last opened, named or was given. */
  current: z.number().optional(),
  /** It had a tab and has none now, so that input must not fall to whichever tab is in front. */
  lost: z.boolean().optional(),
  /** It does not know that yet, since the browser restarted between its calls. Even reading that tab would mislead. */
  unaware: z.boolean().optional(),
});
export type TabChoice = z.infer<typeof tabChoiceSchema>;

/** The tab that an agent, or one batch, means when it names none. */
export class TabSelection {
  #choice: TabChoice;
  readonly #changed: (choice: TabChoice) => void;

  constructor(choice: TabChoice, changed: (choice: TabChoice) => void = () => {}) {
    this.#choice = choice;
    this.#changed = changed;
  }

  get choice(): TabChoice {
    return this.#choice;
  }

  set(choice: TabChoice): void {
    if (choice.current === this.#choice.current && !choice.lost === !this.#choice.lost) return;
    this.#choice = choice;
    this.#changed(choice);
  }
}
