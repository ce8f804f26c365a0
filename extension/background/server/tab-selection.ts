export interface TabChoice {
  /** The tab that it last opened, named or was given. */
  current?: number;
  /** It had a tab and has none now, so that input must not fall to whichever tab is in front. */
  lost?: boolean;
  /** It does not know that yet, since the browser restarted between its calls. Even reading that tab would mislead. */
  unaware?: boolean;
}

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
