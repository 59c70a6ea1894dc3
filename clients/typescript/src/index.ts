export {
  type Callback,
  type CallbackPayload,
  CallbackVerificationError,
  verifyCallback,
} from "./callbacks.js";
export { Greenroom } from "./client.js";
export { type FieldProblem, GreenroomError } from "./errors.js";
export type { EventOptions, SessionEvent } from "./events.js";
export { parseJson, stringifyJson } from "./json.js";
export type * from "./schema.generated.js";
export type {
  CallOptions,
  ClientOptions,
  Listing,
  ListRoute,
  Page,
  Route,
  RouteItem,
  RouteOptions,
  RouteQuery,
  RouteResponse,
} from "./transport.js";
