// The phone that `emulate` imitates.
export const PHONE = { width: 390, height: 844 };

export function phoneAgent(): string {
  return navigator.userAgent.replace(/\(.*?\)/, '(Linux; Android 10; K)').replace(' Safari/', ' Mobile Safari/');
}
