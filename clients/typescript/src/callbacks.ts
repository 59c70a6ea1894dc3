import { parseJson } from "./json.js";
import type { AgentExecutionCallbackPayload, AgentRunCallbackPayload } from "./schema.generated.js";

/** Only a run's has `runId`: tell them apart with `"runId" in payload`. */
export type CallbackPayload = AgentExecutionCallbackPayload | AgentRunCallbackPayload;

export interface Callback {
  /** The body exactly as it arrived, not parsed. */
  body: string | Uint8Array;
  headers: { get(name: string): string | null } | Record<string, string | string[] | undefined>;
  /** The project's `whsec_…` secret, or several, of which one must fit. */
  secret: string | readonly string[];
  /** How far the callback's time may be from now. By default 300. */
  toleranceSeconds?: number;
}

/** The request is not a fresh callback from Greenroom. Answer it with 400. */
export class CallbackVerificationError extends Error {
  override readonly name = "CallbackVerificationError";
}

/** Checks the signature as Standard Webhooks specifies, and returns the payload. */
export async function verifyCallback<Payload = CallbackPayload>(
  callback: Callback,
): Promise<Payload> {
  const { body, headers, secret, toleranceSeconds = 300 } = callback;
  if (typeof body !== "string" && !ArrayBuffer.isView(body)) {
    throw new TypeError(
      "Pass the body as it arrived, as a string or bytes, before any JSON parser.",
    );
  }
  const keys = await Promise.all([secret].flat().map(keyOf));
  const timestamp = header(headers, "webhook-timestamp");
  if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= toleranceSeconds)) {
    throw new CallbackVerificationError(
      `Its time is more than ${toleranceSeconds} seconds from now.`,
    );
  }
  const text = typeof body === "string" ? body : new TextDecoder().decode(body);
  const signed = new TextEncoder().encode(`${header(headers, "webhook-id")}.${timestamp}.${text}`);
  // During a rotation, there is a signature for each secret.
  for (const entry of header(headers, "webhook-signature").split(" ")) {
    const signature = /^v1,([A-Za-z0-9+/]{43}=)$/.exec(entry)?.[1];
    for (const key of keys) {
      if (signature && (await crypto.subtle.verify("HMAC", key, bytesOf(signature), signed))) {
        return parseJson(text) as Payload;
      }
    }
  }
  throw new CallbackVerificationError("No signature fits this body and secret.");
}

function header(headers: Callback["headers"], name: string): string {
  const value =
    typeof headers.get === "function"
      ? headers.get(name)
      : Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];
  if (!value) throw new CallbackVerificationError(`The header ${name} is missing.`);
  return [value].flat().join(" ");
}

function keyOf(secret: string | undefined): Promise<CryptoKey> {
  const encoded = /^whsec_([A-Za-z0-9+/]+=*)$/.exec(secret?.trim() ?? "")?.[1];
  if (!encoded) throw new TypeError("Pass the project's signing secret, which starts with whsec_.");
  return crypto.subtle.importKey(
    "raw",
    bytesOf(encoded),
    { name: "HMAC", hash: "SHA-256" },
    false,
    ["verify"],
  );
}

const bytesOf = (base64: string) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
