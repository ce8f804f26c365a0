import type { HandlerTable } from '../call.ts';
import { readReport } from '../ui/reports.ts';
import { audit } from './audit.ts';
import { batch } from './batch.ts';
import { drag } from './drag.ts';
import { evaluate } from './evaluate.ts';
import { selectOption, uploadFile } from './forms.ts';
import { createForward, listForwards, stopForward } from './forwards.ts';
import { inspect } from './inspect.ts';
import { consoleLogs, network } from './journals.ts';
import { navigate, open } from './navigate.ts';
import { emulate, mockRequests } from './overrides.ts';
import { click, hover } from './pointer.ts';
import { pressKey } from './press-key.ts';
import { readPage, snapshot } from './reading.ts';
import { screenshot } from './screenshot.ts';
import { scroll } from './scroll.ts';
import { activateTab, closeTab, listTabs } from './tabs.ts';
import { type } from './type.ts';
import { handleDialog, waitFor } from './waiting.ts';

export const handlers: HandlerTable = {
  list_tabs: listTabs,
  open_tab: open,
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
  batch,
  console_logs: consoleLogs,
  network,
  inspect,
  emulate,
  mock_requests: mockRequests,
  audit,
  read_report: readReport,
  create_forward: createForward,
  list_forwards: listForwards,
  stop_forward: stopForward,
};
