// What a piece of JavaScript declares and uses around one of its positions. Positions are offsets into its text.
import { type AnyNode, type Identifier, type Node, type Options, type Pattern, parse } from 'acorn';
import { base, full, fullAncestor } from 'acorn-walk';

const LENIENT: Options = {
  ecmaVersion: 'latest',
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
  allowImportExportEverywhere: true,
  allowSuperOutsideMethod: true,
  checkPrivateFields: false,
};
const SCOPE = /Function|^(?:Program|BlockStatement|StaticBlock|SwitchStatement|CatchClause|For\w*Statement)$/;

export interface Binding {
  /** Where its name stands in its declaration. */
  at: number;
  /**
   * False if it gets its value only at the position or after it. It may then still hold the value from a loop's last
   * round.
   */
  isReady: boolean;
}

export interface NamesAround {
  /** The variables in scope. */
  bindings: Map<string, Binding>;
  /** The names that the statement there uses, each with where it does. */
  used: Map<string, number>;
}

export function parseLeniently(text: string): Node | undefined {
  for (const sourceType of ['module', 'script'] as const) {
    try {
      return parse(text, { ...LENIENT, sourceType });
    } catch {
      // A module and a script each allow something that the other does not, so the other is tried.
    }
  }
  return undefined;
}

function namesIn(pattern: Pattern | null | undefined): Identifier[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern];
    case 'ObjectPattern':
      return pattern.properties.flatMap((each) => namesIn(each.type === 'Property' ? each.value : each));
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesIn);
    case 'RestElement':
      return namesIn(pattern.argument);
    case 'AssignmentPattern':
      return namesIn(pattern.left);
    default:
      return [];
  }
}

/** Each name that a node declares, with the node in which it is known and the position from which it has its value. */
function declaredBy(node: AnyNode, around: AnyNode[]): { id: Identifier; scope?: AnyNode; from: number }[] {
  const scopeOf = (kind: RegExp) => around.findLast((other) => other !== node && kind.test(other.type));
  const each = (ids: Identifier[], scope: AnyNode | undefined, from: number) => ids.map((id) => ({ id, scope, from }));
  switch (node.type) {
    case 'VariableDeclaration': {
      const scope = scopeOf(node.kind === 'var' ? /Function|Program/ : SCOPE);
      const loop = around.at(-2);
      const isEach = (loop?.type === 'ForOfStatement' || loop?.type === 'ForInStatement') && loop.left === node;
      return node.declarations.flatMap(({ id, end }) => each(namesIn(id), scope, isEach ? loop.body.start : end));
    }
    case 'FunctionDeclaration':
    case 'FunctionExpression':
    case 'ArrowFunctionExpression':
      return [
        ...each(namesIn(node.id), node.type === 'FunctionDeclaration' ? scopeOf(SCOPE) : node, 0),
        ...node.params.flatMap((parameter) => each(namesIn(parameter), node, parameter.end)),
      ];
    case 'ClassDeclaration':
      return each(namesIn(node.id), scopeOf(SCOPE), node.end);
    case 'CatchClause':
      return each(namesIn(node.param), node, 0);
    case 'ImportDeclaration':
      return node.specifiers.flatMap(({ local }) => each([local], around[0], 0));
    default:
      return [];
  }
}

export function namesAround(tree: Node, position: number): NamesAround {
  const holds = ({ start, end }: Node) => start <= position && position < end;
  const found: { id: Identifier; scope: AnyNode; from: number }[] = [];
  let statement: AnyNode | undefined;
  let innermost: AnyNode | undefined;
  fullAncestor(tree, (node, _, around) => {
    for (const { scope, ...rest } of declaredBy(node, around))
      if (scope && holds(scope)) found.push({ scope, ...rest });
    // Children are visited before their parents.
    if (!holds(node)) return;
    if (/Statement|Declaration|Function/.test(node.type)) statement ??= node;
    if (/Function/.test(node.type)) innermost ??= node;
  });
  const bindings = new Map<string, Binding>();
  const size = ({ scope }: (typeof found)[number]) => scope.end - scope.start;
  // Inner ones hide outer ones, and of a name that is declared twice the first counts.
  for (const { id, scope, from } of found.sort((a, b) => size(b) - size(a) || b.from - a.from)) {
    // A function may be called long after the code around it has run, so the outer variables count as ready.
    const isOuter = !!innermost && scope.start <= innermost.start && scope !== innermost;
    bindings.set(id.name, { at: id.start, isReady: isOuter || from <= position });
  }
  return { bindings, used: statement ? namesUsedIn(statement) : new Map() };
}

/** Leaves out the blocks inside a statement, which are statements of their own. */
export function namesUsedIn(root: Node): Map<string, number> {
  const used = new Map<string, number>();
  const note = (node: AnyNode) => {
    if (node.type === 'Identifier' && !used.has(node.name)) used.set(node.name, node.start);
    else if (node.type === 'ThisExpression') used.set('this', node.start);
  };
  full(root, note, { ...base, BlockStatement() {} });
  return used;
}
