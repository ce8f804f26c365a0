// The dialog that asks the user before anything widens what agents reach.
import { h } from 'preact';
import { draw } from './dom.ts';

/**
 * The button that agrees is disabled for this long, since an earlier click was likely meant for what the dialog now
 * covers.
 */
const READING_MS = 500;

export interface Question {
  title: string;
  detail: string;
  /** The label of the button that agrees. */
  yes: string;
}

/** The focus starts on Cancel, so pressing Enter again and again agrees to nothing. */
export function confirmed({ title, detail, yes }: Question): Promise<boolean> {
  const dialog = document.body.appendChild(document.createElement('dialog'));
  const show = (disabled: boolean) =>
    draw(
      dialog,
      h(
        'form',
        { method: 'dialog', class: 'stack' },
        h('strong', { id: 'question' }, title),
        h('p', { id: 'question-detail' }, detail),
        h(
          'div',
          { class: 'row' },
          h('button', { autofocus: true }, 'Cancel'),
          h('button', { class: 'primary', value: 'yes', disabled }, yes),
        ),
      ),
    );
  show(true);
  dialog.setAttribute('aria-labelledby', 'question');
  dialog.setAttribute('aria-describedby', 'question-detail');
  dialog.showModal();
  setTimeout(() => show(false), READING_MS);
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    };
  });
}
