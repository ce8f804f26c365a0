// Each way in which the connection to the host can fail, with its fix.
import browser from 'webextension-polyfill';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { BUILD, EXTENSION_ID, HOST_NAME, versionFix } from '../../../protocol/release.ts';
import type { Problem } from '../../shared/ui-messages.ts';

/** `reason` is Chrome's own message. */
export function disconnectProblem(reason: string): Problem {
  const setup =
    browser.runtime.id === EXTENSION_ID ? 'tabwire setup' : `tabwire setup --extension-id ${browser.runtime.id}`;
  if (/not found/.test(reason)) {
    return {
      title: "Tabwire's helper program, the host, is not registered with this browser.",
      fix: `Run "${setup}" in a terminal.`,
      more: `Add --profile with its folder if you start this browser with --user-data-dir. Snap and Flatpak browsers cannot start a host, nor can a managed one with NativeMessagingUserLevelHosts off in chrome://policy: ask its administrator.`,
    };
  }
  if (/administrator/.test(reason)) {
    return {
      title: "This browser's policy forbids the host.",
      fix: `Ask its administrator to add ${HOST_NAME} to NativeMessagingAllowlist, or use a browser that is not managed.`,
    };
  }
  if (/forbidden/.test(reason))
    return {
      title: 'The host does not accept this copy of the extension.',
      fix: `Run "${setup}" in a terminal.`,
    };
  return {
    title: 'The host has exited.',
    fix: 'Tabwire keeps trying. If this stays, run "tabwire doctor": most often the Node that ran setup is gone.',
  };
}

export function versionProblem(hostVersion: string): Problem {
  return {
    title: `The versions differ: the extension is ${BUILD} and the host is ${hostVersion}.`,
    fix: versionFix(hostVersion, BUILD),
  };
}

export function servingProblem(error: unknown): Problem {
  const noPort = error instanceof TabwireError && error.code === 'no-free-port';
  return { title: noPort ? 'There is no free port.' : 'The host cannot serve.', fix: messageOf(error) };
}

export const NEWER_SETTINGS: Problem = {
  title: 'These settings were saved by a newer Tabwire.',
  fix: 'Update the extension. Until then Tabwire stays off, so that no rule of yours is overlooked.',
};
