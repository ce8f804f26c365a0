// The functions that a spec gets where Playwright has no call for what an agent did. «Marked» text is for TypeScript.
const HELPERS = {
  answerDialogs: `/** Answers the next dialogs in turn, with yes, no or a text. Their messages are added to the list that it gives. */
function answerDialogs(page«: Page», ...answers«: (boolean | string)[]») {
  const messages«: string[]» = [];
  page.on('dialog', async function answer(dialog) {
    const given = answers[messages.push(dialog.message()) - 1];
    if (messages.length === answers.length) page.off('dialog', answer);
    await (given === false ? dialog.dismiss() : dialog.accept(given === true ? undefined : given));
  });
  return messages;
}`,
  scriptsLoaded: `/** The page fetches scripts after its load event. The wait is bounded, since a page that polls is never idle. */
async function scriptsLoaded(page«: Page») {
  await page.waitForLoadState('networkidle', { timeout: 10_000 }).catch(() => {});
}`,
  paste: `/** An editor takes a paste as it is, where it would answer keys with brackets and indentation. */
async function paste(editor«: Locator», text«: string») {
  await editor.evaluate((element, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true });
    if (element.dispatchEvent(event)) document.execCommand('insertText', false, text);
  }, text);
}`,
  dragAlong: `/** Presses at the first point and releases at the last. They count from the element's top left corner. */
async function dragAlong(element«: Locator», [[x, y], ...points]«: number[][]») {
  const { mouse } = element.page();
  await element.hover({ position: { x, y } });
  const box = «(»await element.boundingBox()«)!»;
  await mouse.down();
  for (const [x, y] of points) await mouse.move(box.x + x, box.y + y, { steps: 8 });
  await mouse.up();
}`,
};

export type Helper = keyof typeof HELPERS;

export function helperSource(name: Helper, isTyped: boolean): string {
  return HELPERS[name].replace(/«(.*?)»/g, isTyped ? '$1' : '');
}

export function typesOf(helpers: Iterable<Helper>): string[] {
  const sources = [...helpers].map((name) => HELPERS[name]).join();
  return ['Locator', 'Page'].filter((type) => sources.includes(`«: ${type}»`));
}
