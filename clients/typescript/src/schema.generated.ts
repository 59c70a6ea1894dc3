// Generated from the OpenAPI document by `npm run generate`. Don't edit it.

export type AccessLogEntry = {
  /** The first time in that hour. */
  at: string;
  reader: AuditActor;
  address: string | null;
  record: AccessRecord;
  /** The customer, until they are erased. */
  user: string | null;
};
export type AccessLogEntryList = { data: AccessLogEntry[]; nextCursor: string | null };
export type AccessRecord = {
  /** Such as `execution`, `session`, `run` or `memory_file`. */
  type: string;
  id: string;
};
export type AgentBrowser = { allowedHosts?: string[]; viewport?: BrowserViewport };
export type AgentChange = { path: string; before: unknown; after: unknown };
/** How many of the oldest tool results and turns were left out to fit the model's context. */
export type AgentContextCut = { toolResults: number; turns: number };
export type AgentCreateRequest = {
  name: string;
  model: string;
  description?: string;
  system?: string;
  variables?: Record<string, AgentVariable>;
  modelSettings?: ModelSettings;
  tools?: string[];
  skills?: string[];
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  skillRevisions?: Record<string, number>;
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  snippetRevisions?: Record<string, number>;
  serverlessTools?: string[];
  knowledgeBases?: string[];
  mcpServers?: McpServerInput[];
  toolPermissions?: Record<string, "always_allow" | "always_ask">;
  /** Merged by key; "" removes a key. At most 64 remain. */
  metadata?: Record<string, string>;
  defaults?: SessionDefaults | null;
  multiagent?: AgentMultiagent | null;
  browser?: AgentBrowser | null;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  version?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** Why. Kept in the agent's history. */
  note?: string;
};
export type AgentDiffResponse = { changes: AgentChange[] };
export type AgentDuplicateRequest = {
  name?: string;
  model?: string;
  /** Why. Kept in the agent's history. */
  note?: string;
};
export type AgentExecutionAttempt = { attempt: number; executionId: string; resultStatus: AgentExecutionResultStatus; createdAt: string };
export type AgentExecutionBulkRetryRequest = {
  executionIds?: string[] | null;
  /** Takes only those that didn't complete. */
  filter?: AgentExecutionFilter | null;
  /** Also those that ran a writing tool. */
  includeWrites?: boolean;
  dryRun?: boolean;
};
export type AgentExecutionBulkRetryResponse = { retried: AgentExecutionRetried[]; skipped: AgentExecutionSkipped[] };
export type AgentExecutionCallback = { url: string };
export type AgentExecutionCallbackDelivery = { status: CallbackDeliveryStatus; attempts: number };
export type AgentExecutionCallbackPayload = { executionId: string; status: AgentExecutionStatus; resultStatus: AgentExecutionResultStatus; output: unknown; error: AgentExecutionError | null; warnings: AgentExecutionWarning[]; usage: AgentExecutionUsage; toolTrace: AgentToolTraceItem[]; profile: AgentExecutionProfile | null; attempt: number; duplicateOf: string | null; user: string | null; sourceService: string; sourceRef: string | null; correlationId: string | null; metadata: Record<string, unknown> };
export type AgentExecutionCallbackRetryResponse = { executionId: string; callbackDelivery: AgentExecutionCallbackDelivery };
export type AgentExecutionCreateRequest = InlineAgentExecutionRequest | ProfileAgentExecutionRequest | SavedAgentExecutionRequest;
export type AgentExecutionCreateResponse = { executionId: string; status: AgentExecutionStatus };
export type AgentExecutionDetailResponse = {
  executionId: string;
  status: AgentExecutionStatus;
  resultStatus: AgentExecutionResultStatus;
  output: unknown;
  error: AgentExecutionError | null;
  warnings: AgentExecutionWarning[];
  usage: AgentExecutionUsage;
  toolTrace: AgentToolTraceItem[];
  profile: AgentExecutionProfile | null;
  attempt: number;
  duplicateOf: string | null;
  user: string | null;
  sourceService: string;
  sourceRef: string | null;
  correlationId: string | null;
  metadata: Record<string, unknown>;
  input: unknown;
  /** Those that the call set. */
  variables: Record<string, string> | null;
  attachments: FileResponse[] | null;
  waitingFor: AgentExecutionWait | null;
  model: string;
  agentId: string | null;
  agentVersion: number | null;
  /** The label by which it was started. */
  label: string | null;
  draftId: string | null;
  traffic: Traffic;
  /** `down` if any of its feedback is. */
  rating: Rating | null;
  sessionId: string | null;
  parentExecutionId: string | null;
  attempts: AgentExecutionAttempt[];
  callbackDelivery: AgentExecutionCallbackDelivery | null;
  retention: AgentExecutionRetention;
  createdAt: string;
  startedAt: string | null;
  finishedAt: string | null;
};
export type AgentExecutionError = { code: string; message: string };
/** The list's filters. A misspelt one would widen the choice, so it is refused. */
export type AgentExecutionFilter = {
  /** Words that were said, or that are in `user` or `metadata`. Not for auditors. */
  q?: string;
  resultStatus?: AgentExecutionResultStatus | null;
  deliveryStatus?: CallbackDeliveryStatus | null;
  traffic?: Traffic | null;
  agentId?: string;
  agentVersion?: number | null;
  label?: string;
  rating?: Rating | null;
  errorCode?: string;
  profileKey?: string;
  user?: string;
  sourceService?: string;
  sourceRef?: string;
  correlationId?: string;
  since?: string | null;
  until?: string | null;
};
export type AgentExecutionList = { data: AgentExecutionDetailResponse[]; nextCursor: string | null };
export type AgentExecutionProfile = { key: string; version: number; hash: string };
export type AgentExecutionRedactionRequest = {
  /** End the tries of a callback that is pending, and redact. */
  giveUpDelivery?: boolean;
};
export type AgentExecutionRedactionResponse = { executionId: string; retention: AgentExecutionRetention };
export type AgentExecutionResultStatus = "QUEUED" | "RUNNING" | "REQUIRES_ACTION" | "COMPLETED" | "FAILED" | "CANCELLED" | "SKIPPED_POLICY" | "SKIPPED_DUPLICATE" | "SKIPPED_MODEL";
export type AgentExecutionRetention = { policy: AgentExecutionRetentionPolicy; redactedAt: string | null };
export type AgentExecutionRetentionPolicy = "RETAIN" | "REDACT_AFTER_CALLBACK";
export type AgentExecutionRetried = {
  retryOf: string;
  /** The new attempt. Null in a dry run. */
  executionId: string | null;
};
export type AgentExecutionRetryRequest = {
  /** Text or JSON. */
  input: unknown;
  /** In place of the last attempt's, by name. */
  variables?: Record<string, string>;
  /** By default, the last attempt's. */
  attachments?: string[] | null;
  /** With false, it waits for `resume`. */
  dispatch?: boolean;
};
export type AgentExecutionSkipped = { code: string; message: string; executionId: string };
export type AgentExecutionStatus = "QUEUED" | "RUNNING" | "REQUIRES_ACTION" | "COMPLETED" | "FAILED" | "CANCELLED" | "SKIPPED_POLICY" | "SKIPPED_DUPLICATE" | "SKIPPED_MODEL" | "CALLBACK_FAILED";
export type AgentExecutionStepResponse = {
  number: number;
  type: AgentExecutionStepType;
  status: AgentExecutionStepStatus;
  model: string | null;
  tool: string | null;
  input: unknown;
  output: unknown;
  /** The images of a tool's result. */
  attachments: FileResponse[];
  error: AgentExecutionError | null;
  usage: AgentExecutionUsage;
  dropped: AgentContextCut | null;
  childExecutionId: string | null;
  startedAt: string;
  finishedAt: string | null;
};
export type AgentExecutionStepStatus = "STARTED" | "SUCCEEDED" | "FAILED";
export type AgentExecutionStepType = "MODEL_ACTION" | "TOOL_CALL" | "FINAL_OUTPUT" | "ERROR";
export type AgentExecutionStepsResponse = { data: AgentExecutionStepResponse[]; nextCursor: string | null };
export type AgentExecutionUsage = {
  inputTokens: number | null;
  /** Those of them read from a cache. */
  cachedInputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
  readonly totalTokens: number | null;
};
/** What holds up an execution that has begun. It goes on by itself. */
export type AgentExecutionWait = {
  reason: "provider" | "rate_limit" | "tool_server" | "budget";
  message: string;
  /** Null while it waits for its turn. */
  nextTryAt: string | null;
  givesUpAt: string;
};
/** What a result lacks, or had to do without. */
export type AgentExecutionWarning = { code: string; message: string };
export type AgentFileResponse = { name: string; text: string };
export type AgentFileResult = {
  file: string;
  name: string;
  action: "create" | "update" | "none";
  /** Null in a diff that would create the agent. */
  agentId: string | null;
  /** Only from `/agent-files/drafts`. */
  draftId: string | null;
  /** The agent's version once the file is applied. */
  version: number;
  /** Unified, between the agent's file before and after. */
  diff: string;
  /** The newer edits that the file undoes. */
  conflict: string | null;
  /** Names with new values, by server. */
  sealedHeaders: Record<string, string[]>;
  warnings: string[];
};
export type AgentFileText = {
  /** For messages. */
  name: string;
  /** YAML. */
  text: string;
};
export type AgentFilesApplyRequest = {
  files: AgentFileText[];
  /** Write-only. Header values, by the files' variables. */
  variables?: Record<string, string>;
  /** Apply over newer edits by others. */
  force?: boolean;
  /** Why. Kept in the agent's history. */
  note?: string;
};
export type AgentFilesRequest = { files: AgentFileText[] };
export type AgentFilesResponse = { results: AgentFileResult[] };
export type AgentList = { data: AgentResponse[]; nextCursor: string | null };
export type AgentMultiagent = { type: "coordinator"; roster: RosterEntry[]; budget?: DelegationBudget };
export type AgentResponse = {
  name: string;
  model: string;
  description: string;
  system: string;
  variables: Record<string, AgentVariable>;
  modelSettings: ModelSettings;
  tools: string[];
  skills: string[];
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  skillRevisions: Record<string, number>;
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  snippetRevisions: Record<string, number>;
  serverlessTools: string[];
  knowledgeBases: string[];
  mcpServers: McpServer[];
  toolPermissions: Record<string, "always_allow" | "always_ask">;
  metadata: Record<string, string>;
  defaults: SessionDefaults | null;
  multiagent: AgentMultiagent | null;
  browser: AgentBrowser | null;
  id: string;
  version: number;
  createdAt: string;
  updatedAt: string;
  archivedAt: string | null;
};
export type AgentRestoreRequest = {
  /** The current version, as a lock. */
  version: number;
  /** Why. Kept in the agent's history. */
  note?: string;
};
export type AgentRunAgentNode = { agentId: string; version?: number | null; label?: string | null; outputSchema?: Record<string, unknown> | null; key: string; provider?: never; model?: never; instructions?: never; toolPolicy?: never; modelSettings?: never };
export type AgentRunCallbackPayload = { runId: string; status: "QUEUED" | "RUNNING" | "COMPLETED" | "FAILED" | "CANCELLED"; strategy: AgentRunStrategy; output: unknown; error: AgentExecutionError | null; usage: AgentExecutionUsage; nodes: AgentRunNodeResponse[]; user: string | null; sourceService: string; sourceRef: string | null; correlationId: string | null; metadata: Record<string, unknown> };
export type AgentRunCreateRequest = {
  /** Text or JSON. */
  input: unknown;
  /** Ids from `POST /files`. */
  attachments?: string[];
  user?: string | null;
  sourceRef?: string | null;
  correlationId?: string | null;
  metadata?: Record<string, unknown>;
  callback?: AgentExecutionCallback | null;
  strategy: "parallel" | "sequential";
  /** Text for the variables that the version declares. Other names are ignored. */
  variables?: Record<string, string>;
  agents: (AgentRunInlineNode | AgentRunAgentNode)[];
  aggregator?: AgentRunInlineNode | AgentRunAgentNode | null;
};
export type AgentRunCreateResponse = { runId: string; status: "QUEUED" | "RUNNING" | "COMPLETED" | "FAILED" | "CANCELLED" };
export type AgentRunDetailResponse = { runId: string; status: "QUEUED" | "RUNNING" | "COMPLETED" | "FAILED" | "CANCELLED"; strategy: AgentRunStrategy; output: unknown; error: AgentExecutionError | null; usage: AgentExecutionUsage; nodes: AgentRunNodeResponse[]; user: string | null; sourceService: string; sourceRef: string | null; correlationId: string | null; metadata: Record<string, unknown>; input: unknown; callbackDelivery: AgentExecutionCallbackDelivery | null; createdAt: string; finishedAt: string | null };
export type AgentRunInlineNode = { provider: string; model: string; instructions: string; outputSchema?: Record<string, unknown> | null; toolPolicy?: AgentToolPolicy; modelSettings?: ModelSettings; key: string; agentId?: never; version?: never; label?: never };
export type AgentRunList = { data: AgentRunDetailResponse[]; nextCursor: string | null };
export type AgentRunNodeResponse = { key: string; role: AgentRunNodeRole; status: AgentRunNodeStatus; executionId: string | null };
export type AgentRunNodeRole = "SPECIALIST" | "AGGREGATOR";
export type AgentRunNodeStatus = "PENDING" | "QUEUED" | "RUNNING" | "COMPLETED" | "FAILED" | "SKIPPED_DEPENDENCY";
export type AgentRunNodesResponse = { data: AgentRunNodeResponse[]; nextCursor: null };
export type AgentRunRetryRequest = {
  /** By default, the earlier run's. */
  input?: unknown | null;
  /** In place of the earlier run's, by name. */
  variables?: Record<string, string>;
  /** By default, the earlier run's. */
  attachments?: string[] | null;
};
export type AgentRunStrategy = "parallel" | "sequential";
export type AgentStatsResponse = { data: AgentVersionStats[] };
export type AgentToolPolicy = {
  mode?: "NONE" | "MCP";
  allowedTools?: string[];
  /** Model calls. */
  maxSteps?: number;
  maxToolCalls?: number;
  maxRepeatedToolCalls?: number;
  maxTotalTokens?: number | null;
  toolTimeoutMs?: number;
};
export type AgentToolTraceItem = { step: number; tool: string; status: AgentExecutionStepStatus; arguments: unknown; result: string | null; error: AgentExecutionError | null; durationMs: number | null };
export type AgentUpdateRequest = {
  name?: string;
  model?: string;
  description?: string;
  system?: string;
  variables?: Record<string, AgentVariable>;
  modelSettings?: ModelSettings;
  tools?: string[];
  skills?: string[];
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  skillRevisions?: Record<string, number>;
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  snippetRevisions?: Record<string, number>;
  serverlessTools?: string[];
  knowledgeBases?: string[];
  mcpServers?: McpServerInput[];
  toolPermissions?: Record<string, "always_allow" | "always_ask">;
  /** Merged by key; "" removes a key. At most 64 remain. */
  metadata?: Record<string, string>;
  defaults?: SessionDefaults | null;
  multiagent?: AgentMultiagent | null;
  browser?: AgentBrowser | null;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** The current version, as a lock. */
  version: number;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** Why. Kept in the agent's history. */
  note?: string;
};
export type AgentUseList = { data: AgentUseResponse[]; nextCursor: string | null };
export type AgentUseResponse = { id: string; name: string; model: string };
export type AgentVariable = { description: string; default: string };
export type AgentVersionList = { data: AgentVersionResponse[]; nextCursor: string | null };
/** The config as it was published, at `createdAt`. */
export type AgentVersionResponse = {
  name: string;
  model: string;
  description: string;
  system: string;
  variables: Record<string, AgentVariable>;
  modelSettings: ModelSettings;
  tools: string[];
  skills: string[];
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  skillRevisions: Record<string, number>;
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  snippetRevisions: Record<string, number>;
  serverlessTools: string[];
  knowledgeBases: string[];
  mcpServers: McpServer[];
  toolPermissions: Record<string, "always_allow" | "always_ask">;
  metadata: Record<string, string>;
  defaults: SessionDefaults | null;
  multiagent: AgentMultiagent | null;
  browser: AgentBrowser | null;
  id: string;
  version: number;
  createdAt: string;
  updatedAt: string;
  archivedAt: string | null;
  note: string;
  author: VersionAuthor;
  origin: VersionOrigin;
  changedFields: string[];
};
export type AgentVersionStats = {
  version: number;
  executions: number;
  failed: number;
  up: number;
  down: number;
  costUsd: number | null;
  /** Within 5%, as `p95Ms` is. */
  p50Ms: number | null;
  p95Ms: number | null;
};
export type AlertAttachment = { color: string; title: string; title_link: string };
export type AlertCreateRequest = {
  name: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** Write-only. */
  url: string;
  /** The types to send. By default, all. */
  events?: AlertType[];
};
export type AlertList = { data: AlertResponse[]; nextCursor: string | null };
export type AlertPayload = {
  type: AlertType;
  state: AlertState;
  /** Escaped for Slack and Mattermost. */
  text: string;
  url: string;
  projectId: string;
  /** The same at its start and end. Null in a test. */
  troubleId: string | null;
  /** The link, for Slack and Mattermost. */
  attachments: AlertAttachment[];
};
export type AlertResponse = { id: string; name: string; createdAt: string; updatedAt: string; archivedAt: string | null; events: AlertType[] };
export type AlertState = "started" | "ended" | "test";
export type AlertTestResponse = { delivered: boolean; statusCode: number | null; problem: string | null };
export type AlertType = "failures" | "budget" | "rollout" | "approval" | "waiting" | "callbacks" | "automation" | "tools";
export type AlertUpdateRequest = {
  name?: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** Write-only. */
  url?: string;
  /** The types to send. By default, all. */
  events?: AlertType[];
};
export type AuditActor = { kind: string; id: string; name: string };
export type AuditEntry = { number: number; at: string; actor: AuditActor; address: string | null; action: string; target: AuditTarget; details: Record<string, unknown>; mac: string };
export type AuditEntryList = { data: AuditEntry[]; nextCursor: string | null };
export type AuditTarget = { id: string; name: string };
export type Author = { id: string; name: string };
export type AutomationCreateRequest = {
  name: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  agentId: string;
  /** Replaces the label. With neither, the latest version runs. */
  version?: number | null;
  /** Replaces the version. */
  label?: string | null;
  cron: string;
  /** UTC, if it was never given. */
  timeZone?: string;
  message: string;
  /** Text for the variables that the version declares. Other names are ignored. */
  variables?: Record<string, string>;
  /**
   * Pauses or resumes it.
   * @enum {string}
   */
  status?: "active" | "paused";
  /** Ignored, so that a response can be sent back. */
  nextTimes?: unknown;
  /** Ignored, so that a response can be sent back. */
  isFailing?: unknown;
};
export type AutomationList = { data: AutomationResponse[]; nextCursor: string | null };
export type AutomationResponse = {
  id: string;
  name: string;
  createdAt: string;
  updatedAt: string;
  archivedAt: string | null;
  agentId: string;
  version: number | null;
  label: string | null;
  cron: string;
  timeZone: string;
  message: string;
  /** null for auditors. */
  variables: Record<string, string> | null;
  status: "active" | "paused" | "archived";
  /** The next three, while it is active. */
  nextTimes: string[];
  /** Its last three ticks that ended all failed. */
  isFailing: boolean;
};
export type AutomationTickList = { data: AutomationTickResponse[]; nextCursor: string | null };
export type AutomationTickResponse = { id: string; cause: "schedule" | "catch_up" | "manual"; dueAt: string | null; createdAt: string; result: AutomationTickResult; error: AgentExecutionError | null; sessionId: string | null; executionId: string | null };
export type AutomationTickResult = "QUEUED" | "RUNNING" | "REQUIRES_ACTION" | "COMPLETED" | "FAILED" | "CANCELLED" | "SKIPPED_POLICY" | "SKIPPED_DUPLICATE" | "SKIPPED_MODEL" | "NOT_STARTED";
export type AutomationUpdateRequest = {
  name?: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  agentId?: string;
  /** Replaces the label. With neither, the latest version runs. */
  version?: number | null;
  /** Replaces the version. */
  label?: string | null;
  cron?: string;
  /** UTC, if it was never given. */
  timeZone?: string;
  message?: string;
  /** Text for the variables that the version declares. Other names are ignored. */
  variables?: Record<string, string>;
  /**
   * Pauses or resumes it.
   * @enum {string}
   */
  status?: "active" | "paused";
  /** Ignored, so that a response can be sent back. */
  nextTimes?: unknown;
  /** Ignored, so that a response can be sent back. */
  isFailing?: unknown;
};
export type BaseEnvironmentResponse = { name: string; allowedHosts: string[] | null; variables: Record<string, string> };
export type BrowserViewport = { width: number; height: number };
export type BulkMoveRequest = {
  label: string;
  /** Where to point it, by the agent's id. */
  versions: Record<string, number>;
  /** Why. Kept in the agent's history. */
  note?: string;
};
export type BulkMoveResponse = {
  /** Those that point there now. */
  labels: LabelResponse[];
  /** For those that are protected. */
  requests: LabelRequestResponse[];
};
export type BulkUpdateRequest = {
  agentIds: string[];
  model?: string;
  skillId?: string;
  snippetId?: string;
  /** Of the skill or snippet. Else its newest. */
  revision?: number;
  /** Why. Kept in the agent's history. */
  note?: string;
  dryRun?: boolean;
};
export type BulkUpdateResponse = { data: BulkUpdateResult[]; dryRun: boolean };
export type BulkUpdateResult = {
  agentId: string;
  name: string;
  previousVersion: number;
  /** The same as `previousVersion` if nothing changes. */
  version: number;
  changes: AgentChange[];
};
export type CallbackDeliveryStatus = "PENDING" | "DELIVERED" | "FAILED";
export type ChannelConversationList = { data: ChannelConversationResponse[]; nextCursor: string | null };
export type ChannelConversationResponse = { conversationKey: string; sessionId: string; agentVersion: number; messageCount: number; createdAt: string; lastMessageAt: string };
export type ChannelCreateRequest = {
  name: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  agentId: string;
  /** Replaces the label. With neither, the latest version runs. */
  version?: number | null;
  /** Replaces the version. */
  label?: string | null;
  /** Where replies are sent. null: they stay in the session. */
  callbackUrl?: string | null;
};
export type ChannelCreateResponse = {
  id: string;
  name: string;
  createdAt: string;
  updatedAt: string;
  archivedAt: string | null;
  agentId: string;
  version: number | null;
  label: string | null;
  callbackUrl: string | null;
  /** Shown only here. It signs messages and replies alike. */
  secret: string;
};
export type ChannelFeedbackRequest = {
  rating: Rating;
  comment?: string | null;
  /** The message whose reply is rated. */
  messageId: string;
};
export type ChannelList = { data: ChannelResponse[]; nextCursor: string | null };
export type ChannelMessageRequest = {
  /** Ids from `POST /files`. */
  attachments?: string[];
  /** Required, unless there are attachments. */
  text?: string;
  /** Set from this turn on, by name. */
  variables?: Record<string, string>;
  conversationKey: string;
  /** Unique in the channel. A repeat starts nothing. */
  messageId: string;
  /** The `conversationKey` if left out. */
  user?: string | null;
};
export type ChannelMessageResponse = { sessionId: string; executionId: string; duplicate: boolean };
export type ChannelReplyPayload = {
  channelId: string;
  conversationKey: string;
  user: string;
  /** The `messageId` that this answers. */
  inReplyTo: string;
  /** That message's place in the conversation, from 1. */
  sequence: number;
  sessionId: string;
  executionId: string;
  status: AgentExecutionResultStatus;
  /** null unless the status is COMPLETED. */
  text: string | null;
  error: AgentExecutionError | null;
  warnings: AgentExecutionWarning[];
  usage: AgentExecutionUsage;
};
export type ChannelResponse = { id: string; name: string; createdAt: string; updatedAt: string; archivedAt: string | null; agentId: string; version: number | null; label: string | null; callbackUrl: string | null };
export type ChannelRotationRequest = {
  /** Keep the old secret valid for 24 hours. */
  overlap?: boolean;
};
export type ChannelSecretResponse = {
  /** Shown only here. It signs messages and replies alike. */
  secret: string;
};
export type ChannelUpdateRequest = {
  name?: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  agentId?: string;
  /** Replaces the label. With neither, the latest version runs. */
  version?: number | null;
  /** Replaces the version. */
  label?: string | null;
  /** Where replies are sent. null: they stay in the session. */
  callbackUrl?: string | null;
};
export type ChatAnswer = { role?: "assistant"; content: string | null; refusal?: string | null; tool_calls?: ChatToolCall[] | null };
export type ChatChoice = { index?: number; message: ChatAnswer; finish_reason: "stop" | "length" | "tool_calls" | "content_filter"; logprobs?: null };
export type ChatCompletion = {
  /** The execution's. */
  id: string;
  object?: "chat.completion";
  created: number;
  /** The agent's id, and the version that answered. */
  model: string;
  choices: ChatChoice[];
  usage: ChatUsage;
  /** As on the execution. */
  warnings: Record<string, string>[];
};
export type ChatCompletionRequest = {
  /** An agent's id or name: alone, with `@label` or `:version`. */
  model: string;
  messages: ChatMessage[];
  stream?: boolean | null;
  stream_options?: ChatStreamOptions | null;
  tools?: ChatTool[] | null;
  tool_choice?: ("none" | "auto" | "required") | ChatTool | null;
  parallel_tool_calls?: boolean | null;
  response_format?: ChatResponseFormat | null;
  temperature?: number | null;
  top_p?: number | null;
  max_tokens?: number | null;
  max_completion_tokens?: number | null;
  reasoning_effort?: ("none" | "minimal" | "low" | "medium" | "high" | "xhigh") | null;
  stop?: string | string[] | null;
  seed?: number | null;
  presence_penalty?: number | null;
  frequency_penalty?: number | null;
  user?: string | null;
  metadata?: Record<string, string> | null;
  variables?: Record<string, string> | null;
  /** Only 1. */
  n?: unknown;
  /** Only false. */
  logprobs?: unknown;
  /** Only ["text"]. */
  modalities?: unknown;
  /** Not supported. */
  audio?: unknown;
  /** Not supported: send `tools`. */
  functions?: unknown;
};
export type ChatError = { error: ChatErrorDetail };
export type ChatErrorDetail = { message: string; type: string; param: string | null; code: string };
export type ChatFile = {
  /** A `data:` URL. */
  file_data?: string | null;
  /** From `POST /files`. */
  file_id?: string | null;
  filename?: string | null;
};
export type ChatFunction = { name: string; description?: string | null; parameters?: Record<string, unknown> | null };
export type ChatFunctionCall = { name: string; arguments?: string };
export type ChatImage = {
  /** A `data:` URL. */
  url: string;
};
export type ChatJsonSchema = { schema?: Record<string, unknown> };
export type ChatMessage = { role: "system" | "developer" | "user" | "assistant" | "tool"; content?: ChatPart[] | string | null; tool_calls?: ChatToolCall[] | null; tool_call_id?: string | null };
export type ChatModel = { id: string; object?: "model"; created: number; owned_by?: string };
export type ChatModelList = { object?: "list"; data: ChatModel[] };
export type ChatPart = { type: "text" | "refusal" | "image_url" | "file"; text?: string; refusal?: string; image_url?: ChatImage | null; file?: ChatFile | null };
export type ChatResponseFormat = { type: "text" | "json_object" | "json_schema"; json_schema?: ChatJsonSchema | null };
export type ChatStreamOptions = { include_usage?: boolean | null };
export type ChatTokenDetails = { cached_tokens: number };
export type ChatTool = { type: "function"; function: ChatFunction };
export type ChatToolCall = { id: string; type?: "function"; function: ChatFunctionCall };
export type ChatUsage = { prompt_tokens: number; completion_tokens: number; total_tokens: number; prompt_tokens_details: ChatTokenDetails };
export type CommentList = { data: CommentResponse[]; nextCursor: string | null };
export type CommentRequest = { text: string };
export type CommentResponse = { id: string; text: string; author: Author; createdAt: string };
/** With neither `headers` nor `login`, the sealed values of this origin and type are kept. */
export type CredentialInput = {
  origin: string;
  /** Write-only. The whole set. */
  headers?: Record<string, string>;
  /** Write-only. */
  login?: LoginInput;
  type?: "headers" | "login";
  headerKeys?: string[];
  /** Ignored, so that a response can be sent back. */
  rotatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  rotatedBy?: unknown;
};
export type CredentialResponse = { origin: string; type: "headers" | "login"; headerKeys: string[]; rotatedAt: string; rotatedBy: string };
export type DelegationBudget = { maxDelegations?: number };
export type DocumentAddedResponse = {
  id: string;
  name: string;
  format: "text" | "markdown" | "html" | "pdf" | "word" | "excel" | "powerpoint" | "csv";
  pageCount: number | null;
  /** Blank or scanned pages, which no search finds. */
  pagesWithoutText: number;
  passageCount: number;
  /** What was left out or assumed in reading it. */
  warnings: string[];
  createdAt: string;
  updatedAt: string;
  updatedBy: string;
  /** Whether it took the place of another text of this name. */
  replaced: boolean;
};
export type DocumentList = { data: DocumentResponse[]; nextCursor: string | null };
export type DocumentResponse = {
  id: string;
  name: string;
  format: "text" | "markdown" | "html" | "pdf" | "word" | "excel" | "powerpoint" | "csv";
  pageCount: number | null;
  /** Blank or scanned pages, which no search finds. */
  pagesWithoutText: number;
  passageCount: number;
  /** What was left out or assumed in reading it. */
  warnings: string[];
  createdAt: string;
  updatedAt: string;
  updatedBy: string;
};
export type DocumentTextResponse = {
  id: string;
  name: string;
  format: "text" | "markdown" | "html" | "pdf" | "word" | "excel" | "powerpoint" | "csv";
  pageCount: number | null;
  /** Blank or scanned pages, which no search finds. */
  pagesWithoutText: number;
  passageCount: number;
  /** What was left out or assumed in reading it. */
  warnings: string[];
  createdAt: string;
  updatedAt: string;
  updatedBy: string;
  /** As it was read. Form feeds divide pages and slides. */
  text: string;
};
export type DraftCreateRequest = {
  name?: string;
  model?: string;
  description?: string;
  system?: string;
  variables?: Record<string, AgentVariable>;
  modelSettings?: ModelSettings;
  tools?: string[];
  skills?: string[];
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  skillRevisions?: Record<string, number>;
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  snippetRevisions?: Record<string, number>;
  serverlessTools?: string[];
  knowledgeBases?: string[];
  mcpServers?: DraftMcpServer[];
  toolPermissions?: Record<string, "always_allow" | "always_ask">;
  /** Merged by key; "" removes a key. At most 64 remain. */
  metadata?: Record<string, string>;
  defaults?: SessionDefaults | null;
  multiagent?: AgentMultiagent | null;
  browser?: AgentBrowser | null;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Its base; absent, the current one. */
  version?: number | null;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
};
export type DraftList = { data: DraftResponse[]; nextCursor: string | null };
/** It gets the headers that are sealed for its name and origin, whatever `headerKeys` says. */
export type DraftMcpServer = {
  name: string;
  url: string;
  /** The tools to offer, as the server names them. All, if left out. */
  tools?: string[];
  /** Tools never to offer. A `*` stands for any characters. */
  disabledTools?: string[];
  /**
   * Answer the forms that a tool sends with their defaults. Nobody is asked.
   * @constant
   */
  elicitation?: "defaults";
  headerKeys?: string[];
};
export type DraftPublishRequest = {
  /** Why. Kept in the agent's history. */
  note?: string;
  /** Publish only this revision. */
  revision?: number | null;
};
export type DraftResponse = {
  name: string;
  model: string;
  description: string;
  system: string;
  variables: Record<string, AgentVariable>;
  modelSettings: ModelSettings;
  tools: string[];
  skills: string[];
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  skillRevisions: Record<string, number>;
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  snippetRevisions: Record<string, number>;
  serverlessTools: string[];
  knowledgeBases: string[];
  mcpServers: McpServer[];
  toolPermissions: Record<string, "always_allow" | "always_ask">;
  metadata: Record<string, string>;
  defaults: SessionDefaults | null;
  multiagent: AgentMultiagent | null;
  browser: AgentBrowser | null;
  id: string;
  agentId: string;
  revision: number;
  baseVersion: number;
  author: Author;
  createdAt: string;
  updatedAt: string;
};
export type DraftUpdateRequest = {
  name?: string;
  model?: string;
  description?: string;
  system?: string;
  variables?: Record<string, AgentVariable>;
  modelSettings?: ModelSettings;
  tools?: string[];
  skills?: string[];
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  skillRevisions?: Record<string, number>;
  /** The revision of each, by id. One that a write leaves out keeps its revision or, if it is new, gets the current one. */
  snippetRevisions?: Record<string, number>;
  serverlessTools?: string[];
  knowledgeBases?: string[];
  mcpServers?: DraftMcpServer[];
  toolPermissions?: Record<string, "always_allow" | "always_ask">;
  /** Merged by key; "" removes a key. At most 64 remain. */
  metadata?: Record<string, string>;
  defaults?: SessionDefaults | null;
  multiagent?: AgentMultiagent | null;
  browser?: AgentBrowser | null;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  version?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** The draft's current revision, as a lock. */
  revision: number;
  /** Ignored, so that a response can be sent back. */
  agentId?: unknown;
  /** Ignored, so that a response can be sent back. */
  baseVersion?: unknown;
  /** Ignored, so that a response can be sent back. */
  author?: unknown;
};
export type EnvironmentCreateRequest = {
  name: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** null: whatever the outbound guard allows. []: no host. */
  allowedHosts?: string[] | null;
  /** Fill {{name}} in the system prompt. Not secret. */
  variables?: Record<string, string>;
};
export type EnvironmentList = { data: EnvironmentResponse[]; nextCursor: string | null };
export type EnvironmentResponse = { id: string; name: string; createdAt: string; updatedAt: string; archivedAt: string | null; allowedHosts: string[] | null; variables: Record<string, string> };
export type EnvironmentUpdateRequest = {
  name?: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** null: whatever the outbound guard allows. []: no host. */
  allowedHosts?: string[] | null;
  /** Fill {{name}} in the system prompt. Not secret. */
  variables?: Record<string, string>;
};
export type ErrorDetail = { code: string; message: string; context: Record<string, unknown> };
export type ErrorResponse = { error: ErrorDetail };
export type EvidenceKeyResponse = {
  /** Ed25519, in PEM. */
  publicKey: string;
};
export type EvidenceRequest = {
  since: string;
  /** Excluded. If it is still to come, the pack ends now. */
  until: string;
  /** Absent, the whole project. */
  agentIds?: string[] | null;
};
export type ExperimentCaseFromExecutionRequest = { executionId: string; name?: string; checks?: ExperimentCheck[] };
export type ExperimentCaseList = { data: ExperimentCaseResponse[]; nextCursor: string | null };
export type ExperimentCaseRequest = {
  name?: string;
  /** Text or JSON. */
  input: unknown;
  /** What was said before the input. */
  history?: ExperimentMessage[];
  /** Text for the variables that the version declares. Other names are ignored. */
  variables?: Record<string, string>;
  /** Ids from `POST /files`. */
  attachments?: string[];
  toolResults?: ExperimentToolResult[];
  checks?: ExperimentCheck[];
};
export type ExperimentCaseResponse = {
  id: string;
  number: number;
  name: string | null;
  input: unknown;
  history: ExperimentMessageResponse[] | null;
  variables: Record<string, string> | null;
  attachments: FileResponse[] | null;
  toolResults: ExperimentToolResultResponse[] | null;
  checks: ExperimentCheckResponse[] | null;
  sourceExecutionId: string | null;
  redactedAt: string | null;
  /** By variant, then by repetition. */
  results: ExperimentResultResponse[];
};
export type ExperimentCheck = {
  type: "equals" | "contains" | "regex" | "json_schema" | "tool_called" | "model_verdict";
  /** Text; a schema for `json_schema`; any JSON for `equals`. */
  value: unknown;
};
export type ExperimentCheckResponse = { type: ExperimentCheckType; value: unknown };
export type ExperimentCheckType = "equals" | "contains" | "regex" | "json_schema" | "tool_called" | "model_verdict";
export type ExperimentComparisonResponse = {
  better: number;
  worse: number;
  /** The 95% interval of its pass rate minus the baseline's, as `[low, high]`. */
  interval: number[];
  verdict: "better" | "worse" | "unclear";
};
export type ExperimentCreateRequest = {
  name: string;
  /** The first is the baseline. */
  variants?: ExperimentVariantRequest[];
  cases?: ExperimentCaseRequest[];
  /** Adds its cases, checks and judge. */
  testSetId?: string | null;
  replay?: ExperimentReplayRequest | null;
  /** Of each case. */
  repetitions?: number;
  tools?: "recorded" | "live";
  /** For every case. */
  checks?: ExperimentCheck[];
  judgeModel?: string | null;
  /** With false, it stays a draft. */
  start?: boolean;
};
export type ExperimentEstimate = {
  executions: number;
  /** Rough, with judges. Null if a price is unknown. */
  costUsd: number | null;
};
export type ExperimentImportResponse = { imported: number; warnings: string[] };
export type ExperimentList = { data: ExperimentSummaryResponse[]; nextCursor: string | null };
export type ExperimentMessage = { role: "user" | "assistant"; text: string };
export type ExperimentMessageResponse = { role: "user" | "assistant"; text: string };
export type ExperimentOutcome = "PENDING" | "RUNNING" | "PASSED" | "FAILED" | "ERROR" | "UNDECIDED" | "CANCELLED";
export type ExperimentProgress = { done: number; total: number };
export type ExperimentReplayRequest = {
  agentId: string;
  /** How many live turns. */
  last?: number;
};
export type ExperimentResponse = {
  id: string;
  name: string;
  status: ExperimentStatus;
  caseCount: number;
  testSetId: string | null;
  labelRequestId: string | null;
  repetitions: number;
  tools: ExperimentTools;
  createdBy: string;
  createdAt: string;
  startedAt: string | null;
  finishedAt: string | null;
  variants: ExperimentVariantResponse[];
  checks: ExperimentCheckResponse[] | null;
  judgeModel: string | null;
  judgeCostUsd: number | null;
  progress: ExperimentProgress;
  /** Until it starts. */
  estimate: ExperimentEstimate | null;
  /** Some variant has no pass rate, or over 5% of errors and cancellations. */
  inconclusive: boolean;
};
export type ExperimentResultResponse = {
  /** Its place among the variants, from 0. */
  variant: number;
  repetition: number;
  outcome: ExperimentOutcome;
  executionId: string | null;
  output: unknown;
  error: AgentExecutionError | null;
  checks: ExperimentVerdictResponse[];
  modelJudged: boolean;
  worse: boolean;
  answerChanged: boolean;
  toolCallsChanged: boolean;
  warnings: AgentExecutionWarning[];
  fellBack: boolean;
  costUsd: number | null;
  latencyMs: number | null;
  redactedAt: string | null;
};
export type ExperimentStatus = "DRAFT" | "RUNNING" | "COMPLETED" | "CANCELLED";
export type ExperimentSummaryResponse = { id: string; name: string; status: ExperimentStatus; caseCount: number; testSetId: string | null; labelRequestId: string | null; repetitions: number; tools: ExperimentTools; createdBy: string; createdAt: string; startedAt: string | null; finishedAt: string | null };
export type ExperimentToolResult = {
  tool: string;
  /** Absent, for any call. */
  arguments?: Record<string, unknown> | null;
  /** Text or JSON. */
  result: unknown;
};
export type ExperimentToolResultResponse = { tool: string; arguments: Record<string, unknown> | null; result: unknown };
export type ExperimentTools = "recorded" | "live";
export type ExperimentUpdateRequest = {
  name?: string;
  variants?: ExperimentVariantRequest[];
  checks?: ExperimentCheck[];
  judgeModel?: string | null;
  /** Of each case. */
  repetitions?: number;
  tools?: "recorded" | "live";
};
export type ExperimentVariantRequest = {
  agentId: string;
  version?: number | null;
  label?: string | null;
  draftId?: string | null;
  /** In place of the version's own. */
  model?: string | null;
};
export type ExperimentVariantResponse = {
  agentId: string;
  version: number | null;
  label: string | null;
  draftId: string | null;
  model: string | null;
  pinnedVersion: number | null;
  pinnedRevision: number | null;
  pinnedModel: string | null;
  passed: number;
  failed: number;
  /** Cases that failed for a cause outside the variant. */
  errors: number;
  undecided: number;
  cancelled: number;
  /** From 0 to 1, of those that passed or failed. */
  passRate: number | null;
  /** Cases that both it and the baseline passed or failed. */
  compared: number;
  /** Cases that it passed less often than the baseline did. */
  worse: number;
  better: number;
  /** Null for the baseline. */
  comparison: ExperimentComparisonResponse | null;
  fellBack: number;
  costUsd: number | null;
  costPerCaseUsd: number | null;
  medianLatencyMs: number | null;
};
export type ExperimentVerdictResponse = { type: ExperimentCheckType; value: unknown; passed: boolean | null; reason: string | null; judgeExecutionId: string | null };
export type FeedbackList = { data: FeedbackResponse[]; nextCursor: string | null };
export type FeedbackRequest = { rating: Rating; comment?: string | null };
export type FeedbackResponse = {
  executionId: string;
  rating: Rating;
  /** Content: null for auditors, and once redacted. */
  comment: string | null;
  author: string;
  createdAt: string;
};
export type FeedbackWithdrawn = { executionId: string };
export type FileResponse = {
  id: string;
  name: string;
  mediaType: string;
  /** In bytes. */
  size: number;
};
export type InlineAgentExecutionRequest = {
  provider: string;
  model: string;
  instructions: string;
  outputSchema?: Record<string, unknown> | null;
  toolPolicy?: AgentToolPolicy;
  modelSettings?: ModelSettings;
  /** Text or JSON. */
  input: unknown;
  /** Ids from `POST /files`. */
  attachments?: string[];
  user?: string | null;
  sourceRef?: string | null;
  correlationId?: string | null;
  metadata?: Record<string, unknown>;
  callback?: AgentExecutionCallback | null;
  retention?: "RETAIN" | "REDACT_AFTER_CALLBACK";
  /** With false, it waits for `resume`. */
  dispatch?: boolean;
  dedupeKey?: string | null;
  profileKey?: never;
  idempotencyKey?: never;
  agentId?: never;
  version?: never;
  label?: never;
  variables?: never;
  draftId?: never;
};
export type KnowledgeBaseCreateRequest = {
  name: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** With one, search joins meaning and words. `null` removes it. */
  embeddingModel?: string | null;
  /** Ignored, so that a response can be sent back. */
  documentCount?: unknown;
  /** Ignored, so that a response can be sent back. */
  passageCount?: unknown;
  /** Ignored, so that a response can be sent back. */
  embeddedCount?: unknown;
  /** Ignored, so that a response can be sent back. */
  embeddingProblem?: unknown;
  /** Ignored, so that a response can be sent back. */
  embeddingCostUsd?: unknown;
};
export type KnowledgeBaseList = { data: KnowledgeBaseResponse[]; nextCursor: string | null };
export type KnowledgeBaseResponse = {
  id: string;
  name: string;
  createdAt: string;
  updatedAt: string;
  archivedAt: string | null;
  documentCount: number;
  passageCount: number;
  embeddingModel: string | null;
  /** How many passages the model has been through. */
  embeddedCount: number;
  /** Why embedding is held up, if it is. */
  embeddingProblem: string | null;
  /** Of embedding its passages, by every model. */
  embeddingCostUsd: number;
};
export type KnowledgeBaseUpdateRequest = {
  name?: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** With one, search joins meaning and words. `null` removes it. */
  embeddingModel?: string | null;
  /** Ignored, so that a response can be sent back. */
  documentCount?: unknown;
  /** Ignored, so that a response can be sent back. */
  passageCount?: unknown;
  /** Ignored, so that a response can be sent back. */
  embeddedCount?: unknown;
  /** Ignored, so that a response can be sent back. */
  embeddingProblem?: unknown;
  /** Ignored, so that a response can be sent back. */
  embeddingCostUsd?: unknown;
};
export type LabelAsOfResponse = {
  agentId: string;
  label: string;
  /** Null if deleted. */
  version: number | null;
  previousVersion: number | null;
  isRollback: boolean;
  requestId: string | null;
  approvedBy: string | null;
  note: string;
  movedAt: string;
  movedBy: string;
  /** Of a rollout that ran then. */
  candidateVersion: number | null;
  candidatePercent: number | null;
};
export type LabelChangeRequest = {
  /** Where the label points now, as a lock; null if it must not exist yet. */
  expectedVersion?: number | null;
  /** Why. Kept in the agent's history. */
  note?: string;
};
export type LabelDeleteRequest = {
  /** Where the label points now, as a lock; null if it must not exist yet. */
  expectedVersion?: number | null;
  /** Why. Kept in the agent's history. */
  note?: string;
  /** A lock, like `expectedVersion`. */
  version?: number | null;
};
export type LabelList = { data: LabelResponse[]; nextCursor: string | null };
export type LabelMoveList = { data: LabelMoveResponse[]; nextCursor: string | null };
export type LabelMoveRequest = {
  /** Where the label points now, as a lock; null if it must not exist yet. */
  expectedVersion?: number | null;
  /** Why. Kept in the agent's history. */
  note?: string;
  version: number;
};
export type LabelMoveResponse = {
  agentId: string;
  label: string;
  /** Null if deleted. */
  version: number | null;
  previousVersion: number | null;
  isRollback: boolean;
  requestId: string | null;
  approvedBy: string | null;
  note: string;
  movedAt: string;
  movedBy: string;
};
export type LabelProtectionRequest = {
  /** Run for each request to move it. Absent, it stays as it is; null removes it. */
  testSetId?: string | null;
};
export type LabelRequestAsker = { name: string; note: string };
export type LabelRequestList = { data: LabelRequestResponse[]; nextCursor: string | null };
export type LabelRequestResponse = {
  id: string;
  status: LabelRequestStatus;
  agentId: string;
  label: string;
  fromVersion: number;
  toVersion: number;
  testSetId: string | null;
  /** Null for a move at once. */
  rollout: RolloutPlanResponse | null;
  note: string;
  askedBy: string;
  alsoAsked: LabelRequestAsker[];
  createdAt: string;
  closedAt: string | null;
  closedBy: string;
  closingNote: string;
};
export type LabelRequestStatus = "pending" | "approved" | "rejected" | "withdrawn" | "stale";
export type LabelResponse = {
  agentId: string;
  label: string;
  version: number;
  previousVersion: number | null;
  protected: boolean;
  testSetId: string | null;
  movedAt: string;
  movedBy: string;
  /** Null unless a rollout is running. */
  candidateVersion: number | null;
  candidatePercent: number | null;
};
export type ListedOperationResponse = {
  /** The title of its OpenAPI document. */
  api: string;
  /** Its method and path, if it has no id of its own. */
  operationId: string;
  method: string;
  path: string;
  summary: string;
  /** Why it can't become a tool. */
  problem: string | null;
  /** The tool that importing it would update. */
  toolId: string | null;
};
export type LiveAgentList = { data: LiveAgentResponse[]; nextCursor: string | null };
export type LiveAgentResponse = {
  agentId: string;
  /** As it is today. */
  name: string;
  /** What a call without a label or a version got. */
  latestVersion: number;
  labels: LabelAsOfResponse[];
};
export type LoginInput = { username: string; password: string };
export type McpHeadersRequest = {
  /** Write-only. Values of the URL's `{{NAME}}`s; others are kept. */
  urlSecrets?: Record<string, string>;
  headers?: Record<string, string>;
  /** Why. Kept in the agent's history. */
  note?: string;
};
export type McpHeadersResponse = { agentId: string; serverName: string; version: number; headerKeys: string[] };
export type McpOAuthRequest = {
  /** Of a client that you registered. */
  clientId?: string;
  /** Write-only. If left out, the same client keeps its secret or key. */
  clientSecret?: string;
  /** Write-only. PEM, to sign with in place of a secret. */
  privateKey?: string;
  /** Separated by spaces. */
  scope?: string;
  /**
   * If left out, `client_credentials` for a client with a secret or key where the authorization server offers that. With `authorization_code`, a member then connects.
   * @enum {string}
   */
  grant?: "authorization_code" | "client_credentials";
};
export type McpServer = {
  name: string;
  url: string;
  /** The tools to offer, as the server names them. All, if left out. */
  tools?: string[];
  /** Tools never to offer. A `*` stands for any characters. */
  disabledTools?: string[];
  /**
   * Answer the forms that a tool sends with their defaults. Nobody is asked.
   * @constant
   */
  elicitation?: "defaults";
  headerKeys?: string[];
};
export type McpServerInput = {
  name: string;
  url: string;
  /** The tools to offer, as the server names them. All, if left out. */
  tools?: string[];
  /** Tools never to offer. A `*` stands for any characters. */
  disabledTools?: string[];
  /**
   * Answer the forms that a tool sends with their defaults. Nobody is asked.
   * @constant
   */
  elicitation?: "defaults";
  headerKeys?: string[];
  /** Write-only. The whole set; without it, sealed values are kept. */
  headers?: Record<string, string>;
  removeHeaderKeys?: string[];
  /** Write-only. Values of the URL's `{{NAME}}`s; others are kept. */
  urlSecrets?: Record<string, string>;
};
export type McpSignInResponse = {
  url: string;
  status: "connected" | "authorization_required";
  /** Why somebody must connect it, if they must. */
  problem: string;
  grant: "authorization_code" | "client_credentials";
  issuer: string;
  clientId: string;
  scope: string;
  grantedScope: string;
  connectedBy: string;
  connectedAt: string | null;
};
export type McpSignInsResponse = { data: McpSignInResponse[] };
export type McpToolChange = { serverName: string; url: string; tool: string; before: McpToolText; after: McpToolText; changedAt: string };
export type McpToolChangesResponse = { data: McpToolChange[] };
export type McpToolReviewRequest = {
  /** The latest `changedAt` that you read. Later changes stay. */
  until?: string;
};
export type McpToolText = { description: string; inputSchema: Record<string, unknown> };
export type MemoryFileList = { data: MemoryFileSummaryResponse[]; nextCursor: string | null };
export type MemoryFileRequest = {
  text: string;
  /** The lock: the revision that you read. None for a new file. */
  revision?: number | null;
  /** Ignored, so that a response can be sent back. */
  path?: unknown;
  /** Ignored, so that a response can be sent back. */
  user?: unknown;
  /** Ignored, so that a response can be sent back. */
  length?: unknown;
  /** Ignored, so that a response can be sent back. */
  authorKind?: unknown;
  /** Ignored, so that a response can be sent back. */
  authorId?: unknown;
  /** Ignored, so that a response can be sent back. */
  authorName?: unknown;
  /** Ignored, so that a response can be sent back. */
  executionId?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
};
export type MemoryFileResponse = { path: string; user: string | null; length: number; revision: number; authorKind: "member" | "key" | "system" | "agent"; authorId: string; authorName: string; executionId: string | null; createdAt: string; updatedAt: string; text: string };
export type MemoryFileSummaryResponse = { path: string; user: string | null; length: number; revision: number; authorKind: "member" | "key" | "system" | "agent"; authorId: string; authorName: string; executionId: string | null; createdAt: string; updatedAt: string };
export type MemoryMount = {
  memoryStoreId: string;
  memoryStoreName: string;
  mode: "read-only" | "read-write";
  /** Write for everybody, also in work that has a `user`. Shown only when true. */
  shared?: boolean;
};
export type MemoryStoreCreateRequest = {
  name: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  fileCount?: unknown;
};
export type MemoryStoreList = { data: MemoryStoreResponse[]; nextCursor: string | null };
export type MemoryStoreResponse = { id: string; name: string; createdAt: string; updatedAt: string; archivedAt: string | null; fileCount: number };
export type MemoryStoreUpdateRequest = {
  name?: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  fileCount?: unknown;
};
export type MemoryUserList = { data: MemoryUserResponse[]; nextCursor: string | null };
export type MemoryUserResponse = { user: string; fileCount: number; changedAt: string };
export type ModelRequestMessage = {
  role: "user" | "assistant" | "tool";
  /** With the text of any attached documents. */
  text: string;
  /** The ids of their files. */
  images: string[];
  /** What the model got back of its own. */
  reasoning: string;
  toolCalls: ModelRequestToolCall[];
  /** The call that a tool's result answers. */
  toolCallId: string | null;
  isError: boolean;
};
export type ModelRequestResponse = {
  model: string;
  system: string;
  messages: ModelRequestMessage[];
  tools: ModelRequestTool[];
  /** As asked for. A provider may not take them all. */
  settings: Record<string, unknown>;
  outputSchema: Record<string, unknown> | null;
  /** What can no longer be shown. */
  warnings: AgentExecutionWarning[];
};
export type ModelRequestTool = { name: string; description: string; inputSchema: Record<string, unknown> };
export type ModelRequestToolCall = { id: string; name: string; arguments: string };
export type ModelSettings = { temperature?: number; topP?: number; maxOutputTokens?: number; reasoning?: "off" | "low" | "medium" | "high"; fallbackModel?: string };
export type NoteRequest = {
  /** Why. Kept in the agent's history. */
  note?: string;
};
export type OpenApiImportRequest = {
  /** The text of an OpenAPI 3.0 or 3.1 document: JSON or YAML. */
  openapi: string;
  /** Absent, the document's first server. */
  baseUrl?: string | null;
  /** Their `operationId`s. Absent, all. */
  operations?: string[] | null;
};
export type OpenApiImportResponse = { data: ServerlessToolResponse[]; warnings: OpenApiWarning[] };
export type OpenApiRequest = {
  /** The text of an OpenAPI 3.0 or 3.1 document: JSON or YAML. */
  openapi: string;
  /** Absent, the document's first server. */
  baseUrl?: string | null;
};
export type OpenApiWarning = { code: string; message: string };
export type OperationResponse = {
  /** The title of its OpenAPI document. */
  api: string;
  /** Its method and path, if it has no id of its own. */
  operationId: string;
  method: string;
  path: string;
};
export type OperationsResponse = { data: ListedOperationResponse[] };
export type PassageResponse = {
  documentId: string;
  documentName: string;
  page: number | null;
  heading: string;
  text: string;
  /** Comparable within one search only. */
  score: number;
};
export type PendingConfirmation = { toolCallId: string; tool: string; arguments: Record<string, unknown> | null; sessionId: string; executionId: string; createdAt: string };
export type ProfileAgentExecutionRequest = {
  /** Text or JSON. */
  input: unknown;
  /** Ids from `POST /files`. */
  attachments?: string[];
  user?: string | null;
  sourceRef?: string | null;
  correlationId?: string | null;
  metadata?: Record<string, unknown>;
  callback: AgentExecutionCallback;
  retention: "REDACT_AFTER_CALLBACK";
  /** With false, it waits for `resume`. */
  dispatch?: boolean;
  profileKey: string;
  idempotencyKey?: string | null;
  provider?: never;
  model?: never;
  instructions?: never;
  outputSchema?: never;
  toolPolicy?: never;
  modelSettings?: never;
  dedupeKey?: never;
  agentId?: never;
  version?: never;
  label?: never;
  variables?: never;
  draftId?: never;
};
export type ProfileList = { data: ProfileResponse[]; nextCursor: string | null };
export type ProfileRequest = {
  provider: string;
  model: string;
  instructions: string;
  outputSchema?: Record<string, unknown> | null;
  toolPolicy?: AgentToolPolicy;
  modelSettings?: ModelSettings;
  metadata?: Record<string, unknown>;
  /** Why. Kept in the agent's history. */
  note?: string;
  /** Ignored, so that a response can be sent back. */
  key?: unknown;
  /** Ignored, so that a response can be sent back. */
  version?: unknown;
  /** Ignored, so that a response can be sent back. */
  hash?: unknown;
  /** Ignored, so that a response can be sent back. */
  status?: unknown;
  /** Ignored, so that a response can be sent back. */
  author?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
};
/** `hash` is the SHA-256 of the fields after `status`, in RFC 8785 form. */
export type ProfileResponse = { key: string; version: number; hash: string; status: ProfileStatus; provider: string; model: string; instructions: string; outputSchema: Record<string, unknown> | null; toolPolicy: AgentToolPolicy; modelSettings: ModelSettings; metadata: Record<string, unknown> };
export type ProfileStatus = "ACTIVE" | "INACTIVE";
export type ProfileStatusRequest = { status: "ACTIVE" | "INACTIVE" };
export type ProfileVersionList = { data: ProfileVersionResponse[]; nextCursor: string | null };
export type ProfileVersionResponse = { key: string; version: number; hash: string; status: ProfileStatus; provider: string; model: string; instructions: string; outputSchema: Record<string, unknown> | null; toolPolicy: AgentToolPolicy; modelSettings: ModelSettings; metadata: Record<string, unknown>; note: string; author: string; createdAt: string };
/** Null means no limit. */
export type ProjectPolicy = {
  paused?: boolean;
  /** Whole ids, or `provider/*`. */
  allowedModels?: string[] | null;
  monthlyBudgetUsd?: number | null;
  contentRetentionDays?: number | null;
};
export type ProviderCreateRequest = {
  name: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  kind: "openai" | "openai-responses" | "anthropic";
  baseUrl: string;
  /** Write-only. "" or null removes it. */
  apiKey?: string | null;
  /** Gets the whole model id for every prefix with no provider. */
  gateway?: boolean;
  models?: ProviderModel[];
  /** Ignored, so that a response can be sent back. */
  hasApiKey?: unknown;
};
export type ProviderList = { data: ProviderResponse[]; nextCursor: string | null };
export type ProviderModel = {
  id: string;
  /** The model that a deployment's name stands for. */
  baseModel?: string | null;
  /** Whether it can call tools. */
  tools?: boolean;
  /** Whether it can read images. */
  vision?: boolean;
  inputPrice?: number | null;
  cachedInputPrice?: number | null;
  outputPrice?: number | null;
};
export type ProviderResponse = { id: string; name: string; createdAt: string; updatedAt: string; archivedAt: string | null; kind: "openai" | "openai-responses" | "anthropic"; baseUrl: string; hasApiKey: boolean; gateway: boolean; models: ProviderModel[] };
export type ProviderUpdateRequest = {
  name?: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  kind?: "openai" | "openai-responses" | "anthropic";
  baseUrl?: string;
  /** Write-only. "" or null removes it. */
  apiKey?: string | null;
  /** Gets the whole model id for every prefix with no provider. */
  gateway?: boolean;
  models?: ProviderModel[];
  /** Ignored, so that a response can be sent back. */
  hasApiKey?: unknown;
};
export type Rating = "up" | "down";
/** Each rolls the candidate back if it does this more often than the label's version. */
export type RolloutGuard = { failures?: boolean; ratings?: boolean; slowerThanMs?: number | null; costlierThanUsd?: number | null };
export type RolloutGuardResponse = { failures: boolean; ratings: boolean; slowerThanMs: number | null; costlierThanUsd: number | null };
export type RolloutPlanResponse = { steps: RolloutStepResponse[]; guard: RolloutGuardResponse };
export type RolloutRequest = {
  /** Where the label points now, as a lock; null if it must not exist yet. */
  expectedVersion?: number | null;
  /** Why. Kept in the agent's history. */
  note?: string;
  version: number;
  percent?: number;
  /** A last step of 100 moves the label. */
  steps?: RolloutStep[];
  /** On unless it is false. Absent, a running rollout keeps its own. */
  guard?: RolloutGuard;
};
export type RolloutResponse = {
  steps: RolloutStepResponse[];
  guard: RolloutGuardResponse;
  id: string;
  agentId: string;
  label: string;
  status: RolloutStatus;
  /** The candidate. */
  version: number;
  /** The label's own version. */
  fromVersion: number;
  percent: number;
  /** At the earliest. */
  nextStepAt: string | null;
  /** The next step is due, and the evidence holds it up. */
  waiting: boolean;
  /** Where the evidence stands. Null to a service key. */
  summary: string | null;
  /** The label's version, then the candidate. Null to a service key. */
  figures: AgentVersionStats[] | null;
  requestId: string | null;
  note: string;
  startedAt: string;
  startedBy: string;
  endedAt: string | null;
  endedBy: string;
};
export type RolloutStatus = "RUNNING" | "COMPLETED" | "ROLLED_BACK" | "ABORTED";
export type RolloutStep = {
  percent: number;
  /** The least that it lasts, unless last. */
  minutes?: number | null;
};
export type RolloutStepResponse = { percent: number; minutes: number | null };
export type RosterEntry = {
  agentId: string;
  /** The current one if left out; pinned on write. */
  version?: number;
  role: string;
  mode?: "foreground" | "background";
  readonly?: boolean;
  model?: string | null;
};
export type SavedAgentExecutionRequest = {
  agentId: string;
  version?: number | null;
  label?: string | null;
  outputSchema?: Record<string, unknown> | null;
  /** Text or JSON. */
  input: unknown;
  /** Ids from `POST /files`. */
  attachments?: string[];
  user?: string | null;
  sourceRef?: string | null;
  correlationId?: string | null;
  metadata?: Record<string, unknown>;
  callback?: AgentExecutionCallback | null;
  retention?: "RETAIN" | "REDACT_AFTER_CALLBACK";
  /** With false, it waits for `resume`. */
  dispatch?: boolean;
  /** Text for the variables that the version declares. Other names are ignored. */
  variables?: Record<string, string>;
  draftId?: string | null;
  provider?: never;
  model?: never;
  instructions?: never;
  toolPolicy?: never;
  modelSettings?: never;
  dedupeKey?: never;
  profileKey?: never;
  idempotencyKey?: never;
};
export type SearchResponse = {
  data: PassageResponse[];
  /** Why it went by words alone, though it has a model. */
  warnings: string[];
};
export type ServerlessToolCreateRequest = {
  name: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  description?: string;
  inputSchema?: Record<string, unknown>;
  url: string;
  /** Ignored, so that a response can be sent back. */
  operation?: unknown;
};
export type ServerlessToolCreatedResponse = {
  id: string;
  name: string;
  createdAt: string;
  updatedAt: string;
  archivedAt: string | null;
  description: string;
  inputSchema: Record<string, unknown>;
  url: string;
  /** If it was imported. `url` is then the API's base URL. */
  operation: OperationResponse | null;
  /** Signs this tool's calls. It is shown only once. */
  secret: string;
};
export type ServerlessToolList = { data: ServerlessToolResponse[]; nextCursor: string | null };
export type ServerlessToolResponse = {
  id: string;
  name: string;
  createdAt: string;
  updatedAt: string;
  archivedAt: string | null;
  description: string;
  inputSchema: Record<string, unknown>;
  url: string;
  /** If it was imported. `url` is then the API's base URL. */
  operation: OperationResponse | null;
};
export type ServerlessToolUpdateRequest = {
  name?: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  description?: string;
  inputSchema?: Record<string, unknown>;
  url?: string;
  /** Ignored, so that a response can be sent back. */
  operation?: unknown;
};
export type SessionConfirmationRequest = { toolCallId: string; result: "allow" | "deny"; reason?: string };
/** An absent environment, vault list or store list is the agent's, else the account's. */
export type SessionCreateRequest = {
  environmentId?: string | null;
  vaultIds?: string[];
  resources?: MemoryMount[];
  agentId: string;
  version?: number | null;
  label?: string | null;
  draftId?: string | null;
  user?: string | null;
  title?: string;
  metadata?: Record<string, string>;
  /** Text for the variables that the version declares. Other names are ignored. */
  variables?: Record<string, string>;
  message?: string | null;
  /** For the first message. */
  attachments?: string[];
};
/** A field that is present is a choice, even null or []; an absent one is left open. */
export type SessionDefaults = { environmentId?: string | null; vaultIds?: string[]; resources?: MemoryMount[] };
export type SessionInterruptRequest = {
  /** Stop only if this turn is under way. */
  executionId?: string | null;
};
export type SessionList = { data: SessionResponse[]; nextCursor: string | null };
export type SessionMessage = {
  role: "user" | "assistant";
  text: string | null;
  attachments: FileResponse[] | null;
  /** The answer was stopped, or reached the token limit. */
  cut: boolean;
  executionId: string;
  createdAt: string | null;
};
export type SessionMessageList = { data: SessionMessage[]; nextCursor: string | null };
export type SessionMessageRequest = {
  /** Ids from `POST /files`. */
  attachments?: string[];
  /** Required, unless there are attachments. */
  text?: string;
  /** Set from this turn on, by name. */
  variables?: Record<string, string>;
};
export type SessionMessageResponse = { executionId: string };
export type SessionResponse = { id: string; status: "idle" | "running" | "requires_action" | "archived"; user: string | null; title: string; metadata: Record<string, string>; agentId: string; agentVersion: number; draftId: string | null; traffic: Traffic; environmentId: string | null; vaultIds: string[]; resources: MemoryMount[]; parentSessionId: string | null; pendingConfirmations: PendingConfirmation[]; usage: AgentExecutionUsage; lastError: AgentExecutionError | null; sourceService: string; createdAt: string; archivedAt: string | null; redactedAt: string | null };
/** The data of a `status` event. */
export type SessionStatusEvent = { status: "idle" | "running" | "requires_action" | "archived"; executionId: string | null; resultStatus: AgentExecutionResultStatus | null; waitingFor: AgentExecutionWait | null };
/** The data of a `step` event, sent when a step starts and when it settles. */
export type SessionStepEvent = { executionId: string; number: number; type: AgentExecutionStepType; status: AgentExecutionStepStatus; name: string };
/** The data of a `text` event: the next piece of a step's text. */
export type SessionTextEvent = { executionId: string; number: number; text: string };
export type SharedMemoryFile = { memoryStoreId: string; path: string };
export type SigningSecretResponse = {
  /** Signs this tool's calls. It is shown only once. */
  secret: string;
};
export type SkillFileResponse = { path: string; text: string };
export type SkillList = { data: SkillSummaryResponse[]; nextCursor: string | null };
export type SkillResponse = { id: string; name: string; createdAt: string; updatedAt: string; archivedAt: string | null; description: string; revision: number; text: string; paths: string[]; warnings: string[] };
export type SkillRevisionList = { data: SkillRevisionResponse[]; nextCursor: string | null };
export type SkillRevisionResponse = { number: number; name: string; description: string; paths: string[]; changedPaths: string[]; warnings: string[]; note: string; authorId: string; authorName: string; createdAt: string };
export type SkillSaveRequest = {
  /** Why. Kept with the revision. */
  note?: string;
  /** Also publish a version of each active agent that uses it. No label moves. */
  updateAgents?: boolean;
  /** The lock: a 409 if a later revision changed a file that this save touches. */
  revision?: number;
};
export type SkillSummaryResponse = { id: string; name: string; createdAt: string; updatedAt: string; archivedAt: string | null; description: string; revision: number };
export type SkillUpdateRequest = {
  /** Why. Kept with the revision. */
  note?: string;
  /** Also publish a version of each active agent that uses it. No label moves. */
  updateAgents?: boolean;
  /** The lock: a 409 if a later revision changed a file that this save touches. */
  revision?: number;
  /** Read from `SKILL.md`. Sending another value is refused. */
  name?: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** The whole `SKILL.md`. */
  text?: string;
  /** Other files, merged by path. `null` removes one. */
  files?: Record<string, string | null>;
  /** Read from `SKILL.md`. Sending another value is refused. */
  description?: string;
  /** Ignored, so that a response can be sent back. */
  paths?: unknown;
  /** Ignored, so that a response can be sent back. */
  warnings?: unknown;
};
export type SnippetCreateRequest = {
  /** Why. Kept with the revision. */
  note?: string;
  /** Also publish a version of each active agent that uses it. No label moves. */
  updateAgents?: boolean;
  /** The lock: a 409 if there is a later revision. */
  revision?: number;
  /** A prompt includes it as `{{> name}}`. */
  name: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  text: string;
};
export type SnippetList = { data: SnippetResponse[]; nextCursor: string | null };
export type SnippetResponse = { id: string; name: string; createdAt: string; updatedAt: string; archivedAt: string | null; text: string; revision: number };
export type SnippetRevisionList = { data: SnippetRevisionResponse[]; nextCursor: string | null };
export type SnippetRevisionResponse = { number: number; name: string; text: string; note: string; authorId: string; authorName: string; createdAt: string };
export type SnippetSaveRequest = {
  /** Why. Kept with the revision. */
  note?: string;
  /** Also publish a version of each active agent that uses it. No label moves. */
  updateAgents?: boolean;
  /** The lock: a 409 if there is a later revision. */
  revision?: number;
};
export type SnippetUpdateRequest = {
  /** Why. Kept with the revision. */
  note?: string;
  /** Also publish a version of each active agent that uses it. No label moves. */
  updateAgents?: boolean;
  /** The lock: a 409 if there is a later revision. */
  revision?: number;
  name?: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  text?: string;
};
export type TestCallRequest = {
  arguments?: Record<string, unknown>;
  /** The vault whose headers to send. */
  vaultId?: string | null;
};
export type TestCallResponse = {
  /** The HTTP status, or null if no answer came. */
  status: number | null;
  body: string;
  /** Why an agent's call would have failed. */
  failure: string | null;
  durationMs: number;
};
export type TestSetCreateRequest = {
  name: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** For every case. */
  checks?: ExperimentCheck[];
  judgeModel?: string | null;
  /** Ignored, so that a response can be sent back. */
  caseCount?: unknown;
};
export type TestSetList = { data: TestSetResponse[]; nextCursor: string | null };
export type TestSetResponse = { id: string; name: string; createdAt: string; updatedAt: string; archivedAt: string | null; checks: ExperimentCheckResponse[] | null; judgeModel: string | null; caseCount: number };
export type TestSetRunList = { data: TestSetRunResponse[]; nextCursor: string | null };
/** One of a case's results, and what it ran on. */
export type TestSetRunResponse = {
  experimentId: string;
  agentId: string;
  agentVersion: number;
  draftId: string | null;
  model: string;
  /** The case isn't as it was in this experiment. */
  editedSince: boolean;
  result: ExperimentResultResponse;
};
export type TestSetUpdateRequest = {
  name?: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** For every case. */
  checks?: ExperimentCheck[];
  judgeModel?: string | null;
  /** Ignored, so that a response can be sent back. */
  caseCount?: unknown;
};
export type ToolServerCreateRequest = {
  name: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  url: string;
  /** Write-only. Values of the URL's `{{NAME}}`s; others are kept. */
  urlSecrets?: Record<string, string>;
  /** Write-only. The whole set; without it, sealed values are kept. */
  headers?: Record<string, string>;
  headerKeys?: string[];
  removeHeaderKeys?: string[];
};
export type ToolServerHeadersRequest = {
  /** Write-only. Values of the URL's `{{NAME}}`s; others are kept. */
  urlSecrets?: Record<string, string>;
  headers?: Record<string, string>;
};
export type ToolServerList = { data: ToolServerResponse[]; nextCursor: string | null };
export type ToolServerResponse = { id: string; name: string; createdAt: string; updatedAt: string; archivedAt: string | null; url: string; headerKeys: string[] };
export type ToolServerUpdateRequest = {
  name?: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  url?: string;
  /** Write-only. Values of the URL's `{{NAME}}`s; others are kept. */
  urlSecrets?: Record<string, string>;
  /** Write-only. The whole set; without it, sealed values are kept. */
  headers?: Record<string, string>;
  headerKeys?: string[];
  removeHeaderKeys?: string[];
};
/** A trial is Try it, a draft, an experiment or a judge, with whatever it delegates. */
export type Traffic = "live" | "trial";
export type TroubleList = { data: TroubleResponse[]; nextCursor: string | null };
export type TroubleResponse = { id: string; type: AlertType; text: string; startedAt: string; endedAt: string | null; readonly url: string };
export type UploadResponse = { data: DocumentAddedResponse[] };
export type UserErasureResponse = {
  sessions: number;
  executions: number;
  runs: number;
  memoryFiles: number;
  /** If false, a worker erases the rest within minutes. */
  finished: boolean;
  /** Everybody's files that their work last wrote. These stay, for you to check. */
  sharedMemoryFiles: SharedMemoryFile[];
};
export type UserRequest = {
  /** Your own id for a customer. */
  user: string;
};
export type VaultCreateRequest = {
  name: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** The whole list; others are wiped. */
  credentials?: CredentialInput[];
};
export type VaultList = { data: VaultResponse[]; nextCursor: string | null };
export type VaultResponse = { id: string; name: string; createdAt: string; updatedAt: string; archivedAt: string | null; credentials: CredentialResponse[] };
export type VaultUpdateRequest = {
  name?: string;
  /** Ignored, so that a response can be sent back. */
  id?: unknown;
  /** Ignored, so that a response can be sent back. */
  createdAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  updatedAt?: unknown;
  /** Ignored, so that a response can be sent back. */
  archivedAt?: unknown;
  /** The whole list; others are wiped. */
  credentials?: CredentialInput[];
};
export type VersionAuthor = { id: string; name: string };
export type VersionOrigin = { type: VersionOriginType; agentId: string | null; version: number | null };
export type VersionOriginType = "create" | "update" | "restore" | "duplicate" | "import";
export type WebhookSecretResponse = { secret: string };

export interface Routes {
  "DELETE /agents/{agentId}/drafts/{draftId}": { path: { agentId: string; draftId: string }; response: Response };
  "DELETE /agents/{agentId}/labels/{label}": { path: { agentId: string; label: string }; query?: { expectedVersion?: number | null }; body?: LabelDeleteRequest | null; response: LabelResponse };
  "DELETE /agents/{agentId}/labels/{label}/protection": { path: { agentId: string; label: string }; response: LabelResponse };
  "DELETE /agents/{agentId}/labels/{label}/rollout": { path: { agentId: string; label: string }; body?: LabelChangeRequest | null; response: RolloutResponse };
  "DELETE /agents/{agentId}/mcp-servers/{serverName}/headers": { path: { agentId: string; serverName: string }; response: McpHeadersResponse };
  "DELETE /agents/{agentId}/mcp-servers/{serverName}/oauth": { path: { agentId: string; serverName: string }; query?: { url?: string }; response: McpSignInsResponse };
  "DELETE /alerts/{id}": { path: { id: string }; response: AlertResponse };
  "DELETE /automations/{id}": { path: { id: string }; response: AutomationResponse };
  "DELETE /channels/{id}": { path: { id: string }; response: ChannelResponse };
  "DELETE /environments/{id}": { path: { id: string }; response: EnvironmentResponse };
  "DELETE /executions/{executionId}/feedback": { path: { executionId: string }; response: FeedbackWithdrawn };
  "DELETE /experiments/{experimentId}": { path: { experimentId: string }; response: ExperimentSummaryResponse };
  "DELETE /experiments/{experimentId}/cases/{caseId}": { path: { experimentId: string; caseId: string }; response: ExperimentCaseResponse };
  "DELETE /knowledge-bases/{id}": { path: { id: string }; response: KnowledgeBaseResponse };
  "DELETE /knowledge-bases/{id}/documents/{documentId}": { path: { id: string; documentId: string }; response: DocumentResponse };
  "DELETE /memory-stores/{id}": { path: { id: string }; response: MemoryStoreResponse };
  "DELETE /memory-stores/{id}/files/{path}": { path: { id: string; path: string }; query?: { revision?: number | null; user?: string }; response: MemoryFileResponse };
  "DELETE /providers/{id}": { path: { id: string }; response: ProviderResponse };
  "DELETE /serverless-tools/{id}": { path: { id: string }; response: ServerlessToolResponse };
  "DELETE /skills/{id}": { path: { id: string }; response: SkillResponse };
  "DELETE /snippets/{id}": { path: { id: string }; response: SnippetResponse };
  "DELETE /test-sets/{id}": { path: { id: string }; response: TestSetResponse };
  "DELETE /test-sets/{id}/cases/{caseId}": { path: { id: string; caseId: string }; response: ExperimentCaseResponse };
  "DELETE /tool-servers/{id}": { path: { id: string }; response: ToolServerResponse };
  "DELETE /tool-servers/{id}/oauth": { path: { id: string }; response: McpSignInsResponse };
  "DELETE /vaults/{id}": { path: { id: string }; response: VaultResponse };
  "DELETE /vaults/{id}/oauth": { path: { id: string }; query: { url: string }; response: McpSignInsResponse };
  "GET /access-log": { query?: { limit?: number; cursor?: string; reader?: string; user?: string; recordId?: string; since?: string | null; until?: string | null }; response: AccessLogEntryList };
  "GET /agents": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string; model?: string; prompt?: string }; response: AgentList };
  "GET /agents/{agentId}": { path: { agentId: string }; query?: { version?: number | null; label?: string | null }; response: AgentResponse };
  "GET /agents/{agentId}/diff": { path: { agentId: string }; query: { from: number; to: number }; response: AgentDiffResponse };
  "GET /agents/{agentId}/drafts": { path: { agentId: string }; query?: { limit?: number; cursor?: string }; response: DraftList };
  "GET /agents/{agentId}/drafts/{draftId}": { path: { agentId: string; draftId: string }; response: DraftResponse };
  "GET /agents/{agentId}/drafts/{draftId}/comments": { path: { agentId: string; draftId: string }; query?: { limit?: number; cursor?: string }; response: CommentList };
  "GET /agents/{agentId}/file": { path: { agentId: string }; response: AgentFileResponse };
  "GET /agents/{agentId}/labels": { path: { agentId: string }; query?: { limit?: number; cursor?: string }; response: LabelList };
  "GET /agents/{agentId}/labels/{label}": { path: { agentId: string; label: string }; response: LabelResponse };
  "GET /agents/{agentId}/labels/{label}/as-of": { path: { agentId: string; label: string }; query: { at: string }; response: LabelAsOfResponse };
  "GET /agents/{agentId}/labels/{label}/moves": { path: { agentId: string; label: string }; query?: { limit?: number; cursor?: string }; response: LabelMoveList };
  "GET /agents/{agentId}/labels/{label}/rollout": { path: { agentId: string; label: string }; response: RolloutResponse };
  "GET /agents/{agentId}/mcp-servers/{serverName}/oauth": { path: { agentId: string; serverName: string }; response: McpSignInsResponse };
  "GET /agents/{agentId}/stats": { path: { agentId: string }; query?: { since?: string | null; until?: string | null; label?: string }; response: AgentStatsResponse };
  "GET /agents/{agentId}/tool-changes": { path: { agentId: string }; response: McpToolChangesResponse };
  "GET /agents/{agentId}/versions": { path: { agentId: string }; query?: { limit?: number; cursor?: string }; response: AgentVersionList };
  "GET /alerts": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string }; response: AlertList };
  "GET /alerts/{id}": { path: { id: string }; response: AlertResponse };
  "GET /audit": { query?: { limit?: number; cursor?: string; actor?: string; action?: string; target?: string; since?: string | null; until?: string | null }; response: AuditEntryList };
  "GET /automations": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string }; response: AutomationList };
  "GET /automations/{id}": { path: { id: string }; response: AutomationResponse };
  "GET /automations/{id}/ticks": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: AutomationTickList };
  "GET /channels": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string }; response: ChannelList };
  "GET /channels/{id}": { path: { id: string }; response: ChannelResponse };
  "GET /channels/{id}/conversations": { path: { id: string }; query?: { limit?: number; cursor?: string; conversationKey?: string }; response: ChannelConversationList };
  "GET /defaults": { response: SessionDefaults };
  "GET /environments": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string }; response: EnvironmentList };
  "GET /environments/base": { response: BaseEnvironmentResponse };
  "GET /environments/{id}": { path: { id: string }; response: EnvironmentResponse };
  "GET /environments/{id}/agents": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: AgentUseList };
  "GET /evidence-key": { response: EvidenceKeyResponse };
  "GET /executions": { query?: { limit?: number; cursor?: string; q?: string; resultStatus?: AgentExecutionResultStatus | null; deliveryStatus?: CallbackDeliveryStatus | null; traffic?: Traffic | null; agentId?: string; agentVersion?: number | null; label?: string; rating?: Rating | null; errorCode?: string; profileKey?: string; user?: string; sourceService?: string; sourceRef?: string; correlationId?: string; since?: string | null; until?: string | null }; response: AgentExecutionList };
  "GET /executions/{executionId}": { path: { executionId: string }; response: AgentExecutionDetailResponse };
  "GET /executions/{executionId}/feedback": { path: { executionId: string }; query?: { limit?: number; cursor?: string }; response: FeedbackList };
  "GET /executions/{executionId}/steps": { path: { executionId: string }; query?: { limit?: number; cursor?: string }; response: AgentExecutionStepsResponse };
  "GET /executions/{executionId}/steps/{number}/request": { path: { executionId: string; number: number }; response: ModelRequestResponse };
  "GET /experiments": { query?: { limit?: number; cursor?: string; status?: ExperimentStatus | null; agentId?: string; testSetId?: string; labelRequestId?: string }; response: ExperimentList };
  "GET /experiments/{experimentId}": { path: { experimentId: string }; response: ExperimentResponse };
  "GET /experiments/{experimentId}/cases": { path: { experimentId: string }; query?: { limit?: number; cursor?: string; worse?: boolean; changed?: boolean }; response: ExperimentCaseList };
  "GET /experiments/{experimentId}/export": { path: { experimentId: string }; response: Response };
  "GET /files/{fileId}/content": { path: { fileId: string }; response: Response };
  "GET /knowledge-bases": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string }; response: KnowledgeBaseList };
  "GET /knowledge-bases/{id}": { path: { id: string }; response: KnowledgeBaseResponse };
  "GET /knowledge-bases/{id}/agents": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: AgentUseList };
  "GET /knowledge-bases/{id}/documents": { path: { id: string }; query?: { limit?: number; cursor?: string; name?: string }; response: DocumentList };
  "GET /knowledge-bases/{id}/documents/{documentId}": { path: { id: string; documentId: string }; response: DocumentTextResponse };
  "GET /knowledge-bases/{id}/search": { path: { id: string }; query: { query: string; limit?: number }; response: SearchResponse };
  "GET /label-requests": { query?: { limit?: number; cursor?: string; status?: "pending" | "approved" | "rejected" | "withdrawn" | "stale" | "all"; agentId?: string }; response: LabelRequestList };
  "GET /label-requests/{requestId}": { path: { requestId: string }; response: LabelRequestResponse };
  "GET /label-requests/{requestId}/comments": { path: { requestId: string }; query?: { limit?: number; cursor?: string }; response: CommentList };
  "GET /live-versions": { query: { limit?: number; cursor?: string; name?: string; label?: string; at: string }; response: LiveAgentList };
  "GET /memory-stores": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string }; response: MemoryStoreList };
  "GET /memory-stores/{id}": { path: { id: string }; response: MemoryStoreResponse };
  "GET /memory-stores/{id}/agents": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: AgentUseList };
  "GET /memory-stores/{id}/files": { path: { id: string }; query?: { limit?: number; cursor?: string; user?: string; path?: string }; response: MemoryFileList };
  "GET /memory-stores/{id}/files/{path}": { path: { id: string; path: string }; query?: { user?: string }; response: MemoryFileResponse };
  "GET /memory-stores/{id}/users": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: MemoryUserList };
  "GET /openai/models": { response: ChatModelList };
  "GET /openai/models/{model}": { path: { model: string }; response: ChatModel };
  "GET /policy": { response: ProjectPolicy };
  "GET /profiles": { query?: { limit?: number; cursor?: string }; response: ProfileList };
  "GET /profiles/{key}": { path: { key: string }; query?: { version?: number | null }; response: ProfileResponse };
  "GET /profiles/{key}/versions": { path: { key: string }; query?: { limit?: number; cursor?: string }; response: ProfileVersionList };
  "GET /providers": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string }; response: ProviderList };
  "GET /providers/{id}": { path: { id: string }; response: ProviderResponse };
  "GET /providers/{id}/agents": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: AgentUseList };
  "GET /runs": { query?: { limit?: number; cursor?: string; user?: string }; response: AgentRunList };
  "GET /runs/{runId}": { path: { runId: string }; response: AgentRunDetailResponse };
  "GET /runs/{runId}/nodes": { path: { runId: string }; response: AgentRunNodesResponse };
  "GET /serverless-tools": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string }; response: ServerlessToolList };
  "GET /serverless-tools/{id}": { path: { id: string }; response: ServerlessToolResponse };
  "GET /serverless-tools/{id}/agents": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: AgentUseList };
  "GET /sessions": { query?: { limit?: number; cursor?: string; q?: string; status?: ("idle" | "running" | "requires_action" | "archived") | null; agentId?: string; user?: string; parentSessionId?: string }; response: SessionList };
  "GET /sessions/{sessionId}": { path: { sessionId: string }; response: SessionResponse };
  "GET /sessions/{sessionId}/events": { path: { sessionId: string }; response: Response };
  "GET /sessions/{sessionId}/messages": { path: { sessionId: string }; query?: { limit?: number; cursor?: string }; response: SessionMessageList };
  "GET /skills": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string }; response: SkillList };
  "GET /skills/{id}": { path: { id: string }; response: SkillResponse };
  "GET /skills/{id}/agents": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: AgentUseList };
  "GET /skills/{id}/revisions": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: SkillRevisionList };
  "GET /skills/{id}/revisions/{number}": { path: { id: string; number: number }; response: SkillRevisionResponse };
  "GET /skills/{id}/revisions/{number}/files/{path}": { path: { id: string; number: number; path: string }; response: SkillFileResponse };
  "GET /skills/{id}/revisions/{number}/zip": { path: { id: string; number: number }; response: Response };
  "GET /snippets": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string }; response: SnippetList };
  "GET /snippets/{id}": { path: { id: string }; response: SnippetResponse };
  "GET /snippets/{id}/agents": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: AgentUseList };
  "GET /snippets/{id}/revisions": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: SnippetRevisionList };
  "GET /snippets/{id}/revisions/{number}": { path: { id: string; number: number }; response: SnippetRevisionResponse };
  "GET /test-sets": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string }; response: TestSetList };
  "GET /test-sets/{id}": { path: { id: string }; response: TestSetResponse };
  "GET /test-sets/{id}/cases": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: ExperimentCaseList };
  "GET /test-sets/{id}/cases/{caseId}/results": { path: { id: string; caseId: string }; query?: { limit?: number; cursor?: string }; response: TestSetRunList };
  "GET /test-sets/{id}/export": { path: { id: string }; query?: { format?: "csv" | "jsonl" }; response: Response };
  "GET /tool-servers": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string }; response: ToolServerList };
  "GET /tool-servers/{id}": { path: { id: string }; response: ToolServerResponse };
  "GET /tool-servers/{id}/agents": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: AgentUseList };
  "GET /tool-servers/{id}/oauth": { path: { id: string }; response: McpSignInsResponse };
  "GET /troubles": { query?: { limit?: number; cursor?: string; status?: "open" | "all" }; response: TroubleList };
  "GET /vaults": { query?: { limit?: number; cursor?: string; status?: "active" | "archived" | "all"; name?: string }; response: VaultList };
  "GET /vaults/{id}": { path: { id: string }; response: VaultResponse };
  "GET /vaults/{id}/agents": { path: { id: string }; query?: { limit?: number; cursor?: string }; response: AgentUseList };
  "GET /vaults/{id}/oauth": { path: { id: string }; response: McpSignInsResponse };
  "PATCH /agents/{agentId}": { path: { agentId: string }; body: AgentUpdateRequest; response: AgentResponse };
  "PATCH /agents/{agentId}/drafts/{draftId}": { path: { agentId: string; draftId: string }; body: DraftUpdateRequest; response: DraftResponse };
  "PATCH /alerts/{id}": { path: { id: string }; body: AlertUpdateRequest; response: AlertResponse };
  "PATCH /automations/{id}": { path: { id: string }; body: AutomationUpdateRequest; response: AutomationResponse };
  "PATCH /channels/{id}": { path: { id: string }; body: ChannelUpdateRequest; response: ChannelResponse };
  "PATCH /environments/base": { body: EnvironmentUpdateRequest; response: BaseEnvironmentResponse };
  "PATCH /environments/{id}": { path: { id: string }; body: EnvironmentUpdateRequest; response: EnvironmentResponse };
  "PATCH /experiments/{experimentId}": { path: { experimentId: string }; body: ExperimentUpdateRequest; response: ExperimentResponse };
  "PATCH /knowledge-bases/{id}": { path: { id: string }; body: KnowledgeBaseUpdateRequest; response: KnowledgeBaseResponse };
  "PATCH /memory-stores/{id}": { path: { id: string }; body: MemoryStoreUpdateRequest; response: MemoryStoreResponse };
  "PATCH /profiles/{key}/versions/{number}": { path: { key: string; number: number }; body: ProfileStatusRequest; response: ProfileResponse };
  "PATCH /providers/{id}": { path: { id: string }; body: ProviderUpdateRequest; response: ProviderResponse };
  "PATCH /serverless-tools/{id}": { path: { id: string }; body: ServerlessToolUpdateRequest; response: ServerlessToolResponse };
  "PATCH /skills/{id}": { path: { id: string }; body: SkillUpdateRequest; response: SkillResponse };
  "PATCH /snippets/{id}": { path: { id: string }; body: SnippetUpdateRequest; response: SnippetResponse };
  "PATCH /test-sets/{id}": { path: { id: string }; body: TestSetUpdateRequest; response: TestSetResponse };
  "PATCH /tool-servers/{id}": { path: { id: string }; body: ToolServerUpdateRequest; response: ToolServerResponse };
  "PATCH /vaults/{id}": { path: { id: string }; body: VaultUpdateRequest; response: VaultResponse };
  "POST /agent-files/apply": { body: AgentFilesApplyRequest; response: AgentFilesResponse };
  "POST /agent-files/diff": { body: AgentFilesRequest; response: AgentFilesResponse };
  "POST /agent-files/drafts": { body: AgentFilesRequest; response: AgentFilesResponse };
  "POST /agents": { body: AgentCreateRequest; response: AgentResponse };
  "POST /agents/bulk-move-label": { body: BulkMoveRequest; response: BulkMoveResponse };
  "POST /agents/bulk-update": { body: BulkUpdateRequest; response: BulkUpdateResponse };
  "POST /agents/{agentId}/archive": { path: { agentId: string }; body?: NoteRequest | null; response: AgentResponse };
  "POST /agents/{agentId}/drafts": { path: { agentId: string }; body: DraftCreateRequest; response: DraftResponse };
  "POST /agents/{agentId}/drafts/{draftId}/comments": { path: { agentId: string; draftId: string }; body: CommentRequest; response: CommentResponse };
  "POST /agents/{agentId}/drafts/{draftId}/publish": { path: { agentId: string; draftId: string }; body?: DraftPublishRequest | null; response: AgentResponse };
  "POST /agents/{agentId}/duplicate": { path: { agentId: string }; body?: AgentDuplicateRequest | null; response: AgentResponse };
  "POST /agents/{agentId}/labels/{label}/rollback": { path: { agentId: string; label: string }; body?: LabelChangeRequest | null; response: LabelResponse };
  "POST /agents/{agentId}/labels/{label}/rollout/complete": { path: { agentId: string; label: string }; body?: LabelChangeRequest | null; response: RolloutResponse | LabelRequestResponse };
  "POST /agents/{agentId}/tool-changes/review": { path: { agentId: string }; body?: McpToolReviewRequest | null; response: McpToolChangesResponse };
  "POST /agents/{agentId}/versions/{number}/restore": { path: { agentId: string; number: number }; body: AgentRestoreRequest; response: AgentResponse };
  "POST /alerts": { body: AlertCreateRequest; response: AlertResponse };
  "POST /alerts/{id}/test": { path: { id: string }; response: AlertTestResponse };
  "POST /automations": { body: AutomationCreateRequest; response: AutomationResponse };
  "POST /automations/{id}/pause": { path: { id: string }; response: AutomationResponse };
  "POST /automations/{id}/resume": { path: { id: string }; response: AutomationResponse };
  "POST /automations/{id}/run": { path: { id: string }; response: AutomationTickResponse };
  "POST /channels": { body: ChannelCreateRequest; response: ChannelCreateResponse };
  "POST /channels/{id}/feedback": { path: { id: string }; body: ChannelFeedbackRequest; response: FeedbackResponse };
  "POST /channels/{id}/messages": { path: { id: string }; body: ChannelMessageRequest; response: ChannelMessageResponse };
  "POST /channels/{id}/secret/rotate": { path: { id: string }; body?: ChannelRotationRequest | null; response: ChannelSecretResponse };
  "POST /environments": { body: EnvironmentCreateRequest; response: EnvironmentResponse };
  "POST /evidence": { body: EvidenceRequest; response: Response };
  "POST /executions": { body: AgentExecutionCreateRequest; response: AgentExecutionCreateResponse };
  "POST /executions/bulk-retry": { body: AgentExecutionBulkRetryRequest; response: AgentExecutionBulkRetryResponse };
  "POST /executions/{executionId}/callback/retry": { path: { executionId: string }; response: AgentExecutionCallbackRetryResponse };
  "POST /executions/{executionId}/cancel": { path: { executionId: string }; response: AgentExecutionDetailResponse };
  "POST /executions/{executionId}/feedback": { path: { executionId: string }; body: FeedbackRequest; response: FeedbackResponse };
  "POST /executions/{executionId}/redact": { path: { executionId: string }; body?: AgentExecutionRedactionRequest | null; response: AgentExecutionRedactionResponse };
  "POST /executions/{executionId}/resume": { path: { executionId: string }; response: AgentExecutionCreateResponse };
  "POST /executions/{executionId}/retry": { path: { executionId: string }; body: AgentExecutionRetryRequest; response: AgentExecutionCreateResponse };
  "POST /experiments": { body: ExperimentCreateRequest; response: ExperimentResponse };
  "POST /experiments/{experimentId}/cancel": { path: { experimentId: string }; response: ExperimentResponse };
  "POST /experiments/{experimentId}/cases": { path: { experimentId: string }; body: ExperimentCaseRequest; response: ExperimentCaseResponse };
  "POST /experiments/{experimentId}/copy": { path: { experimentId: string }; response: ExperimentResponse };
  "POST /experiments/{experimentId}/import": { path: { experimentId: string }; body: FormData; response: ExperimentImportResponse };
  "POST /experiments/{experimentId}/redact": { path: { experimentId: string }; response: ExperimentResponse };
  "POST /experiments/{experimentId}/rerun": { path: { experimentId: string }; response: ExperimentResponse };
  "POST /experiments/{experimentId}/start": { path: { experimentId: string }; response: ExperimentResponse };
  "POST /experiments/{experimentId}/take-case": { path: { experimentId: string }; body: ExperimentCaseFromExecutionRequest; response: ExperimentCaseResponse };
  "POST /files": { body: FormData; response: FileResponse };
  "POST /knowledge-bases": { body: KnowledgeBaseCreateRequest; response: KnowledgeBaseResponse };
  "POST /knowledge-bases/{id}/documents": { path: { id: string }; body: { name: string; text: string } | FormData; response: DocumentAddedResponse | UploadResponse };
  "POST /label-requests/{requestId}/comments": { path: { requestId: string }; body: CommentRequest; response: CommentResponse };
  "POST /label-requests/{requestId}/withdraw": { path: { requestId: string }; body?: NoteRequest | null; response: LabelRequestResponse };
  "POST /memory-stores": { body: MemoryStoreCreateRequest; response: MemoryStoreResponse };
  "POST /openai/chat/completions": { body: ChatCompletionRequest; response: ChatCompletion };
  "POST /providers": { body: ProviderCreateRequest; response: ProviderResponse };
  "POST /runs": { body: AgentRunCreateRequest; response: AgentRunCreateResponse };
  "POST /runs/{runId}/callback/retry": { path: { runId: string }; response: AgentExecutionCallbackDelivery };
  "POST /runs/{runId}/cancel": { path: { runId: string }; response: AgentRunDetailResponse };
  "POST /runs/{runId}/retry": { path: { runId: string }; body: AgentRunRetryRequest; response: AgentRunCreateResponse };
  "POST /serverless-tools": { body: ServerlessToolCreateRequest; response: ServerlessToolCreatedResponse };
  "POST /serverless-tools/import": { body: OpenApiImportRequest; response: OpenApiImportResponse };
  "POST /serverless-tools/operations": { body: OpenApiRequest; response: OperationsResponse };
  "POST /serverless-tools/{id}/secret/rotate": { path: { id: string }; response: SigningSecretResponse };
  "POST /serverless-tools/{id}/test": { path: { id: string }; body: TestCallRequest; response: TestCallResponse };
  "POST /sessions": { body: SessionCreateRequest; response: SessionResponse };
  "POST /sessions/{sessionId}/archive": { path: { sessionId: string }; response: SessionResponse };
  "POST /sessions/{sessionId}/confirmations": { path: { sessionId: string }; body: SessionConfirmationRequest; response: SessionResponse };
  "POST /sessions/{sessionId}/interrupt": { path: { sessionId: string }; body?: SessionInterruptRequest | null; response: SessionResponse };
  "POST /sessions/{sessionId}/messages": { path: { sessionId: string }; body: SessionMessageRequest; response: SessionMessageResponse };
  "POST /sessions/{sessionId}/redact": { path: { sessionId: string }; response: SessionResponse };
  "POST /skills": { body: { note?: string; updateAgents?: boolean; revision?: number; name?: string; id?: unknown; createdAt?: unknown; updatedAt?: unknown; archivedAt?: unknown; text: string; files?: Record<string, string | null>; description?: string; paths?: unknown; warnings?: unknown } | FormData; response: SkillResponse };
  "POST /skills/{id}/revisions": { path: { id: string }; body: { note?: string; updateAgents?: boolean; revision?: number; name?: string; id?: unknown; createdAt?: unknown; updatedAt?: unknown; archivedAt?: unknown; text?: string; files?: Record<string, string | null>; description?: string; paths?: unknown; warnings?: unknown } | FormData; response: SkillResponse };
  "POST /skills/{id}/revisions/{number}/restore": { path: { id: string; number: number }; body: SkillSaveRequest; response: SkillResponse };
  "POST /snippets": { body: SnippetCreateRequest; response: SnippetResponse };
  "POST /snippets/{id}/revisions/{number}/restore": { path: { id: string; number: number }; body: SnippetSaveRequest; response: SnippetResponse };
  "POST /test-sets": { body: TestSetCreateRequest; response: TestSetResponse };
  "POST /test-sets/{id}/cases": { path: { id: string }; body: ExperimentCaseRequest; response: ExperimentCaseResponse };
  "POST /test-sets/{id}/import": { path: { id: string }; body: FormData; response: ExperimentImportResponse };
  "POST /test-sets/{id}/take-case": { path: { id: string }; body: ExperimentCaseFromExecutionRequest; response: ExperimentCaseResponse };
  "POST /tool-servers": { body: ToolServerCreateRequest; response: ToolServerResponse };
  "POST /users/erase": { body: UserRequest; response: UserErasureResponse };
  "POST /users/export": { body: UserRequest; response: Response };
  "POST /vaults": { body: VaultCreateRequest; response: VaultResponse };
  "POST /webhook-secret/rotate": { response: WebhookSecretResponse };
  "PUT /agents/{agentId}/labels/{label}": { path: { agentId: string; label: string }; body: LabelMoveRequest; response: LabelResponse | LabelRequestResponse };
  "PUT /agents/{agentId}/labels/{label}/protection": { path: { agentId: string; label: string }; body?: LabelProtectionRequest | null; response: LabelResponse };
  "PUT /agents/{agentId}/labels/{label}/rollout": { path: { agentId: string; label: string }; body: RolloutRequest; response: RolloutResponse | LabelRequestResponse };
  "PUT /agents/{agentId}/mcp-servers/{serverName}/headers": { path: { agentId: string; serverName: string }; body: McpHeadersRequest; response: McpHeadersResponse };
  "PUT /agents/{agentId}/mcp-servers/{serverName}/oauth": { path: { agentId: string; serverName: string }; query?: { url?: string }; body: McpOAuthRequest; response: McpSignInResponse };
  "PUT /defaults": { body: SessionDefaults; response: SessionDefaults };
  "PUT /experiments/{experimentId}/cases/{caseId}": { path: { experimentId: string; caseId: string }; body: ExperimentCaseRequest; response: ExperimentCaseResponse };
  "PUT /memory-stores/{id}/files/{path}": { path: { id: string; path: string }; query?: { user?: string }; body: MemoryFileRequest; response: MemoryFileResponse };
  "PUT /policy": { body: ProjectPolicy; response: ProjectPolicy };
  "PUT /profiles/{key}": { path: { key: string }; body: ProfileRequest; response: ProfileResponse };
  "PUT /test-sets/{id}/cases/{caseId}": { path: { id: string; caseId: string }; body: ExperimentCaseRequest; response: ExperimentCaseResponse };
  "PUT /tool-servers/{id}/headers": { path: { id: string }; body: ToolServerHeadersRequest; response: ToolServerResponse };
  "PUT /tool-servers/{id}/oauth": { path: { id: string }; body: McpOAuthRequest; response: McpSignInResponse };
  "PUT /vaults/{id}/oauth": { path: { id: string }; query: { url: string }; body: McpOAuthRequest; response: McpSignInResponse };
}
