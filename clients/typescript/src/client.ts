import { type EventOptions, sessionEvents } from "./events.js";
import type * as Api from "./schema.generated.js";
import { type RouteQuery as Query, Transport } from "./transport.js";

/** One project's API. `request` and `list` reach the routes that have no method here. */
export class Greenroom extends Transport {
  readonly agents = {
    create: (body: Api.AgentCreateRequest) => this.request("POST /agents", { body }),
    list: (query?: Query<"GET /agents">) => this.list("GET /agents", { query }),
    get: (agentId: string, query?: Query<"GET /agents/{agentId}">) =>
      this.request("GET /agents/{agentId}", { path: { agentId }, query }),
    /** Omitted fields are kept. `version` is the current one, as a lock. */
    update: (agentId: string, body: Api.AgentUpdateRequest) =>
      this.request("PATCH /agents/{agentId}", { path: { agentId }, body }),
    archive: (agentId: string, body?: Api.NoteRequest) =>
      this.request("POST /agents/{agentId}/archive", { path: { agentId }, body }),
    duplicate: (agentId: string, body?: Api.AgentDuplicateRequest) =>
      this.request("POST /agents/{agentId}/duplicate", { path: { agentId }, body }),
    /** One model, or one skill's or snippet's revision, for all of these agents or none. */
    bulkUpdate: (body: Api.BulkUpdateRequest) => this.request("POST /agents/bulk-update", { body }),
    bulkMoveLabel: (body: Api.BulkMoveRequest) =>
      this.request("POST /agents/bulk-move-label", { body }),
    listVersions: (agentId: string, query?: Query<"GET /agents/{agentId}/versions">) =>
      this.list("GET /agents/{agentId}/versions", { path: { agentId }, query }),
    diff: (agentId: string, query: Query<"GET /agents/{agentId}/diff">) =>
      this.request("GET /agents/{agentId}/diff", { path: { agentId }, query }),
    /** A row for each version that had live traffic. */
    stats: (agentId: string, query?: Query<"GET /agents/{agentId}/stats">) =>
      this.request("GET /agents/{agentId}/stats", { path: { agentId }, query }),
    /** Publishes the config of `fromVersion` as a new version. */
    restoreVersion: (
      agentId: string,
      { fromVersion: number, ...body }: Api.AgentRestoreRequest & { fromVersion: number },
    ) =>
      this.request("POST /agents/{agentId}/versions/{number}/restore", {
        path: { agentId, number },
        body,
      }),
    /** Merges by name, and publishes no version. */
    rotateMcpHeaders: (
      agentId: string,
      serverName: string,
      headers: Record<string, string>,
      more?: Api.NoteRequest,
    ) =>
      this.request("PUT /agents/{agentId}/mcp-servers/{serverName}/headers", {
        path: { agentId, serverName },
        body: { headers, ...more },
      }),
    /** Values of the `{{NAME}}`s in the server's URL. Publishes no version. */
    rotateMcpUrlSecrets: (
      agentId: string,
      serverName: string,
      urlSecrets: Record<string, string>,
      more?: Api.NoteRequest,
    ) =>
      this.request("PUT /agents/{agentId}/mcp-servers/{serverName}/headers", {
        path: { agentId, serverName },
        body: { urlSecrets, ...more },
      }),
    /** With client credentials it signs in at once. Otherwise a member then presses Connect. */
    setMcpOAuth: (agentId: string, serverName: string, body: Api.McpOAuthRequest) =>
      this.request("PUT /agents/{agentId}/mcp-servers/{serverName}/oauth", {
        path: { agentId, serverName },
        body,
      }),
    listMcpSignIns: (agentId: string, serverName: string) =>
      this.request("GET /agents/{agentId}/mcp-servers/{serverName}/oauth", {
        path: { agentId, serverName },
      }),
    disconnectMcp: (agentId: string, serverName: string, query?: { url: string }) =>
      this.request("DELETE /agents/{agentId}/mcp-servers/{serverName}/oauth", {
        path: { agentId, serverName },
        query,
      }),
    listToolChanges: (agentId: string) =>
      this.request("GET /agents/{agentId}/tool-changes", { path: { agentId } }),
    reviewToolChanges: (agentId: string, body?: Api.McpToolReviewRequest) =>
      this.request("POST /agents/{agentId}/tool-changes/review", { path: { agentId }, body }),
  };

  readonly serverlessTools = {
    /** What an OpenAPI document offers, and why an operation can't be used. Saves nothing. */
    listOperations: (body: Api.OpenApiRequest) =>
      this.request("POST /serverless-tools/operations", { body }),
    /** A tool for each operation. Those imported before are updated. */
    import: (body: Api.OpenApiImportRequest) =>
      this.request("POST /serverless-tools/import", { body }),
    test: (id: string, body: Api.TestCallRequest) =>
      this.request("POST /serverless-tools/{id}/test", { path: { id }, body }),
  };

  readonly drafts = {
    /** Config fields as in a patch, on top of `version`. Makes no version. */
    create: (agentId: string, body: Api.DraftCreateRequest = {}) =>
      this.request("POST /agents/{agentId}/drafts", { path: { agentId }, body }),
    list: (agentId: string, query?: Query<"GET /agents/{agentId}/drafts">) =>
      this.list("GET /agents/{agentId}/drafts", { path: { agentId }, query }),
    get: (agentId: string, draftId: string) =>
      this.request("GET /agents/{agentId}/drafts/{draftId}", { path: { agentId, draftId } }),
    /** Omitted fields are kept. `revision` is the current one, as a lock. */
    update: (agentId: string, draftId: string, body: Api.DraftUpdateRequest) =>
      this.request("PATCH /agents/{agentId}/drafts/{draftId}", {
        path: { agentId, draftId },
        body,
      }),
    discard: (agentId: string, draftId: string) =>
      this.request("DELETE /agents/{agentId}/drafts/{draftId}", { path: { agentId, draftId } }),
    /** Merges with what was published meanwhile, and answers with the agent. */
    publish: (agentId: string, draftId: string, body?: Api.DraftPublishRequest) =>
      this.request("POST /agents/{agentId}/drafts/{draftId}/publish", {
        path: { agentId, draftId },
        body,
      }),
    listComments: (agentId: string, draftId: string) =>
      this.list("GET /agents/{agentId}/drafts/{draftId}/comments", { path: { agentId, draftId } }),
    comment: (agentId: string, draftId: string, body: Api.CommentRequest) =>
      this.request("POST /agents/{agentId}/drafts/{draftId}/comments", {
        path: { agentId, draftId },
        body,
      }),
  };

  readonly labels = {
    list: (agentId: string, query?: Query<"GET /agents/{agentId}/labels">) =>
      this.list("GET /agents/{agentId}/labels", { path: { agentId }, query }),
    get: (agentId: string, label: string) =>
      this.request("GET /agents/{agentId}/labels/{label}", { path: { agentId, label } }),
    /** A protected label stays where it is, and the answer is the request, which has a `status`. */
    set: (agentId: string, label: string, body: Api.LabelMoveRequest) =>
      this.request("PUT /agents/{agentId}/labels/{label}", { path: { agentId, label }, body }),
    rollBack: (agentId: string, label: string, body?: Api.LabelChangeRequest) =>
      this.request("POST /agents/{agentId}/labels/{label}/rollback", {
        path: { agentId, label },
        body,
      }),
    delete: (agentId: string, label: string, body?: Api.LabelChangeRequest) =>
      this.request("DELETE /agents/{agentId}/labels/{label}", { path: { agentId, label }, body }),
    listMoves: (
      agentId: string,
      label: string,
      query?: Query<"GET /agents/{agentId}/labels/{label}/moves">,
    ) =>
      this.list("GET /agents/{agentId}/labels/{label}/moves", { path: { agentId, label }, query }),
  };

  readonly rollouts = {
    /** Starts one, or changes its plan. On a protected label the answer may be a request. */
    set: (agentId: string, label: string, body: Api.RolloutRequest) =>
      this.request("PUT /agents/{agentId}/labels/{label}/rollout", {
        path: { agentId, label },
        body,
      }),
    /** The label's latest, also once it has ended. */
    get: (agentId: string, label: string) =>
      this.request("GET /agents/{agentId}/labels/{label}/rollout", { path: { agentId, label } }),
    complete: (agentId: string, label: string, body?: Api.LabelChangeRequest) =>
      this.request("POST /agents/{agentId}/labels/{label}/rollout/complete", {
        path: { agentId, label },
        body,
      }),
    abort: (agentId: string, label: string, body?: Api.LabelChangeRequest) =>
      this.request("DELETE /agents/{agentId}/labels/{label}/rollout", {
        path: { agentId, label },
        body,
      }),
  };

  readonly alerts = {
    /** The `url` is sealed, and never shown again. */
    create: (body: Api.AlertCreateRequest) => this.request("POST /alerts", { body }),
    list: (query?: Query<"GET /alerts">) => this.list("GET /alerts", { query }),
    get: (id: string) => this.request("GET /alerts/{id}", { path: { id } }),
    update: (id: string, body: Api.AlertUpdateRequest) =>
      this.request("PATCH /alerts/{id}", { path: { id }, body }),
    archive: (id: string) => this.request("DELETE /alerts/{id}", { path: { id } }),
    test: (id: string) => this.request("POST /alerts/{id}/test", { path: { id } }),
    listTroubles: (query?: Query<"GET /troubles">) => this.list("GET /troubles", { query }),
  };

  readonly testSets = {
    create: (body: Api.TestSetCreateRequest) => this.request("POST /test-sets", { body }),
    list: (query?: Query<"GET /test-sets">) => this.list("GET /test-sets", { query }),
    get: (id: string) => this.request("GET /test-sets/{id}", { path: { id } }),
    update: (id: string, body: Api.TestSetUpdateRequest) =>
      this.request("PATCH /test-sets/{id}", { path: { id }, body }),
    archive: (id: string) => this.request("DELETE /test-sets/{id}", { path: { id } }),
    listCases: (id: string, query?: Query<"GET /test-sets/{id}/cases">) =>
      this.list("GET /test-sets/{id}/cases", { path: { id }, query }),
    addCase: (id: string, body: Api.ExperimentCaseRequest) =>
      this.request("POST /test-sets/{id}/cases", { path: { id }, body }),
    /** The case is erased if anything that it quotes is redacted. */
    takeCase: (id: string, body: Api.ExperimentCaseFromExecutionRequest) =>
      this.request("POST /test-sets/{id}/take-case", { path: { id }, body }),
    replaceCase: (id: string, caseId: string, body: Api.ExperimentCaseRequest) =>
      this.request("PUT /test-sets/{id}/cases/{caseId}", { path: { id, caseId }, body }),
    removeCase: (id: string, caseId: string) =>
      this.request("DELETE /test-sets/{id}/cases/{caseId}", { path: { id, caseId } }),
    listResults: (id: string, caseId: string) =>
      this.list("GET /test-sets/{id}/cases/{caseId}/results", { path: { id, caseId } }),
  };

  readonly experiments = {
    /** Without `start: true` it stays a draft, whose `estimate` says what it may cost. */
    create: (body: Api.ExperimentCreateRequest) => this.request("POST /experiments", { body }),
    list: (query?: Query<"GET /experiments">) => this.list("GET /experiments", { query }),
    get: (experimentId: string) =>
      this.request("GET /experiments/{experimentId}", { path: { experimentId } }),
    start: (experimentId: string) =>
      this.request("POST /experiments/{experimentId}/start", { path: { experimentId } }),
    cancel: (experimentId: string) =>
      this.request("POST /experiments/{experimentId}/cancel", { path: { experimentId } }),
    listCases: (experimentId: string, query?: Query<"GET /experiments/{experimentId}/cases">) =>
      this.list("GET /experiments/{experimentId}/cases", { path: { experimentId }, query }),
  };

  readonly sessions = {
    create: (body: Api.SessionCreateRequest) => this.request("POST /sessions", { body }),
    list: (query?: Query<"GET /sessions">) => this.list("GET /sessions", { query }),
    get: (sessionId: string) => this.request("GET /sessions/{sessionId}", { path: { sessionId } }),
    sendMessage: (sessionId: string, body: Api.SessionMessageRequest) =>
      this.request("POST /sessions/{sessionId}/messages", { path: { sessionId }, body }),
    listMessages: (sessionId: string, query?: Query<"GET /sessions/{sessionId}/messages">) =>
      this.list("GET /sessions/{sessionId}/messages", { path: { sessionId }, query }),
    confirm: (sessionId: string, body: Api.SessionConfirmationRequest) =>
      this.request("POST /sessions/{sessionId}/confirmations", { path: { sessionId }, body }),
    interrupt: (sessionId: string, body?: Api.SessionInterruptRequest) =>
      this.request("POST /sessions/{sessionId}/interrupt", { path: { sessionId }, body }),
    archive: (sessionId: string) =>
      this.request("POST /sessions/{sessionId}/archive", { path: { sessionId } }),
    redact: (sessionId: string) =>
      this.request("POST /sessions/{sessionId}/redact", { path: { sessionId } }),
    /** Each event once, across reconnections, until you leave the loop or the session is archived. */
    events: (sessionId: string, options?: EventOptions) => sessionEvents(this, sessionId, options),
  };

  readonly files = {
    /** For `attachments`. A `File` brings its own name, whose extension says what a document is. */
    upload: (file: Blob, name?: string) => {
      const body = new FormData();
      if (name) body.append("file", file, name);
      else body.append("file", file);
      return this.request("POST /files", { body });
    },
    download: (fileId: string) =>
      this.request("GET /files/{fileId}/content", { path: { fileId } }),
  };

  readonly knowledgeBases = {
    create: (body: Api.KnowledgeBaseCreateRequest) =>
      this.request("POST /knowledge-bases", { body }),
    get: (id: string) => this.request("GET /knowledge-bases/{id}", { path: { id } }),
    /** Another `embeddingModel` embeds every passage again. */
    update: (id: string, body: Api.KnowledgeBaseUpdateRequest) =>
      this.request("PATCH /knowledge-bases/{id}", { path: { id }, body }),
    /** All of the files or none. It resolves once they can be found by their words. */
    upload: async (id: string, ...files: File[]) => {
      const body = new FormData();
      for (const file of files) body.append("files", file);
      const added = await this.request("POST /knowledge-bases/{id}/documents", {
        path: { id },
        body,
      });
      return added as Api.UploadResponse;
    },
    search: (id: string, query: Query<"GET /knowledge-bases/{id}/search">) =>
      this.request("GET /knowledge-bases/{id}/search", { path: { id }, query }),
  };

  readonly profiles = {
    /** Makes a version only if the definition differs from the latest. */
    put: (key: string, body: Api.ProfileRequest) =>
      this.request("PUT /profiles/{key}", { path: { key }, body }),
    list: (query?: Query<"GET /profiles">) => this.list("GET /profiles", { query }),
    get: (key: string, query?: Query<"GET /profiles/{key}">) =>
      this.request("GET /profiles/{key}", { path: { key }, query }),
    listVersions: (key: string, query?: Query<"GET /profiles/{key}/versions">) =>
      this.list("GET /profiles/{key}/versions", { path: { key }, query }),
    setStatus: (key: string, number: number, status: Api.ProfileStatus) =>
      this.request("PATCH /profiles/{key}/versions/{number}", {
        path: { key, number },
        body: { status },
      }),
  };

  readonly executions = {
    create: (body: Api.AgentExecutionCreateRequest) => this.request("POST /executions", { body }),
    list: (query?: Query<"GET /executions">) => this.list("GET /executions", { query }),
    get: (executionId: string) =>
      this.request("GET /executions/{executionId}", { path: { executionId } }),
    listSteps: (executionId: string, query?: Query<"GET /executions/{executionId}/steps">) =>
      this.list("GET /executions/{executionId}/steps", { path: { executionId }, query }),
    retry: (executionId: string, body: Api.AgentExecutionRetryRequest) =>
      this.request("POST /executions/{executionId}/retry", { path: { executionId }, body }),
    /** All that a model step was sent. */
    getStepRequest: (executionId: string, number: number) =>
      this.request("GET /executions/{executionId}/steps/{number}/request", {
        path: { executionId, number },
      }),
    /** Each with its stored input. Safe to send twice. */
    bulkRetry: (body: Api.AgentExecutionBulkRetryRequest) =>
      this.request("POST /executions/bulk-retry", { body }),
    resume: (executionId: string) =>
      this.request("POST /executions/{executionId}/resume", { path: { executionId } }),
    cancel: (executionId: string) =>
      this.request("POST /executions/{executionId}/cancel", { path: { executionId } }),
    redact: (executionId: string, body: Api.AgentExecutionRedactionRequest = {}) =>
      this.request("POST /executions/{executionId}/redact", { path: { executionId }, body }),
    retryCallback: (executionId: string) =>
      this.request("POST /executions/{executionId}/callback/retry", { path: { executionId } }),
    /** Replaces this key's earlier feedback. A chat completion's `id` is its execution's. */
    rate: (executionId: string, body: Api.FeedbackRequest) =>
      this.request("POST /executions/{executionId}/feedback", { path: { executionId }, body }),
    listFeedback: (executionId: string) =>
      this.list("GET /executions/{executionId}/feedback", { path: { executionId } }),
    withdrawFeedback: (executionId: string) =>
      this.request("DELETE /executions/{executionId}/feedback", { path: { executionId } }),
  };

  readonly users = {
    /** Resolves to the `Response`, whose body is a zip. */
    export: (user: string) => this.request("POST /users/export", { body: { user } }),
    erase: (user: string) => this.request("POST /users/erase", { body: { user } }),
  };

  readonly audit = {
    /** Who was shown which content: one row a reader, record and hour. */
    accessLog: (query?: Query<"GET /access-log">) => this.list("GET /access-log", { query }),
    /** Each agent's latest version and labels at a moment. */
    liveVersions: (query: Query<"GET /live-versions">) =>
      this.list("GET /live-versions", { query }),
    /** Resolves to the `Response`, whose body is a signed zip. */
    evidence: (body: Api.EvidenceRequest) => this.request("POST /evidence", { body }),
    evidenceKey: () => this.request("GET /evidence-key"),
  };

  readonly runs = {
    create: (body: Api.AgentRunCreateRequest) => this.request("POST /runs", { body }),
    list: (query?: Query<"GET /runs">) => this.list("GET /runs", { query }),
    get: (runId: string) => this.request("GET /runs/{runId}", { path: { runId } }),
    listNodes: (runId: string) => this.list("GET /runs/{runId}/nodes", { path: { runId } }),
    cancel: (runId: string) => this.request("POST /runs/{runId}/cancel", { path: { runId } }),
    retry: (runId: string, body: Api.AgentRunRetryRequest = {}) =>
      this.request("POST /runs/{runId}/retry", { path: { runId }, body }),
    retryCallback: (runId: string) =>
      this.request("POST /runs/{runId}/callback/retry", { path: { runId } }),
  };
}
