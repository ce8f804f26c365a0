// Writes what a step did as calls of Playwright's.
import type { SpecTarget } from '../../../../shared/export/model.ts';
import { escapePattern } from '../../../../shared/export/steady-text.ts';
import type { Point } from '../../../../shared/page-model.ts';
import { COMMAND_KEY } from '../../../actions/keyboard.ts';
import { chordName, parseChord } from '../../../actions/keys.ts';
import { isPlainClick } from '../../../model/emulation.ts';
import type { Act, Step } from '../../../model/step.ts';
import { asPlaywrightSelector } from '../../../page/selectors.ts';
import type { Entry } from '../step-log.ts';
import { selectorCode, valueCode } from './agent-code.ts';
import { call, object, pattern, string } from './literals.ts';
import { assertionCode, locatorCode } from './locators.ts';
import { NotExportable, type SpecFile } from './spec-file.ts';

type ActOf<Kind extends Act['kind']> = Extract<Act, { kind: Kind }>;

interface StepContext {
  file: SpecFile;
  page: string;
  entry: Entry;
  step: Step;
  /** For an assertion that may take long. */
  timeout: string;
  at(place: SpecTarget | undefined): string;
}

const HISTORY = { reloaded: 'reload', 'went back': 'goBack', 'went forward': 'goForward' };

const pointCode = (point: Point | undefined) => point && object({ x: point.x, y: point.y });
const listCode = (items: string[]) => (items.length === 1 ? `${items[0]}` : `[${items.join(', ')}]`);

function click(act: ActOf<'click'>, { at, file, entry }: StepContext): string[] {
  const {
    target: { place },
    button = 'left',
    count = 1,
    modifiers,
  } = act;
  const isTap = entry.conditions.mobile && file.use.hasTouch && isPlainClick(act);
  const options = object({
    button: button !== 'left' && string(button),
    clickCount: count > 2 && count,
    modifiers:
      !!modifiers?.length &&
      `[${modifiers.map((name) => string(name === COMMAND_KEY ? 'ControlOrMeta' : name)).join(', ')}]`,
    position: pointCode(place?.position),
  });
  return [call(`${at(place)}.${isTap ? 'tap' : count === 2 ? 'dblclick' : 'click'}`, options)];
}

function drag({ target, to, stroke = [] }: ActOf<'drag'>, { file, page, at }: StepContext): string[] {
  if (!Array.isArray(to)) {
    const [sourcePosition, targetPosition] = [target, to].map(({ place }) => pointCode(place?.position));
    return [call(`${at(target.place)}.dragTo`, at(to.place), object({ sourcePosition, targetPosition, steps: 10 }))];
  }
  const points = (stroke.length > 0 ? stroke : to).map(({ x, y }) => `${Math.round(x)}, ${Math.round(y)}`);
  if (stroke.length > 0)
    return [call(file.helper('dragAlong'), at(target.place), `[${points.map((point) => `[${point}]`).join(', ')}]`)];
  const moves = points.slice(1).map((point) => `${page}.mouse.move(${point}, { steps: 8 })`);
  return [`${page}.mouse.move(${points[0]})`, `${page}.mouse.down()`, ...moves, `${page}.mouse.up()`];
}

function scroll(
  { target, to, by, scroller, until }: ActOf<'scroll'>,
  { file, page, entry, at }: StepContext,
): string[] {
  if (to === 'view') return [`${at(target?.place)}.scrollIntoViewIfNeeded()`];
  if (by && !scroller) return [`${at(target?.place)}.hover()`, `${page}.mouse.wheel(${by.x}, ${by.y})`];
  const [first] = Array.isArray(scroller?.locator) ? scroller.locator : [];
  const isPage =
    scroller?.frames.length === 0 && first?.query.by === 'css' && /^(?:html|body)$/.test(first.query.value);
  const inPage = (code: string) =>
    isPage ? `${page}.evaluate(() => window.${code})` : `${at(scroller)}.evaluate((element) => element.${code})`;
  if (by) return [inPage(`scrollBy(${by.x}, ${by.y})`)];
  const scrolls = inPage(`scrollTo(0, ${until?.top ?? 0})`);
  const shows = entry.found && assertionCode(file, entry.found, '{ timeout: 1000 }');
  // An endless list grows with each scroll, so the test scrolls until the text shows.
  return [shows ? `expect(async () => {\n  await ${scrolls};\n  ${shows}\n}).toPass()` : scrolls];
}

function type(act: ActOf<'type'>, { file, page, entry, step, at }: StepContext): string[] {
  const { target, field, clear, submitted } = act;
  if (!act.text && act.typed > 0) throw new NotExportable('its text is too long to be kept');
  const element = at(target.place);
  const label = target.name || target.hint || (field?.isPassword ? 'password' : undefined);
  const text = file.input(act.text, field?.isPassword ? 'secret' : 'prose', label);
  const press = (key: string) => `${element}.press('${key}')`;
  const enter = submitted ? [press('Enter')] : [];
  if (!field || field.kind === 'terminal') return [`${element}.pressSequentially(${text})`, ...enter];
  const isPlain = field.kind !== 'rich' && field.kind !== 'editor';
  const replaces = clear || field.wasEmpty || field.kind === 'whole';
  // A search that asks the server at each key would get its answers out of order at Playwright's pace, so it is
  // filled. One key follows, for a page that listens only to keys.
  if (
    field.kind === 'line' &&
    replaces &&
    entry.questions &&
    !submitted &&
    !step.remark &&
    !field.isSlow &&
    !field.isFilled
  )
    return [`${element}.fill(${text})`, press('End')];
  // `fill` sends no keys, and a page may listen for them. So it stands only for input that had none.
  const hadNoKeys = field.isFilled || field.kind === 'whole' || (isPlain && (!act.text || act.text.length > 200));
  if (replaces && hadNoKeys) return [`${element}.fill(${text})`, ...enter];
  const emptying = isPlain ? [`${element}.clear()`] : [press('ControlOrMeta+a'), press('Backspace')];
  // On a Mac, End only scrolls.
  const toEnd = field.atCaret ? [] : [press('ControlOrMeta+a'), press('ArrowRight')];
  const ready = field.wasEmpty && isPlain ? [] : clear ? emptying : toEnd;
  if (field.isPasted) return [...ready, call(file.helper('paste'), element, text), ...enter];
  if (act.text.includes('\n') || act.text.length > 200)
    return [...(ready.length > 0 ? ready : [`${element}.focus()`]), `${page}.keyboard.insertText(${text})`, ...enter];
  return [...ready, ...(act.text ? [`${element}.pressSequentially(${text})`] : []), ...enter];
}

/** For whichever system runs the test, as Tabwire would have pressed it there. */
function chordCode(asked: string): string {
  const [onMac, elsewhere] = [chordName(parseChord(asked, true)), chordName(parseChord(asked, false))];
  const portable = (chord: string) => chord.replace(/\b(?:Control|Meta)\+/, 'ControlOrMeta+');
  if (onMac === elsewhere)
    return string(/^(?:Control|Meta)\+(?:Shift\+)?[acvxzZ]$/.test(onMac) ? portable(onMac) : onMac);
  if (portable(onMac) === portable(elsewhere)) return string(portable(onMac));
  return `process.platform === 'darwin' ? ${string(onMac)} : ${string(elsewhere)}`;
}

function press({ target, key, asked, count }: ActOf<'press'>, { page, at }: StepContext): string[] {
  // Playwright knows only the keys of a US keyboard.
  if (/^[^ -~]+$/.test(key))
    return [
      `${target ? `${at(target.place)}.pressSequentially` : `${page}.keyboard.type`}(${string(key.repeat(count))})`,
    ];
  const chord = chordCode(asked);
  const anywhere = `${page}.keyboard.press(${chord})`;
  const left = target ? count - 1 : count;
  const rest = left > 2 ? [`for (let i = 0; i < ${left}; i++) await ${anywhere}`] : Array<string>(left).fill(anywhere);
  return [...(target ? [`${at(target.place)}.press(${chord})`] : []), ...rest];
}

function upload({ target, paths, way }: ActOf<'upload'>, { file, page, at }: StepContext): string[] {
  const [element, files] = [at(target.place), listCode(paths.map((path) => string(path.replaceAll('\\', '/'))))];
  if (way === 'input') return [`${element}.setInputFiles(${files})`];
  if (way === 'drop') return [`${element}.drop({ files: ${files} })`];
  const chooser = file.name('fileChooser');
  return [
    `const ${chooser} = ${page}.waitForEvent('filechooser')`,
    `${element}.click()`,
    `(await ${chooser}).setFiles(${files})`,
  ];
}

function wait(
  { condition: { text, selector, url, gone } }: ActOf<'wait'>,
  { file, page, entry, timeout }: StepContext,
): string[] {
  if ([text, selector].some((given) => given && file.literals.masked(given) !== given))
    throw new NotExportable('it waited for a secret');
  const parts = url && file.literals.masked(file.options.reachable(url), 'url').split(/\*|\[secret-\d+\]/);
  const address = parts
    ? [call(`expect(${page})${gone ? '.not' : ''}.toHaveURL`, pattern(parts.map(escapePattern).join('.*')), timeout)]
    : [];
  if (!text && !selector) return address;
  const found = entry.found && assertionCode(file, entry.found, timeout);
  if (found) return [...address, found.slice('await '.length, -1)];
  const all = selector
    ? selectorCode(file, page, asPlaywrightSelector(selector))
    : `${page}.getByText(${string(text ?? '')})`;
  const shown = `${all}.filter(${object({ hasText: selector && text && string(text), visible: true })})`;
  const check = gone
    ? call(`expect(${shown}).toHaveCount`, 0, timeout)
    : call(`expect(${shown}.first()).toBeVisible`, timeout);
  return [...address, check];
}

/** A script's call that no tool has. */
function scriptCall({ method, args, target }: ActOf<'call'>, { file, page, at }: StepContext): string[] {
  if (method === 'evaluate') throw new NotExportable('code is left out; add it if it changed anything');
  if (method === 'fileChooser.setFiles') throw new NotExportable('no exported step opened the chooser');
  // These are written with the tab's other conditions.
  if (/^(?:setViewportSize|emulateMedia|context\(\)\.setOffline)$/.test(method)) return [];
  return [call(`${target ? at(target.place) : page}.${method}`, ...args.map((each) => valueCode(file, each)))];
}

function calls(act: Act, context: StepContext): string[] {
  const { file, page, entry, at } = context;
  switch (act.kind) {
    case 'click':
      return click(act, context);
    case 'hover':
      return [call(`${at(act.target.place)}.hover`, object({ position: pointCode(act.target.place?.position) }))];
    case 'select text':
      if (act.text !== act.target.name) throw new NotExportable('Playwright selects only all of an element');
      return [`${at(act.target.place)}.selectText()`];
    case 'drag':
      return drag(act, context);
    case 'scroll':
      return scroll(act, context);
    case 'type':
      return type(act, context);
    case 'press':
      return press(act, context);
    case 'select':
      return [`${at(act.target.place)}.selectOption(${listCode(act.labels.map((label) => file.input(label)))})`];
    case 'upload':
      return upload(act, context);
    case 'navigate':
      if (entry.downloads.length > 0)
        throw new NotExportable('Playwright takes an address that only downloads for a failure');
      if (act.how !== 'opened' && act.how !== 'navigated') return [`${page}.${HISTORY[act.how]}()`];
      return [`${page}.goto(${file.input(file.relative(act.url), 'url')})`];
    case 'call':
      return scriptCall(act, context);
    case 'wait':
      return wait(act, context);
    case 'dialog':
      throw new NotExportable('no exported step raised the dialog');
  }
}

export function actLines(file: SpecFile, page: string, entry: Entry, step: Step, timeout: string): string[] {
  if (!step.act || step.failure) throw new NotExportable('it did not run to its end');
  const at = (place: SpecTarget | undefined) => locatorCode(file, page, place);
  const statement = (code: string) => (/^(?:const|for) /.test(code) ? `${code};` : `await ${code};`);
  const place = 'target' in step.act ? step.act.target?.place : undefined;
  const hovers = place?.holders?.map((holder) => `${at(holder)}.hover()`) ?? [];
  return [...hovers, ...calls(step.act, { file, page, entry, step, timeout, at })].map(statement);
}
