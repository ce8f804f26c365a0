import { audit } from './audit.ts';
import { batch, script } from './batch.ts';
import { consoleLogs } from './console-logs.ts';
import { drag } from './drag.ts';
import { emulate } from './emulate.ts';
import { evaluate } from './evaluate.ts';
import { createForward, listForwards, stopForward } from './forwards.ts';
import { handleDialog } from './handle-dialog.ts';
import { inspect } from './inspect/inspect.ts';
import { mockRequests } from './mocks.ts';
import { navigate, openTab } from './navigate.ts';
import { network } from './network.ts';
import { click, hover } from './pointer.ts';
import { pressKey } from './press-key.ts';
import { readPage, snapshot } from './reading.ts';
import { screenshot } from './screenshot.ts';
import { scroll } from './scroll.ts';
import { selectOption } from './select-option.ts';
import { storage } from './storage.ts';
import { activateTab, closeTab, listTabs } from './tabs.ts';
import type { ToolHandlers } from './tool.ts';
import { type } from './type.ts';
import { uploadFile } from './upload-file.ts';
import { waitFor } from './wait-for.ts';

/** The core's tools. Features add more, and `main.ts` checks that together they cover `protocol/tools.ts`. */
export const coreTools = {
  batch,
  script,
  list_tabs: listTabs,
  open_tab: openTab,
  activate_tab: activateTab,
  close_tab: closeTab,
  navigate,
  snapshot,
  read_page: readPage,
  screenshot,
  click,
  hover,
  drag,
  scroll,
  type,
  select_option: selectOption,
  upload_file: uploadFile,
  press_key: pressKey,
  handle_dialog: handleDialog,
  wait_for: waitFor,
  evaluate,
  console_logs: consoleLogs,
  network,
  inspect,
  emulate,
  mock_requests: mockRequests,
  storage,
  audit,
  create_forward: createForward,
  list_forwards: listForwards,
  stop_forward: stopForward,
} satisfies Partial<ToolHandlers>;
