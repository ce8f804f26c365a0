// The line that says what an action did.
import { block, count, joined, own, type Phrase, quoted, say } from '../../shared/phrase.ts';
import type { Act, Remark, Step, WaitCondition } from '../model/step.ts';
import { dialogPhrase } from './dialog.ts';
import { itemPhrase, linePhrase, valuePhrase } from './elements.ts';

const CLICKS = ['clicked', 'double-clicked', 'triple-clicked'] as const;
const LISTED_NAMES = 10;

function names(all: string[]): Phrase {
  const listed = all.slice(0, LISTED_NAMES).map((name) => quoted(name, { max: 100 }));
  return joined(', ', ...listed, all.length > LISTED_NAMES && say`and ${all.length - LISTED_NAMES} more`);
}

export function conditionPhrase({ text, selector, url, gone }: WaitCondition): Phrase {
  const part = (kind: Phrase, value: string | undefined) => value && say`${kind} ${quoted(value, { max: 200 })}`;
  const parts = joined(' and ', part(say`text`, text), part(say`selector`, selector), part(say`URL`, url));
  return parts ? say`${parts}${gone && ' to go'}` : say`the page to load`;
}

function typingPhrase({ target, text, typed, clear, submitted }: Act & { kind: 'type' }): Phrase {
  const { length } = [...text];
  const amount = typed < length ? say`${typed} of ${count(length, 'character')}` : count(length, 'character');
  const verb = text ? say`typed ${amount} into` : say`${clear ? 'cleared' : 'focused'}`;
  return say`${verb} ${itemPhrase(target)}${submitted && ' and pressed Enter'}`;
}

export function actPhrase(act: Act): Phrase {
  const target = 'target' in act && act.target && itemPhrase(act.target);
  switch (act.kind) {
    case 'click': {
      const { button = 'left', count: times = 1, offset } = act;
      const verb = button === 'left' ? CLICKS[times - 1] : say`${button}-clicked`;
      return say`${verb} ${target}${offset && say` at ${offset.x},${offset.y}`}`;
    }
    case 'hover':
      return say`hovered over ${target}`;
    case 'select text':
      return say`selected ${quoted(act.text, { max: 100 })} in ${target}`;
    case 'drag':
      return Array.isArray(act.to)
        ? say`dragged along ${count(act.to.length, 'point')} from ${target}`
        : say`dragged ${target} to ${itemPhrase(act.to)}`;
    case 'scroll':
      return say`scrolled ${target || 'the page'}${act.to && (act.to === 'view' ? ' into view' : ' to the text')}`;
    case 'type':
      return typingPhrase(act);
    case 'press':
      return say`pressed ${own(act.key)}${act.count > 1 && say` ${act.count} times`}${target && say` on ${target}`}`;
    case 'select':
      return say`selected ${names(act.labels) || 'nothing'} in ${target}`;
    case 'upload':
      return say`gave ${names(act.names)} to ${target}`;
    case 'navigate':
      return say`${act.how}`;
    case 'call':
      return say`called ${own(act.method)}${target && say` on ${target}`}`;
    case 'wait':
      return say`waited for ${act.resumed ? 'what was still running' : conditionPhrase(act.condition)}`;
    case 'dialog':
      return say`${act.accept ? (act.dialog.type === 'sign-in' ? 'answered' : 'accepted') : 'dismissed'} ${dialogPhrase(act.dialog)}`;
  }
}

function remarkPhrase(remark: Remark): Phrase {
  switch (remark.kind) {
    case 'value differs':
      return say`the field holds ${valuePhrase(remark.field)}, which differs from what was typed`;
    case 'keys lost':
      return say`the field holds ${valuePhrase(remark.field)}, which differs from what was typed. If the page drops fast keys, type with clear and delayMs`;
    case 'keys taken':
      return say`the page handled the keys itself, and the field holds ${valuePhrase(remark.field)}`;
    case 'text not shown':
      return say`the editor does not show the text, and may be read-only`;
    case 'middle covered':
      return say`its middle is covered by ${itemPhrase(remark.cover)}, so the click was off to a side`;
    case 'copied':
      return remark.characters > 0
        ? say`the page copied ${count(remark.characters, 'character')} to your own clipboard`
        : say`the page copied something without text, which your clipboard does not keep`;
    case 'choice changed':
      return say`the page changed it to ${valuePhrase(remark.field)}`;
    case 'found':
      return say`found:\n${linePhrase(remark.line)}`;
    case 'scrolled':
      return say`now ${own(remark.position)}`;
    case 'not scrolled':
      return say`it did not move (${own(remark.position) || 'there is nothing to scroll'})`;
    case 'is a select':
      return say`choose from it with select_option`;
    case 'press intercepted':
      return say`the page kept the press from reaching the element`;
    case 'nothing to copy':
      return say`nothing that can be copied is selected`;
    case 'clipboard empty':
      return say`your clipboard is empty (it is your own, not the user's)`;
  }
}

function stepLine({ act, ending, ms, remark, tabId }: Step): Phrase {
  if (!act) return undefined;
  const done = actPhrase(act);
  switch (ending) {
    case 'settled':
    case 'shown':
      return say`${done}, ${ending} in ${ms} ms${remark && say`; ${remarkPhrase(remark)}`}`;
    case 'unfinished':
      return say`${done}, unfinished: stopped waiting after ${ms} ms${remark && say`; ${remarkPhrase(remark)}`}`;
    case 'sent':
    case 'dialog':
      return done;
    case 'tab closed':
      return say`${done}; then tab ${tabId} closed`;
    case 'stuck':
      return say`tried: ${done}`;
    case 'interrupted':
      return say`before that: ${done}`;
    case 'cut short':
      return say`under way by then, and not repeated: ${done}`;
  }
}

export function stepSections(step: Step): Phrase[] {
  return [step.failure, stepLine(step), ...(step.warnings ?? [])];
}

/** What was sent, for a call whose report cannot be given because the tab is no longer in reach. */
export function inputSentLines(steps: Step[]): Phrase[] {
  return steps.map((step) => stepLine({ ...step, ending: step.ending === 'cut short' ? step.ending : 'interrupted' }));
}

/** What an earlier call had sent, whose reply never reached the agent. */
export function untoldSection(steps: Step[]): Phrase {
  const lines = steps.map(({ act, ending }) => act && say`${ending === 'cut short' && 'under way: '}${actPhrase(act)}`);
  return block(say`a call that was cancelled or cut off had sent this, and it was not repeated:`, lines);
}
