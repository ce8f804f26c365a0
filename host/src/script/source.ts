// Turns what an agent wrote into a function, and reads from it where the script does its own waiting.
import { type AnyNode, type Node, parse, type Statement } from 'acorn';
import { full, recursive } from 'acorn-walk';

type Position = [line: number, column: number];
/** A part of the wrapped code. Lines and columns count from 1, as in the sandbox's stacks. */
export type Stretch = [from: Position, to: Position];

export interface Timing {
  /** Actions that do not wait: a sleep, an `expect` or a wait for an element follows them, or more of one mouse gesture. */
  hurried: Stretch[];
  /** Calls such as `await page.waitForResponse(…)` right after an action, which must mean an event that it has caused. */
  lookingBack: Stretch[];
}

export interface Source extends Timing {
  /** The script as an async function. The wrapper adds one line above the agent's code. */
  code: string;
  loops: Stretch[];
}

const OPTIONS = { ecmaVersion: 'latest', locations: true } as const;
const SLEEP = /^(?:waitForTimeout|setTimeout)$/;
const ELEMENT_WAIT = /^(?:waitFor|waitForSelector)$/;
const EVENT_WAIT = /^waitFor(?:Response|Request|Event|Navigation)$/;
const ARGUMENTS = { plain: 'page', destructured: '{ page, context, expect, request: page.request }' };

const isFunction = (node: AnyNode) => /Function/.test(node.type) && 'params' in node;

function stretchOf({ loc }: Node): Stretch {
  const { start, end } = loc as NonNullable<Node['loc']>;
  return [
    [start.line, start.column + 1],
    [end.line, end.column + 1],
  ];
}

/** Calls a script of the form `async page => …`, and returns a last expression. Line numbers are kept. */
function wrapped(given: string): string {
  const { body } = parse(given, { ...OPTIONS, allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true });
  const last = body.findLast(({ type }) => type !== 'EmptyStatement');
  const value = last?.type === 'ExpressionStatement' ? last.expression : body.length === 1 ? last : undefined;
  if (!last || !value || (value === last && !isFunction(last))) return `(async () => {\n${given}\n})`;
  const takes = 'params' in value && (value.params[0]?.type === 'ObjectPattern' ? 'destructured' : 'plain');
  const call = takes ? `(${ARGUMENTS[takes]})` : '';
  const expression = given.slice(last.start, last.end).replace(/;$/, '');
  return `(async () => {\n${given.slice(0, last.start)};return (${expression})${call}\n})`;
}

/** The last name in an expression: "mouse" for both `page.mouse` and `mouse`. */
function nameOf(node: AnyNode): string {
  const name = node.type === 'MemberExpression' ? node.property : node;
  return name.type === 'Identifier' ? name.name : '';
}

const calledName = (node: AnyNode): string => (node.type === 'CallExpression' ? nameOf(node.callee) : '');

function sleeps(node: AnyNode): boolean {
  let found = false;
  full(node, (each) => {
    found ||= SLEEP.test(calledName(each));
  });
  return found;
}

/** What a statement awaits, in order. Functions inside it are skipped, since they run at other times. */
function awaitedIn(statement: Node): AnyNode[] {
  const awaited: AnyNode[] = [];
  recursive(statement, undefined, {
    Function() {},
    AwaitExpression({ argument }, state, visit) {
      visit(argument, state);
      awaited.push(argument);
    },
  });
  return awaited;
}

/** The calls of a chain such as `expect(row).not.toBeVisible().catch(…)`, from the last to the first. */
function* chainOf(node: AnyNode): Generator<AnyNode> {
  if (node.type === 'CallExpression') yield* [node, ...chainOf(node.callee)];
  else if (node.type === 'MemberExpression') yield* chainOf(node.object);
  else yield node;
}

/** The names of helpers such as `const sleep = (ms) => new Promise((done) => setTimeout(done, ms))`. */
function sleepHelpers(program: Node): Set<string> {
  const names = new Set<string>();
  full(program, (node) => {
    const [id, made] =
      node.type === 'VariableDeclarator' ? [node.id, node.init] : ['id' in node ? node.id : undefined, node];
    if (id?.type !== 'Identifier' || !made || !('params' in made)) return;
    if (awaitedIn(made.body).length <= 1 && sleeps(made)) names.add(id.name);
  });
  return names;
}

function callsMouse(node: AnyNode | undefined, ...methods: string[]): boolean {
  if (node?.type !== 'CallExpression' || node.callee.type !== 'MemberExpression') return false;
  return nameOf(node.callee.object) === 'mouse' && methods.includes(calledName(node));
}

/** A wait in the midst of a drag would let tooltips open on its way, and would turn a click into a long press. */
function unfinishedGesture(statement: Statement, next: Statement): AnyNode[] {
  const awaited = awaitedIn(statement);
  const goesOn = callsMouse(awaitedIn(next)[0], 'move', 'down', 'up');
  return goesOn && awaited.every((each) => callsMouse(each, 'move', 'down')) ? awaited : [];
}

function timingOf(program: Node): Timing {
  const helpers = sleepHelpers(program);
  const timing: Timing = { hurried: [], lookingBack: [] };
  const isOwnWait = (awaited: AnyNode) =>
    [...chainOf(awaited)].some((link) => {
      const name = calledName(link);
      if (link.type === 'NewExpression') return sleeps(link);
      if (link.type === 'Identifier') return link.name === 'expect';
      return SLEEP.test(name) || ELEMENT_WAIT.test(name) || helpers.has(name);
    });
  const isSimple = ({ type }: Statement) => type === 'ExpressionStatement' || type === 'VariableDeclaration';
  full(program, (block) => {
    if (block.type !== 'BlockStatement') return;
    for (const [index, next] of block.body.entries()) {
      const before = block.body[index - 1];
      if (before) timing.hurried.push(...unfinishedGesture(before, next).map(stretchOf));
      if (!before || !(isSimple(next) || next.type === 'ReturnStatement')) continue;
      const [first] = awaitedIn(next);
      // Only the last thing that a statement awaits is followed by the next one.
      const last = isSimple(before) && awaitedIn(before).at(-1);
      if (first && last && isOwnWait(first)) timing.hurried.push(stretchOf(last));
      if (first && [...chainOf(first)].some((link) => EVENT_WAIT.test(calledName(link))))
        timing.lookingBack.push(stretchOf(first));
    }
  });
  return timing;
}

/** Throws acorn's `SyntaxError`, which has the place as `loc`. */
export function readSource(given: string): Source {
  // A function without a name is no statement.
  const code = wrapped(/^\s*(?:async\s+)?function\s*\(/.test(given) ? `(${given.replace(/[\s;]*$/, '')}\n)` : given);
  const program = parse(code, OPTIONS);
  const loops: Stretch[] = [];
  full(program, (node) => /^(?:For|While|DoWhile)/.test(node.type) && loops.push(stretchOf(node)));
  return { code, loops, ...timingOf(program) };
}
