// Tells the system's errors apart, above all its refusals. macOS guards some folders by privacy settings, whatever
// their mode: a browser's data, Documents, Desktop and Downloads.
import fs from 'node:fs';

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

export const MAC_PRIVACY_SETTINGS = 'System Settings, Privacy & Security';
export const MAC_TERMINAL_FIX = `Give your terminal Full Disk Access in ${MAC_PRIVACY_SETTINGS}, and start it again.`;

/** A refusal because of a file's mode is EACCES instead. */
export function isMacPrivacyRefusal(error: unknown): boolean {
  return process.platform === 'darwin' && errorCode(error) === 'EPERM';
}

export function isPermissionError(error: unknown): boolean {
  return errorCode(error) === 'EACCES' || errorCode(error) === 'EPERM';
}

/** Whether the system refuses to open it. A missing file is not unreadable. */
export function isUnreadable(fileOrFolder: string): boolean {
  try {
    fs.closeSync(fs.openSync(fileOrFolder, 'r'));
    return false;
  } catch (error) {
    return isPermissionError(error);
  }
}
