// One action as data: what was done to what, how the wait ended, and what it caused.

import type { FieldKind } from '../../content/page/input/fields.ts';
import type { SpecTarget } from '../../shared/export/model.ts';
import type { Point } from '../../shared/page-model.ts';
import type { Prompt } from '../../shared/page-protocol.ts';
import type { Phrase } from '../../shared/phrase.ts';
import type { OpenWork, WaitEnding } from '../../shared/waiting/facts.ts';
import type { Problems } from './console.ts';
import type { SeenDialog } from './dialog.ts';
import type { PageReport, ShownItem, ShownLine } from './elements.ts';
import type { RequestId, RequestReport } from './request.ts';
import type { TabSummary } from './tab-info.ts';

export interface StepTarget extends ShownItem {
  place?: SpecTarget;
  /** As the agent gave it, to a tool or in a script. */
  selector?: string;
}

/** What decides how a test types into a field. */
export interface TypedField {
  kind: FieldKind;
  isPassword: boolean;
  wasEmpty: boolean;
  atCaret: boolean;
  isPasted: boolean;
  isSlow: boolean;
  /** The text was set at once, with no keys. */
  isFilled?: boolean;
}

export interface WaitCondition {
  text?: string;
  selector?: string;
  url?: string;
  gone?: boolean;
}

/** The input that a step sent. */
export type Act =
  | {
      kind: 'click';
      target: StepTarget;
      button?: 'left' | 'right' | 'middle';
      count?: number;
      offset?: Point;
      modifiers?: string[];
    }
  | { kind: 'hover'; target: StepTarget }
  | { kind: 'select text'; target: StepTarget; text: string }
  /** `stroke` is all of a path, counted from the target's corner. */
  | { kind: 'drag'; target: StepTarget; to: StepTarget | Point[]; stroke?: Point[] }
  /**
   * Without a `scroller`, it was the wheel. `until` has the text that was sought, and where the scroller stood then.
   */
  | {
      kind: 'scroll';
      target?: StepTarget;
      to?: 'view' | 'text';
      by?: Point;
      scroller?: SpecTarget;
      until?: { text: string; top: number };
    }
  /** `typed` counts the characters that were sent, which may be fewer than `text` has. */
  | {
      kind: 'type';
      target: StepTarget;
      text: string;
      typed: number;
      clear: boolean;
      submitted?: boolean;
      field?: TypedField;
    }
  /** `key` was pressed on this system for what the agent `asked`, such as `Mod+k`. */
  | { kind: 'press'; target?: StepTarget; key: string; asked: string; count: number }
  | { kind: 'select'; target: StepTarget; labels: string[] }
  | { kind: 'upload'; target: StepTarget; names: string[]; paths: string[]; way: 'input' | 'chooser' | 'drop' }
  | { kind: 'navigate'; how: 'opened' | 'navigated' | 'reloaded' | 'went back' | 'went forward'; url: string }
  /**
   * What only a script can do, by Playwright's name and arguments: `mouse.down` of the page, or `focus` of a target.
   */
  | { kind: 'call'; method: string; args: unknown[]; target?: StepTarget }
  | { kind: 'wait'; condition: WaitCondition; resumed?: boolean }
  | { kind: 'dialog'; dialog: SeenDialog; accept: boolean; answer?: string; username?: string };

/** What a check of the target showed after the input. */
export type Remark =
  | {
      kind: 'value differs' | 'keys lost' | 'keys taken' | 'choice changed';
      field: Pick<ShownItem, 'value' | 'secret'>;
    }
  | { kind: 'text not shown' }
  | { kind: 'middle covered'; cover: ShownItem }
  | { kind: 'copied'; characters: number }
  | { kind: 'found'; line: ShownLine }
  | { kind: 'scrolled' | 'not scrolled'; position: string }
  | { kind: 'is a select' | 'press intercepted' | 'nothing to copy' | 'clipboard empty' };

/**
 * Why the wait ended. A `sent` step was not waited for to its end, as its caller wished. An `interrupted` step was stopped after its input had been sent,
 * and a `cut short` one while that was being sent.
 */
export type Ending = WaitEnding | 'sent' | 'dialog' | 'tab closed' | 'stuck' | 'interrupted' | 'cut short';

export interface Step {
  tabId: number;
  /** Missing if no input was sent. */
  act?: Act;
  ending: Ending;
  /** What the tab's features have to say of it. */
  warnings?: Phrase[];
  ms: number;
  remark?: Remark;
  failure?: Phrase;
}

/** Something that a step caused in the browser, outside the page. */
export type Effect =
  | { kind: 'tab opened'; tab: TabSummary; unreadable?: boolean }
  | { kind: 'tab came and went' | 'tab never opened' | 'file chooser' | 'system picker' | 'print skipped' }
  | { kind: 'prompt'; prompt: Exclude<Prompt, 'print'>; denied: boolean }
  | { kind: 'tab refused' | 'navigation refused'; why: string }
  | { kind: 'download'; name: string; state: 'complete' | 'unfinished'; bytes: number; isRemote: boolean }
  | { kind: 'downloads not begun'; count: number }
  | { kind: 'download failed'; name: string; why: string };

/** A change of the page that came from outside it. */
export interface Update {
  sequence: number;
  kind: 'reload' | 'load' | 'hot update' | 'build error';
  /** For a hot update. */
  file?: string;
}

/** Work that was still open when the wait ended, as the reply names it. */
export type NamedWork =
  OpenWork | { kind: 'request'; id: RequestId; hasBegun: boolean } | { kind: 'more requests'; count: number };

/** What one or more steps in a tab caused. */
export interface Report {
  effects: Effect[];
  updates: Update[];
  requests: RequestReport;
  problems: Problems;
  /** What features have to say about the journal. */
  journalSections: Phrase[];
  /** What the last step caused that has not ended, and whether its outcome is still to come. */
  open: NamedWork[];
  isUnfinished?: boolean;
  /** The page's longest task, if a person would notice it. */
  longTaskMs?: number;
  page?: PageReport;
  dialog?: SeenDialog;
}
