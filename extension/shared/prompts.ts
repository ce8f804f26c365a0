// Chrome's own prompts that a page can raise, and the events by which the tracker tells of them.

/** Named as the Permissions API names them. */
export const PERMISSIONS = ['geolocation', 'notifications', 'camera', 'microphone', 'clipboard-read', 'midi'] as const;
/** Chrome asks for these every time. */
export const CHOOSERS = ['screen', 'device', 'share', 'passkey'] as const;
export const PROMPTS = ['print', ...PERMISSIONS, ...CHOOSERS] as const;

export type Permission = (typeof PERMISSIONS)[number];
export type Prompt = (typeof PROMPTS)[number];

/** The prompt's name follows. */
export const PROMPT_EVENT = 'tabwire-prompt-';
