// Files and folders that the system keeps from this process. macOS guards some by privacy settings, whatever their
// mode: a browser's data, Documents, Desktop and Downloads.
import fs from 'node:fs';

const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

export const MAC_PRIVACY_SETTINGS = 'System Settings, Privacy & Security';
export const MAC_TERMINAL_FIX = `Give your terminal Full Disk Access in ${MAC_PRIVACY_SETTINGS}, and start it again.`;

/** A file's mode gives EACCES instead. */
export function isMacPrivacyRefusal(error: unknown): boolean {
  return process.platform === 'darwin' && codeOf(error) === 'EPERM';
}

export function isRefusal(error: unknown): boolean {
  return codeOf(error) === 'EACCES' || codeOf(error) === 'EPERM';
}

/** Nothing can then be said of what the file or folder holds. */
export function mayNotRead(fileOrFolder: string): boolean {
  try {
    fs.closeSync(fs.openSync(fileOrFolder, 'r'));
    return false;
  } catch (error) {
    return isRefusal(error);
  }
}
