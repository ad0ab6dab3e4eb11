const KiB = 1024;
const DAY = 86_400;

export const limits = {
  bodyBytes: 1024 * KiB,
  jsonDepth: 64,
  /** In one object of a request, and in all of it with its lists' items. Arguments and metadata are apart. */
  fields: 1024,
  values: 20_000,
  questions: 20,
  options: 50,
  questionChars: 8192,
  descriptionChars: 2048,
  labelChars: 512,
  headerChars: 128,
  contextBytes: 64 * KiB,
  argumentsBytes: 512 * KiB,
  schemaBytes: 64 * KiB,
  metadataBytes: 16 * KiB,
  personTextChars: 16_384,
  secretBytes: 32 * KiB,
  /** Session names, task ids, idempotency keys and other short identifiers. */
  nameChars: 256,
  displayNameChars: 80,
  titleChars: 512,
  triedCommands: 50,
  /** What is kept of one command's output, and of a run's. */
  outputTailChars: 4096,
  /** What is kept of an agent's account of how an approved call went. */
  resultChars: 2000,
  /** What is kept of a coding agent's last prompt, and of its last message. */
  conversationChars: 8192,
  deadlineSeconds: 30 * DAY,
  leaseSeconds: DAY,
  waitSeconds: 55,
  pendingAsks: 100,
  /** Agents' sockets to one session, and the waits on one of them: one for each pending ask, and some to spare. */
  sessionSockets: 20,
  socketWaits: 120,
  /** In all of one socket's replies. */
  socketReplyBytes: 32 * 1024 * KiB,
  /** A session forgets its oldest events past this many. The audit log keeps them. */
  sessionEvents: 10_000,
  /** How long a start's idempotency key stays tied to its session's name. */
  startKeySeconds: 7 * DAY,
  undoSeconds: 30,
  /** In one batch. */
  decisions: 50,
  groups: 500,
  groupMembers: 500,
  routeNames: 50,
  escalations: 10,
  defaultPageSize: 50,
  pageSize: 200,
  toolRules: 200,
  ruleConditions: 20,
  /** A command line beyond one of these three is in doubt. */
  commandBytes: 64 * KiB,
  commandPieces: 500,
  commandNesting: 16,
  /** Live standing approvals for one agent. */
  standingApprovals: 500,
  /** What a replay of past approvals reads: the characters are those of their records. */
  replayedDays: 7,
  replayedCalls: 1000,
  replayedChars: 4096 * KiB,
  /** What the statistics of tool calls read. */
  statisticsDays: 30,
  countedAsks: 10_000,
  countedEventsPerDay: 20_000,
  webhookHeaders: 20,
  webhookHeaderChars: 4096,
  terminalInputBytes: 16 * KiB,
  terminalWatchers: 20,
  /** The largest screen that watchers are shown, and the rows kept above it. */
  terminalColumns: 500,
  terminalRows: 300,
  terminalHistoryRows: 200,
  terminalFrameChars: 1024 * KiB,
} as const;
