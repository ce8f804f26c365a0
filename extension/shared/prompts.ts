// The prompts that a page can make Chrome show.

/** Named as the Permissions API names them. */
export const PERMISSIONS = ['geolocation', 'notifications', 'camera', 'microphone', 'clipboard-read', 'midi'] as const;
/** Chrome asks for these every time. */
export const CHOOSERS = ['screen', 'device', 'share', 'passkey'] as const;
export const PROMPTS = ['print', ...PERMISSIONS, ...CHOOSERS] as const;

export type Permission = (typeof PERMISSIONS)[number];
export type Prompt = (typeof PROMPTS)[number];

/** The debugger's binding by which a document reports a prompt, the start or end of printing, or a download. */
export const PROMPT_BINDING = 'tabwirePrompt';
export type PromptReport = Prompt | 'beforeprint' | 'afterprint' | 'download';
