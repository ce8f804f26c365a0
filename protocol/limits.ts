// The limits that users meet. `npm run docs` lists them in docs/tools.md.
export const KiB = 1024;
export const MiB = 1024 * KiB;

export const FIRST_PORT = 7390;
export const PORT_COUNT = 10;
export const MAX_REQUEST_BYTES = 4 * MiB;
export const MAX_STDIO_REQUEST_BYTES = 10 * MiB;
export const SESSIONS_PER_CREDENTIAL = 200;

export const REPLY_CHARS = 40_000;
/** Claude Code refuses a reply of more tokens, and Claude Desktop one of more bytes. */
export const REPLY_TOKENS = 25_000;
export const REPLY_BYTES = 1_000_000;
export const SNAPSHOT_CHARS = 20_000;
export const MAX_RAISED_CHARS = 2_000_000;

export const CALL_MS = 10 * 60_000;
export const SETTLE_MS = 5000;
export const DOCUMENT_MS = 30_000;
export const USABLE_MS = 3000;
export const WAIT_FOR_MS = 10_000;
export const MAX_WAIT_FOR_MS = 120_000;
/** MCP clients give up after a minute, and this leaves time to report what happened meanwhile. */
export const MCP_WAIT_FOR_MS = 50_000;
export const EVALUATE_MS = 30_000;

export const MAX_BATCH_STEPS = 50;
export const SCRIPT_MS = { default: 30_000, max: 50_000, recorded: 120_000 };
export const SCRIPT_MEMORY_BYTES = 256 * MiB;
/** Of one value or body on its way into or out of a script. */
export const SCRIPT_MESSAGE_CHARS = 16 * MiB;
export const RUNNING_SCRIPTS = 8;
export const MAX_UPLOAD_BYTES = 50 * MiB;
export const MAX_FOLDER_FILES = 500;
/** In base64 it must fit the 64 MiB that Chrome lets an extension send to its host. */
export const MAX_OUTPUT_BYTES = 45 * MiB;

/** The pictures that a screenshot of a long page is cut into. */
export const MAX_TILES = 5;
export const MAX_MOCKS = 50;
export const MAX_LOGPOINTS = 10;
/** Each takes some of the thousand patterns that Chrome allows an extension. */
export const MAX_IDENTITIES = 24;
/** An agent's steps that are kept for `export_test`. */
export const KEPT_STEPS = 500;

export const CONSOLE_ENTRIES = 500;
export const CONSOLE_ENTRY_CHARS = 4000;
export const NETWORK_ENTRIES = 1000;
/** How many of either are listed by default. */
export const LISTED_ENTRIES = 50;
/** How long `network` records after a reload. */
export const RELOAD_SECONDS = 6;
export const MAX_SOURCE_MAP_BYTES = 20 * MiB;

export const FORWARD_TTL_MS = { min: 1000, default: 5 * 60_000, max: 15 * 60_000 };
export const FORWARDS_PER_SCOPE = 8;
export const FORWARD_CONNECTIONS = 32;
export const FORWARD_BYTES = 1024 * MiB;
export const FORWARD_IDLE_MS = 2 * 60_000;
