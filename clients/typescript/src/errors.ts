import { parseJson } from "./json.js";
import type { ErrorDetail, ErrorResponse } from "./schema.generated.js";

export interface FieldProblem {
  /** Dotted, such as `mcpServers.0.url`. */
  path: string;
  message: string;
}

/** The API refused a request, or failed. Branch on `code`. */
export class GreenroomError extends Error {
  override readonly name = "GreenroomError";
  readonly status: number;
  readonly code: string;
  /** The error's `context`, such as `currentVersion` in a conflict. */
  readonly details: Record<string, unknown>;
  /** What is wrong with each field, for `request.invalid`. */
  readonly fields: FieldProblem[];
  /** Seconds to wait, for `request.rate_limited`. */
  readonly retryAfter: number | undefined;

  constructor(status: number, { code, message, context }: ErrorDetail) {
    super(message);
    this.status = status;
    this.code = code;
    this.details = context;
    this.fields = (context.fields ?? []) as FieldProblem[];
    this.retryAfter = context.retryAfter as number | undefined;
  }
}

export async function errorOf(response: Response): Promise<GreenroomError> {
  const body = await response
    .text()
    .then((text) => parseJson(text) as Partial<ErrorResponse> | null)
    .catch(() => null);
  if (!body?.error?.context) return unexpected(response);
  return new GreenroomError(response.status, body.error);
}

/** For an answer that isn't Greenroom's, such as a proxy's error page or a redirect. */
export function unexpected({ status, url }: Response): GreenroomError {
  const message = `${url} answered ${status}, but not as Greenroom does. Check baseUrl and any proxy.`;
  return new GreenroomError(status, { code: "client.unexpected_response", message, context: {} });
}
