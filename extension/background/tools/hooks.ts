// The moments of a call at which features take part in it. The core calls these hooks, and knows no feature by name.

import type { ScriptStepName } from '../../../protocol/script-steps.ts';
import type { Phrase } from '../../shared/phrase.ts';
import type { Action } from '../actions/action.ts';
import type { JournalSpan } from '../model/console.ts';
import type { Report, Step } from '../model/step.ts';
import type { StoredKind } from '../model/storage.ts';

/** Something that a feature has to say in the reply. */
export interface FeatureNote {
  section: Phrase;
  /** The page looks different, so the reply must not go on to say that nothing changed. */
  isChange: boolean;
}

/** Something that the agent did to a page without sending input. */
export type OtherStep =
  /** It ran code of its own. `method` names the call that ran it. */
  | { kind: 'code'; method: string }
  | { kind: 'close' }
  /** Without a value it deletes, and without a name it clears. */
  | { kind: 'storage'; area?: StoredKind; name?: string; value?: string };

/** A call that a script has made, such as `locator.click`. */
export interface ScriptCall {
  method: string;
  args: unknown;
  options: unknown;
  /** What it gave. */
  value: unknown;
}

/** One feature's part in one call in one tab, in the order in which the moments come. */
export interface CallHooks {
  /** The call has got its turn in the tab. */
  afterTakingTurn?(): void;
  /** What the agent has missed since its last call. The page can answer. */
  news?(): Promise<FeatureNote | undefined>;
  /** A tool that does more than read is about to run. */
  beforeChange?(): Promise<void>;
  /** The page is about to be left, or to be changed by something other than input, such as the agent's code. */
  beforeLeaving?(): Promise<void>;
  beforeStep?(action: Action): Promise<void>;
  /** The step has been waited for. */
  afterStep?(step: Step): Promise<FeatureNote | undefined>;
  afterOtherStep?(step: OtherStep): void;
  /** A call of a script's has succeeded. Any input that it sent has been through `afterStep`. */
  afterScriptStep?(name: ScriptStepName, call: ScriptCall, ms: number): Promise<void>;
  /** The agent's last step closed a popup that this tab had opened, so the report will be about this tab. */
  afterPopupClosed?(): void;
  /** A section for a report or for news, about a span of the journal. */
  journalSection?(span: JournalSpan): Phrase;
  afterReport?(report: Report): void;
  /** The call has let go of the tab. It `isIdle` if no other call has it or waits for it. */
  afterRelease?(isIdle: boolean): void;
}

/** Calls each hook on every feature that has it. */
export class AllHooks {
  readonly #each: CallHooks[];
  readonly #logAndIgnore: (error: unknown) => undefined;

  constructor(each: CallHooks[], logAndIgnore: (error: unknown) => undefined) {
    this.#each = each;
    this.#logAndIgnore = logAndIgnore;
  }

  afterTakingTurn(): void {
    for (const hooks of this.#each) hooks.afterTakingTurn?.();
  }

  news(): Promise<FeatureNote[]> {
    return this.#notes((hooks) => hooks.news?.());
  }

  async beforeChange(): Promise<void> {
    await Promise.all(this.#each.map((hooks) => hooks.beforeChange?.()));
  }

  async beforeLeaving(): Promise<void> {
    await Promise.all(this.#each.map((hooks) => hooks.beforeLeaving?.()));
  }

  async beforeStep(action: Action): Promise<void> {
    await Promise.all(this.#each.map((hooks) => hooks.beforeStep?.(action)));
  }

  afterStep(step: Step): Promise<FeatureNote[]> {
    return this.#notes((hooks) => hooks.afterStep?.(step));
  }

  afterOtherStep(step: OtherStep): void {
    for (const hooks of this.#each) hooks.afterOtherStep?.(step);
  }

  async afterScriptStep(name: ScriptStepName, call: ScriptCall, ms: number): Promise<void> {
    await Promise.all(this.#each.map((hooks) => hooks.afterScriptStep?.(name, call, ms)));
  }

  afterPopupClosed(): void {
    for (const hooks of this.#each) hooks.afterPopupClosed?.();
  }

  readonly journalSections = (span: JournalSpan): Phrase[] => this.#each.map((hooks) => hooks.journalSection?.(span));

  afterReport(report: Report): void {
    for (const hooks of this.#each) hooks.afterReport?.(report);
  }

  afterRelease(isIdle: boolean): void {
    for (const hooks of this.#each) hooks.afterRelease?.(isIdle);
  }

  /** A feature that fails loses its note. The call goes on, since its input has been sent. */
  async #notes(ask: (hooks: CallHooks) => Promise<FeatureNote | undefined> | undefined): Promise<FeatureNote[]> {
    const notes = await Promise.all(this.#each.map((hooks) => ask(hooks)?.catch(this.#logAndIgnore)));
    return notes.filter((note) => note !== undefined);
  }
}
