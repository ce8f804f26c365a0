// `page.keyboard` and `page.mouse`.
import type { Options } from './link.ts';
import { refusingOthers } from './refusals.ts';
import type { SandboxTab } from './tab.ts';

export function keyboardOf(tab: SandboxTab): object {
  return refusingOthers('keyboard', {
    press: (key: string, options?: Options) => tab.ask('keyboard.press', 'press', { key }, options),
    type: (text: string, options?: Options) => tab.ask('keyboard.type', 'type', { text }, options),
    insertText: (text: string) => tab.ask('keyboard.insertText', 'insertText', { text }),
    down: (key: string) => tab.ask('keyboard.down', 'key', { method: 'down', key }),
    up: (key: string) => tab.ask('keyboard.up', 'key', { method: 'up', key }),
  });
}

export function mouseOf(tab: SandboxTab) {
  return refusingOthers('mouse', {
    move: (x: number, y: number, options?: Options) => tab.ask('mouse.move', 'mouseMove', { x, y }, options),
    down: (options?: Options) => tab.ask('mouse.down', 'mouseButton', { method: 'down' }, options),
    up: (options?: Options) => tab.ask('mouse.up', 'mouseButton', { method: 'up' }, options),
    click: (x: number, y: number, options?: Options) => tab.ask('mouse.click', 'mouseClick', { x, y }, options),
    dblclick: (x: number, y: number, options?: Options) =>
      tab.ask('mouse.dblclick', 'mouseClick', { x, y }, { ...options, clickCount: 2 }),
    wheel: (x: number, y: number) => tab.ask('mouse.wheel', 'mouseWheel', { x, y }),
  });
}
