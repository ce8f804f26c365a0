// The phone that `emulate` imitates.
export const PHONE = { width: 390, height: 844 };

/** What `navigator.platform` and the client hints say. The brands stay the browser's own. */
export const PHONE_HINTS = {
  platform: 'Linux armv81',
  userAgentMetadata: {
    mobile: true,
    platform: 'Android',
    platformVersion: '14.0.0',
    architecture: '',
    bitness: '',
    model: 'Pixel 7',
    formFactors: ['Mobile'],
  },
};

export function phoneAgent(): string {
  return navigator.userAgent.replace(/\(.*?\)/, '(Linux; Android 10; K)').replace(' Safari/', ' Mobile Safari/');
}
